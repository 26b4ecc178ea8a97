resources: [../../template]
nameSuffix: -recognizer
labels:
  - pairs: { app.kubernetes.io/component: recognizer }
    includeSelectors: true
images:
  - { name: tirecognizerach, newName: tilmach-lm }
