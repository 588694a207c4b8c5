#!/bin/sh
# Asks a running server one question. Usage: curl_example.sh [ADDRESS]
curl --silent --show-error --max-time 30 "${1:-http://localhost:8501}/v1/models/bidaf:predict" --data '{
  "instances": [{"question": "When was the lighthouse built?", "context": "The lighthouse was built in 1874."}]
}'
