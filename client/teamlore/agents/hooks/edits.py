"""Works out what a tool's pending edit would do to each file, without making it."""

import os
import re
from collections.abc import Iterator

from teamlore.agents.hooks.events import Event
from teamlore.agents.hooks.repository import path_within
from teamlore.local.file_kinds import is_for_secrets
from teamlore_core.decoding import decode_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # The old text, the new one, and whether to replace every occurrence.
    Replacement = tuple[str | None, str, bool]

_LARGEST_BYTES = 1_000_000
_PATCHED_FILE = re.compile(
    r"^\*\*\* (Add|Update) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?((?:(?!\*\*\* ).*\n)*)",
    re.MULTILINE,
)


class PendingFile:
    """`path` is from the repository's root. `before` is None for a new file."""

    def __init__(self, path: str, before: str | None, after: str) -> None:
        self.path, self.before, self.after = path, before, after

    def diff(self) -> str:
        from difflib import unified_diff

        old = "/dev/null" if self.before is None else f"a/{self.path}"
        texts = (
            text.removesuffix("\n").split("\n") if text else []
            for text in (self.before, self.after)
        )
        lines = unified_diff(next(texts), next(texts), old, f"b/{self.path}", lineterm="")
        return "".join(f"{line}\n" for line in lines)


def pending_files(event: Event, root: str) -> Iterator[PendingFile]:
    """Leave out files outside the repository, secret and huge ones, and edits that do not fit."""
    for source, target, replacements in _edits(event.tool_input):
        path = path_within(root, event.folder, target)
        old_path = path_within(root, event.folder, source)
        if not (path and old_path) or is_for_secrets(path) or is_for_secrets(old_path):
            continue
        file, before = os.path.join(root, old_path), None
        if os.path.isfile(file):
            if os.path.getsize(file) > _LARGEST_BYTES:
                continue
            with open(file, "rb") as stream:
                before = decode_text(stream.read(), path)
        after = _applied(before or "", replacements)
        if after is not None and len(after) <= _LARGEST_BYTES:
            yield PendingFile(path, before, after)


def _edits(given: "dict[str, Any]") -> "Iterator[tuple[str, str, list[Replacement]]]":
    """Yield each file's name before and after."""
    fields = _fields(given)
    if name := fields.get("filepath"):
        parts = fields.get("edits") or [given]
        yield name, name, [_replacement(part) for part in parts]
    elif isinstance(patch := fields.get("command") or fields.get("patchtext"), str):
        for action, name, moved, body in _PATCHED_FILE.findall(patch.replace("\r\n", "\n")):
            hunks = filter(None, re.split(r"(?m)^@@.*\n", body))
            sides = [(_side(hunk, "+"), _side(hunk, "-"), False) for hunk in hunks]
            whole: list[Replacement] = [(None, _side(body, "-"), False)]
            yield name, moved or name, whole if action == "Add" else [*sides]


def _replacement(given: "dict[str, Any]") -> "Replacement":
    fields = _fields(given)
    if "content" in fields:
        return None, fields["content"], False
    is_every = any(
        fields.get(name) for name in ("replaceall", "allowmultiple", "expectedreplacements")
    )
    return fields["oldstring"], fields["newstring"], is_every


def _fields(given: "dict[str, Any]") -> "dict[str, Any]":
    """OpenCode has `filePath` where the others have `file_path`."""
    return {name.replace("_", "").lower(): value for name, value in given.items()}


def _side(hunk: str, without: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk.split("\n")[:-1] if line[:1] != without)


def _applied(text: str, replacements: "list[Replacement]") -> str | None:
    for old, new, is_every in replacements:
        old, new = old and old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
        if old is None:
            text = new
        elif not old:
            text += new
        elif old in text:
            text = text.replace(old, new, -1 if is_every else 1)
        # Most tools make the edit even if its old text is spaced differently.
        elif found := re.search(r"\s+".join(map(re.escape, old.split())), text):
            text = text[: found.start()] + new.strip() + text[found.end() :]
        else:
            return None
    return text
