#!/bin/bash
# Succeeds if TF Serving has a version of the model ready. Usage: healthcheck.bash [REST_PORT]
# The image has no curl, so this uses bash's own sockets.
set -eu
exec 3<>"/dev/tcp/127.0.0.1/${1:-8501}"
printf 'GET /v1/models/bidaf HTTP/1.0\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n' >&3
grep -q '"AVAILABLE"' <&3
