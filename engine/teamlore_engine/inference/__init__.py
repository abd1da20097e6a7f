"""Runs sentence-transformers models: on a GPU through torch, on a CPU through ONNX Runtime."""

import os

# ONNX Runtime reports to Microsoft from the moment it is imported, so its own
# `disable_telemetry_events` comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
