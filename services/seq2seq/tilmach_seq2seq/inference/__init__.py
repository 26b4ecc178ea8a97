"""Runs a trained network with ONNX Runtime, so that translating needs no PyTorch."""
