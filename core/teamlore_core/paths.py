"""File paths, always written with `/`, and the globs that match them."""

import posixpath
import re
from fnmatch import fnmatchcase

from teamlore_core.cancellation import stop_if_cancelled

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_EXPANSIONS = 256


def normal_path(path: str) -> str:
    """Return a path with `/` and no `./`, keeping the trailing `/` that marks a folder."""
    path = path.strip().replace("\\", "/")
    return posixpath.normpath(path) + ("/" if path.endswith("/") and path.strip("/") else "")


def folders_above(path: str) -> list[str]:
    return [path[: at + 1] for at, char in enumerate(path) if char == "/"]


def is_glob(text: str) -> bool:
    """Square brackets alone do not make a glob, since web frameworks name files with them."""
    return "*" in text or "?" in text or bool(_BRACES.search(text))


def glob_matches(pattern: str, path: str) -> bool:
    """Match a path, or a name without `/`, against a glob that a user wrote.

    `*`, `?` and `[abc]` match within one name, `**` spans folders, and `{a,b}` means either.
    A pattern without `/` applies in any folder, and one that ends in `/` to all that is under it.
    """
    stop_if_cancelled()
    names = path.split("/")
    for expanded in _expand_braces(pattern.removeprefix("./")):
        parts = expanded.lstrip("/").split("/") if "/" in expanded else ["**", expanded]
        if _parts_match([part or "**" for part in parts], names):
            return True
    return False


def path_covers(written: str, path: str) -> bool:
    """Say whether a file, a folder or a glob that a user wrote includes the path."""
    if is_glob(written):
        return glob_matches(written, path)
    written = written.removeprefix("./").strip("/")
    return not written or f"{path}/".startswith(f"{written}/")


def alternatives_of(pattern: str) -> int:
    """Count the patterns that a glob's braces stand for, which is what matching it costs."""
    return len(_expand_braces(pattern))


def _expand_braces(pattern: str) -> list[str]:
    waiting = [pattern]
    done: list[str] = []
    while waiting and len(done) < _MOST_EXPANSIONS:
        each = waiting.pop()
        if braces := _BRACES.search(each):
            before, after = each[: braces.start()], each[braces.end() :]
            waiting += (before + option + after for option in braces[1].split(","))
        else:
            done.append(each)
    return done


def _parts_match(parts: list[str], names: list[str]) -> bool:
    """Track every count of names matched so far, so that no pattern takes exponential time."""
    reached = {0}
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {
                at + 1
                for at in reached
                if at < len(names) and (names[at] == part or fnmatchcase(names[at], part))
            }
        if not reached:
            return False
    return len(names) in reached
