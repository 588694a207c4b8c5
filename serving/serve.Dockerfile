# `bidaf serve`, with no TensorFlow. Build it from the project's folder: docker build -f serving/serve.Dockerfile .
FROM python:3.11-slim

RUN --mount=target=/source pip install --no-cache-dir --constraint /source/constraints.txt "/source[serve]"
USER nobody
EXPOSE 8000
ENTRYPOINT ["bidaf", "serve", "--host", "0.0.0.0"]
