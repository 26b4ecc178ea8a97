apiVersion: apps/v1
kind: Deployment
metadata:
  name: tilmach
spec:
  template:
    spec:
      # So that one node's failure seldom takes every gateway.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app.kubernetes.io/component: gateway } }
      containers:
        - name: service
          args: [--model=/model, "--services=tilmach-{service}-$(SET):50051"]
          env:
            - name: SET
              valueFrom:
                fieldRef: { fieldPath: "metadata.labels['app.kubernetes.io/instance']" }
            - name: TILMACH_API_KEY
              valueFrom: { secretKeyRef: { name: tilmach-key, key: key } }
            - name: TILMACH_STATE
              valueFrom: { secretKeyRef: { name: tilmach-state, key: url } }
            - name: TMPDIR
              value: /uploads
          ports:
            - { name: http, containerPort: 5000 }
          # Calls still arrive until every node has heard that the pod is going.
          lifecycle: { preStop: { exec: { command: [sleep, "10"] } } }
          volumeMounts:
            - { name: uploads, mountPath: /uploads }
      volumes:
        # A large upload waits in a file with no name.
        - name: uploads
          emptyDir: {}
