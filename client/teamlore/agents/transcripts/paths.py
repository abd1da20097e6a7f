"""Paths as logs give them, which may be from another machine and another system."""

import posixpath
import re

_ABSOLUTE = re.compile(r"/|~|\$|[A-Za-z]:/")


def slashed(path: str) -> str:
    return path.replace("\\", "/")


def is_absolute(path: str) -> bool:
    return _ABSOLUTE.match(path) is not None


def resolved(path: str, cwd: str | None) -> str:
    path = slashed(path)
    return posixpath.normpath(f"{cwd}/{path}" if cwd and not is_absolute(path) else path)
