"""Masks the credentials in a restored record.

Personal data and `<private>` text stay. A server stored them, so masking them now would lose what
someone chose to keep.
"""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from teamlore_core.errors import Invalid
from teamlore_core.models import archives
from teamlore_core.redaction import redact, redact_credentials, redact_fields
from teamlore_core.redaction.personal import EVERYTHING

# Prose that was derived from a memory's text, and so has no field in any other request.
_DERIVED_PROSE = frozenset({"evidence", "rejected_options"})


def masked(record: archives.Record, line: int, *, urls: bool) -> archives.Record:
    """Return the record with its credentials masked. `line` is its place in the file."""
    try:
        plain = msgspec.to_builtins(_masked(record, "", urls), builtin_types=(bytes, datetime))
        return msgspec.convert(plain, type(record))
    except msgspec.ValidationError as error:
        raise Invalid(f"Line {line} is too long with its secrets masked: {error}") from None


def _masked(value: Any, field: str, urls: bool) -> Any:
    if isinstance(value, archives.Passage):  # Its text is only looked up, and never stored.
        return value
    if isinstance(value, archives.Entity) and value.kind != "File":
        return archives.Entity(name=redact(value.name, urls=urls, keep=EVERYTHING), kind=value.kind)
    if isinstance(value, Struct):
        fields = msgspec.structs.asdict(value)
        safe = {name: _masked(each, name, urls) for name, each in fields.items()}
        # A file without a summary has its path as its content, and a path is not prose.
        is_file = isinstance(value, archives.Memory) and value.kind != "notes"
        if is_file and fields["content"] == fields["ref"]:
            safe["content"] = safe["ref"]
        return type(value)(**safe)
    if isinstance(value, list):
        return [_masked(each, field, urls) for each in value]
    if isinstance(value, dict) and field != "payload":  # Its keys are paths.
        return {redact_credentials(key): _masked(each, field, urls) for key, each in value.items()}
    field = "text" if field in _DERIVED_PROSE else field
    return redact_fields(value, urls=urls, keep=EVERYTHING, field=field)
