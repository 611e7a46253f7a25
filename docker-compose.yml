# Airflow, PostgreSQL for its metadata, and PostgreSQL for the marts. Start with `make up`; see docs/docker.md.
name: serpmart

x-postgres: &postgres
  image: postgres:15
  restart: unless-stopped
  healthcheck:
    # Over TCP, which the server that the image starts for its first set-up doesn't listen on.
    test: [CMD, pg_isready, --host=127.0.0.1]
    interval: 5s
    retries: 20

services:
  airflow:
    build: .
    # 0.0.0.0 is the container's own network. The host has the port on loopback only.
    command: [sh, -c, "serpmart init . && exec serpmart airflow --host 0.0.0.0 --port 8080"]
    user: ${HOST_UID:?run `make .env` first}:${HOST_GID:?run `make .env` first}
    environment:
      SERPMART_AIRFLOW_DATABASE: postgresql+psycopg://airflow:${AIRFLOW_DB_PASSWORD:?run `make .env` first}@airflow-db:5432/airflow
      SERPMART_POSTGRES_URL: postgresql://serpmart:${MARTS_DB_PASSWORD:?run `make .env` first}@marts-db:5432/marts
      SERPMART_POSTGRES_READER_PASSWORD: ${MARTS_READER_PASSWORD:?run `make .env` first}
      SERPMART_WEBHOOK_URL: ${SERPMART_WEBHOOK_URL:-}
    volumes:
      - type: bind
        source: ${WORKSPACE:-./workspace}
        target: /workspace
    ports:
      - 127.0.0.1:${AIRFLOW_PORT:-8080}:8080
    depends_on:
      airflow-db: {condition: service_healthy}
      marts-db: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/api/v2/monitor/health')"]
      interval: 10s
      start_period: 3m
    init: true
    restart: unless-stopped
    stop_grace_period: 1m

  airflow-db:
    <<: *postgres
    environment:
      POSTGRES_DB: airflow
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${AIRFLOW_DB_PASSWORD:?run `make .env` first}
    volumes:
      - airflow-db:/var/lib/postgresql/data

  marts-db:
    <<: *postgres
    environment:
      POSTGRES_DB: marts
      POSTGRES_USER: serpmart
      POSTGRES_PASSWORD: ${MARTS_DB_PASSWORD:?run `make .env` first}
    volumes:
      - marts-db:/var/lib/postgresql/data
    ports:
      - 127.0.0.1:${MARTS_PORT:-5432}:5432

volumes:
  airflow-db:
  marts-db:
