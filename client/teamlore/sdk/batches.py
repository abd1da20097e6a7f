"""Splits items into jobs that stay within the server's limits."""

from collections.abc import Iterator, Sequence
from typing import Any

from teamlore.sdk.transport import encode_json

_ITEMS = 500
_BYTES = 5_000_000


def batches(items: Sequence[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    """Yield at least one batch, so that a manifest has a job to travel in."""
    batch: list[dict[str, Any]] = []
    size = 0
    for item in items:
        length = len(encode_json(item))
        if batch and (len(batch) == _ITEMS or size + length > _BYTES):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += length
    yield batch
