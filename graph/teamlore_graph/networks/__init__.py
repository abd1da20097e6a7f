"""Runs sentence-transformers models: on a GPU through torch, on a CPU through ONNX Runtime."""
