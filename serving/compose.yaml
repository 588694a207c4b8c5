services:
  bidaf:
    build: .
    platform: linux/amd64  # the only one that the image has; it also needs AVX
    init: true  # the image's entry point is a shell, which would ignore SIGTERM as process 1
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
    healthcheck:
      test: [CMD, bash, /config/healthcheck.bash]
      interval: 5s
      timeout: 3s
      retries: 3
      start_period: 2m
    restart: unless-stopped

  # `bidaf serve` in front of TF Serving, for long documents, scores and the page. Add it with --profile serve.
  serve:
    profiles: [serve]
    build:
      context: ..
      dockerfile: serving/serve.Dockerfile
    init: true
    command: >-
      --model http://bidaf:8501 --allow-host serve --allow-host ${BIDAF_SERVE_NAME:-localhost}
      ${BIDAF_DOCUMENTS:+/documents}
    environment:
      BIDAF_TOKEN: ${BIDAF_TOKEN:-}
    ports:
      # An address of its own, so that opening this service does not open TF Serving too.
      - "${BIDAF_SERVE_HOST:-127.0.0.1}:${BIDAF_SERVE_PORT:-8000}:8000"
    volumes:
      - type: bind
        source: ${BIDAF_DOCUMENTS:-.}  # read only if the variable is set
        target: /documents
        read_only: true
        bind:
          create_host_path: false
    depends_on:
      bidaf:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib3; exit(urllib3.request('GET', 'http://127.0.0.1:8000/health').status != 200)"]
      interval: 5s
      timeout: 3s
      retries: 3
      start_period: 5m
    stop_grace_period: 30s
    restart: unless-stopped
