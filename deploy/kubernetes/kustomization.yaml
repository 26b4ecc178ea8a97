# It needs the secrets tilmach-key and tilmach-state, and a volume with the model;
# see docs/operations.md.
resources: [shared, blue]
