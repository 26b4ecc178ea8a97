# Every set's gateways are behind it.
apiVersion: v1
kind: Service
metadata:
  name: tilmach
spec:
  selector: { app.kubernetes.io/part-of: tilmach, app.kubernetes.io/component: gateway }
  ports:
    - { name: grpc, port: 50051, appProtocol: grpc }
    - { name: http, port: 5000 }
