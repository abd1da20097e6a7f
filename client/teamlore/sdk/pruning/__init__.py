"""Keeps a model's message list within its context window."""

from teamlore.sdk.pruning.compaction import prune
from teamlore.sdk.pruning.report import Pruned, Removal

__all__ = ["Pruned", "Removal", "prune"]
