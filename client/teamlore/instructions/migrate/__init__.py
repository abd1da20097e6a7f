"""Turns the Markdown that people already keep into memories."""
