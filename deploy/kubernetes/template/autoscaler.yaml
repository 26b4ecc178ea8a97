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
  selector: { matchLabels: { app.kubernetes.io/part-of: tilmach } }
