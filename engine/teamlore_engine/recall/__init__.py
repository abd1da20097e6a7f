"""Recall: candidates from the indexes, ranked, explained and fitted to a budget."""
