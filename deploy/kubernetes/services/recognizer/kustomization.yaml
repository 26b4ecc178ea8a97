resources: [../../template]
nameSuffix: -recognizer
labels:
  - pairs: { app.kubernetes.io/component: recognizer }
    includeSelectors: true
images:
  - { name: tilmach, newName: tilmach-recognizer }
patches:
  - path: deployment.yaml
