"""Rust: a path means the deepest module along it that has a file."""

import posixpath
import tomllib
from functools import cached_property

from teamlore.local.codemap.listing import Listing
from teamlore.local.codemap.resolvers.base import Package, folders_above, joined
from teamlore.local.codemap.syntax import Import

_CRATE_ROOTS = ("lib.rs", "main.rs")
_FOLDERS_OF_CRATES = ("bin", "tests", "examples", "benches")


class RustResolver:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing

    def resolve(self, ref: str, imported: Import) -> list[str] | Package:
        first, *rest = segments = imported.module.split("::")
        own = self._folder_of(ref)
        if first == "crate":
            return self._deepest(self._crate_of(ref), rest)
        if first in ("self", "super") or self._files(joined(own, first)):
            up = [".."] * segments.count("super")
            down = [each for each in segments if each not in ("self", "super")]
            return self._deepest(joined(own, *up), down)
        if first in self._crates:
            return self._deepest(self._crates[first], rest)
        return [] if first[:1].isupper() else Package(first)  # As in `use Colour::*`.

    def _deepest(self, folder: str, segments: list[str]) -> list[str]:
        for count in range(len(segments), 0, -1):
            if files := self._files(joined(folder, *segments[:count])):
                return files[:1]
        return (self._files(folder) or self._roots_in(folder))[:1]

    def _files(self, module: str) -> list[str]:
        candidates = f"{module}.rs", joined(module, "mod.rs")
        return [each for each in candidates if each in self._listing.refs]

    def _roots_in(self, folder: str) -> list[str]:
        return [ref for name in _CRATE_ROOTS if (ref := joined(folder, name)) in self._listing.refs]

    def _folder_of(self, ref: str) -> str:
        """Return the folder in which the file's submodules are."""
        folder, name = posixpath.split(ref)
        is_root = name in ("mod.rs", *_CRATE_ROOTS) or self._holds_crates(folder)
        return folder if is_root else ref[: -len(".rs")]

    def _crate_of(self, ref: str) -> str:
        roots = (f for f in folders_above(ref) if self._roots_in(f) or self._holds_crates(f))
        return next(roots, posixpath.dirname(ref))

    def _holds_crates(self, folder: str) -> bool:
        return posixpath.basename(folder) in _FOLDERS_OF_CRATES and not self._files(folder)

    @cached_property
    def _crates(self) -> dict[str, str]:
        """By name, the source folder of each crate in the repository."""
        found = {}
        for ref in self._listing.named("Cargo.toml"):
            try:
                name = tomllib.loads(self._listing.text(ref))["package"]["name"]
            except (tomllib.TOMLDecodeError, KeyError, TypeError):
                continue
            found[str(name).replace("-", "_")] = joined(ref, "../src")
        return found
