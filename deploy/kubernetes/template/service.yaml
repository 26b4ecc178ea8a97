apiVersion: v1
kind: Service
metadata:
  name: tilmach
spec:
  # Headless: the name gives every replica's address, and the gateway balances each call.
  clusterIP: None
  ports:
    - { name: grpc, port: 50051, appProtocol: grpc }
