"""Agents' logs: `readers` make events of them, `distiller` notes, and `capture` sends those."""
