"""The generated code of the contracts in protos/tilmach/v1."""
