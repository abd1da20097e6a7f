"""Describes each API call once. `Client` and `AsyncClient` turn these into methods."""
