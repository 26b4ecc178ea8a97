apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tilmach-state
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 4Gi } }
