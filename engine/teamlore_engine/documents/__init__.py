"""Parses a document, in any markup, into its sections and what it says of itself."""
