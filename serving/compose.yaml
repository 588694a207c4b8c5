services:
  bidaf:
    build: .
    ports:
      # TF Serving has no authentication, so by default only this machine can reach it.
      - "${BIDAF_HOST:-127.0.0.1}:${BIDAF_GRPC_PORT:-8500}:8500"
      - "${BIDAF_HOST:-127.0.0.1}:${BIDAF_REST_PORT:-8501}:8501"
    volumes:
      - type: bind
        source: ${BIDAF_EXPORT:-./models}/saved_model
        target: /models/bidaf
        read_only: true
        bind:
          create_host_path: false
    restart: unless-stopped
