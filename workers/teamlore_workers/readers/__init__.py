"""Reads documents in several markups into one outline, and decision records from that."""
