"""An import that is too much for one job, as the calls of several."""

import hashlib
import secrets
from dataclasses import replace

from teamlore.sdk.batches import batches
from teamlore.sdk.calls.jobs import Ingested
from teamlore.sdk.transport import Call, encode_json
from teamlore_core import limits
from teamlore_core.errors import TeamloreError, TooLarge
from teamlore_core.models.jobs import Job

# Redaction can lengthen a text, so a request keeps well clear of the server's limit.
_WHOLE_BYTES = limits.REQUEST_BYTES // 2


def split_ingest(call: Call[Ingested]) -> list[Call[Ingested]]:
    """Each has an idempotency key, so it can be repeated. The manifest is a last part by itself."""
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
    """After a part that is not stored, a manifest would take renamed items for removed ones."""
    if job.state != "completed":
        cause = f" {job.error}" if job.error else ""
        raise TeamloreError(
            f"The import's last part was not sent, as its job {job.id} ended {job.state}.{cause}"
        )
    return job
