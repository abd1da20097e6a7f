"""Go: an import means every file of a package, which is found through go.mod."""

import posixpath
import re
from functools import cached_property

from teamlore.local.codemap.listing import Listing
from teamlore.local.codemap.resolvers.base import Package, joined
from teamlore.local.codemap.syntax import Import

_MODULE = re.compile(r'^[ \t]*module[ \t]+"?([^\s"]+)', re.MULTILINE)


class GoResolver:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing

    def resolve(self, ref: str, imported: Import) -> list[str] | Package:
        for module, folder in self._modules:
            if f"{imported.module}/".startswith(f"{module}/"):
                return self._packages.get(joined(folder, imported.module[len(module) + 1 :]), [])
        return Package(imported.module)

    @cached_property
    def _modules(self) -> list[tuple[str, str]]:
        """Each module's name and folder. One within another comes first."""
        found = [
            (module[1], posixpath.dirname(ref))
            for ref in self._listing.named("go.mod")
            if (module := _MODULE.search(self._listing.text(ref)))
        ]
        return sorted(found, key=lambda each: -len(each[0]))

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for ref in self._listing.refs:
            if ref.endswith(".go") and not ref.endswith("_test.go"):
                found.setdefault(posixpath.dirname(ref), []).append(ref)
        return found
