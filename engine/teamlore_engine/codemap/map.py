"""A repository's code map, held in memory so that any question about paths is a lookup."""

import posixpath
import threading
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable
from functools import cached_property

from teamlore_core.models.code import CodeFile, Export
from teamlore_core.paths import folders_above
from teamlore_core.times import SECOND, now
from teamlore_graph.database import View
from teamlore_graph.store import code

_MAPS_KEPT = 8
# A commit does not become visible all at once, so a map that is read this soon is not cached.
_VISIBLE_AFTER = 5 * SECOND


class CodeMap:
    """The files of a repository. Each is given with the source that it was imported from."""

    def __init__(self, files: Iterable[tuple[str | None, CodeFile]] = ()) -> None:
        self.by_source: dict[str | None, list[CodeFile]] = defaultdict(list)
        self.files: dict[str, CodeFile] = {}
        for source, file in sorted(files, key=lambda each: each[1].ref):
            self.by_source[source].append(file)
            self.files[file.ref] = file

    def known_as(self, path: str) -> str | None:
        """Return the path if the map has it, adding the `/` if it is a folder's."""
        if f"{path}/" in self.folders:
            return f"{path}/"
        return path if path in self.files or path in self.folders else None

    def dependants(self, path: str) -> list[str]:
        return self._dependants.get(path, [])

    def ending_in(self, tail: str) -> list[str]:
        """Return the files, or with a trailing `/` the folders, whose paths end so."""
        named = self._by_last_name.get(last_name(tail), [])
        return [path for path in named if f"/{path}".endswith(f"/{tail}")]

    def exporting(self, name: str) -> list[tuple[str, Export]]:
        """Return each path that exports the name, whole or as a member, tests aside."""
        return self._by_export.get(name, [])

    @cached_property
    def folders(self) -> Counter[str]:
        """Each folder, with the number of files under it."""
        return Counter(folder for path in self.files for folder in folders_above(path))

    @cached_property
    def _dependants(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for file in self.files.values():
            for imported in file.imports:
                found[imported].append(file.ref)
        return found

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in (*self.files, *sorted(self.folders)):
            found[last_name(path)].append(path)
        return found

    @cached_property
    def _by_export(self) -> dict[str, list[tuple[str, Export]]]:
        found = defaultdict(list)
        for file in self.files.values():
            for export in () if file.is_test else file.exports:
                for name in spellings(export.name):
                    found[name].append((file.ref, export))
        return found


class CodeMaps:
    """Keeps the maps that were used last, and checks each against the store before use."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, tuple[int, CodeMap]] = OrderedDict()
        self._lock = threading.Lock()

    def of(self, view: View, space: str) -> CodeMap:
        changed_at = code.changed_at(view, space)
        if changed_at is None:
            return CodeMap()
        with self._lock:
            kept_at, code_map = self._kept.pop(space, (None, CodeMap()))
        is_complete = now() - changed_at > _VISIBLE_AFTER
        if kept_at != changed_at:
            code_map = CodeMap(code.files(view, space))
        if is_complete:
            with self._lock:
                self._kept[space] = changed_at, code_map
                while len(self._kept) > _MAPS_KEPT:
                    self._kept.popitem(last=False)
        return code_map


def spellings(name: str) -> set[str]:
    """Return the names that an export goes by: `Cart.total` is also `total`."""
    return {name, name.rpartition(".")[2]}


def last_name(path: str) -> str:
    """Return a file's name, or a folder's with its `/`."""
    return posixpath.basename(path.rstrip("/")) + ("/" if path.endswith("/") else "")
