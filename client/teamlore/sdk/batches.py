"""Splits an import into jobs that stay within the server's limits."""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from teamlore.sdk.calls.jobs import Ingested
from teamlore.sdk.transport import Call, encode_json
from teamlore_core import limits
from teamlore_core.errors import TeamloreError, TooLarge
from teamlore_core.models.jobs import Job

_ITEMS = 500
_BYTES = 5_000_000
# Redaction can lengthen a text, so a request keeps well clear of the server's limit.
_WHOLE_BYTES = limits.REQUEST_BYTES // 2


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


def split_ingest(call: Call[Ingested]) -> list[Call[Ingested]]:
    """Return an import as one call or several, each with an idempotency key.

    If there are several, the manifest goes alone in the last one.
    """
    key = call.idempotency_key or secrets.token_hex(16)
    items, manifest = call.fields["items"], call.fields["manifest"]
    if len(manifest or ()) > limits.MANIFEST_REFS:
        raise TooLarge(f"A source may have at most {limits.MANIFEST_REFS:,} items in its manifest.")
    if len(items) <= limits.ITEMS_PER_JOB and len(encode_json(call.fields)) <= _WHOLE_BYTES:
        return [replace(call, idempotency_key=key)]
    earlier = {"manifest": None} | ({} if manifest is None else {"manifest_follows": True})
    contents = [{"items": batch, **earlier} for batch in batches(items) if batch]
    if manifest is not None or not contents:
        contents.append({"items": []})
    stem = hashlib.sha256(key.encode(errors="replace")).hexdigest()
    return [
        replace(call, fields={**call.fields, **content}, idempotency_key=f"{stem}-{number}")
        for number, content in enumerate(contents)
    ]


def require_completed(job: Job) -> Job:
    """Stop an import at a part that failed, or its manifest would remove renamed items."""
    if job.state != "completed":
        cause = f" {job.error}" if job.error else ""
        raise TeamloreError(
            f"The import's last part was not sent, as its job {job.id} ended {job.state}.{cause}"
        )
    return job
