"""An API call as data: its request, its reply, and when to send it again.

The blocking and the async client share all of this, and differ only in how they wait.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from pathlib import PurePath
from typing import Any, Generic, TypeVar, cast
from urllib.parse import quote

import httpx
import msgspec

from teamlore_core import __version__
from teamlore_core.errors import Invalid, TeamloreError, Unavailable, error_for_status
from teamlore_core.privacy import check_private_tags, hide_private, with_private_emptied
from teamlore_core.redaction import redact_fields
from teamlore_core.versions import VERSION_HEADER, upgrade_advice

T = TypeVar("T")

# A field that is None is left out; this sends a null.
NULL = object()

_UNTRUSTED = "If a private authority signed it, set SSL_CERT_FILE to its certificate."
# These only read. They are POSTs because their input is too large for a URL.
_READING_POSTS = ("/v1/recall", "/v1/context", "/v1/check", "/v1/why", "/v1/find")
# An outage seldom ends in a moment, so a 503 is retried only a few times.
_REPEATS_WHILE_AWAY = 3
_SHORTEST_PAUSE = 0.1


@dataclass(frozen=True)
class Call(Generic[T]):
    """`fields` become the query of a GET or DELETE, and the body of anything else."""

    method: str
    path: str
    reply: type[T]
    fields: Mapping[str, Any] = field(default_factory=dict)
    idempotency_key: str | None = None
    # The server's allow list: personal data that is not masked.
    keep: Sequence[str] = ()

    @property
    def is_repeatable(self) -> bool:
        """Whether sending it twice does no more than sending it once."""
        return self.method == "GET" or self.path in _READING_POSTS or bool(self.idempotency_key)

    def redacted(self) -> dict[str, Any]:
        """Return the body without secrets. The server redacts too, but they should not reach it."""
        fields = self._plain_fields()
        check_private_tags(fields)
        public = hide_private(fields, with_private_emptied)
        body: dict[str, Any] = redact_fields(public, keep=self.keep)
        return body

    def request(self, http: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        if self.method in ("GET", "DELETE"):
            return http.build_request(self.method, self.path, params=self._plain_fields())
        body = encode_json(self.redacted())
        headers = {"Content-Type": "application/json"}
        if self.idempotency_key:
            headers["Idempotency-Key"] = quote(self.idempotency_key, errors="replace")
        return http.build_request(self.method, self.path, content=body, headers=headers)

    def read(self, response: httpx.Response) -> T:
        if not response.is_success:
            raise error_for_status(response.status_code, _detail(response))
        if response.status_code == httpx.codes.NO_CONTENT:
            return cast(T, None)
        try:
            return msgspec.json.decode(response.content, type=self.reply)
        except msgspec.DecodeError as error:
            remedy = upgrade_advice(__version__, response.headers.get(VERSION_HEADER, ""))
            fault = "as this client expects" if remedy else "as Teamlore does"
            detail = f"{response.url} did not answer {fault}: {error}"
            raise TeamloreError(f"{detail}. {remedy}" if remedy else detail) from None

    def _plain_fields(self) -> dict[str, Any]:
        given = {
            name: None if value is NULL else value
            for name, value in self.fields.items()
            if value is not None
        }
        plain: dict[str, Any] = msgspec.to_builtins(given, enc_hook=_encode_other)
        return plain


class RetryPolicy:
    """Follows `Retry-After` for one call, for as long as the client's timeout."""

    def __init__(self, timeout: float, *, repeatable: bool) -> None:
        self._deadline = time.monotonic() + timeout
        self._repeats_left = _REPEATS_WHILE_AWAY if repeatable else 0

    def pause_after(self, response: httpx.Response) -> float | None:
        """Return the seconds to wait, or None if this response is the answer.

        A 429 means that nothing was done, so any call is retried. After a 503 a write may have
        happened, so only repeatable calls are.
        """
        if response.status_code == httpx.codes.SERVICE_UNAVAILABLE and self._repeats_left:
            self._repeats_left -= 1
        elif response.status_code != httpx.codes.TOO_MANY_REQUESTS:
            return None
        asked = _retry_after_seconds(response.headers.get("retry-after", ""))
        if asked is None:
            return None
        pause = max(asked, _SHORTEST_PAUSE)
        return pause if time.monotonic() + pause < self._deadline else None


def encode_json(value: object) -> bytes:
    try:
        return msgspec.json.encode(value, enc_hook=_encode_other)
    except UnicodeEncodeError:
        raise Invalid("The text holds bytes that are not valid Unicode.") from None


def path(collection: str, key: str) -> str:
    """Return the path of one item. An id such as `..` would lead to another route."""
    if not key.strip("."):
        raise Invalid(f"{key!r} is not an id.")
    return f"/v1/{collection}/{quote(key, safe='', errors='replace')}"


@contextmanager
def network_errors(url: str) -> Iterator[None]:
    """Turn httpx's errors into ours, with advice."""
    try:
        yield
    except httpx.InvalidURL as error:
        raise Invalid(f"The server's URL cannot be used: {error}") from None
    except httpx.TransportError as error:
        cause = str(error) or type(error).__name__
        remedy = _UNTRUSTED if "CERTIFICATE_VERIFY_FAILED" in cause else "Is it running?"
        raise Unavailable(f"Cannot reach Teamlore at {url}: {cause}. {remedy}") from error


def _encode_other(value: object) -> object:
    if isinstance(value, PurePath):
        return value.as_posix()
    if isinstance(value, Mapping):
        return dict(value)
    raise Invalid(f"A {type(value).__name__} cannot be sent to the server.")


def _detail(response: httpx.Response) -> str:
    try:
        return str(response.json()["detail"])
    except (ValueError, LookupError, TypeError):
        return f"{response.url} answered {response.status_code} {response.reason_phrase}."


def _retry_after_seconds(retry_after: str) -> float | None:
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else None
    except (ValueError, OverflowError):
        return None
