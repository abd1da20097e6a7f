"""The inbox: contradictions, and memories that are stale, wrong or rest on superseded ones."""

from collections import Counter
from typing import Literal, NamedTuple

from teamlore_core.models import Paging
from teamlore_core.models.graph import Concern
from teamlore_core.models.inbox import Inbox, InboxCounts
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


def list_inbox(backend: Backend, caller: Caller, namespace: str, paging: Paging) -> Inbox:
    """Contradictions, and memories that may be stale or wrong, or rest on superseded ones."""
    view = backend.database.view(caller.access)
    found, counts = _survey(view, caller, namespace)
    page = page_by_name(found, *paging, lambda each: each.id)
    return Inbox(items=_concerns(view, page.items), next=page.next, counts=counts)


def count_inbox(backend: Backend, caller: Caller, namespace: str) -> InboxCounts:
    return _survey(backend.database.view(caller.access), caller, namespace)[1]


def _survey(view: View, caller: Caller, namespace: str) -> tuple[list[_Found], InboxCounts]:
    """Find the concerns and count all that waits. It loads no memory, so every page can ask."""
    asked = caller.namespace(namespace)
    audiences = list(caller.spaces(asked))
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
    kinds = Counter(each.kind for each in found)
    return found, InboxCounts(
        contradiction=kinds["contradiction"],
        foundation=kinds["foundation"],
        stale=kinds["stale"],
        wrong=kinds["wrong"],
        review=inbox.count_in_review(view, audiences),
        candidate=inbox.count_candidates(view, audiences),
    )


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
    # Someone may have removed a relation since it was found.
    return [each for each in described if each.relation or each.kind not in _RELATION_OF]
