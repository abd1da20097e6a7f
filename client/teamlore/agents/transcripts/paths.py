"""Paths in a log, which may be from another machine, and their names within the repository."""

import posixpath
import re
from contextlib import suppress
from pathlib import Path

_ABSOLUTE = re.compile(r"/|~|\$|[A-Za-z]:/")
_HOME = r"(?:~|\$HOME|/root|(?:[A-Za-z]:|/mnt/[a-z]|/var)?[/\\]+(?:home|Users)[/\\]+[^/\\\s'\"`]+)"
_IN_HOME = re.compile(rf"(?<![\w.]){_HOME}(?:[/\\][^\s'\"`)]*|(?<!~)(?![\w-]))")
_HOME_OR_ABOVE = re.compile(rf"{_HOME}|(?:[A-Za-z]:)?/?(?:home|Users)?")
_GENERATED = re.compile(
    r"(?:^|/)(?:node_modules|vendor|\.?venv|site-packages|dist|target|\.git|\.next|__pycache__)/"
    r"|(?:\.lock|-lock\.\w+|\.min\.\w+|\.map|\.log|\.pyc|go\.sum)$"
)


def slashed(path: str) -> str:
    return path.replace("\\", "/")


def resolved(path: str, cwd: str | None) -> str:
    path = slashed(path)
    return posixpath.normpath(f"{cwd}/{path}" if cwd and not _ABSOLUTE.match(path) else path)


class Checkout:
    """The copy of the repository in which a log was recorded."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._base = slashed(str(root)).rstrip("/")
        self._is_located = False
        self._seen: dict[str, set[str]] = {}

    def locate(self, cwd: str | None) -> None:
        """Take the log's first working folder for the root, unless it was recorded in this one."""
        if self._is_located or not cwd:
            return
        self._is_located = True
        is_here = self.relative(cwd) is not None or _within(self._base, cwd) is not None
        if not is_here and not _HOME_OR_ABOVE.fullmatch(cwd):
            self._base = cwd.rstrip("/")

    def relative(self, path: str) -> str | None:
        """Return a path from the root, which itself is empty. Outside the checkout it is None."""
        if _ABSOLUTE.match(path):
            return _within(path, self._base)
        return None if path.partition("/")[0] == ".." else path

    def source_file(self, path: str) -> str | None:
        """Return a file's name, unless it is generated or vendored, and remember seeing it."""
        name = self.relative(path)
        if not name or _GENERATED.search(name):
            return None
        self._seen.setdefault(name.rpartition("/")[2], set()).add(name)
        return name

    def mentioned(self, path: str) -> str | None:
        """Return the one file that a path in prose can mean."""
        name = self.relative(resolved(path, None))
        if not name:
            return None
        same_name = self._seen.get(name.rpartition("/")[2], set())
        fitting = [each for each in same_name if f"/{each}".endswith(f"/{name}")]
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
