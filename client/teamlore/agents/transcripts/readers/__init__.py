"""Readers that turn each tool's log into events, and the parts that they share."""
