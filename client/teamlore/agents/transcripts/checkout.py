"""The checkout in which a log was recorded, and the names that its files have for a colleague."""

import re
from contextlib import suppress
from pathlib import Path

from teamlore.agents.transcripts.paths import is_absolute, resolved, slashed

_HOME = r"(?:~|\$HOME|/root|(?:[A-Za-z]:|/mnt/[a-z]|/var)?[/\\]+(?:home|Users)[/\\]+[^/\\\s'\"`]+)"
_IN_HOME = re.compile(rf"(?<![\w.]){_HOME}(?:[/\\][^\s'\"`)]*|(?<!~)(?![\w-]))")
_HOME_OR_ABOVE = re.compile(rf"{_HOME}|(?:[A-Za-z]:)?/?(?:home|Users)?")
_NOT_THE_TEAMS = re.compile(
    r"(?:^|/)(?:node_modules|vendor|\.?venv|site-packages|dist|target|\.git|\.next|__pycache__)/"
    r"|(?:\.lock|-lock\.\w+|\.min\.\w+|\.map|\.log|\.pyc|go\.sum)$"
)


class Checkout:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._base = slashed(str(root)).rstrip("/")
        self._is_placed = False
        self._seen: dict[str, set[str]] = {}

    def place(self, cwd: str | None) -> None:
        """Take the log's first working folder for the root, unless it was recorded in this one."""
        if self._is_placed or not cwd:
            return
        self._is_placed = True
        is_here = self.relative(cwd) is not None or _within(self._base, cwd) is not None
        if not is_here and not _HOME_OR_ABOVE.fullmatch(cwd):
            self._base = cwd.rstrip("/")

    def relative(self, path: str) -> str | None:
        """Return a path from the root, which itself is empty. Outside the checkout it is None."""
        if is_absolute(path):
            return _within(path, self._base)
        return None if path.partition("/")[0] == ".." else path

    def own_file(self, path: str) -> str | None:
        """Return the name of a file that is the team's work, and remember having seen it."""
        name = self.relative(path)
        if not name or _NOT_THE_TEAMS.search(name):
            return None
        self._seen.setdefault(name.rpartition("/")[2], set()).add(name)
        return name

    def mentioned(self, path: str) -> str | None:
        """Return the one file that a path in prose can mean."""
        name = self.relative(resolved(path, None))
        if not name:
            return None
        namesakes = self._seen.get(name.rpartition("/")[2], set())
        fitting = [each for each in namesakes if f"/{each}".endswith(f"/{name}")]
        if len(fitting) == 1:
            return fitting[0]
        return name if name in fitting or self._has(name) else None

    def shortened(self, text: str) -> str:
        """Make the checkout's paths relative."""
        base = r"[/\\]".join(map(re.escape, self._base.split("/")))
        inside = re.sub(rf"(?<![\w.]){base}[/\\](?=[\w.@])", "", text)
        return re.sub(rf"(?<![\w.]){base}[/\\]?(?![\w-])", ".", inside) if base else text

    def scrubbed(self, text: str) -> str:
        """Make the checkout's paths relative, and leave out any other in someone's home."""
        return _IN_HOME.sub("…", self.shortened(text))

    def _has(self, name: str) -> bool:
        with suppress(OSError, ValueError):
            return (self._root / name).is_file()
        return False


def _within(path: str, folder: str) -> str | None:
    inner, outer = f"{path}/", f"{folder.rstrip('/')}/"
    if outer[1:2] == ":":
        inner, outer = inner.lower(), outer.lower()
    return path[len(outer) :] if inner.startswith(outer) else None
