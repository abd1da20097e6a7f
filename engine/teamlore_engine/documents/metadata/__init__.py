"""Reads from an outline what a decision record says of itself: status, date and options."""
