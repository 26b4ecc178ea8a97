# What outlives a change of model.
resources: [entrance.yaml, network-policy.yaml]
