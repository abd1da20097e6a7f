"""Shows one topic: its facts, its memories over time, and what depends on it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import get_args

from msgspec.structs import asdict, replace

from teamlore_core import limits
from teamlore_core.errors import NotFound
from teamlore_core.models.memories import Memory
from teamlore_core.models.topics import Mention, Standing, Topic, TopicFact
from teamlore_core.text import clip
from teamlore_core.times import now
from teamlore_engine.backend import Backend
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.memories.read import last_successors
from teamlore_engine.text.entities import DEPENDENCIES, is_named_in
from teamlore_engine.text.summaries import statements_in
from teamlore_engine.topics.listing import lasting, summary_of
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.entities import entity_key
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import inbox, memories, relations, topics
from teamlore_graph.store.topics import StatedFact
from teamlore_graph.technologies import canonical_technology

_MOST_MENTIONS = 300
_FARTHEST_DEPENDANT = 3
_FIRMEST_FIRST: tuple[Standing, ...] = get_args(Standing)
# The first name in a package's, after any host: `redis` in `github.com/redis/go-redis`.
_PACKAGE = re.compile(r"(?:[\w.-]+\.\w+/)?@?([\w-]*)")


def show_topic(backend: Backend, caller: Caller, namespace: str, topic: str) -> Topic:
    """What is known of a topic, by any of its spellings, and what depends on it."""
    view, selection = backend.database.view(caller.access), lasting(caller, namespace)
    namings = topics.namings_of(view, selection, topic.strip())
    if not namings:
        raise NotFound("No note or document here names that topic.")
    summary = summary_of(namings)
    latest = sorted(namings, key=lambda each: (-each.at, each.memory_id))[:_MOST_MENTIONS]
    found = _mentions(view, selection, [each.memory_id for each in latest], summary.name)
    # Refs are usually numbered, and so order the records of one day.
    mentions = sorted(found.values(), key=lambda m: (m.memory.valid_from, m.memory.ref or ""))[::-1]
    facts = _facts(view, selection, [summary.name])
    central = [each.memory.id for each in mentions if each.sentence]
    code_map = backend.code_maps.of(view, caller.namespace(namespace).id)
    return Topic(
        **asdict(summary),
        facts=facts,
        mentions=mentions,
        needed_by=list(_needing(view, selection, summary.name, facts)),
        resting=topics.resting_on(view, selection, central),
        importers=_importers(summary.name, code_map) if summary.kind == "technology" else [],
    )


def _mentions(
    view: View, selection: Selection, ids: Iterable[str], name: str | None = None
) -> dict[str, Mention]:
    """Return the memories by id, each with how it stands and what it says of the name."""
    records, at = memories.by_id(view, ids), now()
    successors = last_successors(view, records.values())
    disputes = inbox.disputed_by(view, records, selection.audiences, at)
    amendments = relations.partial_successors(view, records)

    def standing(record: Record) -> Standing:
        if record.status != "current":
            return record.status
        if record.valid_from > at:
            return "proposed"
        is_doubtful = record.stale or record.id in disputes or record.id in amendments
        return "doubtful" if is_doubtful else "current"

    return {
        id_: Mention(
            memory=record.reply(view.access, Memory, disputed_by=disputes.get(id_, [])),
            sentence=name and _sentence(record, name),
            standing=standing(record),
            successor=successors[id_].reference() if id_ in successors else None,
            amended_by=amendments.get(id_, []),
        )
        for id_, record in records.items()
    }


def _sentence(record: Record, name: str) -> str | None:
    """A record's content is what it decided, so a name elsewhere in it is only background."""
    sentences = statements_in(record.content)
    found = next((each for each in sentences if is_named_in(name, each)), None)
    if not found and is_named_in(name, record.label):
        found = next(iter(sentences), record.label)
    return found and clip(found, limits.EVIDENCE_CHARS)


def _facts(view: View, selection: Selection, names: Iterable[str]) -> list[TopicFact]:
    """Return each fact once, with the firmest of its sources and of those the latest."""
    stated = topics.facts_about(view, selection, names)
    sources = _mentions(view, selection, {each.memory_id for each in stated})
    facts = sorted(_with_sources(stated, sources), key=lambda each: (each.subject, each.target))
    facts.sort(key=lambda each: each.source.memory.valid_from, reverse=True)
    facts.sort(key=lambda each: _FIRMEST_FIRST.index(each.source.standing))
    distinct: dict[tuple[str, str, str], TopicFact] = {}
    for each in facts:
        key = entity_key(each.subject), each.predicate, entity_key(each.target)
        distinct.setdefault(key, each)
    return list(distinct.values())


def _with_sources(stated: list[StatedFact], sources: Mapping[str, Mention]) -> Iterator[TopicFact]:
    for subject, predicate, target, sentence, memory_id in stated:
        if memory_id in sources:
            source = replace(sources[memory_id], sentence=sentence)
            yield TopicFact(subject=subject, predicate=predicate, target=target, source=source)


def _needing(
    view: View, selection: Selection, name: str, facts: list[TopicFact]
) -> Iterator[TopicFact]:
    """Walk back along the facts that hold, and yield the one by which each topic is reached."""
    reached = {entity_key(name)}
    for steps_left in reversed(range(_FARTHEST_DEPENDANT)):
        needed, further = set(reached), []
        for each in facts:
            holds = each.source.standing in ("current", "doubtful")
            is_new = entity_key(each.target) in needed and entity_key(each.subject) not in reached
            if holds and is_new and each.predicate in DEPENDENCIES:
                reached.add(entity_key(each.subject))
                further.append(each.subject)
                yield each
        facts = _facts(view, selection, further if steps_left else [])


def _importers(technology: str, code_map: CodeMap) -> list[str]:
    packages = {each for file in code_map.files.values() for each in file.packages}
    names = ((each, _PACKAGE.match(each)) for each in packages)
    own = {each for each, name in names if name and canonical_technology(name[1]) == technology}
    return [path for path, file in code_map.files.items() if own.intersection(file.packages)]
