"""Checks a change against what the team remembers. The change is never stored or logged."""
