# The next model's services, which start beside the blue ones.
resources: [../services]
nameSuffix: -green
labels:
  - pairs: { app.kubernetes.io/instance: green }
    includeSelectors: true
patches:
  - target: { kind: Deployment }
    patch: |
      kind: Deployment
      metadata: { name: any }
      spec:
        template:
          spec:
            volumes:
              - { name: model, persistentVolumeClaim: { claimName: tilmach-model-green } }
