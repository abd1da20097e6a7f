"""How far each source has been imported, and the documents that came from it.

A decision log holds several entries. Each has its file's ref, then `#` and its own name.
"""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import asdict

from teamlore_core.models.memories import Kind
from teamlore_graph.database import View
from teamlore_graph.keys import derived_key
from teamlore_graph.records import Record

_OF_SOURCE = """
    MATCH (m:Memory {space: $space, kind: 'documents'})
    WHERE m.space IN $readable AND coalesce(m.source, '') = coalesce($source, '')
    """


class SourceRecord(Struct, kw_only=True):
    space: str
    kind: Kind
    name: str | None = None
    # The newest commit of the main line that it was imported from.
    commit: str | None = None
    committed_at: int | None = None
    # When its last manifest was applied.
    manifest_at: int = 0
    # JSON: where the files of a code map have moved to, by their old paths.
    moves: str = "{}"


def get(view: View, space: str, kind: Kind, name: str | None) -> SourceRecord:
    """Return the source, which is blank if nothing has been recorded of it."""
    query = "MATCH (s:Source {key: $key}) WHERE s.space IN $readable RETURN properties(s)"
    stored = view.one(SourceRecord, query, key=derived_key(space, kind, name))
    return stored or SourceRecord(space=space, kind=kind, name=name)


def put(view: View, source: SourceRecord) -> None:
    view.access.require_write(source.space)
    key = derived_key(source.space, source.kind, source.name)
    view.run("MERGE (s:Source {key: $key}) SET s += $source", key=key, source=asdict(source))


def of_spaces(view: View, spaces: Iterable[str]) -> list[SourceRecord]:
    query = "MATCH (s:Source) WHERE s.space IN $spaces AND s.space IN $readable RETURN s {.*}"
    return view.many(SourceRecord, query, spaces=list(spaces))


def document_ids(view: View, space: str, source: str | None, sent_at: int | None) -> list[str]:
    """Return the source's documents, or with `sent_at` only those last sent at that moment."""
    query = f"""{_OF_SOURCE} AND ($sent_at IS NULL OR m.submitted_at = $sent_at)
        RETURN m.id ORDER BY m.ref
        """
    return view.column(query, space=space, source=source, sent_at=sent_at)


def entry_refs(view: View, space: str, source: str | None) -> list[str]:
    query = f"{_OF_SOURCE} AND m.ref CONTAINS '#' RETURN m.ref"
    return view.column(query, space=space, source=source)


def documents_of_files(
    view: View, space: str, source: str | None, files: Iterable[str]
) -> list[Record]:
    """Return the files' own memories, and their entries."""
    query = f"""{_OF_SOURCE}
        AND any(file IN $files WHERE m.ref = file OR m.ref STARTS WITH file + '#')
        RETURN properties(m)
        """
    return view.many(Record, query, space=space, source=source, files=list(files))
