# Put TOPLINE_ADMIN_SECRET and POSTGRES_PASSWORD in .env, then: docker compose up --build
name: topline

x-service: &service
  image: topline
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  stop_grace_period: 60s
  environment:
    TOPLINE_DATABASE_URL: postgresql://topline@postgres/topline
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    TOPLINE_BROKER_URL: redis://redis:6379/0
    TOPLINE_ADMIN_SECRET: ${TOPLINE_ADMIN_SECRET:?set TOPLINE_ADMIN_SECRET in .env, 16 characters or more}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  api:
    <<: *service
    command: serve --host 0.0.0.0 --port 8000
    ports: ["127.0.0.1:8000:8000"] # for your reverse proxy
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/readyz').raise_for_status()"]
      interval: 10s
  sweeper: { <<: *service, command: sweeper }
  structure: { <<: *service, command: worker structure }
  melody: { <<: *service, command: worker melody }
  preference: { <<: *service, command: worker preference }
  render: { <<: *service, command: worker render }
  study: { <<: *service, command: worker study }
  ingest: { <<: *service, command: worker ingest }
  train: { <<: *service, command: worker train }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: topline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, topline]
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # it carries only announcements; jobs are rows in Postgres
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  postgres:
