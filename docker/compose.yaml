# Run docker/configure first. See docs/production.md.
name: bellwether

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-check: &check
  interval: 30s
  timeout: 10s
  start_period: 60s
  start_interval: 2s

x-farm: &farm
  <<: *service
  build: {context: .., dockerfile: docker/Dockerfile, target: cpu, args: {EXTRAS: "${BELLWETHER_EXTRAS:-}"}}
  init: true
  cap_drop: [ALL]
  # Any setting of docs/running.md can be added to this file.
  env_file: .env
  environment:
    DATABASE_URL: postgresql://bellwether:${POSTGRES_PASSWORD:?run docker/configure}@postgres:5432/bellwether
    REDIS_URL: redis://:${REDIS_PASSWORD:?run docker/configure}@redis:6379/0
    BELLWETHER_HTTPS: "1"
    BELLWETHER_ALLOWED_HOSTS: ${FARM_HOST:?run docker/configure},web
    # The web port is not published, so only the proxy reaches it.
    FORWARDED_ALLOW_IPS: "*"
  volumes: ["data:/data", "${FARM_BACKUPS:-backups}:/backups"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  postgres:
    <<: *service
    image: postgres:18
    user: postgres
    shm_size: 256m
    environment:
      POSTGRES_USER: bellwether
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/configure}
    command: [postgres, -c, max_connections=200]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck: {<<: *check, test: [CMD, pg_isready, -h, 127.0.0.1, -U, bellwether]}

  # Its messages are only nudges, so it keeps nothing on disk.
  redis:
    <<: *service
    image: redis:8
    user: redis
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run docker/configure}
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?run docker/configure}"]
    healthcheck: {<<: *check, test: [CMD, redis-cli, -e, ping]}

  web:
    <<: *farm
    command: [bellwether, run, web, --host, 0.0.0.0]
    healthcheck: {<<: *check, test: [CMD, python, -m, workers.health, web]}

  video:
    <<: *farm
    command: [bellwether, run, video]
    cpu_shares: 512
    deploy:
      replicas: ${FARM_VIDEO_WORKERS:-1}
    healthcheck: {<<: *check, test: [CMD, python, -m, workers.health, video]}

  # Training runs beside it, and must yield to the cameras.
  light:
    <<: *farm
    command: [bellwether, run, light]
    cpu_shares: 256
    healthcheck: {<<: *check, test: [CMD, python, -m, workers.health, light]}

  scheduler:
    <<: *farm
    command: [bellwether, run, scheduler]
    healthcheck: {<<: *check, test: [CMD, python, -m, workers.health, scheduler]}

  recorder:
    <<: *farm
    command: [bellwether, run, recorder]
    healthcheck: {<<: *check, test: [CMD, python, -m, workers.health, recorder]}

  proxy:
    <<: *service
    build: {context: .., dockerfile: docker/Dockerfile, target: proxy}
    environment:
      FARM_HOST: ${FARM_HOST:?run docker/configure}
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]
    depends_on: [web]
    healthcheck: {<<: *check, test: [CMD, wget, -q, --spider, "http://127.0.0.1:2020"]}

volumes:
  data:
  backups:
  postgres:
  certificates:
