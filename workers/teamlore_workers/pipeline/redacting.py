"""Masks every text field of an incoming item, before anything else sees it."""

from typing import TypeVar

import msgspec
from msgspec import Struct

from teamlore_core.errors import Invalid
from teamlore_core.redaction import redact_fields
from teamlore_graph.settings import Settings

_Item = TypeVar("_Item", bound=Struct)


def redacted(item: _Item, settings: Settings) -> _Item:
    masked = redact_fields(msgspec.to_builtins(item), urls=settings.redact_urls)
    try:
        return msgspec.convert(masked, type(item))
    except msgspec.ValidationError as error:
        raise Invalid(f"With its secrets masked, it is too long: {error}") from None
