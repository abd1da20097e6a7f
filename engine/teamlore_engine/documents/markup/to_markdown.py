"""Converts a document to Markdown, the one markup that the browser renders."""
