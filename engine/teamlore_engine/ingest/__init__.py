"""Accepts bulk input as jobs, and cancels and retries them."""
