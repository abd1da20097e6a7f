"""Import statements, and what each language needs to resolve them. The root folder is `""`."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import Struct

from teamlore.local.codemap.files import Listing


class Import(Struct, array_like=True, frozen=True):
    """A module as the source names it, and the names taken from it where those may be files."""

    module: str
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Package:
    """A dependency from outside the repository."""

    name: str


class Resolver(ABC):
    def __init__(self, listing: Listing) -> None:
        self._listing = listing

    @abstractmethod
    def resolve(self, ref: str, imported: Import) -> list[str] | Package:
        """Return the repository's files that an import in the file `ref` means, or its package."""


def joined(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def parents(ref: str) -> list[str]:
    """Return the folders that hold a path, nearest first."""
    parts = ref.split("/")
    return ["/".join(parts[:count]) for count in reversed(range(len(parts)))]


def nearest(ref: str, candidates: Iterable[str]) -> list[str]:
    """Return the candidate, if any, that shares the most folders with a file."""
    own = set(parents(ref))
    return sorted(candidates, key=lambda c: (-len(own.intersection(parents(c))), len(c), c))[:1]
