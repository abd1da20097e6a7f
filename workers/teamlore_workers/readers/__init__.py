"""Reads each kind of source into memories."""
