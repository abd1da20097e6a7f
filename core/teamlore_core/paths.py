"""Paths with `/`: the folders that hold one, and the globs that people write for them."""

import posixpath
import re
from fnmatch import fnmatchcase

_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_CHOICES = 256


def is_glob(text: str) -> bool:
    """Square brackets alone do not count, since web frameworks name files with them."""
    return "*" in text or "?" in text or bool(_CHOICE.search(text))


def folders_above(path: str) -> list[str]:
    return [path[: at + 1] for at, char in enumerate(path) if char == "/"]


def glob_matches(pattern: str, path: str) -> bool:
    """`**` spans folders and `{a,b}` is a choice. A pattern without `/` applies in any folder."""
    names = path.split("/")
    for choice in _choices(pattern.removeprefix("./")):
        parts = choice.lstrip("/").split("/") if "/" in choice else ["**", choice]
        if _parts_match([part or "**" for part in parts], names):
            return True
    return False


def _choices(pattern: str) -> list[str]:
    waiting = [pattern]
    done: list[str] = []
    while waiting and len(done) < _MOST_CHOICES:
        each = waiting.pop()
        if match := _CHOICE.search(each):
            waiting += [
                each[: match.start()] + o + each[match.end() :] for o in match[1].split(",")
            ]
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


def normal_path(path: str) -> str:
    """Return a path with `/` and no `./`, keeping the trailing `/` that marks a folder."""
    path = path.strip().replace("\\", "/")
    return posixpath.normpath(path) + ("/" if path.endswith("/") and path.strip("/") else "")
