"""Files kept as memories. A path is a `ref`, and a directory exists while it holds a file."""

import random
import re
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from urllib.parse import unquote

from anthropic.lib.tools import ToolError

from teamlore.sdk.client import Client, fetch_all
from teamlore_core import limits
from teamlore_core.errors import Conflict, NotFound, TeamloreError
from teamlore_core.models.memories import Memory, SavedMemory, Scope
from teamlore_core.redaction import redact_credentials

ROOT = "/memories"

_FORBIDDEN = re.compile(r"[\\\x00-\x1f\x7f-\x9f\ud800-\udfff]|(?:^|/)\s*\.\.\s*(?:/|$)")
_ATTEMPTS = 20
_LONGEST_PAUSE_SECONDS = 0.2


class Changed(ToolError):
    """Someone else has written the file since it was read."""


class Files:
    """The files of one namespace and scope. Every failure is raised as a `ToolError`."""

    def __init__(self, client: Client, namespace: str, scope: Scope) -> None:
        self._client, self._namespace, self._scope = client, namespace, scope

    def file(self, path: str) -> Memory | None:
        return self._listed(path).get(path)

    def under(self, directory: str) -> dict[str, Memory]:
        return self._listed(f"{directory}/")

    def at(self, path: str) -> dict[str, Memory]:
        """Return the file, or all that is in the directory."""
        return self._listed(path) or self.under(path)

    def require_free_path(self, path: str) -> None:
        """Refuse a path that is a directory, or that leads through a file."""
        self._refuse_directory(path)
        for parent in map(str, PurePosixPath(path).parents):
            if parent != ROOT and is_within(parent, ROOT) and self.file(parent):
                raise ToolError(f"{parent} is a file, so it cannot hold {path}.")

    def create(self, path: str, text: str) -> SavedMemory:
        try:
            return self._write(path, text, None)
        except Changed:
            raise ToolError(f"File {path} already exists.") from None

    def edit(self, path: str, change: Callable[[str], str]) -> tuple[str, SavedMemory]:
        """Apply the change to the file's latest text, so that nobody else's edit is lost.

        Return that text, and the file as it is now.
        """
        for _ in range(_ATTEMPTS):
            if (file := self.file(path)) is None:
                self._refuse_directory(path)
                raise missing(path)
            with suppress(Changed):
                return file.content, self._write(path, change(file.content), file.version)
            time.sleep(random.uniform(0, _LONGEST_PAUSE_SECONDS))
        raise ToolError(f"Others keep changing {path}, so the edit was not made. Try again.")

    def remove(self, file: Memory, *, if_unchanged: bool = False) -> None:
        with _as_tool_errors(), suppress(NotFound):
            self._client.forget(file.id, if_version=file.version if if_unchanged else None)

    def _write(self, path: str, text: str, version: str | None) -> SavedMemory:
        if len(text) > limits.CONTENT_CHARS:
            raise ToolError(f"A file holds at most {limits.CONTENT_CHARS:,} characters. Split it.")
        with _as_tool_errors():
            return self._client.save(
                self._namespace,
                text,
                ref=path,
                verbatim=True,
                scope=self._scope,
                if_absent=version is None,
                if_version=version,
            )

    def _refuse_directory(self, path: str) -> None:
        if path == ROOT or self.under(path):
            raise ToolError(f"{path} is a directory, not a file.")

    def _listed(self, ref: str) -> dict[str, Memory]:
        with _as_tool_errors():
            found = fetch_all(self._client.memories, self._namespace, ref=ref, scope=self._scope)
        # An import may use the same ref, but saving to that path would not change its item.
        return {m.ref: m for m in found.items if m.ref and m.kind == "notes" and not m.source}


def checked_path(given: str) -> str:
    """Return the path normalised, or refuse one that is unsafe or outside the root."""
    if len(given) >= limits.KEY_CHARS:
        raise ToolError(f"A path must have under {limits.KEY_CHARS} characters.")
    parts = [part for part in map(str.strip, given.split("/")) if part not in ("", ".")]
    path = unicodedata.normalize("NFC", "/" + "/".join(parts))
    if _FORBIDDEN.search(_decoded(path)):
        raise ToolError(f"The path {given!r} holds `..`, a backslash or a control character.")
    if not given.lstrip().startswith("/") or not is_within(path, ROOT):
        raise ToolError(f"The path {given!r} is outside {ROOT}.")
    if redact_credentials(path) != path:
        raise ToolError("The path looks like a secret, which would be masked. Choose another name.")
    return path


def is_within(path: str, directory: str) -> bool:
    return f"{path}/".startswith(f"{directory}/")


def missing(path: str) -> ToolError:
    return ToolError(f"The path {path} does not exist.")


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    try:
        yield
    except Conflict as error:
        raise Changed(str(error)) from error
    except TeamloreError as error:
        raise ToolError(str(error)) from error


def _decoded(path: str) -> str:
    while (plainer := unquote(path)) != path:
        path = plainer
    return path
