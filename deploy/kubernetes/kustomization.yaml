# It needs the secret tilmach-key and a volume with the model; see docs/operations.md.
resources: [shared, blue]
