"""The spool: writes wait on disk, redacted, until the server has taken them."""

import errno
import hashlib
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from teamlore.local.breaker import Breaker
from teamlore.sdk import allow_list
from teamlore.sdk.client import Client
from teamlore.sdk.state import state_folder
from teamlore.sdk.transport import Call, encode_json
from teamlore_core.atomic import atomic_write
from teamlore_core.errors import (
    Conflict,
    Forbidden,
    Gone,
    Invalid,
    NotFound,
    TeamloreError,
    TooLarge,
    Unavailable,
)
from teamlore_core.times import to_datetime

_FORMAT = 1
_WAITING, _REFUSED = ".json", ".refused"
_FAULTS_PER_REPLAY = 3
_REFUSALS = (Conflict, Forbidden, Invalid, NotFound, TooLarge)


class _Entry(msgspec.Struct, kw_only=True):
    """The stored format. Later releases must go on reading it."""

    format: int
    method: str
    path: str
    body: dict[str, Any]
    key: str
    creates_namespace: bool = False
    # A hash of the token that it was meant to be sent with.
    sender: str | None = None
    refusal: str | None = None


@dataclass
class Replayed:
    """The replies to what was sent, why some was refused, and what stopped the rest."""

    replies: list[dict[str, Any]] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    stopped_by: TeamloreError | None = None
    # Why some were deleted unsent: their text was forgotten while they waited.
    dropped: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Backlog:
    waiting: int
    oldest_seconds: float
    refusals: list[str]
    folder: Path


class Spool:
    """Each server has its own spool, so a write never goes to the wrong server."""

    def __init__(self, url: str) -> None:
        self._url = url
        name = hashlib.sha256(url.replace("//localhost:", "//127.0.0.1:").encode()).hexdigest()
        self._folder = Path(state_folder("spool", name[:16]))

    def add(
        self, call: Call[Any], *, creates_namespace: bool = False, sender: Client | None = None
    ) -> None:
        """Keep a call. The server acts once on its idempotency key, however often it is sent."""
        entry = _Entry(
            format=_FORMAT,
            method=call.method,
            path=call.path,
            body=allow_list.with_last_answer(call, self._url).redacted(),
            key=call.idempotency_key or secrets.token_hex(16),
            creates_namespace=creates_namespace,
            sender=_fingerprint(sender) if sender else None,
        )
        name = f"{time.time_ns():020}-{secrets.token_hex(4)}{_WAITING}"
        try:
            atomic_write(self._folder / name, encode_json(entry), durable=True)
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            cause = "this machine's disk is full" if is_full else error.strerror
            raise TeamloreError(f"The spool in {self._folder} cannot keep it: {cause}.") from None

    def replay(
        self, client: Client, *, insist: bool = False, heed_breaker: bool = True
    ) -> Replayed:
        """Send what waits, oldest first.

        `insist` ignores the circuit breaker, and also sends refused writes and other tokens'.
        """
        result, breaker, faults = Replayed(), Breaker(self._url), 0
        with FileLock(self._folder / "lock"):
            for file in self._files(_WAITING, *([_REFUSED] if insist else [])):
                if heed_breaker and not insist and breaker.is_open():
                    away = f"Teamlore at {self._url} has not been answering."
                    result.stopped_by = Unavailable(away)
                    break
                try:
                    if insist or _read(file).sender in (None, _fingerprint(client)):
                        result.replies.append(_send(client, file))
                        breaker.succeeded()
                except Gone as error:
                    file.unlink()  # Keeping it would keep what was to be forgotten.
                    result.dropped.append(str(error))
                except _REFUSALS as error:
                    _set_aside(file, str(error))
                    result.refusals.append(str(error))
                except TeamloreError as error:
                    result.stopped_by, faults = error, faults + 1
                    if isinstance(error, Unavailable):
                        breaker.failed()
                    # A 500 may be about this write alone, which then must not hold up the rest.
                    if type(error) is not TeamloreError or faults == _FAULTS_PER_REPLAY:
                        break
        return result

    def backlog(self) -> Backlog:
        waiting, refusals = self._files(_WAITING), []
        for file in self._files(_REFUSED):
            try:
                refusals.append(_read(file).refusal or "")
            except Invalid as error:
                refusals.append(str(error))
        since = int(waiting[0].name[:20]) / 1e9 if waiting else time.time()
        return Backlog(len(waiting), time.time() - since, refusals, self._folder)

    def _files(self, *suffixes: str) -> list[Path]:
        """List the entries, oldest first. A name starts with the time in nanoseconds."""
        named = (each for each in self._folder.iterdir() if each.name[:20].isdecimal())
        return sorted(each for each in named if each.suffix in suffixes)


def _fingerprint(client: Client) -> str:
    return hashlib.sha256(client._http.headers["Authorization"].encode()).hexdigest()[:16]


def _read(file: Path) -> _Entry:
    try:
        entry = msgspec.json.decode(file.read_bytes(), type=_Entry)
    except (OSError, msgspec.DecodeError) as error:
        raise Invalid(f"{file} cannot be read: {error}") from None
    if entry.format > _FORMAT:
        raise Invalid(f"{file} was written by a newer Teamlore. Upgrade this one.")
    return entry


def _send(client: Client, file: Path) -> dict[str, Any]:
    entry = _read(file)
    if entry.path == "/v1/memories":
        spooled_at = to_datetime(int(file.name[:20]) // 1000)
        entry.body.setdefault("unless_forgotten_since", spooled_at.isoformat())
    call = Call(entry.method, entry.path, dict[str, Any], entry.body, entry.key)
    try:
        reply = client._send(call)
    except NotFound:
        if not entry.creates_namespace:
            raise
        with suppress(Conflict, Forbidden):  # Then the call says what is wrong.
            client.create_namespace(entry.body["namespace"])
        reply = client._send(call)
    file.unlink()
    return reply


def _set_aside(file: Path, reason: str) -> None:
    """Keep a refused write for the user to see, where it does not hold up the rest."""
    with suppress(Invalid):
        entry = msgspec.structs.replace(_read(file), refusal=reason)
        atomic_write(file, msgspec.json.encode(entry), durable=True)
    file.replace(file.with_suffix(_REFUSED))
