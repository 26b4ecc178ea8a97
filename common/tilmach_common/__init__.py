"""What the services share: text handling, model files, the contracts and the server runner."""
