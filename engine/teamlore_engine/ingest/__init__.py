"""Accepts bulk input as jobs, which the workers then run."""
