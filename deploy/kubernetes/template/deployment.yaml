apiVersion: apps/v1
kind: Deployment
metadata:
  name: tilmach
spec:
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  # An old replica goes only when the DNS cache has expired and the gateway has found the new.
  minReadySeconds: 45
  template:
    metadata:
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9090" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: service
          image: tilmach
          args: [--model=/model]
          env:
            - name: TILMACH_CORES
              valueFrom: { resourceFieldRef: { resource: limits.cpu } }
            - name: OMP_NUM_THREADS
              value: $(TILMACH_CORES)
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9090 }
          # The kubelet cannot speak TLS to a gRPC port, so health has a plain one.
          startupProbe: { grpc: { port: 50050 }, periodSeconds: 2, failureThreshold: 150 }
          readinessProbe: { grpc: { port: 50050 }, periodSeconds: 5, timeoutSeconds: 4 }
          livenessProbe: { grpc: { port: 50050 }, periodSeconds: 15, timeoutSeconds: 10 }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { cpu: "1", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: model, mountPath: /model, readOnly: true }
      volumes:
        - name: model
          persistentVolumeClaim: { claimName: tilmach-model, readOnly: true }
