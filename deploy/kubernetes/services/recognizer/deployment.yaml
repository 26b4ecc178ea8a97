apiVersion: apps/v1
kind: Deployment
metadata:
  name: tilmach
spec:
  template:
    spec:
      containers:
        - name: service
          # The billion weights of MMS alone take 4Gi.
          resources:
            limits: { memory: 3Gi }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        # PyTorch looks for a folder to cache in as it loads.
        - name: tmp
          emptyDir: { medium: Memory, sizeLimit: 16Mi }
