# Nothing reaches a service, and nothing leaves one, but for what is allowed here.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tilmach-services
spec:
  podSelector: { matchLabels: { app.kubernetes.io/part-of: tilmach } }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/part-of: tilmach, app.kubernetes.io/component: gateway }
      ports: [{ port: 50051 }]
    - from:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } }
      ports: [{ port: 9090 }]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } }
      ports: [{ port: 4317 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tilmach-gateway
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/part-of: tilmach, app.kubernetes.io/component: gateway }
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 50051 }, { port: 5000 }]
  egress:
    - to:
        - podSelector: { matchLabels: { app.kubernetes.io/part-of: tilmach } }
      ports: [{ port: 50051 }]
    # PostgreSQL. Narrow this with `to`, once you know where yours is.
    - ports: [{ port: 5432 }]
