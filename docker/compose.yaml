# docs/operating.md explains it.
name: pgrecall

x-pgrecall: &pgrecall
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  postgres:
    image: pgvector/pgvector:pg18
    # Terse, because an error's detail can quote a stored value.
    command: postgres -c shared_buffers=256MB -c work_mem=16MB -c random_page_cost=1.1 -c log_error_verbosity=terse
    environment:
      POSTGRES_DB: pgrecall
      POSTGRES_PASSWORD: ${OWNER_PASSWORD:?set it in docker/.env}
      SERVICE_PASSWORD: ${SERVICE_PASSWORD:?set it in docker/.env}
    volumes:
      - database:/var/lib/postgresql
      - ./service-role.sql:/docker-entrypoint-initdb.d/service-role.sql:ro
    shm_size: 256mb
    healthcheck:
      # Over TCP: while the database is being created, a temporary server already answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 2s
      start_period: 60s
    restart: unless-stopped

  migrate:
    <<: *pgrecall
    command: [migrate, --service-role, pgrecall_service]
    environment:
      PGRECALL_DATABASE_URL: postgresql://postgres@postgres/pgrecall
      # Outside the URL, a password needs no percent-encoding.
      PGPASSWORD: ${OWNER_PASSWORD:?}
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck: {disable: true}

  memory:
    <<: *pgrecall
    environment:
      PGRECALL_DATABASE_URL: postgresql://pgrecall_service@postgres/pgrecall
      PGPASSWORD: ${SERVICE_PASSWORD:?}
      PGRECALL_ALLOWED_HOSTS: memory
      PGRECALL_WORKERS: ${PGRECALL_WORKERS:-1}
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      migrate: {condition: service_completed_successfully}
    # Longer than PGRECALL_SHUTDOWN_TIMEOUT.
    stop_grace_period: 20s
    restart: unless-stopped

volumes:
  database:
