"""The queries behind exports, backups and restores."""
