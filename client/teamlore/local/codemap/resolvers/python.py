"""Python: relative imports, and absolute ones from any folder that could be on `sys.path`."""

import posixpath
import sys
from collections.abc import Iterator
from functools import cached_property

from teamlore.local.codemap.listing import Listing
from teamlore.local.codemap.resolvers.base import Package, folders_above, joined, nearest
from teamlore.local.codemap.syntax import Import

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


class PythonResolver:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing

    def resolve(self, ref: str, imported: Import) -> list[str] | Package:
        module = imported.module.lstrip(".")
        if dots := len(imported.module) - len(module):
            return self._files(joined(ref, *[".."] * dots), module, imported.names)
        top, _, rest = module.partition(".")
        if top not in sys.stdlib_module_names:
            # The mapped folder may itself be the package.
            if top == self._listing.root.name and self._is_package(""):
                return self._files("", rest, imported.names)
            found = [self._files(root, module, imported.names) for root in self._roots(ref, top)]
            if by_first := {files[0]: files for files in found if files}:
                return by_first[nearest(ref, by_first)[0]]
        return Package(top)

    def _files(self, root: str, module: str, names: tuple[str, ...]) -> list[str]:
        """`from a import b` means the module `a.b` if there is one, and otherwise `a`."""
        path = joined(root, *module.split("."))
        own = self._file(path)
        found = [self._file(joined(path, name)) or own for name in names] or [own]
        return [each for each in found if each]

    def _file(self, path: str) -> str | None:
        candidates = ((path + ending).lstrip("/") for ending in _ENDINGS)
        return next((each for each in candidates if each in self._listing.refs), None)

    def _roots(self, ref: str, top: str) -> Iterator[str]:
        yield from (folder for folder in folders_above(ref) if not self._is_package(folder))
        yield from self._shared_roots.get(top, ())

    def _is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in self._listing.refs

    @cached_property
    def _shared_roots(self) -> dict[str, set[str]]:
        """By top-level name, the folders from which any file of the repository may import it."""
        roots: dict[str, set[str]] = {}
        projects = {posixpath.dirname(r) for n in _PROJECT_FILES for r in self._listing.named(n)}
        for ref in self._listing.refs:
            if not ref.endswith((".py", ".pyi")):
                continue
            parts = ref.rpartition(".")[0].split("/")
            for folder, top in zip(reversed(folders_above(ref)), parts, strict=True):
                is_project = folder in projects or posixpath.basename(folder) == "src"
                if self._is_package(folder) and not is_project:
                    break
                if is_project or self._is_package(posixpath.join(folder, top)):
                    roots.setdefault(top, set()).add(folder)
        return roots
