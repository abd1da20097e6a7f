"""A document as a flat list of blocks, whatever markup it was written in."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

# Replaces a link or a record's number in a sentence, so that patterns can skip over it.
REFERENCE = "ǂ"


@dataclass(frozen=True)
class Link:
    """Where in a text a link stands, and what it points to: a path, a URL or a label."""

    start: int
    end: int
    target: str


@dataclass(frozen=True)
class Text:
    """Prose without its markup. Code keeps its backticks, and links are in order."""

    plain: str = ""
    links: tuple[Link, ...] = ()

    @classmethod
    def join(cls, parts: Iterable["Text"], separator: str = "") -> "Text":
        pieces, offset = [], 0
        links: list[Link] = []
        for part in parts:
            links += (Link(offset + at.start, offset + at.end, at.target) for at in part.links)
            pieces.append(part.plain)
            offset += len(part.plain) + len(separator)
        return cls(separator.join(pieces), tuple(links))

    @classmethod
    def with_links(cls, source: str, link: re.Pattern[str]) -> "Text":
        """Turn the pattern's matches into links. It captures a target, then perhaps a caption."""
        parts, done = [], 0
        for match in link.finditer(source):
            groups = list(filter(None, match.groups()))
            parts += [cls(source[done : match.start()]), cls(groups[-1]).linked_to(groups[0])]
            done = match.end()
        return cls.join([*parts, cls(source[done:])])

    def pieces(self) -> Iterator[tuple[str, str | None]]:
        """Yield the text cut at its links, each piece with its target if it is a link."""
        done = 0
        for link in self.links:
            yield self.plain[done : link.start], None
            yield self.plain[link.start : link.end], link.target
            done = link.end
        yield self.plain[done:], None

    def linked_to(self, target: str) -> "Text":
        return Text(self.plain, (Link(0, len(self.plain), target),))

    def slice(self, start: int, end: int) -> "Text":
        first, last = (bisect_left(self.links, at, key=attrgetter("start")) for at in (start, end))
        links = (
            Link(link.start - start, min(link.end, end) - start, link.target)
            for link in self.links[first:last]
        )
        return Text(self.plain[start:end], tuple(links))


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "paragraph", "item", "code", "field"]
    text: Text
    level: int = 0  # A heading's level, or how deeply an item is nested.
    name: str = ""  # A field's name, as `field_name` spells it.


@dataclass
class Outline:
    blocks: list[Block]
    # Names by which other documents may point here, such as Sphinx labels.
    labels: list[str] = field(default_factory=list)
    # The heading that a label stands before or under.
    places: dict[str, str] = field(default_factory=dict)


def field_name(written: str) -> str:
    """Normalise a name to lower-case words, so that `Superseded-By` is `superseded by`."""
    return " ".join(re.findall(r"[^\W_]+", written.lower()))
