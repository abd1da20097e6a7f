"""Instruction files such as AGENTS.md: `sync` writes memory into them, and `migrate` reads it."""
