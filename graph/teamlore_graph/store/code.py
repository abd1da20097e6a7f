"""The stored code map, and the memories that are anchored in the code."""

from collections.abc import Iterable

import msgspec

from teamlore_core.models.code import CodeFile
from teamlore_core.times import now
from teamlore_graph.database import View
from teamlore_graph.keys import code_audience, derived_key
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import memories

# A file that every commit touches must not make its briefing slow.
_MOST_PER_PLACE = 500


def mark_changed(view: View, space: str) -> None:
    view.run("MATCH (s:Space {key: $space}) SET s.code_changed_at = $now", space=space, now=now())


def changed_at(view: View, space: str) -> int | None:
    """Return when the space's map last changed, or None if it has none."""
    query = "MATCH (s:Space {key: $space}) WHERE s.key IN $readable RETURN s.code_changed_at"
    return view.one(int, query, space=space)


def files(view: View, space: str) -> list[tuple[str | None, CodeFile]]:
    """Return each file of the code map, with the name of the source that it came from."""
    query = """
        MATCH (m:Memory) USING INDEX m:Memory(audience, recorded_at)
        WHERE m.audience = $audience AND m.recorded_at >= 0 AND m.space IN $readable
        MATCH (body:Body)-[:BODY_OF]->(m)
        RETURN m.source, body.text
        """
    rows = view.rows(query, audience=code_audience(space))
    return [(source, msgspec.json.decode(text, type=CodeFile)) for source, text in rows]


def anchored_at(view: View, selection: Selection, places: Iterable[str]) -> list[Record]:
    """Return the selected memories that are anchored at any of the paths or symbols."""
    query = f"""
        UNWIND $keys AS key
        CALL (key) {{
            MATCH (m:Memory)-[:ANCHORED_AT]->(:Handle {{key: key}})
            WHERE {selection.on_memory("m")}
            RETURN m ORDER BY m.kind = 'commits', m.valid_from DESC LIMIT {_MOST_PER_PLACE}
        }}
        WITH DISTINCT m RETURN properties(m)
        """
    keys = [derived_key(space, place) for place in set(places) for space in selection.spaces]
    return view.many(Record, query, keys=keys, **selection.parameters(view))


def anchored(view: View, selection: Selection) -> list[Record]:
    """Return all the selected memories that are anchored anywhere, commits aside."""
    return memories.flagged(view, selection, "anchored_in", "m.id")


def selected(view: View, selection: Selection, ids: Iterable[str]) -> dict[str, Record]:
    query = f"""
        UNWIND $ids AS id
        MATCH (m:Memory {{id: id}}) WHERE {selection.on_memory("m")} RETURN properties(m)
        """
    found = view.many(Record, query, ids=list(set(ids)), **selection.parameters(view))
    return {each.id: each for each in found}


def with_rules(view: View, selection: Selection) -> list[Record]:
    return memories.flagged(view, selection, "ruled_in", "m.valid_from, m.id")


def reverts_of(view: View, selection: Selection, hashes: list[int]) -> list[Record]:
    """Return the selected reverts that undid a line with one of the hashes."""
    if not hashes:
        return []
    order, undid = "m.valid_from DESC", "any(hash IN m.undone WHERE hash IN $hashes)"
    return memories.flagged(view, selection, "disfavoured_in", order, undid, hashes=hashes)


def anchored_ids(view: View, space: str) -> list[str]:
    query = "MATCH (m:Memory {anchored_in: $space}) WHERE m.space IN $readable RETURN m.id"
    return view.column(query, space=space)


def spaces_of(view: View, namespace_id: str) -> list[str]:
    """Return the keys of all of a namespace's spaces, for background work."""
    return view.column("MATCH (s:Space {namespace_id: $id}) RETURN s.key", id=namespace_id)


def update_anchors(view: View, records: Iterable[Record]) -> None:
    """Store the memories' files, baselines and staleness. Hold the space's lock."""
    fields = ("files", "touched", "confirmed_files", "anchored_in", "baselines", "stale")
    memories.update(view, records, fields)
