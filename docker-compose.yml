# SEPSET_API_KEYS=... docker compose up --build --scale worker=2
x-sepset: &sepset
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  depends_on:
    redis:
      condition: service_healthy

services:
  api:
    <<: *sepset
    command: [api, --host, 0.0.0.0]
    environment:
      SEPSET_REDIS_URL: redis://redis:6379/0
      SEPSET_API_KEYS: ${SEPSET_API_KEYS:?set it to one or more keys, separated by commas}
      SEPSET_CORS_ORIGINS: ${SEPSET_CORS_ORIGINS:-}
      SEPSET_WEBHOOK_HOSTS: ${SEPSET_WEBHOOK_HOSTS:-}
    ports:
      - ${SEPSET_PORT:-8000}:8000

  worker:
    <<: *sepset
    command: [worker]
    environment:
      SEPSET_REDIS_URL: redis://redis:6379/0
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
