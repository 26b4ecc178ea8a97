apiVersion: apps/v1
kind: Deployment
metadata:
  name: tilmach
spec:
  template:
    spec:
      securityContext: { fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      # The corrections are one SQLite file, whose locks hold only within a machine.
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchExpressions:
                  - { key: app.kubernetes.io/component, operator: In, values: [gateway] }
                  - { key: app.kubernetes.io/part-of, operator: In, values: [tilmach] }
      containers:
        - name: service
          args: [--model=/model, --state=/state, "--services=tilmach-{service}-$(SET):50051"]
          env:
            - name: SET
              valueFrom:
                fieldRef: { fieldPath: "metadata.labels['app.kubernetes.io/instance']" }
            - name: TILMACH_API_KEY
              valueFrom: { secretKeyRef: { name: tilmach-key, key: key } }
          ports:
            - { name: http, containerPort: 5000 }
          # Calls still arrive until every node has heard that the pod is going.
          lifecycle: { preStop: { exec: { command: [sleep, "10"] } } }
          volumeMounts:
            - { name: state, mountPath: /state }
      volumes:
        - name: state
          persistentVolumeClaim: { claimName: tilmach-state }
