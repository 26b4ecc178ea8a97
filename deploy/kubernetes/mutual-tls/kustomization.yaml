# The secret tilmach-mtls holds ca.crt, and a tls.crt with its tls.key. That certificate is for
# clients and servers, and has every headless Service's name.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --mtls=/mtls }
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: { name: mtls, mountPath: /mtls, readOnly: true }
      - op: add
        path: /spec/template/spec/volumes/-
        value: { name: mtls, secret: { secretName: tilmach-mtls } }
