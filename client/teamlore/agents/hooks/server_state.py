"""What this machine last learned of a server: the user's roles, the backlog, the last error."""

import time
from contextlib import suppress

from teamlore.local import state_files
from teamlore_core.errors import TeamloreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EXPIRY_WARNING_SECONDS = 7 * 24 * 3600
_STUCK_SECONDS = 600
_UNREAD_SECONDS = 7 * 24 * 3600
_ERROR_CHARS = 500


def record_role(url: str, namespace: str, role: str | None) -> None:
    """The role is None for a namespace that does not exist, or that the user may not see."""
    file = state_files.file_for("roles", url, namespace)
    if state_files.read(file) != {"role": role}:
        state_files.write(file, {"role": role})


def may_write(url: str, namespace: str) -> bool | None:
    """Return None if the server has never said."""
    known = state_files.read(state_files.file_for("roles", url, namespace))
    return known.get("role") in ("writer", "admin") if known else None


def expires_soon(expiry: str) -> bool:
    """`expiry` is an ISO 8601 time in UTC, which sorts as text."""
    return expiry < _timestamp(time.time() + _EXPIRY_WARNING_SECONDS)


def record_backlog(url: str, waiting: int, oldest_seconds: float, refused: int) -> None:
    backlog = {"waiting": waiting, "since": time.time() - oldest_seconds, "refused": refused}
    state_files.write(state_files.file_for("spools", url), backlog)


def stuck_captures(url: str) -> int:
    """Count the spooled calls that were refused, or have long been waiting."""
    backlog = state_files.read(state_files.file_for("spools", url))
    is_old = time.time() - backlog.get("since", time.time()) > _STUCK_SECONDS
    return int(backlog.get("refused", 0) + (backlog["waiting"] if is_old else 0))


def record_unread(tool: str, log: str, fault: str | None) -> None:
    """Keep what could not be read in the tool's latest log, or that all of it could."""
    file = state_files.file_for("unread", tool)
    if fault:
        state_files.write(file, {"log": log, "fault": fault})
    else:
        state_files.remove(file)


def last_unread(tool: str) -> "dict[str, Any]":
    """It lapses, since the user may have stopped using the tool."""
    file = state_files.file_for("unread", tool)
    return state_files.read(file) if state_files.age(file) < _UNREAD_SECONDS else {}


def record_error(doing: str, error: Exception) -> None:
    """Keep an error for `teamlore status`, as a hook has nobody else to tell."""
    from teamlore_core.redaction import redact

    cause = str(error) if isinstance(error, TeamloreError) else f"{type(error).__name__}: {error}"
    at = _timestamp(time.time())
    entry = {"at": at, "doing": redact(doing), "error": redact(cause)[:_ERROR_CHARS]}
    with suppress(OSError):
        state_files.write(state_files.file_for("errors"), entry)


def last_error() -> "dict[str, Any] | None":
    return state_files.read(state_files.file_for("errors")) or None


def _timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
