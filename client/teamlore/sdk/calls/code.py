"""The code map, briefings and the check."""

from collections.abc import Sequence
from types import NoneType

from teamlore.sdk import transport
from teamlore.sdk.transport import Call
from teamlore_core.models import Page
from teamlore_core.models.check import Checked, FindingKind
from teamlore_core.models.code import Briefing, FoundFiles, MappedFile
from teamlore_core.models.memories import Memory


def code_files(
    namespace: str,
    *,
    source: str | None = None,
    cursor: str | None = None,
    limit: int | None = None,
) -> Call[Page[MappedFile]]:
    """List the files of the code map, each with the digest that it was sent with."""
    return Call("GET", "/v1/code", Page[MappedFile], locals())


def why(
    namespace: str,
    path: str,
    *,
    budget: int | None = None,
    task: str | None = None,
    session: str | None = None,
    shared_only: bool = False,
) -> Call[Briefing]:
    """Get the briefing on a file or folder, by its path from the repository's root."""
    return Call("POST", "/v1/why", Briefing, locals())


def find(
    namespace: str,
    query: str | None = None,
    *,
    exports: str | None = None,
    under: str | None = None,
    depends_on: str | None = None,
    limit: int | None = None,
) -> Call[FoundFiles]:
    """Find files by meaning, or exactly by their exports, folder and imports."""
    return Call("POST", "/v1/find", FoundFiles, locals())


def confirm(memory_id: str, *, file: str | None = None) -> Call[Memory]:
    """Say that a possibly stale memory holds for the code as it is, or that it governs a file."""
    if file:
        return Call("POST", "/v1/check/confirm", Memory, {"memory": memory_id, "file": file})
    return Call("POST", transport.path("memories", memory_id) + "/confirm", Memory)


def check(
    namespace: str,
    *,
    diff: str | None = None,
    files: Sequence[str] | None = None,
    partial: bool | None = None,
    blocking_only: bool | None = None,
) -> Call[Checked]:
    """Check a unified diff, or a list of changed files, against the team's memory."""
    return Call("POST", "/v1/check", Checked, locals())


def dismiss(
    memory_id: str, kind: FindingKind, *, file: str | None = None, undo: bool = False
) -> Call[None]:
    """Silence one kind of finding from a memory: everywhere, or for a file, folder/ or glob."""
    body = {"memory": memory_id, "kind": kind, "file": file, "undo": undo}
    return Call("POST", "/v1/check/dismiss", NoneType, body)
