"""Masks secrets in a diff, and keeps each of its lines."""
