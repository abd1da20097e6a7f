"""Finds what a write does beyond its own memory, by looking before and after it."""

from dataclasses import dataclass
from typing import Self

from teamlore_core.models.memories import Consequences
from teamlore_core.models.relations import Relation
from teamlore_graph.database import View
from teamlore_graph.keys import namespace_id_of
from teamlore_graph.records import Record
from teamlore_graph.store import history, memories, relations


@dataclass(frozen=True)
class Surroundings:
    """A memory as it stands before a write, with all that it supersedes or is superseded by."""

    record: Record
    chain: list[Record]
    links: list[Relation]

    @classmethod
    def of(cls, view: View, memory_id: str) -> Self:
        record = memories.get(view, memory_id)
        visible = [*view.access.readable, record.audience]
        chain = memories.having(view, "id", history.chain(view, memory_id, visible) - {memory_id})
        chain.sort(key=lambda each: each.valid_from, reverse=True)
        around = relations.of_memory(view, record.reference(), visible)
        # Nobody misses a relation of mere similarity.
        links = [each for each in around if (each.type, each.origin) != ("RELATED_TO", "model")]
        return cls(record, chain, links)

    def consequences(self, view: View) -> Consequences:
        """Compare with what the view holds now, in the transaction that has written."""
        before = self.record
        now = memories.by_id(view, [each.id for each in (before, *self.chain)])
        after = now.get(before.id)
        leaves = after is None or after.space != before.space == namespace_id_of(before.space)
        holds = after is not None and not leaves and after.status == "current"
        lapses = before.status == "current" and not holds
        dependants = [
            each.source
            for each in self.links
            if (each.type, each.target.id, each.source.status)
            == ("DEPENDS_ON", before.id, "current")
        ]
        return Consequences(
            statuses=[
                now[each.id].reference()
                for each in self.chain
                if each.id in now and now[each.id].status != each.status
            ],
            dependants=dependants if leaves or lapses else [],
            relations=len(self.links) if leaves else 0,
            rules=len(before.check_rules) if lapses and not before.candidate else 0,
        )
