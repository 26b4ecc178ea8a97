resources: [../../template]
nameSuffix: -gateway
labels:
  - pairs: { app.kubernetes.io/component: gateway }
    includeSelectors: true
images:
  - { name: tilmach, newName: tilmach-gateway }
patches:
  - path: deployment.yaml
  # The gateways must share a node, so none can start elsewhere until all have left it. A budget
  # would hold the others back for that one, and the node's drain would never finish.
  - patch: |
      $patch: delete
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: { name: tilmach }
