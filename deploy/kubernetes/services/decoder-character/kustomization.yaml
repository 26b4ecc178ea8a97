resources: [../../template]
nameSuffix: -decoder-character
labels:
  - pairs: { app.kubernetes.io/component: decoder-character }
    includeSelectors: true
images:
  - { name: tilmach, newName: tilmach-decoder }
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --system=character }
