# A lake to try things in. Its passwords are public, so its ports open on this machine only.
#   docker compose -f docker/compose.yaml run --rm query

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: skep-demo
  AWS_SECRET_ACCESS_KEY: skep-demo-secret
  AWS_REGION: us-east-1
  AWS_ENDPOINT_URL: http://minio:9000

x-skep-image: &skep-image
  build:
    context: ..
    dockerfile: docker/Dockerfile

services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: skep
      POSTGRES_PASSWORD: skep-demo-secret
    healthcheck:
      # Over TCP, since the server that sets up a new volume answers only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=skep]
      interval: 2s
      retries: 60
    volumes:
      - postgres:/var/lib/postgresql/data

  minio:
    # MinIO publishes no newer image, and none on Docker Hub.
    image: quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: skep-demo
      MINIO_ROOT_PASSWORD: skep-demo-secret
    volumes:
      - minio:/data

  skep:
    <<: *skep-image
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      <<: *s3-keys
      SKEP_POSTGRES: postgresql://skep:skep-demo-secret@postgres:5432/skep
      SKEP_WAREHOUSE: s3://lake/warehouse
      SKEP_THRIFT_AUTH: none
    ports:
      - 127.0.0.1:9080:9080
      - 127.0.0.1:9083:9083

  load:
    <<: *skep-image
    entrypoint: [sh, /load.sh]
    depends_on:
      minio: {condition: service_started}
      skep: {condition: service_healthy}
    environment:
      <<: *s3-keys
      SKEP_METASTORE: thrift://skep:9083
    healthcheck:
      disable: true
    volumes:
      - ./load.sh:/load.sh:ro
      - ../examples/lake:/sample:ro

  trino:
    image: trinodb/trino:434
    environment: *s3-keys
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./skep.properties:/etc/trino/catalog/skep.properties:ro

  query:
    image: trinodb/trino:434
    depends_on:
      load: {condition: service_completed_successfully}
      trino: {condition: service_healthy}
    environment:
      QUERY: SELECT year, count(*) AS orders FROM skep.lake.orders GROUP BY year ORDER BY year
    # Trino is healthy a moment before it takes work.
    entrypoint:
      - sh
      - -c
      - for try in 1 2 3 4 5; do trino --server trino:8080 --execute "$$QUERY" && exit; sleep 3; done; exit 1
    healthcheck:
      disable: true

volumes:
  postgres:
  minio:
