"""One reader for each language: a file's doc comment, public definitions and imports."""
