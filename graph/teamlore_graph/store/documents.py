"""The documents of one source. An entry of a log has its file's ref, then `#` and its own name."""

from collections.abc import Iterable

from teamlore_graph.database import View
from teamlore_graph.records import Record, record_from

_OF_SOURCE = """
    MATCH (m:Memory {space: $space, kind: 'documents'})
    WHERE m.space IN $readable AND coalesce(m.source, '') = coalesce($source, '')
    """


def ids_of_source(view: View, space: str, source: str | None, sent_at: int | None) -> list[str]:
    """With `sent_at`, return only those that were last sent at that moment."""
    return view.column(
        f"""{_OF_SOURCE} AND ($sent_at IS NULL OR m.submitted_at = $sent_at)
        RETURN m.id ORDER BY m.ref
        """,
        space=space,
        source=source,
        sent_at=sent_at,
    )


def entry_refs(view: View, space: str, source: str | None) -> list[str]:
    return view.column(
        f"{_OF_SOURCE} AND m.ref CONTAINS '#' RETURN m.ref", space=space, source=source
    )


def of_files(view: View, space: str, source: str | None, files: Iterable[str]) -> list[Record]:
    """Return the files' own memories, and their entries."""
    stored = view.column(
        f"""{_OF_SOURCE} AND any(file IN $files WHERE m.ref = file OR m.ref STARTS WITH file + '#')
        RETURN properties(m)
        """,
        space=space,
        source=source,
        files=list(files),
    )
    return [record_from(each) for each in stored]
