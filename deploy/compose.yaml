# Copy .env.example to .env and fill it in. Then, in this folder:
#   docker compose up --build --wait
#   docker compose exec api teamlore recover     # prints the first administrator's token
name: teamlore

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # Unlike the default, it rotates.

x-role: &role
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  networks: [default, store]
  env_file: [.env]
  environment:
    TMPDIR: /var/cache/teamlore # A backup's working copy is too large for /tmp, which is in memory.
    TEAMLORE_NEO4J_URI: bolt://neo4j:7687
    TEAMLORE_NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Set it in .env}
    TEAMLORE_REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379
  volumes:
    - models:/var/cache/teamlore
    - backups:/var/backups/teamlore
    - neo4j:/data:ro # To see its free space, and stop writes before it is full.

x-worker: &worker
  <<: *role
  stop_grace_period: 30s
  depends_on:
    api: { condition: service_healthy } # By then the store is migrated.

services:
  api:
    <<: *role
    command: [teamlore, api, --host, 0.0.0.0, --port, "7420", --json]
    ports: ["${PUBLISH:-127.0.0.1:7420}:7420"]
    depends_on:
      neo4j: { condition: service_healthy }
      redis: { condition: service_healthy }
      model-fetcher: { condition: service_completed_successfully }
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          from http.client import HTTPConnection
          api = HTTPConnection("127.0.0.1:7420")
          api.request("GET", "/health/ready")
          raise SystemExit(api.getresponse().status != 200)
      interval: 10s
      timeout: 5s
      start_period: 15m # The first start fetches the embedding model.

  interactive-worker:
    <<: *worker
    command: [teamlore, worker, --queue, interactive, --json]
    healthcheck:
      test: [CMD, python, -m, teamlore_deploy, probe-queue, interactive]
      start_period: 1m

  bulk-worker:
    <<: *worker
    command: [teamlore, worker, --queue, bulk, --json]
    healthcheck:
      test: [CMD, python, -m, teamlore_deploy, probe-queue, bulk]
      start_period: 1m

  # Runs once, so that no request has to wait for a download.
  model-fetcher:
    <<: *role
    command: [python, -m, teamlore_deploy, fetch-models]
    restart: "no"

  neo4j:
    <<: *service
    image: neo4j:2026.08.1-community
    networks: [store]
    stop_grace_period: 60s
    volumes:
      - neo4j:/data
    # The image reads `_` as `.` and `__` as `_`. teamlore_deploy/embedded.py gives the reasons.
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set it in .env}
      NEO4J_server_directories_data: /data # Or it reports a link that only its own container has.
      NEO4J_server_http_enabled: "false"
      NEO4J_server_jvm_additional: -XX:+ExitOnOutOfMemoryError --add-modules=jdk.incubator.vector
      NEO4J_server_memory_heap_max__size: ${TEAMLORE_NEO4J_HEAP_MB:-1024}m
      NEO4J_server_memory_pagecache_size: ${TEAMLORE_NEO4J_PAGE_CACHE_MB:-768}m
      NEO4J_server_bolt_connection__keep__alive: 1s
      NEO4J_server_bolt_connection__keep__alive__probes: "5"
      NEO4J_server_bolt_connection__keep__alive__streaming__scheduling__interval: 500ms
      NEO4J_internal_dbms_bolt_netty__server__shutdown__quiet__period__duration: 0s
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_db_tx__log_rotation_size: 1M
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_internal_dbms_index_vector_standard__merge__factor: "4"
      NEO4J_internal_dbms_index_vector_intra__merge__workers: "1"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
    healthcheck:
      # cypher-shell would start a JVM each time. The API's check is the one that runs a query.
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/7687"]
      interval: 10s
      timeout: 5s
      start_period: 5m

  redis:
    <<: *service
    image: redis:8
    user: redis
    read_only: true
    cap_drop: [ALL]
    networks: [store]
    # Nothing is saved: Redis carries only job ids, and the workers send those again.
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?Set it in .env}", --save, ""]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in .env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 10s
      timeout: 5s

networks:
  store:
    internal: true # Neo4j and Redis have no way out.

volumes:
  neo4j:
  models:
  backups:
