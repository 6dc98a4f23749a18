# export VALUESD_TOKEN=$(openssl rand -hex 20)
# docker compose --file deploy/compose.yaml up --build --wait
name: valuesd
services:
  valuesd:
    build: ..
    environment:
      VALUESD_TOKEN: ${VALUESD_TOKEN:?set it to the token that callers must show}
      VALUESD_ROOT: /values
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      # Your values files. They must be readable by user 65532.
      - ../examples:/values:ro
      - /tmp
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 1536m
    stop_grace_period: 45s
    restart: unless-stopped
