# What outlives a change of model.
resources: [entrance.yaml, state.yaml, network-policy.yaml]
