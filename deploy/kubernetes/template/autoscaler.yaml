apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tilmach
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: tilmach }
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 700m }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tilmach
spec:
  maxUnavailable: 1
  # Or a service that cannot start, as with a damaged model, would hold up every drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: { matchLabels: { app.kubernetes.io/part-of: tilmach } }
