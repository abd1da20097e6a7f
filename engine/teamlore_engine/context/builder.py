"""Answers a request for context: selects memories, weighs them, and has them assembled."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import asdict, replace

from teamlore_core import limits
from teamlore_core.models.accounts import Namespace
from teamlore_core.models.context import Context, ContextRequest
from teamlore_core.models.memories import LONGEST_FIRST, Filters, Memory
from teamlore_core.models.recall import EVERY_NAMESPACE, RecallRequest, Result
from teamlore_core.names import name_key
from teamlore_core.paths import normal_path
from teamlore_core.privacy import without_private
from teamlore_core.redaction import redact_credentials
from teamlore_core.sentences import split_sentences
from teamlore_core.times import DAY, SECOND, now, to_datetime, to_micros
from teamlore_core.tokens import count_tokens
from teamlore_engine.backend import Backend
from teamlore_engine.codemap.anchors import covering
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.context import briefing, offers
from teamlore_engine.context.dossier import dossier
from teamlore_engine.context.items import ContextItem, assemble, fitted
from teamlore_engine.context.locations import definitions, searched_names
from teamlore_engine.recall.ranking import in_precedence
from teamlore_engine.recall.search import namespaces_in, recall, spaces_in
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.keywords import query_terms
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import inbox, lifetimes, memories, tasks

_RECALLED = 10
_SENTENCES_ASKED = 3
_TERMS_OF_A_SUBJECT = 4
_LISTED = 40
_FILES_BRIEFED = 10
_HALF_LIFE = 365 * DAY
_GLOBAL_FACTOR = 0.6
_ASKED_FOR = 100.0
_MINUTE = 60 * SECOND


@dataclass(frozen=True)
class _Pick:
    memory: Memory
    text: str
    worth: float


def context(backend: Backend, caller: Caller, request: ContextRequest) -> Context:
    """Return quoted notes for an agent, within the request's budget of tokens."""
    names = namespaces_in(request)
    home = None if names[0] == EVERY_NAMESPACE else caller.namespace(names[0])
    query, search = (without_private(each or "") for each in (request.query, request.search))
    request = replace(request, query=query.strip() or None, search=search or None)
    terms = query_terms(request.query or "")
    picks = [
        *_recalled(backend, caller, names, request),
        *_traced(backend, caller, names, request),
    ]
    with backend.database.view(caller.access) as view:
        code_map = (
            backend.code_maps.of(view, home.id)
            if home and (request.files or request.search)
            else CodeMap()
        )
        picks += _marked(view, request, list(_listed(view, caller, names, request, code_map)))
        briefed = _briefings(view, caller, home, request, code_map)
        task = home and request.task and tasks.find(view, home.id, redact_credentials(request.task))

    excluded = set(request.exclude or ())
    offered: list[ContextItem | None] = [offers.of_task(task) if task else None]
    offered += [*briefed, *definitions(code_map, request.search or "")]
    offered += [
        offers.of_memory(
            pick.memory,
            pick.text,
            terms,
            home=home.name if home else "",
            asked_for=pick.memory.id in (request.memories or ()),
        )
        for pick in _weighed(picks, request.weights or {})
        if pick.memory.id not in excluded  # Spares digesting what was said already.
    ]
    offered += [offers.of_rule(rule, terms) for rule in request.rules or ()]
    fresh = {each.key: each for each in reversed(offered) if each and each.key not in excluded}
    text, given = assemble([o for o in offered if o and fresh.get(o.key) is o], request.budget)
    return Context(
        text=text,
        tokens=count_tokens(text),
        memory_ids=[offer.key for offer in given if offer.is_memory],
        delivered=[offer.key for offer in given],
        role=home.role if home else None,
        token_expires_at=to_datetime(caller.token_expires_at),
    )


def _filters(request: ContextRequest) -> Filters:
    """What has yet to take effect is never volunteered."""
    until = to_datetime(now()).isoformat()
    return Filters(task=request.task, session=request.session, tool=request.tool, until=until)


def _recalled(
    backend: Backend, caller: Caller, names: list[str], request: ContextRequest
) -> Iterator[_Pick]:
    if not request.query:
        return
    asked = RecallRequest(
        query=request.query,
        namespaces=names,
        limit=min(limits.RECALL_RESULTS, max(_RECALLED, request.budget // 100)),
        min_score=request.min_score,
        **asdict(_filters(request)),
    )
    for query in _subjects(request.query):
        for rank, result in enumerate(_in_effect(backend, caller, replace(asked, query=query))):
            # Above all that is merely listed, and in recall's order where scores tie.
            yield _Pick(result, result.passage or result.content, 1 + result.score - rank / 1_000)


def _in_effect(backend: Backend, caller: Caller, request: RecallRequest) -> list[Result]:
    """Recall the memories that have taken effect by now.

    The request asks up to the end of this minute, so that its repeats are cache hits.
    """
    at = now()
    until = to_datetime(at - at % _MINUTE + _MINUTE).isoformat()
    results = recall(backend, caller, replace(request, until=until)).results
    return [result for result in results if to_micros(result.valid_from) <= at]


def _subjects(prompt: str) -> list[str]:
    """Return the prompt, and its first sentences singly, since it may ask for several things."""
    sentences = (part for line in prompt.splitlines() for part in split_sentences(line))
    telling = (each for each in sentences if len(query_terms(each)) >= _TERMS_OF_A_SUBJECT)
    return list(dict.fromkeys([prompt, *islice(telling, _SENTENCES_ASKED)]))


def _traced(
    backend: Backend, caller: Caller, names: list[str], request: ContextRequest
) -> Iterator[_Pick]:
    """Yield the traces of earlier searches that had all the words of this one."""
    words = searched_names(request.search or "")
    if not words:
        return
    filters = asdict(replace(_filters(request), captured="trace", stale=False, status="current"))
    asked = RecallRequest(query=" ".join(words), namespaces=names, mode="keyword", **filters)
    for result in _in_effect(backend, caller, asked):
        if set(map(str.lower, words)) <= set(searched_names(result.content.lower())):
            yield _Pick(result, result.content, 1 + result.score)


def _briefings(
    view: View, caller: Caller, home: Namespace | None, request: ContextRequest, code_map: CodeMap
) -> list[ContextItem]:
    """Return the files' briefings, each within its own default budget."""
    if not (request.brief and home and request.files):
        return []
    selection = Selection(caller.access, caller.spaces(home), _filters(request))
    paths = map(normal_path, request.files[:_FILES_BRIEFED])
    offered: list[ContextItem] = []
    for known in (dossier(view, selection, code_map, path) for path in paths):
        own = briefing.offers_of(known, caller.access, home.name, is_being_read=True)
        fresh = [each for each in own if each.key not in (request.exclude or ())]
        offered += fitted(fresh, briefing.default_budget(known.file))
    return offered


def _listed(
    view: View, caller: Caller, names: list[str], request: ContextRequest, code_map: CodeMap
) -> Iterator[_Pick]:
    """Yield what needs no search: memories by id, those on the files, or else a digest."""
    named = [memories.get(view, memory_id) for memory_id in request.memories or ()]
    bodies = memories.bodies(view, named)
    for record in named:
        text = bodies.get(record.id, record.content)
        yield _Pick(record.reply(caller.access, Memory), text, _ASKED_FOR)

    asked, outer = spaces_in(caller, request)
    current = replace(_filters(request), status="current")
    records: list[Record] = []
    if request.files and not request.brief:
        paths = [normal_path(path) for path in request.files]
        inside = [path for path in paths if path.endswith("/")]
        covers = covering(view, Selection(caller.access, asked, current), code_map, paths)
        records = [cover.record for cover in covers]
        if inside:
            within = Selection(caller.access, asked, replace(current, files=inside))
            records += memories.newest(view, within, None, _LISTED).items
        records = [record for record in records if record.kind != "commits"]
    elif not (request.query or named or request.files or request.search):
        selection = Selection(caller.access, asked | outer, current)
        records = memories.notable(view, selection, max(_LISTED, request.budget // 30))
        records += _of_this_work(view, selection, asked, request)
    for record in records:
        worth = _standing(record) * (_GLOBAL_FACTOR if record.space in outer else 1)
        yield _Pick(record.reply(caller.access, Memory), record.content, worth)


def _marked(view: View, request: ContextRequest, picks: list[_Pick]) -> Iterator[_Pick]:
    """Say of each what disputes it, as recall does."""
    visible = Selection(view.access, view.access.readable, _filters(request)).audiences
    disputed = inbox.disputed_by(view, (pick.memory.id for pick in picks), visible, now())
    for pick in picks:
        memory = replace(pick.memory, disputed_by=disputed.get(pick.memory.id, []))
        yield _Pick(memory, pick.text, pick.worth)


def _of_this_work(
    view: View, selection: Selection, spaces: set[str], request: ContextRequest
) -> list[Record]:
    records: list[Record] = []
    if request.task:
        records += lifetimes.temporary(view, spaces, task=redact_credentials(request.task))
    if selection.session:
        records += lifetimes.temporary(view, spaces, session=selection.session)
    return [
        record
        for record in records
        if record.status == "current"
        and record.valid_from <= now()
        and selection.admits_scope(record.scope)
    ]


def _standing(record: Record) -> float:
    """Return what a memory is worth, from 0 to 1, to someone who has asked nothing yet."""
    telling = 1.0 if record.recognised_as or record.captured == "dead_end" else 0.7
    fresh = 0.5 ** (max(0, now() - (record.repeated_at or record.valid_from)) / _HALF_LIFE)
    return float(telling * (0.7 if record.stale else 1) * record.confidence * (0.6 + 0.4 * fresh))


def _weighed(picks: list[_Pick], weights: Mapping[str, float]) -> list[_Pick]:
    """Order by lifetime, then by worth times every weight that names the memory.

    A memory follows those that dispute it.
    """
    factors = {name_key(name): weight for name, weight in weights.items()}
    best: dict[str, _Pick] = {}
    for pick in sorted(picks, key=lambda each: each.worth):
        memory = pick.memory
        named = {memory.id, name_key(memory.namespace), memory.lifetime, *memory.tags}
        best[memory.id] = _Pick(
            memory, pick.text, pick.worth * math.prod(factors.get(name, 1) for name in named)
        )
    ordered = sorted(
        (pick for pick in best.values() if pick.worth > 0),
        key=lambda pick: (LONGEST_FIRST.index(pick.memory.lifetime), -pick.worth),
    )
    kept = {pick.memory.id: pick for pick in ordered}
    newer = {id_: [each.id for each in pick.memory.disputed_by] for id_, pick in kept.items()}
    return [kept[id_] for id_ in in_precedence(kept, newer) if id_ in kept]
