"""The map of a repository's code, and what is asked of it. It never holds the source."""

from typing import Annotated

from msgspec import Meta, Struct

from teamlore_core import limits
from teamlore_core.models import Key, Request
from teamlore_core.models.memories import Memory
from teamlore_core.sketches import FILE_SKETCH, SYMBOL_SKETCH
from teamlore_core.text import clip, split_sentences

_Summary = Annotated[str, Meta(max_length=limits.SUMMARY_CHARS)]
_Names = Annotated[list[Key], Meta(max_length=limits.NAMES_PER_FILE)]


class Export(Struct, kw_only=True, omit_defaults=True):
    """A public name. A member is named `Owner.member`."""

    name: Key
    kind: Key
    line: int
    summary: _Summary = ""
    sketch: Annotated[list[int], Meta(max_length=SYMBOL_SKETCH)] = []


class CodeFile(Struct, kw_only=True, omit_defaults=True):
    """`ref` and `imports` are paths from the root; `packages` are imports from elsewhere.

    `words` are what its identifiers say most, and `citations` the names of records that it may
    cite. `digest` is the client's, to tell what has changed.
    """

    ref: Key
    digest: Key
    language: Key | None = None
    summary: _Summary = ""
    exports: Annotated[list[Export], Meta(max_length=limits.NAMES_PER_FILE)] = []
    imports: _Names = []
    packages: _Names = []
    words: _Names = []
    citations: _Names = []
    lines: int = 0
    tokens: int = 0
    is_test: bool = False
    sketch: Annotated[list[int], Meta(max_length=FILE_SKETCH)] = []


class MappedFile(Struct, kw_only=True):
    ref: str
    digest: str


class Symbol(Struct, kw_only=True):
    name: str
    kind: str
    line: int


class FindRequest(Request, kw_only=True):
    """`query` ranks by meaning. The others are exact, and a file must meet all that are given."""

    namespace: Key
    query: Annotated[str, Meta(max_length=limits.QUERY_CHARS)] | None = None
    exports: Key | None = None
    under: Key | None = None
    depends_on: Key | None = None
    limit: Annotated[int, Meta(ge=1, le=limits.PAGE_ITEMS)] | None = None


class FoundFile(Struct, kw_only=True):
    """`exports` are those that matched. There is a `score` only for a query."""

    path: str
    summary: str
    exports: list[Symbol]
    score: float | None = None

    def line(self) -> str:
        """Return one short line, from which a reader can tell whether to open the file."""
        names = ", ".join(f"{each.name}:{each.line}" for each in self.exports)
        summary = clip("".join(split_sentences(self.summary)[:1]), 100)
        return self.path + (f" ({names})" if names else "") + (f": {summary}" if summary else "")


class FoundFiles(Struct, kw_only=True):
    """`total` counts the files that meet the exact conditions."""

    files: list[FoundFile]
    total: int


class BriefingRequest(Request, kw_only=True):
    """`path` may be the end of one, unless it starts with `./`.

    `shared_only` leaves out what is personal, and what belongs to a task or a session.
    A `preview` counts as no use of any memory.
    """

    namespace: Key
    path: Key
    budget: Annotated[int, Meta(ge=0, le=limits.CONTEXT_TOKENS)] | None = None
    task: Key | None = None
    session: Key | None = None
    shared_only: bool = False
    preview: bool = False


class Briefing(Struct, kw_only=True):
    """Only `text` is held to the budget. `digest` is None for a path that the map lacks."""

    path: str
    text: str
    tokens: int
    budget: int
    left_out: int
    digest: str | None
    summary: str
    lines: int
    file_tokens: int
    oversized: bool
    exports: list[Symbol]
    imports: list[str]
    dependants: list[str]
    tests: list[str]
    changes_with: list[str]
    decisions: list[Memory]
    gotchas: list[Memory]
    lookups: list[Memory]
    history: list[Memory]
