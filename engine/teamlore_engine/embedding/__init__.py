"""Embedding models, and what their similarities mean."""
