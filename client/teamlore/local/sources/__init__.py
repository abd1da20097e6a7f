"""Reads what is on this machine into items for the server."""
