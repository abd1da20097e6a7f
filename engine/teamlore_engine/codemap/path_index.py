"""Narrows down the paths that a file, a folder or a glob may cover, so that few need be tried."""

import re
from collections import defaultdict
from collections.abc import Sequence

# Braces may hold slashes, so no name after one is certain.
_FROM_BRACES = re.compile(r"\{.*", re.DOTALL)
_WILDCARD = re.compile(r"[*?\[]")


class PathIndex:
    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            for name in set(path.split("/")):
                self._by_name[name].append(path)

    def near(self, written: str) -> Sequence[str]:
        """Return, in their order, the paths that have the rarest name which is written out."""
        names = _FROM_BRACES.sub("*", written).split("/")
        certain = (name for name in names if name.strip(".") and not _WILDCARD.search(name))
        return min((self._by_name.get(name, []) for name in certain), key=len, default=self._paths)
