"""The sections of a report on a namespace's shared space. Each query starts from an index."""

from collections.abc import Sequence
from typing import get_args

from teamlore_core import limits
from teamlore_core.models.relations import MemoryRef
from teamlore_core.models.usage import Event, ReportEntry, ReportSection, Usage
from teamlore_core.times import now
from teamlore_graph.database import View
from teamlore_graph.mapping import from_stored

_GIVEN: tuple[Event, ...] = ("volunteered", "recalled")
_NAME = ".id, .ref, .status, title: m.label"
_USES = """
    UNWIND $events AS event
    MATCH (u:Usage) USING INDEX SEEK u:Usage(namespace_id, event, at)
    WHERE u.namespace_id = $space AND u.event = event AND u.at >= $since
    """
_SHARED = """
    MATCH (m:Memory {id: id}) USING INDEX SEEK m:Memory(id)
    WHERE m.audience = $space AND m.space IN $readable
    """


class Period:
    """What happened since a time. Each section lists at most `limit` memories."""

    def __init__(self, view: View, space: str, since: int, limit: int) -> None:
        self._view, self._limit = view, limit
        self._parameters = {"space": space, "since": since, "now": now()}

    def usage(self) -> Usage:
        query = f"""{_USES}
            WITH u.memory_id AS id, event, sum(u.count) AS times {_SHARED}
            RETURN event, sum(times)
            """
        return Usage(**dict(self._view.rows(query, events=get_args(Event), **self._parameters)))

    def decided(self) -> ReportSection:
        return self._section(f"""
            MATCH (m:Memory) USING INDEX SEEK m:Memory(decided_in, valid_from)
            WHERE m.decided_in = $space AND m.valid_from >= $since AND m.valid_from <= $now
                AND m.space IN $readable AND m.status IN ['current', 'superseded']
            WITH m ORDER BY m.decided_in DESC, m.valid_from DESC LIMIT $most
            RETURN m {{{_NAME}, at: m.valid_from, by: m.author}}
            """)

    def replaced(self) -> ReportSection:
        return self._section(f"""
            MATCH (m:Memory) USING INDEX SEEK m:Memory(disfavoured_in)
            WHERE m.disfavoured_in = $space AND m.audience = $space AND m.space IN $readable
                AND m.status = 'superseded' AND m.valid_to >= $since AND m.valid_to <= $now
            WITH m ORDER BY m.valid_to DESC LIMIT $most
            RETURN m {{{_NAME}, at: m.valid_to, successor: head(COLLECT {{
                MATCH (later:Memory {{id: m.successor_id}}) USING INDEX SEEK later:Memory(id)
                WHERE later.audience = $space
                RETURN later {{.id, .ref, .status, title: later.label}}
            }})}}
            """)

    def edited(self) -> ReportSection:
        return self._section(f"""
            MATCH (e:Edit)-[:EDIT_OF]->(m) USING INDEX SEEK e:Edit(space, at)
            WHERE e.space = $space AND e.at >= $since
                AND m.audience = $space AND m.space IN $readable
            WITH m, max([e.at, e.by]) AS latest, count(e) AS times
            WITH m, latest, times ORDER BY latest DESC LIMIT $most
            RETURN m {{{_NAME}, at: latest[0], by: latest[1], count: times}}
            """)

    def stopped(self) -> ReportSection:
        return self._most_often(["stopped"])

    def most_used(self) -> ReportSection:
        return self._most_often(_GIVEN)

    def most_dismissed(self) -> ReportSection:
        return self._most_often(["dismissed"])

    def never_used(self) -> ReportSection:
        query = f"""
            MATCH (m:Memory) USING INDEX SEEK m:Memory(notable_in, valid_from)
            WHERE m.notable_in = $space AND m.valid_from <= $now
            WITH m ORDER BY m.notable_in, m.valid_from
            WITH m WHERE m.space IN $readable AND m.status = 'current' AND NOT EXISTS {{
                MATCH (u:Usage {{memory_id: m.id}}) USING INDEX SEEK u:Usage(memory_id)
                WHERE u.event IN $events
            }}
            RETURN m {{{_NAME}, at: m.recorded_at, by: m.author}} LIMIT $most
            """
        return self._section(query, _GIVEN)

    def _most_often(self, events: Sequence[Event]) -> ReportSection:
        query = f"""{_USES}
            WITH u.memory_id AS id, u.rule AS rule, sum(u.count) AS times {_SHARED}
            WITH m, rule, times ORDER BY times DESC, m.id, rule LIMIT $most
            RETURN m {{{_NAME}, rule: rule, count: times}}
            """
        return self._section(query, events)

    def _section(self, query: str, events: Sequence[Event] = ()) -> ReportSection:
        found = self._view.column(
            query, events=events, most=limits.REPORT_COUNTED, **self._parameters
        )
        items = []
        for each in found[: self._limit]:
            successor = MemoryRef(**each["successor"]) if each.get("successor") else None
            items.append(from_stored(ReportEntry, each, successor=successor))
        return ReportSection(total=len(found), items=items)
