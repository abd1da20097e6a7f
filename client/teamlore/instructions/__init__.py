"""Instruction files such as AGENTS.md: writing memory into them, and reading it out."""
