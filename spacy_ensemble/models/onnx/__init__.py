"""Runs torch modules on ONNX Runtime."""
