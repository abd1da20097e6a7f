"""Recall: searching the indexes, ranking what they return, and shaping the results."""
