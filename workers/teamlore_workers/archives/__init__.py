"""Exports, backups and restores."""
