"""Checking a change against the team's memory, at a terminal or in CI."""
