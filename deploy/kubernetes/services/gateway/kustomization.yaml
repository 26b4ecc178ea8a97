resources: [../../template]
nameSuffix: -gateway
labels:
  - pairs: { app.kubernetes.io/component: gateway }
    includeSelectors: true
images:
  - { name: tilmach, newName: tilmach-gateway }
patches:
  - path: deployment.yaml
