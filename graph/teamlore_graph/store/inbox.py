"""What needs a person's decision: candidates, contradictions, and stale or outdated memories.

Each query starts from an index of the few that may need it, and never scans a whole space.
"""

from collections.abc import Iterable

from teamlore_core import limits
from teamlore_core.models.relations import MemoryRef
from teamlore_graph.database import View
from teamlore_graph.keys import candidate_audience
from teamlore_graph.records import Record
from teamlore_graph.store.relations import MANUAL

# People work through an inbox from the top, so it need not be read to the end.
_MOST = limits.REPORT_COUNTED
_DISPUTES_SHOWN = 3
_LEAST_WRONG = 2
_UNRESOLVED = """old.status = 'current' AND new.status = 'current'
    AND NOT EXISTS { (new)-[:SUPERSEDES]-(old) }"""
_CANDIDATES = """
    UNWIND $audiences AS audience
    MATCH (m:Memory) USING INDEX m:Memory(audience, recorded_at)
    WHERE m.audience = audience AND m.recorded_at IS NOT NULL
        AND m.space IN $readable AND m.candidate = 'waiting'
    """


def candidates(view: View, spaces: Iterable[str]) -> list[Record]:
    query = f"{_CANDIDATES} RETURN properties(m) ORDER BY m.confidence DESC LIMIT $most"
    return view.many(Record, query, audiences=list(map(candidate_audience, spaces)), most=_MOST)


def count_candidates(view: View, spaces: Iterable[str]) -> int:
    query = f"{_CANDIDATES} WITH m LIMIT $most RETURN count(*)"
    return int(view.value(query, audiences=list(map(candidate_audience, spaces)), most=_MOST))


def count_in_review(view: View, spaces: Iterable[str]) -> int:
    query = """
        UNWIND $spaces AS space
        MATCH (m:Memory {reviewed_in: space}) WHERE space IN $readable
        WITH m LIMIT $most RETURN count(*)
        """
    return int(view.value(query, spaces=list(spaces), most=_MOST))


def quoting(view: View, space: str, refs: list[str]) -> list[Record]:
    """Return the candidates, whatever their state, that have one of the refs as evidence."""
    query = """
        UNWIND $refs AS ref
        WITH collect('"ref":"' + ref + '"') AS quoted
        MATCH (m:Memory) USING INDEX m:Memory(audience, recorded_at)
        WHERE m.audience = $audience AND m.recorded_at IS NOT NULL AND m.space IN $readable
            AND any(each IN quoted WHERE m.evidence CONTAINS each)
        RETURN properties(m)
        """
    return view.many(Record, query, refs=refs, audience=candidate_audience(space))


def contradictions(view: View, audiences: list[str]) -> list[tuple[str, str]]:
    """Once one of the two supersedes the other, only a stated contradiction is left."""
    query = """
        MATCH (a)-[r:CONTRADICTS]->(b) USING SCAN r:CONTRADICTS
        WHERE a.audience IN $audiences AND b.audience IN $readable
            AND a.status = 'current' AND b.status = 'current'
            AND (r.basis IN $manual OR NOT EXISTS { (a)-[:SUPERSEDES {partial: false}]-(b) })
        RETURN DISTINCT a.id, b.id ORDER BY a.id DESC LIMIT $most
        """
    return [tuple(row) for row in view.rows(query, audiences=audiences, manual=MANUAL, most=_MOST)]


def stale(view: View, audiences: list[str]) -> list[str]:
    query = """
        UNWIND $audiences AS audience
        MATCH (m:Memory) USING INDEX m:Memory(audience, stale)
        WHERE m.audience = audience AND m.stale IS NOT NULL
            AND m.space IN $readable AND m.status = 'current'
        RETURN m.id ORDER BY m.id DESC LIMIT $most
        """
    return view.column(query, audiences=audiences, most=_MOST)


def often_wrong(view: View, namespace_id: str, audiences: list[str]) -> list[str]:
    """Return guidance that was marked more wrong than helpful since it was confirmed or edited."""
    query = """
        MATCH (u:Usage) USING INDEX SEEK u:Usage(namespace_id, event, at)
        WHERE u.namespace_id = $namespace_id AND u.event = 'wrong' AND u.at IS NOT NULL
        WITH DISTINCT u.memory_id AS id
        MATCH (m:Memory {id: id}) USING INDEX SEEK m:Memory(id)
        WHERE m.notable_in IN $audiences AND m.space IN $readable AND m.status = 'current'
        CALL (m, id) {
            CALL (m, id) {
                MATCH (e:Edit)-[:EDIT_OF]->(m) RETURN e.at AS at
                UNION ALL
                MATCH (c:Usage {memory_id: id}) USING INDEX SEEK c:Usage(memory_id)
                WHERE c.event = 'confirmed' RETURN c.at AS at
            }
            RETURN coalesce(max(at), 0) AS checked_at
        }
        MATCH (mark:Usage {memory_id: id}) USING INDEX SEEK mark:Usage(memory_id)
        WHERE mark.at > checked_at
        WITH id, sum(CASE mark.event WHEN 'wrong' THEN mark.count END) AS wrong,
            sum(CASE mark.event WHEN 'helpful' THEN mark.count END) AS helpful
        WHERE wrong >= $least AND wrong > helpful
        RETURN id ORDER BY id DESC LIMIT $most
        """
    return view.column(
        query, namespace_id=namespace_id, audiences=audiences, least=_LEAST_WRONG, most=_MOST
    )


def on_superseded(view: View, audiences: list[str]) -> list[tuple[str, str]]:
    """Return current memories, each with a superseded one that it depends on directly."""
    query = """
        MATCH (base:Memory) USING INDEX base:Memory(disfavoured_in)
        WHERE base.disfavoured_in IN $readable AND base.status = 'superseded'
            AND base.audience IN $readable
        MATCH (m:Memory)-[:DEPENDS_ON]->(base)
        WHERE m.audience IN $audiences AND m.status = 'current'
            AND NOT EXISTS { (m)-[:SUPERSEDES]->(base) }
        RETURN DISTINCT m.id, base.id ORDER BY m.id DESC LIMIT $most
        """
    return [tuple(row) for row in view.rows(query, audiences=audiences, most=_MOST)]


def disputing(variable: str) -> str:
    """Return Cypher for the newer memories that contradict one. It needs `$visible` and `$at`."""
    return f"""COLLECT {{
        MATCH ({variable})-[r:CONTRADICTS]-(new)
        WITH {variable} AS old, r, new
        WHERE new.audience IN $visible AND new.valid_from <= $at AND {_UNRESOLVED}
            AND (new.valid_from > old.valid_from
                OR (new.valid_from = old.valid_from AND r.source = new.id))
        WITH DISTINCT new ORDER BY new.valid_from DESC, new.id LIMIT {_DISPUTES_SHOWN}
        RETURN new {{.id, .ref, .status, title: new.label}}
    }}"""


def disputed_by(
    view: View, ids: Iterable[str], visible: list[str], at: int
) -> dict[str, list[MemoryRef]]:
    """Return the newer memories that contradict each of these, newest first."""
    query = f"""
        UNWIND $ids AS id
        MATCH (m:Memory {{id: id}}) WHERE m.space IN $readable
        RETURN id, {disputing("m")}
        """
    rows = view.rows(query, ids=list(set(ids)), visible=visible, at=at)
    return {id_: [MemoryRef(**each) for each in found] for id_, found in rows if found}


def may_replace(view: View, memory_id: str) -> list[MemoryRef]:
    """Return the memories that this one is suggested to replace, the likeliest first."""
    query = f"""
        MATCH (new:Memory {{id: $id}})-[r:CONTRADICTS {{basis: 'comparison'}}]->(old)
        WHERE new.space IN $readable AND old.audience = new.audience AND {_UNRESOLVED}
        RETURN old {{.id, .ref, .status, title: old.label}} ORDER BY r.confidence DESC, old.id
        """
    return [MemoryRef(**each) for each in view.column(query, id=memory_id)]
