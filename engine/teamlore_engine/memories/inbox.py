"""The inbox: contradictions, and memories that are stale, wrong or rest on superseded ones."""

from typing import Literal, NamedTuple

from teamlore_core.models import Page, Paging
from teamlore_core.models.graph import Concern
from teamlore_core.models.memories import Memory
from teamlore_core.models.relations import Relation
from teamlore_engine.backend import Backend
from teamlore_engine.memories.read import last_successors
from teamlore_graph.access import Caller
from teamlore_graph.cursors import page_by_name
from teamlore_graph.database import View
from teamlore_graph.store import inbox, memories, relations

_RELATION_OF = {"contradiction": "CONTRADICTS", "foundation": "DEPENDS_ON"}


class _Found(NamedTuple):
    kind: Literal["contradiction", "stale", "foundation", "wrong"]
    memory: str
    other: str = ""

    @property
    def id(self) -> str:
        return "-".join(filter(None, self))


def list_inbox(backend: Backend, caller: Caller, namespace: str, paging: Paging) -> Page[Concern]:
    """Contradictions, and memories that may be stale or wrong, or rest on superseded ones."""
    asked = caller.namespace(namespace)
    audiences = list(caller.spaces(asked))
    view = backend.database.view(caller.access)
    pairs = {frozenset(pair): pair for pair in inbox.contradictions(view, audiences)}
    stale = set(inbox.stale(view, audiences))
    # One answer settles a memory that is both.
    wrong = set(inbox.often_wrong(view, asked.id, audiences)) - stale
    found = [
        *(_Found("contradiction", *pair) for pair in pairs.values()),
        *(_Found("foundation", *pair) for pair in inbox.on_superseded(view, audiences)),
        *(_Found("stale", memory) for memory in stale),
        *(_Found("wrong", memory) for memory in wrong),
    ]
    page = page_by_name(found, *paging, lambda each: each.id)
    return Page(_concerns(view, page.items), page.next)


def _concerns(view: View, found: list[_Found]) -> list[Concern]:
    records = memories.by_id(view, (end for each in found for end in (each.memory, each.other)))
    last = {key: each.reference() for key, each in last_successors(view, records.values()).items()}
    edges: dict[tuple[str, str, str], Relation] = {}
    for relation in relations.among(view, [record.reference() for record in records.values()]):
        edges[relation.type, relation.source.id, relation.target.id] = relation
        if relation.type in relations.SYMMETRIC:
            edges[relation.type, relation.target.id, relation.source.id] = relation
    replies = {key: record.reply(view.access, Memory) for key, record in records.items()}
    described = (
        Concern(
            id=each.id,
            kind=each.kind,
            memory=replies[each.memory],
            other=replies.get(each.other),
            relation=edges.get((_RELATION_OF.get(each.kind, ""), each.memory, each.other)),
            successor=last.get(each.other),
        )
        for each in found
        if each.memory in replies
    )
    # A contradiction has no relation left once one of the two supersedes the other.
    return [each for each in described if each.relation or each.kind not in _RELATION_OF]
