"""One API call as data, so that the blocking and the async client share everything else."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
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
# These are POSTs only for the size of what they ask.
_QUESTIONS = ("/v1/recall", "/v1/context", "/v1/check", "/v1/why", "/v1/find")


@dataclass(frozen=True)
class Call(Generic[T]):
    """`fields` become the query of a GET or DELETE, and the body of anything else."""

    method: str
    path: str
    reply: type[T]
    fields: Mapping[str, Any] = field(default_factory=dict)
    idempotency_key: str | None = None
    # The personal data that the server allows.
    keep: Sequence[str] = ()

    @property
    def is_repeatable(self) -> bool:
        """Whether sending it twice does no more than sending it once."""
        return self.method == "GET" or self.path in _QUESTIONS or bool(self.idempotency_key)

    def redacted(self) -> dict[str, Any]:
        """The server redacts too, but a secret should not even leave this machine."""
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
        plain: dict[str, Any] = msgspec.to_builtins(given, enc_hook=_plain)
        return plain


def encode_json(value: object) -> bytes:
    try:
        return msgspec.json.encode(value, enc_hook=_plain)
    except UnicodeEncodeError:
        raise Invalid("The text holds bytes that are not valid Unicode.") from None


def path(collection: str, key: str) -> str:
    if not key.strip("."):
        raise Invalid(f"{key!r} is not an id.")
    return f"/v1/{collection}/{quote(key, safe='', errors='replace')}"


@contextmanager
def network_errors(url: str) -> Iterator[None]:
    try:
        yield
    except httpx.InvalidURL as error:
        raise Invalid(f"The server's URL cannot be used: {error}") from None
    except httpx.TransportError as error:
        cause = str(error) or type(error).__name__
        upgrade_advice = _UNTRUSTED if "CERTIFICATE_VERIFY_FAILED" in cause else "Is it running?"
        raise Unavailable(f"Cannot reach Teamlore at {url}: {cause}. {upgrade_advice}") from error


def _plain(value: object) -> object:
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
