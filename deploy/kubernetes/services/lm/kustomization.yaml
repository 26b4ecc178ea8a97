resources: [../../template]
nameSuffix: -lm
labels:
  - pairs: { app.kubernetes.io/component: lm }
    includeSelectors: true
images:
  - { name: tilmach, newName: tilmach-lm }
