"""A repository's code map, and where memories sit on it."""
