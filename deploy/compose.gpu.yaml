# `make up GPU=1` adds this file. The machine needs NVIDIA's container toolkit.
x-gpu: &gpu
  build:
    args:
      TORCH_INDEX: https://pypi.org/simple
  deploy:
    resources:
      reservations:
        devices:
          - { driver: nvidia, count: 1, capabilities: [gpu] }

services:
  lm: *gpu
  seq2seq: *gpu
