"""Draws candidate decisions, constraints and dead ends from what a repository has committed."""
