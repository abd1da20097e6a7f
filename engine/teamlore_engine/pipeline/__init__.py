"""The one way in: redact, read, tag, chunk, deduplicate, embed, store, link."""
