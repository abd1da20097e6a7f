"""Fuzzes the readers. `python -m tests.fuzz --help` says how."""
