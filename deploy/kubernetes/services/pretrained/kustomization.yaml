resources: [../../template]
nameSuffix: -pretrained
labels:
  - pairs: { app.kubernetes.io/component: pretrained }
    includeSelectors: true
images:
  - { name: tilmach, newName: tilmach-pretrained }
