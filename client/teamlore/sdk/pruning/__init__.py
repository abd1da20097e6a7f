"""Keeps a model's message list within its context window."""

from teamlore.sdk.pruning.compaction import Pruned, Removal, prune

__all__ = ["Pruned", "Removal", "prune"]
