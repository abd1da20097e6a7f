"""Parses Markdown, reStructuredText, AsciiDoc and plain text into one kind of outline."""
