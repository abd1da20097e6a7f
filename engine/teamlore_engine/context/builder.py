"""Answers a request for context: selects memories, weighs them, and fits them into a budget."""

import dataclasses
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from teamlore_core.models.context import Context, ContextRequest
from teamlore_core.models.memories import LONGEST_FIRST, Filters, Memory
from teamlore_core.models.recall import EVERY_NAMESPACE, Recalled, RecallRequest, Result
from teamlore_core.names import name_key
from teamlore_core.paths import normal_path
from teamlore_core.privacy import without_private
from teamlore_core.redaction import redact_credentials
from teamlore_core.text import count_tokens
from teamlore_core.times import SECOND, now, to_datetime, to_micros
from teamlore_engine.backend import Backend
from teamlore_engine.codemap.anchors import covering, stored_anchors
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.context import briefing, digest, items
from teamlore_engine.context.given import Given, key_of
from teamlore_engine.context.items import ContextItem
from teamlore_engine.recall.guidance import recall_guidance
from teamlore_engine.recall.ranking import in_precedence
from teamlore_engine.recall.search import namespaces_in, recall, spaces_in
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.keywords import query_terms
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import inbox, memories, tasks

_NOTES_PER_PROMPT = 3
# More are recalled, since the request's weights may favour some or leave some out.
_RECALLED = 6
# The best note starts with its whole passage, and the others with the heart of theirs.
_BEST_PASSAGE_TOKENS = 300
_PASSAGE_TOKENS = 100
_LISTED = 40
_FILES_BRIEFED = 10
# A memory on a file is worth up to 1, a recalled one up to 2, and one that was asked for this much.
_ASKED_FOR = 100.0
_MINUTE = 60 * SECOND

_REGEX_ESCAPE = re.compile(r"\\[A-Za-z]")
_NAME = re.compile(r"[^\W\d][\w$]{2,}")
_KEYWORDS = frozenset(
    {"class", "const", "def", "enum", "export", "func", "function", "interface", "struct", "type"}
)
_NAMES_LOCATED = 4


@dataclass
class _Candidate:
    memory: Memory
    text: str
    worth: float
    is_reserved: bool = False
    first_tokens: int = 0


def context(backend: Backend, caller: Caller, request: ContextRequest) -> Context:
    """Quoted notes for an agent, within a budget of tokens. Empty if nothing is relevant."""
    builder = _Builder(backend, caller, request)
    wanted: dict[str, ContextItem] = {}
    for item in builder.given.fresh(builder.items()):
        wanted.setdefault(item.key, item)
    text, given = items.assemble(list(wanted.values()), request.budget)
    ids, named = [item.key for item in given if item.is_memory], set(request.memories or ())
    if not request.preview:
        backend.counter.add("recalled", named.intersection(ids))
        backend.counter.add("volunteered", set(ids) - named)
    return Context(
        text=text,
        tokens=count_tokens(text),
        memory_ids=ids,
        delivered=list(map(key_of, given)),
        role=builder.home.role if builder.home else None,
        token_expires_at=to_datetime(caller.token_expires_at),
    )


class _Builder:
    """Gathers all that could be said. The task and the files are those of `home`."""

    def __init__(self, backend: Backend, caller: Caller, request: ContextRequest) -> None:
        self._backend, self._caller, self._request = backend, caller, request
        first = namespaces_in(request)[0]
        self.home = None if first == EVERY_NAMESPACE else caller.namespace(first)
        self.given = Given(request.exclude or ())
        self._query = without_private(request.query or "").strip()
        self._search = without_private(request.search or "")
        self._paths = [normal_path(path) for path in request.files or ()]
        self._task = request.task and redact_credentials(request.task)
        # What has yet to take effect is never volunteered.
        until = to_datetime(now()).isoformat()
        self._filters = Filters(
            task=request.task, session=request.session, tool=request.tool, until=until
        )

    def items(self) -> Iterator[ContextItem]:
        """Yield the items in the order in which they get room."""
        request, home, terms = self._request, self.home, query_terms(self._query)
        weights = request.weights or {}
        others = list(self._earlier_searches())
        for_prompt = _for_prompt(_weighed(self._recalled(), weights))
        view = self._backend.database.view(self._caller.access)
        code_map = CodeMap()
        if home and (self._paths or self._search):
            code_map = self._backend.code_maps.of(view, home.id)
        others += self._listed(view, code_map)
        if home and self._task and (task := tasks.find(view, home.id, self._task)):
            yield from items.of_task(task)
        yield from self._briefings(view, code_map)
        names = _names_in(self._search)
        # Several words without a `|` are a phrase, whose words are not being looked for singly.
        for name in names[:_NAMES_LOCATED] if len(names) == 1 or "|" in self._search else ():
            yield from items.of_definition(name, code_map)
        home_name = home.name if home else ""
        for each in _in_order([*for_prompt, *_weighed(others, weights)]):
            item = items.of_memory(
                each.memory,
                each.text,
                home_name,
                terms=terms,
                first_tokens=each.first_tokens,
                is_asked_for=each.memory.id in (request.memories or ()),
            )
            yield dataclasses.replace(item, is_reserved=each.is_reserved)
        yield from (items.of_rule(rule, terms) for rule in request.rules or ())

    def _recalled(self) -> Iterator[_Candidate]:
        if self._query:
            least = self._request.min_score
            found = self._ask(recall_guidance, self._query, limit=_RECALLED, min_score=least)
            for rank, each in enumerate(found):
                # Recall's order decides between equal scores.
                yield _Candidate(each, each.passage or each.content, 1 + each.score - rank / 1_000)

    def _earlier_searches(self) -> Iterator[_Candidate]:
        """Yield the traces of earlier searches that had all the words of this one."""
        if names := _names_in(self._search):
            traces = {"captured": "trace", "stale": False, "status": "current"}
            for each in self._ask(recall, " ".join(names), mode="keyword", **traces):
                if set(map(str.lower, names)) <= set(_names_in(each.content.lower())):
                    yield _Candidate(each, each.content, 1 + each.score)

    def _ask(self, search: Callable[..., Recalled], query: str, **options: Any) -> list[Result]:
        at, request = now(), self._request
        asked = RecallRequest(
            query=query,
            namespaces=namespaces_in(request),
            task=request.task,
            session=request.session,
            tool=request.tool,
            # Asking up to the end of this minute, and not up to now, lets a repeat hit the cache.
            until=to_datetime(at - at % _MINUTE + _MINUTE).isoformat(),
            **options,
        )
        results = search(self._backend, self._caller, asked).results
        return [result for result in results if to_micros(result.valid_from) <= at]

    def _listed(self, view: View, code_map: CodeMap) -> list[_Candidate]:
        """Return what needs no search: memories by id, those on the files, or else a digest."""
        access, (asked, global_spaces) = view.access, spaces_in(self._caller, self._request)
        named = [memories.get(view, memory_id) for memory_id in self._request.memories or ()]
        bodies = memories.bodies(view, named)
        found = [digest.Entry(each, _ASKED_FOR) for each in named]
        if self._paths and not self._request.brief:
            on_files = self._on_files(view, code_map, asked)
            found += [digest.Entry(r, digest.importance(r, global_spaces)) for r in on_files]
        elif not (self._query or named or self._paths or self._search):
            filters = replace(self._filters, task=self._task)
            found = digest.entries(view, asked, global_spaces, filters, self._request.budget)
            found = [each for each in found if not self.given.mentions(each.record.id)]
        visible = Selection(access, access.readable, self._filters).audiences
        disputes = inbox.disputed_by(view, (record.id for record, *_ in found), visible, now())
        return [
            _Candidate(
                r.reply(access, Memory, disputed_by=disputes.get(r.id, [])),
                bodies.get(r.id, r.content),
                worth,
                is_reserved,
            )
            for r, worth, is_reserved in found
        ]

    def _on_files(self, view: View, code_map: CodeMap, spaces: set[str]) -> list[Record]:
        current = replace(self._filters, status="current")
        lookup = stored_anchors(view, Selection(view.access, spaces, current))
        anchored = covering(self._paths, code_map, lookup)
        records = list({each.record.id: each.record for each in anchored}.values())
        if folders := [path for path in self._paths if path.endswith("/")]:
            inside = Selection(view.access, spaces, replace(current, files=folders))
            records += memories.newest(view, inside, None, _LISTED).items
        return [record for record in records if record.is_guidance]

    def _briefings(self, view: View, code_map: CodeMap) -> Iterator[ContextItem]:
        """Yield the items of the files' briefings, each within its own default budget."""
        if self._request.brief and self.home:
            selection = Selection(view.access, self._caller.spaces(self.home), self._filters)
            for path in self._paths[:_FILES_BRIEFED]:
                facts = briefing.facts_about(path, view, selection, code_map, is_asked_for=False)
                told = briefing.items_of(facts, self.home.name, is_being_read=True)
                yield from items.fit(list(self.given.fresh(told)), facts.budget)


def _names_in(pattern: str) -> list[str]:
    """Return the words of a regular expression, without the keywords that declare a name."""
    words = _NAME.findall(_REGEX_ESCAPE.sub(" ", pattern))
    return [word for word in dict.fromkeys(words) if word not in _KEYWORDS]


def _weighed(candidates: Iterable[_Candidate], weights: Mapping[str, float]) -> list[_Candidate]:
    """Multiply each worth by the weights that name the memory, and drop what is then worthless."""
    factors = {name_key(name): weight for name, weight in weights.items()}
    weighed = list(candidates)
    for each in weighed:
        memory = each.memory
        names = {memory.id, name_key(memory.namespace), memory.lifetime, *memory.tags}
        each.worth *= math.prod(factors.get(name, 1) for name in names)
    return _best_first([each for each in weighed if each.worth > 0])


def _best_first(candidates: list[_Candidate]) -> list[_Candidate]:
    """A memory that was found twice counts at its higher worth."""
    best: dict[str, _Candidate] = {}
    for each in sorted(candidates, key=lambda each: -each.worth):
        best.setdefault(each.memory.id, each)
    return list(best.values())


def _for_prompt(recalled: list[_Candidate]) -> list[_Candidate]:
    """Keep the best few. One that was given already is not replaced by a worse one."""
    return [
        dataclasses.replace(each, first_tokens=_PASSAGE_TOKENS if place else _BEST_PASSAGE_TOKENS)
        for place, each in enumerate(recalled[:_NOTES_PER_PROMPT])
    ]


def _in_order(candidates: list[_Candidate]) -> list[_Candidate]:
    """Order by lifetime, then by worth. A memory follows those that dispute it."""
    kept = _best_first(candidates)
    kept.sort(key=lambda each: LONGEST_FIRST.index(each.memory.lifetime))
    by_id = {each.memory.id: each for each in kept}
    newer = {id_: [ref.id for ref in each.memory.disputed_by] for id_, each in by_id.items()}
    return [by_id[id_] for id_ in in_precedence(newer, newer) if id_ in newer]
