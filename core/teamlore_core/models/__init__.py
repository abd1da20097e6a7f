"""The bodies of requests and replies, and here the parts that they share."""

from typing import Annotated, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.redaction import redact
from teamlore_core.text import clip
from teamlore_core.validation import in_plain_words

T = TypeVar("T")

Key = Annotated[str, Meta(min_length=1, max_length=limits.KEY_CHARS)]
Timestamp = Annotated[str, Meta(max_length=40, description="An ISO 8601 date or time.")]
Share = Annotated[float, Meta(ge=0, le=1)]


class Request(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A request body. A misspelt field is an error, because ignoring it would lose intent."""


_Request = TypeVar("_Request", bound=Request)


def checked(request: _Request) -> _Request:
    """Validate a request that was built in code, as it would be if it had come as a body."""
    try:
        return msgspec.convert(msgspec.to_builtins(request), type(request))
    except msgspec.ValidationError as error:
        raise Invalid(safe_message(error)) from None


def safe_message(error: Exception) -> str:
    """Return a validation error in plain words, cut short and masked, as it may quote the input."""
    return redact(clip(in_plain_words(str(error)), 300))


class Page(Struct, Generic[T]):
    """Part of a list. Pass `next` as `cursor` for the rest."""

    items: list[T]
    next: str | None = None


class Paging(NamedTuple):
    """Which page is wanted: the `next` of the one before, and at most how many items."""

    cursor: str | None
    limit: int
