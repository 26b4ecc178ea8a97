# What every service has. Each folder of ../services names it, and gives it an image.
resources: [deployment.yaml, service.yaml, autoscaler.yaml]
labels:
  - pairs: { app.kubernetes.io/part-of: tilmach }
    includeSelectors: true
