"""Finding files, and keeping memories anchored in the code."""
