"""What an agent has been given already, as the keys in `delivered` and `exclude` tell it.

A key names a whole item, such as a short note by its id. A longer memory is given in parts, so its
key is `ID/MARKS`, with a short hash of each sentence that was said. A bare title has no marks.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from teamlore_engine.context.items import MARK_CHARS, ContextItem

# More would not fit in a key.
_MOST_MARKS = 150


def key_of(item: ContextItem) -> str:
    """Return the key of an item that was given in its longest version."""
    if not item.marks:
        return item.key
    return f"{item.key}/{''.join(sorted(item.marks[-1])[:_MOST_MARKS])}"


class Given:
    def __init__(self, keys: Iterable[str]) -> None:
        self._whole: set[str] = set()
        self._marks: dict[str, set[str]] = defaultdict(set)
        for key in keys:
            name, is_part, marks = key.partition("/")
            if is_part:
                starts = range(0, len(marks), MARK_CHARS)
                self._marks[name].update(marks[at : at + MARK_CHARS] for at in starts)
            else:
                self._whole.add(key)

    def mentions(self, key: str) -> bool:
        """Say whether anything of the item was given, if only its title."""
        return key in self._whole or key in self._marks

    def fresh(self, items: Iterable[ContextItem]) -> Iterator[ContextItem]:
        """Yield the items whose answer is yet to be given, in the versions that say more."""
        for item in items:
            if not self.mentions(item.key):
                yield item
            elif item.key not in self._whole and (rest := self._rest_of(item)):
                yield rest

    def _rest_of(self, item: ContextItem) -> ContextItem | None:
        if not item.marks:
            return item
        said = self._marks[item.key]
        answer = next(filter(None, item.marks[item.first_version :]), item.marks[-1])
        if answer <= said or len(said) >= _MOST_MARKS:
            return None
        start = next(at for at, marks in enumerate(item.marks) if not marks <= said)
        return replace(
            item,
            versions=item.versions[start:],
            marks=item.marks[start:],
            first_version=max(0, item.first_version - start),
        )
