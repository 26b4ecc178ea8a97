# `make up` writes the variables into .env beside this file, and starts the services.
name: tilmach

x-build: &build
  context: ..
  dockerfile: deploy/Dockerfile
  args:
    BASE: ${BASE:-debian:bookworm-slim}

x-confined: &confined
  user: ${OWNER:-10001}
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges]

x-model: &model
  type: bind
  source: ${MODEL:-../build/demo/model}
  target: /model
  read_only: true
  bind: { create_host_path: false }

x-service: &service
  <<: *confined
  volumes: [*model]
  # It changes with the model, and so makes Compose replace the containers.
  labels: { tilmach.model: "${MODEL_STAMP:-}" }
  networks: [services]
  restart: unless-stopped
  stop_grace_period: 40s

services:
  gateway:
    <<: *service
    build: { <<: *build, target: gateway }
    command: [--model=/model, "--services={service}:50051"]
    environment:
      TILMACH_API_KEY: ${TILMACH_API_KEY:?run make up, or set a long random key}
      TILMACH_STATE: ${TILMACH_STATE:-/state}
    # If it had to wait for the cores, it could not even refuse calls.
    cpu_shares: 8192
    group_add: ["10001"]
    volumes: [*model, state:/state]
    networks: [services, public]
    ports:
      - ${PUBLISH_ON:-127.0.0.1}:${GRPC_PORT:-50051}:50051
      - ${PUBLISH_ON:-127.0.0.1}:${HTTP_PORT:-5000}:5000
    # So that it is stopped first: its last calls still need the others.
    depends_on:
      segmenter: { condition: service_started }
      combiner: { condition: service_started }
      decoder-word: { condition: service_started, required: false }
      decoder-stem: { condition: service_started, required: false }
      decoder-morpheme: { condition: service_started, required: false }
      decoder-subword: { condition: service_started, required: false }
      decoder-character: { condition: service_started, required: false }
      lm: { condition: service_started, required: false }
      seq2seq: { condition: service_started, required: false }
      pretrained: { condition: service_started, required: false }
      chat: { condition: service_started, required: false }
      recognizer: { condition: service_started, required: false }

  segmenter:
    <<: *service
    build: { <<: *build, target: segmenter }
    command: [--model=/model]

  combiner:
    <<: *service
    build: { <<: *build, target: combiner }
    command: [--model=/model]

  decoder-word:
    <<: *service
    build: { <<: *build, target: decoder }
    command: [--model=/model, --system=word]

  decoder-stem:
    <<: *service
    build: { <<: *build, target: decoder }
    command: [--model=/model, --system=stem]

  decoder-morpheme:
    <<: *service
    build: { <<: *build, target: decoder }
    command: [--model=/model, --system=morpheme]

  decoder-subword:
    <<: *service
    build: { <<: *build, target: decoder }
    command: [--model=/model, --system=subword]
    profiles: [decoder-subword]

  decoder-character:
    <<: *service
    build: { <<: *build, target: decoder }
    command: [--model=/model, --system=character]
    profiles: [decoder-character]

  lm:
    <<: *service
    build: { <<: *build, target: lm }
    command: [--model=/model]
    profiles: [lm]

  seq2seq:
    <<: *service
    build: { <<: *build, target: seq2seq }
    command: [--model=/model]
    profiles: [decoder-seq2seq, seq2seq]

  pretrained:
    <<: *service
    build: { <<: *build, target: pretrained }
    command: [--model=/model]
    profiles: [decoder-pretrained, pretrained]

  chat:
    <<: *service
    build: { <<: *build, target: chat }
    command: [--model=/model]
    environment:
      TILMACH_CHAT_SERVER: ${TILMACH_CHAT_SERVER:-}
      TILMACH_CHAT_KEY: ${TILMACH_CHAT_KEY:-}
    networks: [services, public]
    profiles: [decoder-chat, chat]

  recognizer:
    <<: *service
    build: { <<: *build, target: recognizer }
    command: [--model=/model]
    # PyTorch looks for a folder to cache in as it loads. This one is in memory.
    tmpfs: [/tmp]
    profiles: [recognizer]

  train-demo:
    <<: *confined
    build: { <<: *build, target: train }
    entrypoint: [sh, -ec]
    command:
      - python /opt/demo/prepare.py . && tilmach train --source ug --target zh --train train --out model
    volumes: [../build/demo:/work]
    tmpfs: [/tmp]
    networks: [public]
    profiles: [train-demo]

networks:
  public:
  services:
    internal: true

volumes:
  state:
