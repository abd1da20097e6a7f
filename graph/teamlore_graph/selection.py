"""A caller's filters as Cypher conditions. Values travel as parameters, never as query text."""

import copy
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any, Self

from teamlore_core.models.memories import Filters
from teamlore_core.names import is_coding_tool
from teamlore_core.paths import glob_matches, is_glob, normal_path
from teamlore_core.redaction import redact_credentials
from teamlore_core.times import parse_time
from teamlore_graph.access import Access
from teamlore_graph.database import View
from teamlore_graph.keys import audience, code_audience, namespace_id_of
from teamlore_graph.records import OPEN_ENDED

_FILES_OVERLAP = """any(held IN {0}.files WHERE held IN $globbed OR any(asked IN $files WHERE
    held = asked OR held STARTS WITH asked + '#'
    OR (asked ENDS WITH '/' AND held STARTS WITH asked)
    OR (held ENDS WITH '/' AND asked STARTS WITH held)))"""
_AUTHORS = "coalesce({0}.authors, []) + {0}.author"
_EVERY_MEMORY = """
    UNWIND $audiences AS audience
    MATCH (m:Memory) USING INDEX m:Memory(audience, recorded_at)
    WHERE m.audience = audience AND m.recorded_at IS NOT NULL
    """
_EVERY_AUTHOR = f"{_EVERY_MEMORY} UNWIND {_AUTHORS.format('m')} AS name RETURN DISTINCT name"
# The stored paths that could match an asked path, because one of the two is a glob.
_MAYBE_GLOBBED = f"""{_EVERY_MEMORY}
    UNWIND m.files AS held
    WITH DISTINCT held
    WHERE $asks_glob OR held CONTAINS '*' OR held CONTAINS '?' OR held CONTAINS '{{'
    RETURN held
    """
# A note or a document that takes a decision's place is one too, however it is worded.
SUCCESSION = "-[:SUPERSEDES*1..10]->"
_IS_DECISION = f"""({{0}}.decided_in IS NOT NULL OR ({{0}}.kind IN ['notes', 'documents']
    AND EXISTS {{{{
        MATCH succession = ({{0}}){SUCCESSION}(decided) WHERE decided.decided_in = {{0}}.audience
            AND all(step IN nodes(succession) WHERE step.audience = {{0}}.audience)
    }}}}))"""
# Letters with a mark that Unicode does not count as an accent.
_STROKED = str.maketrans("øłđħı", "oldhi")


class Selection:
    """Which memories a list or a recall may show."""

    def __init__(
        self, access: Access, spaces: Iterable[str], filters: Filters, as_of: int | None = None
    ) -> None:
        self.spaces = sorted(set(spaces) & access.readable.keys())
        if _listed(filters.scope) == ["personal"]:
            self.spaces = [space for space in self.spaces if namespace_id_of(space) != space]
        self.session = _as_stored(filters.session)
        self.as_of = as_of
        self.statuses = _listed(filters.status)
        self.audiences = visible_audiences(self.spaces, self.session)
        self._parameters: dict[str, Any] = {"audiences": self.audiences}
        # Chunks copy the fields that the vector index can filter on; the rest need the memory.
        self._indexed = ["{0}.audience IN $audiences"]
        self._unindexed: list[str] = []
        self.is_of_guidance = False
        self._globbed: list[str] | None = None
        self._authors: list[str] | None = None
        self._add_indexed(filters)
        self._add_unindexed(filters)

    def parameters(self, view: View) -> dict[str, Any]:
        """Return the conditions' parameters, with the stored paths and names that match loosely.

        Cypher knows neither globs nor accents. Matching those first keeps each query exact, and so
        its limit and pages.
        """
        asked = self._parameters.get("files")
        if asked and self._globbed is None:
            asks_glob = any(map(is_glob, asked))
            held = view.column(_MAYBE_GLOBBED, audiences=self.audiences, asks_glob=asks_glob)
            self._globbed = [
                each for each in held if any(_globs_match(each, path) for path in asked)
            ]
        if (parts := self._parameters.get("name_parts")) and self._authors is None:
            names = view.column(_EVERY_AUTHOR, audiences=self.audiences)
            self._authors = [name for name in names if all(p in _folded(name) for p in parts)]
        return {**self._parameters, "globbed": self._globbed or [], "authors": self._authors or []}

    def narrow_to_ids(self, ids: Iterable[str]) -> None:
        self._unindexed.append("{0}.id IN $chosen_ids")
        self._parameters["chosen_ids"] = list(ids)

    def narrow_to_code(self, paths: Collection[str] | None) -> None:
        """Select files of the code map instead of memories: all of them, or those paths."""
        # In place, as the query parameters hold the same list.
        self.audiences[:] = map(code_audience, self.spaces)
        if paths is not None:
            self._unindexed.append("{0}.ref IN $paths")
            self._parameters["paths"] = list(paths)

    def of_guidance(self) -> Self:
        """Return a copy that leaves out evidence. `Record.is_guidance` draws the line."""
        narrowed = copy.copy(self)
        narrowed._unindexed = [*self._unindexed, "{0}.notable_in IS NOT NULL"]
        narrowed.is_of_guidance = True
        return narrowed

    def of_decisions(self) -> Self:
        """Return a copy that keeps only decisions, and what has taken their place."""
        narrowed = copy.copy(self)
        narrowed._unindexed = [*self._unindexed, _IS_DECISION]
        return narrowed

    def of_commits(self) -> Self:
        """Return a copy that selects the commits of the same audiences, whatever the filters."""
        commits = copy.copy(self)
        commits._indexed, commits._unindexed = self._indexed[:1], ["{0}.kind = 'commits'"]
        commits.is_of_guidance = False
        return commits

    @property
    def fits_index(self) -> bool:
        """Whether the vector index can apply every filter by itself."""
        return not self._unindexed

    @property
    def is_unfiltered(self) -> bool:
        return self.fits_index and len(self._indexed) == 1

    def admits_scope(self, scope: str) -> bool:
        return scope in self._parameters.get("scopes", [scope])

    def on_chunk(self, variable: str) -> str:
        """Return the conditions that a chunk can answer, for the Cypher variable of that name."""
        return " AND ".join(self._indexed).format(variable)

    def on_memory(self, variable: str) -> str:
        """Return all conditions, for the Cypher variable of that name."""
        return " AND ".join(self._indexed + self._unindexed).format(variable)

    def _add_indexed(self, filters: Filters) -> None:
        scopes = _listed(filters.scope)
        if filters.tool and not is_coding_tool(filters.tool):
            scopes = [scope for scope in scopes or ("shared", "personal") if scope != "coding"]
            scopes = scopes or ["none"]  # No memory has this scope; an empty list would admit all.
        since = parse_time(filters.since, "since") if filters.since else None
        until = parse_time(filters.until, "until", end_of_day=True) if filters.until else None
        latest = min((time for time in (until, self.as_of) if time is not None), default=None)
        ending = None if self.as_of is None else min(self.as_of, OPEN_ENDED - 1)
        author, task = _as_stored(filters.author), _as_stored(filters.task)
        for condition, name, value in (
            ("{0}.scope IN $scopes", "scopes", scopes or None),
            ("{0}.lifetime IN $lifetimes", "lifetimes", _listed(filters.lifetime) or None),
            ("{0}.status IN $statuses", "statuses", self.statuses or None),
            ("{0}.author_key = $author", "author", author and author.casefold()),
            ("{0}.task_key IN $tasks", "tasks", task and ["", task]),
            ("{0}.valid_from >= $since", "since", since),
            ("{0}.valid_from <= $latest", "latest", latest),
            ("{0}.valid_to > $as_of", "as_of", ending),
        ):
            if value is not None:
                self._indexed.append(condition)
                self._parameters[name] = value

    def _add_unindexed(self, filters: Filters) -> None:
        ref = _as_stored(filters.ref) or ""
        tags = [tag.strip().lower() for tag in filters.tags or ()]
        name_parts = _folded(_as_stored(filters.author_contains) or "").split()
        for condition, name, value in (
            ("any(tag IN {0}.tags WHERE tag IN $tags)", "tags", tags),
            ("{0}.kind IN $kinds", "kinds", _listed(filters.kind)),
            ("{0}.captured IN $captured", "captured", _listed(filters.captured)),
            ("{0}.ref STARTS WITH $ref" if ref.endswith("/") else "{0}.ref = $ref", "ref", ref),
            (f"any(name IN {_AUTHORS} WHERE name IN $authors)", "name_parts", name_parts),
            (_FILES_OVERLAP, "files", [normal_path(path) for path in filters.files or ()]),
        ):
            if value:
                self._unindexed.append(condition)
                self._parameters[name] = value
        if filters.decision is not None:
            self._unindexed.append(_IS_DECISION if filters.decision else f"NOT {_IS_DECISION}")
        for name, wanted in (
            ("stale", filters.stale),
            ("pinned_in", filters.pinned),
            ("ruled_in", filters.has_rules),
        ):
            if wanted is not None:
                self._unindexed.append(f"{{0}}.{name} IS {'NOT NULL' if wanted else 'NULL'}")


def visible_audiences(spaces: Iterable[str], session: str | None) -> list[str]:
    """Return the spaces themselves and, within them, the one session that is asking."""
    return sorted({audience(space, asking) for space in spaces for asking in (None, session)})


def _globs_match(held: str, asked: str) -> bool:
    if is_glob(held) and glob_matches(held, asked):
        return True
    return is_glob(asked) and glob_matches(asked, held.partition("#")[0])


def _folded(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_STROKED)
    return "".join(each for each in letters if not unicodedata.combining(each))


def _listed(value: str | Iterable[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def _as_stored(value: str | None) -> str | None:
    """Redact a filter's value in the way that the stored value was redacted."""
    return redact_credentials(value) if value else None
