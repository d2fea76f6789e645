# SEPSET_API_KEYS=... docker compose up --build --scale worker=2
x-sepset: &sepset
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  depends_on:
    redis:
      condition: service_healthy
  volumes:
    - files:/data
  environment:
    SEPSET_API_KEYS: ${SEPSET_API_KEYS:?set it to one or more keys, separated by commas}
    SEPSET_REDIS_URL: ${SEPSET_REDIS_URL:-redis://redis:6379/0}
    SEPSET_STORAGE_URL: ${SEPSET_STORAGE_URL:-file:///data/files}
    # The rest are passed on if the shell or .env sets them.
    SEPSET_CLIENT_TIMEOUT_SECONDS:
    SEPSET_CORS_ORIGINS:
    SEPSET_DRAIN_SECONDS:
    SEPSET_LEASE_SECONDS:
    SEPSET_LOG_LEVEL:
    SEPSET_MAX_BODY_BYTES:
    SEPSET_MAX_GRAPH_SECONDS:
    SEPSET_MAX_LEVELS:
    SEPSET_MAX_LISTED:
    SEPSET_MAX_PARSE_SECONDS:
    SEPSET_MAX_RESAMPLES:
    SEPSET_MAX_RESULT_BYTES:
    SEPSET_MAX_STACK_BYTES:
    SEPSET_MAX_STATEMENTS:
    SEPSET_MAX_UNFINISHED_JOBS:
    SEPSET_MAX_UPLOAD_BYTES:
    SEPSET_MAX_VARIABLES:
    SEPSET_REDIS_TIMEOUT_SECONDS:
    SEPSET_RETENTION_SECONDS:
    SEPSET_STORE_BYTES:
    SEPSET_WEBHOOK_HOSTS:
    AWS_ACCESS_KEY_ID:
    AWS_ALLOW_HTTP:
    AWS_ENDPOINT_URL:
    AWS_REGION:
    AWS_SECRET_ACCESS_KEY:
    AWS_SESSION_TOKEN:

services:
  api:
    <<: *sepset
    command: [api, --host, 0.0.0.0]
    ports:
      - ${SEPSET_PORT:-8000}:8000

  worker:
    <<: *sepset
    command: [worker]
    # A worker has no port to ask. The API's /readyz fails when none is alive.
    healthcheck:
      disable: true

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command: >-
      redis-server --appendonly yes --appendfsync always --save ""
      --maxmemory ${SEPSET_STORE_BYTES:-4gb} --maxmemory-policy noeviction
    volumes:
      - store:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      start_period: 5m

volumes:
  store:
  files:
