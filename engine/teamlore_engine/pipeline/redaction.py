"""Drops an incoming item's private text and masks its secrets, before anything else sees it."""

from typing import TypeVar

import msgspec
from msgspec import Struct

from teamlore_core.errors import Invalid
from teamlore_core.models import safe_message
from teamlore_core.models.jobs import Commit, Document, Turn
from teamlore_core.privacy import check_private_tags, hide_private, without_private
from teamlore_core.redaction import masked_kinds, redact_fields
from teamlore_core.redaction.personal import personal_data_in
from teamlore_core.settings import Settings
from teamlore_engine.text.classification import without_trailers
from teamlore_graph.records import Record

_Item = TypeVar("_Item", bound=Struct)


def redacted(item: _Item, settings: Settings, *, edited: Record | None = None) -> _Item:
    """Return the item as it may be stored. `edited` is the memory that it changes, if any."""
    fields = msgspec.to_builtins(item)
    check_private_tags(fields, "text" if isinstance(item, Document | Turn) else "content")
    public = hide_private(fields, without_private)
    masked = redact_fields(public, urls=settings.redact_urls, keep=allow_list(settings, edited))
    try:
        return msgspec.convert(masked, type(item))
    except msgspec.ValidationError as error:
        cause = "With its secrets masked" if public == fields else "Without its private text"
        raise Invalid(f"{cause}, it does not fit. {safe_message(error)}") from None


def allow_list(settings: Settings, edited: Record | None = None) -> list[str]:
    """Return the personal data that is not masked. An edit keeps what its memory already holds."""
    held = [edited.content, edited.title or "", edited.when or "", *edited.tags] if edited else []
    return [*settings.allow_list, *personal_data_in("\n".join(held))]


def masked_in(sent: Struct, safe: Struct) -> list[str]:
    """Return the kinds that redaction took out of an item, here or on the client."""
    fields = msgspec.to_builtins(sent)
    # A commit's trailers are not stored, and nearly all have an address.
    stored = without_trailers(safe.message) if isinstance(safe, Commit) else str(safe)
    has_private_text = hide_private(fields, without_private) != hide_private(fields, str)
    return masked_kinds(stored) + ["private_text"] * has_private_text
