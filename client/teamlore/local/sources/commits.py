"""A repository's history."""

import re
from pathlib import Path
from typing import Any

from teamlore.local.git import git
from teamlore_core import limits
from teamlore_core.errors import Invalid

# NUL parts the fields, as the one character that no message or path can hold.
_ENTRY = re.compile(r"\0{3}([0-9a-f]+)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0((?:[^\0]+\0)*)")


def read_commits(root: Path, tip: str, imported: str | None) -> list[dict[str, Any]]:
    """Return the commits up to `tip`, oldest first, without merges and those already imported."""
    is_known = imported and git(
        root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{imported}^{{commit}}"
    )
    log = git(
        root, "log", "--no-merges", "--reverse", "--no-renames", "--name-only", "-z",
        "--no-show-signature", "--encoding=UTF-8", "--format=%x00%x00%x00%H%x00%aN%x00%aI%x00%B",
        tip, *([f"^{is_known}"] if is_known else []), "--",
    )  # fmt: skip
    if log is None:
        raise Invalid(f"git could not read the history of {root}.")
    return [_commit(*match.groups()) for match in _ENTRY.finditer(log)]


def _commit(sha: str, author: str, at: str, message: str, names: str) -> dict[str, Any]:
    files = [name for name in names.lstrip("\n").split("\0") if name]
    return {
        "ref": sha,
        "author": author or None,
        "at": at,
        "message": message.strip()[: limits.CONTENT_CHARS // 2],
        "files": files[: limits.FILES_PER_MEMORY],
    }
