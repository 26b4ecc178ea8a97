resources: [../../template]
nameSuffix: -chat
labels:
  - pairs: { app.kubernetes.io/component: chat }
    includeSelectors: true
images:
  - { name: tilmach, newName: tilmach-chat }
# The secret has TILMACH_CHAT_SERVER, and perhaps TILMACH_CHAT_KEY. A network policy of your own must
# let these pods reach that server.
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/envFrom
        value: [{ secretRef: { name: tilmach-chat } }]
