resources: [../../template]
nameSuffix: -seq2seq
labels:
  - pairs: { app.kubernetes.io/component: seq2seq }
    includeSelectors: true
images:
  - { name: tilmach, newName: tilmach-seq2seq }
