"""Which guidance the evidence cites: a commit's message, for example, may cite a record."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from teamlore_graph.database import View
from teamlore_graph.keys import derived_key
from teamlore_graph.selection import Selection
from teamlore_graph.store.relations import ANY_TYPE


class Commit(NamedTuple):
    at: int
    files: int
    cited: list[str]


def made_by(view: View, selection: Selection, ids: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Return those of the memories that are evidence, each with the selected ones that it cites."""
    query = f"""
        UNWIND $ids AS id
        MATCH (c:Memory {{id: id}}) WHERE c.audience IN $audiences AND c.notable_in IS NULL
        RETURN collect([id, {_cited(selection)}])
        """
    return view.value(query, ids=ids, **selection.parameters(view)) or []


def latest_commits(view: View, selection: Selection, limit: int) -> list[Commit]:
    """Return the commits, the latest first."""
    query = f"""
        UNWIND $audiences AS audience
        CALL (audience) {{
            MATCH (c:Memory) USING INDEX c:Memory(audience, kind, valid_from)
            WHERE c.audience = audience AND c.kind = 'commits' AND c.valid_from IS NOT NULL
            RETURN c ORDER BY c.audience DESC, c.kind DESC, c.valid_from DESC LIMIT $limit
        }}
        WITH c ORDER BY c.valid_from DESC LIMIT $limit
        RETURN collect([c.valid_from, size(c.files), {_cited(selection)}])
        """
    rows = view.value(query, limit=limit, **selection.parameters(view))
    return [Commit(*row) for row in rows or ()]


def commits_to(
    view: View, selection: Selection, places: Mapping[str, str], limit: int
) -> dict[str, list[Commit]]:
    """Return the latest commits to each path. `places` has the key that it is filed under."""
    query = f"""
        UNWIND $places AS place
        RETURN place[0], COLLECT {{
            UNWIND place[1] AS key
            MATCH (c:Memory {{kind: 'commits'}})-[:ANCHORED_AT]->(:Handle {{key: key}})
            WHERE c.audience IN $audiences AND place[0] IN c.files
            WITH c ORDER BY c.valid_from DESC LIMIT $limit
            RETURN [c.valid_from, size(c.files), {_cited(selection)}]
        }}
        """
    keyed = [
        [path, [derived_key(space, place) for space in selection.spaces]]
        for path, place in places.items()
    ]
    rows = view.rows(query, places=keyed, limit=limit, **selection.parameters(view))
    return {path: [Commit(*each) for each in commits] for path, commits in rows}


def files_of_citing_commits(view: View, selection: Selection) -> set[str]:
    """Return the paths that have a commit which cites any of the selected guidance."""
    query = f"""
        UNWIND $audiences AS audience
        MATCH (m:Memory) USING INDEX m:Memory(notable_in, valid_from)
        WHERE m.notable_in = audience AND m.valid_from IS NOT NULL AND {selection.on_memory("m")}
        MATCH (m)-[r:{ANY_TYPE} {{basis: 'reference'}}]-(c:Memory {{kind: 'commits'}})
        WHERE r.stated_in = c.id AND c.audience IN $audiences
        UNWIND c.files AS path
        RETURN collect(DISTINCT path)
        """
    return set(view.value(query, **selection.parameters(view)) or ())


def named_by(view: View, selection: Selection, aliases: Sequence[str]) -> dict[str, list[str]]:
    """Return the ids of the selected memories that are known by each alias."""
    query = f"""
        UNWIND $aliases AS alias
        UNWIND alias[1] AS key
        MATCH (m:Memory)-[:KNOWN_AS]->(:Handle {{key: key}}) WHERE {selection.on_memory("m")}
        RETURN alias[0], collect(m.id)
        """
    keyed = [[each, [derived_key(space, each) for space in selection.spaces]] for each in aliases]
    return dict(view.rows(query, aliases=keyed, **selection.parameters(view)))


def _cited(selection: Selection) -> str:
    """Return Cypher for the ids of the selected memories that `c` cites."""
    return f"""COLLECT {{
        MATCH (c)-[r:{ANY_TYPE} {{basis: 'reference'}}]-(m:Memory)
        WHERE r.stated_in = c.id AND {selection.on_memory("m")}
        RETURN DISTINCT m.id
    }}"""
