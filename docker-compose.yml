# Put DOMAIN, TOPLINE_ADMIN_SECRET and POSTGRES_PASSWORD in .env, with any other TOPLINE_ setting.
# Then: docker compose up --build --detach --wait. See docs/hosting.md.
name: topline

x-container: &container
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates; the default driver fills the disk

x-settings: &settings
  TOPLINE_DATABASE_URL: postgresql://topline@postgres:5432/topline
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env}
  TOPLINE_BROKER_URL: redis://redis:6379/0
  TOPLINE_ADMIN_SECRET: ${TOPLINE_ADMIN_SECRET:?set it in .env, to 16 characters or more}
  # Only the proxy and the API are on this network.
  TOPLINE_TRUSTED_PROXIES: &edge ${PROXY_NETWORK:-172.29.83.0/24}

x-service: &service
  <<: *container
  image: topline
  pull_policy: never # `migrate` builds it
  init: true
  cap_drop: [ALL]
  stop_grace_period: 60s
  env_file: [{ path: .env, required: false }]
  environment: *settings
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *service
  healthcheck:
    test: [CMD-SHELL, "find /tmp/pulse -newermt '-30 seconds' | grep -q ."]
    interval: 10s
    start_period: 2m

x-gpu: &gpu
  <<: *worker
  profiles: [gpu]
  environment: { <<: *settings, TOPLINE_DEVICE: cuda }
  deploy:
    resources:
      reservations:
        devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

services:
  proxy:
    <<: *container
    image: caddy:2.11
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    environment:
      DOMAIN: ${DOMAIN:?set it in .env, to your host name or to localhost}
    # Over IPv6, Docker would show every visitor as the network's gateway.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443", "0.0.0.0:443:443/udp"]
    networks: [edge]
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    stop_grace_period: 20s
    depends_on:
      api: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2020"]
      interval: 10s

  api:
    <<: *service
    command: serve --host 0.0.0.0 --port 8000 --drain 2
    networks: [default, edge]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz')
      interval: 10s
      start_period: 1m

  migrate:
    <<: *service
    build: { context: ., dockerfile: deploy/Dockerfile }
    command: migrate
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  sweeper: { <<: *worker, command: sweeper --pulse /tmp/pulse }
  structure: { <<: *worker, command: worker structure --pulse /tmp/pulse }
  melody: { <<: *worker, command: worker melody --pulse /tmp/pulse }
  preference: { <<: *worker, command: worker preference --pulse /tmp/pulse }
  render: { <<: *worker, command: worker render --pulse /tmp/pulse }
  study: { <<: *worker, command: worker study --pulse /tmp/pulse }
  ingest: { <<: *worker, command: worker ingest --pulse /tmp/pulse }
  train:
    <<: *worker
    command: worker train --pulse /tmp/pulse
    volumes: &checkpoints ["checkpoints:/home/topline/.topline"]

  melody-gpu: { <<: *gpu, command: worker melody --pulse /tmp/pulse }
  train-gpu: { <<: *gpu, command: worker train --pulse /tmp/pulse, volumes: *checkpoints }

  postgres:
    <<: *container
    image: postgres:17
    command: postgres -c max_connections=200 -c shared_buffers=512MB -c tcp_keepalives_idle=30
    shm_size: 256mb
    stop_grace_period: 60s
    environment:
      POSTGRES_USER: topline
      POSTGRES_PASSWORD: *password
      PGUSER: topline # for pg_dump and the like
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 2s
      retries: 30

  redis:
    <<: *container
    image: redis:7
    # It carries only announcements, any of which may be lost. Jobs are rows in Postgres.
    command: redis-server --save "" --maxmemory 64mb --maxmemory-policy allkeys-lru
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

networks:
  edge:
    ipam:
      config: [{ subnet: *edge }]

volumes:
  postgres:
  certificates:
  checkpoints:
