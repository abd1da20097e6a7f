"""Java: the class `a.b.C` is a file whose path ends in `a/b/C.java`."""

from itertools import takewhile

from teamlore.local.codemap.listing import Listing
from teamlore.local.codemap.resolvers.base import Package, nearest
from teamlore.local.codemap.syntax import Import


class JavaResolver:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing

    def resolve(self, ref: str, imported: Import) -> list[str] | Package:
        parts = imported.module.split(".")
        package = list(takewhile(lambda part: not part[:1].isupper(), parts))
        # What follows the first class is a nested class or a static member, in the same file.
        classes = parts[len(package) :][:1] or imported.names
        files = [file for name in classes for file in self._file(ref, package, name)]
        return files or Package(".".join(package))

    def _file(self, ref: str, package: list[str], name: str) -> list[str]:
        ending = "/".join(["", *package, f"{name}.java"])
        named = self._listing.named(f"{name}.java")
        return nearest(ref, (each for each in named if f"/{each}".endswith(ending)))
