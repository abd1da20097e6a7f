"""Coding agents' logs: reading them, and distilling them into notes."""
