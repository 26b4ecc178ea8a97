# One model's services.
resources: [../services]
nameSuffix: -blue
labels:
  - pairs: { app.kubernetes.io/instance: blue }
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
              - { name: model, persistentVolumeClaim: { claimName: tilmach-model-blue } }
