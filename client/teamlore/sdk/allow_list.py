"""The server's list of personal data that is not masked.

The client has no list of its own, so the two cannot disagree. It fetches the list whenever it is
about to mask such data, and keeps a copy for the spool, which works while the server is away.
"""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import httpx
import msgspec

from teamlore.sdk.state import state_folder
from teamlore.sdk.transport import Call
from teamlore_core.atomic import atomic_write
from teamlore_core.models.memories import AllowList
from teamlore_core.redaction import masked_kinds
from teamlore_core.redaction.personal import PERSONAL_KINDS

T = TypeVar("T")

_MEMORIES = "/v1/memories/"


def fetch_call_for(call: Call[Any], request: httpx.Request) -> Call[AllowList] | None:
    """Return the call that fetches the list, if this request has personal data masked."""
    if PERSONAL_KINDS.isdisjoint(masked_kinds(request.content.decode())):
        return None
    return Call("GET", "/v1/allow-list", AllowList, {"memory": _edited_memory_id(call)})


def with_fetched(call: Call[T], url: str, allowed: AllowList) -> Call[T]:
    """Return the call with the list applied, and keep a copy of the list."""
    if not _edited_memory_id(call):  # The list for an edit also has what that one memory holds.
        with suppress(OSError):
            atomic_write(_file(url), msgspec.json.encode(allowed))
    return replace(call, keep=allowed.entries)


def with_last_answer(call: Call[T], url: str) -> Call[T]:
    try:
        allowed = msgspec.json.decode(_file(url).read_bytes(), type=AllowList)
    except (OSError, msgspec.DecodeError):
        return call
    return replace(call, keep=allowed.entries)


def _edited_memory_id(call: Call[Any]) -> str | None:
    is_edit = call.method == "PATCH" and call.path.startswith(_MEMORIES)
    return call.path.removeprefix(_MEMORIES) if is_edit else None


def _file(url: str) -> Path:
    return Path(state_folder("allow-lists"), hashlib.sha256(url.encode()).hexdigest()[:16])
