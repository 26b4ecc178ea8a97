"""The services that the gateway calls: their protocols, and gRPC clients for them."""
