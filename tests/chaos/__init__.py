"""Writes to a server while its parts are killed, then checks that nothing was lost."""
