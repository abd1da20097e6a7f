"""Runs sentence-transformers models: on a GPU through torch, on a CPU through ONNX Runtime."""

import os

# ONNX Runtime reports to Microsoft from the moment it is imported, so its own
# `disable_telemetry_events` comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# The server prints one line of its own for a download.
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
