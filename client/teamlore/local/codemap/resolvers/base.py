"""What resolvers answer, and the path arithmetic that they share. The root folder is `""`."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from teamlore.local.codemap.syntax import Import


@dataclass(frozen=True)
class Package:
    """Something from outside the repository."""

    name: str


class Resolver(Protocol):
    def resolve(self, ref: str, imported: Import) -> list[str] | Package: ...


def joined(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def folders_above(ref: str) -> list[str]:
    """Return the folders that hold a path, nearest first."""
    parts = ref.split("/")
    return ["/".join(parts[:count]) for count in reversed(range(len(parts)))]


def nearest(ref: str, candidates: Iterable[str]) -> list[str]:
    """Return the candidate, if any, that shares the most folders with a file."""
    own = set(folders_above(ref))
    return sorted(candidates, key=lambda c: (-len(own.intersection(folders_above(c))), len(c), c))[
        :1
    ]
