"""Lists the topics that matter most, and leaves out the words that only looked like names."""

from collections import defaultdict
from collections.abc import Sequence

from teamlore_core.models import Page, Paging
from teamlore_core.models.memories import Filters
from teamlore_core.models.topics import TopicKind, TopicSummary
from teamlore_core.times import to_datetime
from teamlore_engine.backend import Backend
from teamlore_engine.memories.read import selected
from teamlore_engine.recall.relevance import rarity_of
from teamlore_engine.text.entities import is_named_in
from teamlore_graph.access import Caller
from teamlore_graph.cursors import page_by_name
from teamlore_graph.entities import entity_key
from teamlore_graph.keywords import query_terms
from teamlore_graph.selection import Selection
from teamlore_graph.store import topics
from teamlore_graph.store.topics import Naming
from teamlore_graph.technologies import canonical_technology, category_of

# What a memory adds to a topic's weight, by where it names the topic.
_AS_SUBJECT, _IN_CONTENT, _IN_PASSING = 6, 2, 1
_DECISION_FACTOR = 2
_RETIRED_FACTOR = 0.5
_RARE = 0.95


def list_topics(
    backend: Backend, caller: Caller, namespace: str, search: str | None, paging: Paging
) -> Page[TopicSummary]:
    """What notes and documents are about, weightiest first. `search` finds minor names too."""
    by_key = defaultdict(list)
    for each in topics.namings(backend.database.view(caller.access), lasting(caller, namespace)):
        by_key[each.entity.key].append(each)
    if sought := (search or "").strip():
        parts = {entity_key(sought), sought.casefold()}
        keys = [key for key in by_key if any(part in key for part in parts)]
    else:
        keys = [key for key, namings in by_key.items() if _is_topic(namings)]
    places = {key: f"{1 / sum(map(_weight, by_key[key])):.12f} {key}" for key in keys}
    page = page_by_name(keys, *paging, places.__getitem__)
    return Page([summary_of(by_key[key]) for key in page.items], page.next)


def lasting(caller: Caller, namespace: str) -> Selection:
    return selected(caller, namespace, Filters(lifetime="persistent"))


def summary_of(namings: Sequence[Naming]) -> TopicSummary:
    """The shared space and the caller's own each have an entity, and may spell it differently."""
    name, kind = min(each.entity.name for each in namings), _kind(namings)
    is_technology = kind == "technology"
    return TopicSummary(
        name=(is_technology and canonical_technology(name)) or name,
        kind=kind,
        category=category_of(name) if is_technology else None,
        memories=len(namings),
        current=sum(each.status == "current" for each in namings),
        latest=to_datetime(max(each.at for each in namings)),
    )


def _kind(namings: Sequence[Naming]) -> TopicKind:
    kinds = {each.entity.kind for each in namings}
    return "technology" if "Technology" in kinds else "service" if "Service" in kinds else "name"


def _is_topic(namings: Sequence[Naming]) -> bool:
    """Any word with a capital passes for a name, such as an author's or one in a heading.

    So a name must be in a fact, or else be no everyday word and be in what two memories decided.
    """
    if _kind(namings) == "technology" or any(each.in_fact for each in namings):
        return True
    is_rare = any(rarity_of(term) >= _RARE for term in query_terms(namings[0].entity.name))
    is_name = is_rare or _kind(namings) == "service"
    return is_name and sum(each.in_content for each in namings) > 1


def _weight(naming: Naming) -> float:
    is_subject = naming.in_fact or is_named_in(naming.entity.name, naming.label)
    weight = _AS_SUBJECT if is_subject else _IN_CONTENT if naming.in_content else _IN_PASSING
    weight *= _DECISION_FACTOR if naming.is_decision else 1
    return weight * (1 if naming.status == "current" else _RETIRED_FACTOR)
