"""Reads documents and commits into the items of an import."""
