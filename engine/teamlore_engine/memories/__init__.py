"""Saving, reading, editing, relating, promoting and forgetting memories."""
