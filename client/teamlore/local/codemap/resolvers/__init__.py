"""Turns imports, as each language writes them, into the repository's files and outside packages."""

import re
from collections.abc import Callable, Iterable

from teamlore.local.codemap.listing import Listing
from teamlore.local.codemap.resolvers.base import Package, Resolver
from teamlore.local.codemap.resolvers.go import GoResolver
from teamlore.local.codemap.resolvers.java import JavaResolver
from teamlore.local.codemap.resolvers.javascript import JavaScriptResolver
from teamlore.local.codemap.resolvers.python import PythonResolver
from teamlore.local.codemap.resolvers.rust import RustResolver
from teamlore.local.codemap.syntax import Import
from teamlore.local.file_kinds import language_of
from teamlore_core import limits

_RESOLVERS: dict[str, Callable[[Listing], Resolver]] = {
    "python": PythonResolver,
    "javascript": JavaScriptResolver,
    "typescript": JavaScriptResolver,
    "go": GoResolver,
    "rust": RustResolver,
    "java": JavaResolver,
}
_PACKAGE_NAME = re.compile(r"@?\w[\w.~/-]{0,200}")


class Resolvers:
    def __init__(self, listing: Listing) -> None:
        self._by_language = {language: make(listing) for language, make in _RESOLVERS.items()}

    def resolve(self, ref: str, imports: Iterable[Import]) -> tuple[list[str], list[str]]:
        """Return the files and the packages that a file imports."""
        paths, packages = set(), set()
        if resolver := self._by_language.get(language_of(ref) or ""):
            for found in (resolver.resolve(ref, each) for each in imports):
                if not isinstance(found, Package):
                    paths.update(found)
                elif _PACKAGE_NAME.fullmatch(found.name):
                    packages.add(found.name)
        most = limits.NAMES_PER_FILE
        return sorted(paths - {ref})[:most], sorted(packages)[:most]
