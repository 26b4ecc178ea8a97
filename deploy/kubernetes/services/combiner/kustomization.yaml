resources: [../../template]
nameSuffix: -combiner
labels:
  - pairs: { app.kubernetes.io/component: combiner }
    includeSelectors: true
images:
  - { name: tilmach, newName: tilmach-combiner }
