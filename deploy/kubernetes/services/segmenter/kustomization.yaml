resources: [../../template]
nameSuffix: -segmenter
labels:
  - pairs: { app.kubernetes.io/component: segmenter }
    includeSelectors: true
images:
  - { name: tilmach, newName: tilmach-segmenter }
