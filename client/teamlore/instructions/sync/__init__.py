"""Keeps the team's memory in the instruction files that coding tools read."""
