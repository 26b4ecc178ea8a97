"""Serving and calling gRPC services."""
