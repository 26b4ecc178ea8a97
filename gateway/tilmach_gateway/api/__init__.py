"""The public side of the gateway: gRPC, HTTP, the web page, API keys and admission control."""
