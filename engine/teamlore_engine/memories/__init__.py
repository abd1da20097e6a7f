"""Saving, reading, editing, relating and forgetting memories."""
