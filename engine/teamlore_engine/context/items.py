"""The lines that an agent is given, each at several lengths, and how they share a budget."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from teamlore_core.models.context import Rule
from teamlore_core.models.memories import Memory
from teamlore_core.models.tasks import Task
from teamlore_core.quoting import framed, inert, quoted
from teamlore_core.text import clip, count_tokens, split_sentences
from teamlore_core.times import DAY, now, to_micros
from teamlore_engine.codemap.map import CodeMap
from teamlore_graph.keys import derived_key
from teamlore_graph.keywords import index_terms

# A note this short is one statement, and half of it could say the opposite of the whole.
_STATEMENT_TOKENS = 120
# A memory that nobody asked for never grows past this, however large the budget.
_UNASKED_TOKENS = 300
_FIRST_TODOS = 3
_TASK_ABANDONED = 30 * DAY
_MOST_DEFINITIONS = 3
# The sizes of a long text's summaries.
_SUMMARY_TOKENS = (40, 100, 250, 600, 1_500, 4_000)

_GAP = " … "
_LINE_START = re.compile(r"\n(?=\s*(?:[-*+]|\d+[.)])\s)")
_HEADING = re.compile(r"^(?:#{1,6}|={1,6}) .*$|^[=~^-]{3,}$", re.MULTILINE)
_KEY_WORDS = re.compile(
    r"\b(?:decid|decision|chose|we will|must|never|always|because|instead|so that|do not|don't"
    r"|fix|cause)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ContextItem:
    """One thing to say. `versions` are shortest first, and `key` names it in `exclude`."""

    key: str
    versions: Sequence[str]
    is_memory: bool = False
    # The index of the longest version that it may take before later items have had any room.
    first_version: int = 0
    # It gets its room before the others, wherever it stands among them.
    is_reserved: bool = False


def assemble(items: Sequence[ContextItem], budget: int) -> tuple[str, list[ContextItem]]:
    """Return a text within the budget, and the items that are in it."""
    given = fit(items, budget)
    return framed(item.versions[-1] for item in given) if given else "", given


def fit(items: Sequence[ContextItem], budget: int) -> list[ContextItem]:
    """Return the items that fit, each without the versions that do not.

    Each item gets its first version, in order, while there is room. They then take turns to grow
    by one version, until the budget is spent.
    """
    room = budget - count_tokens(framed([]))
    costs = [[count_tokens(text) for text in item.versions] for item in items]
    chosen: dict[int, int] = {}
    for at, item in sorted(enumerate(items), key=lambda each: not each[1].is_reserved):
        fitting = [n for n, cost in enumerate(costs[at][: item.first_version + 1]) if cost <= room]
        if fitting:
            chosen[at] = fitting[-1]
            room -= costs[at][fitting[-1]]
    for _ in range(max(map(len, costs), default=0)):
        for at, n in chosen.items():
            if n + 1 < len(costs[at]) and (more := costs[at][n + 1] - costs[at][n]) <= room:
                chosen[at], room = n + 1, room - more
    kept = sorted(chosen.items())
    return [replace(items[at], versions=items[at].versions[: n + 1]) for at, n in kept]


def of_memory(
    memory: Memory,
    text: str,
    home: str,
    *,
    terms: Collection[str] = (),
    is_asked_for: bool = False,
    label: str = "",
) -> ContextItem:
    """Quote `text`, which is the memory's content, a passage of it, or a document's whole text.

    Summaries favour the `terms`. The memory's namespace is named unless it is `home`.
    """
    if count_tokens(text) <= _STATEMENT_TOKENS and memory.kind != "documents":
        texts = [text]
    else:
        texts = summaries_of(text, terms, lead=memory.content if text != memory.content else "")
        texts = [each for each in texts if is_asked_for or count_tokens(each) <= _UNASKED_TOKENS]
        texts = texts or [clip(text, 300)]
    title = memory.title if memory.title and not text.startswith(memory.title) else None
    texts = [f"{title}: {each}" if title else each for each in texts]
    # A record's title or a commit's subject says what was done, so it is the shortest summary.
    alone = [title] if title and memory.kind == "documents" else []
    alone += [memory.title] if memory.kind == "commits" and memory.title else []
    versions = [quoted(each, *memory.attribution(home), label=label) for each in (*alone, *texts)]
    return ContextItem(memory.id, versions, True, first_version=len(alone) if terms else 0)


def of_rule(rule: Rule, terms: Collection[str]) -> ContextItem:
    texts = dict.fromkeys([*summaries_of(rule.text, terms), rule.text])
    versions = sorted((quoted(each, f"from {rule.path}") for each in texts), key=count_tokens)
    return ContextItem(item_key("rule", rule), versions if rule.text.strip() else [])


def of_task(task: Task) -> Iterator[ContextItem]:
    """Yield the task's state, unless it is finished or abandoned, or has nothing to tell."""
    waiting = [todo for todo in task.todos if todo.status != "completed"]
    if task.closed or task.promise_kept or not (waiting or task.phase or task.promise):
        return
    if task.updated_at and now() - to_micros(task.updated_at) > _TASK_ABANDONED:
        return
    stuck = task.stuck_on
    facts = [
        task.phase and f"phase {task.phase}",
        task.todos and f"{len(task.todos) - len(waiting)} of {len(task.todos)} todos done",
        task.iteration and f"iteration {task.iteration} of {task.limit}",
        task.promise and f"ends with the reply “{task.promise}”",
        task.good_commit and f"last good commit {task.good_commit[:12]}",
        stuck and f"stopped for a person to decide, as “{stuck.content}” failed three times",
    ]
    stated = "; ".join(str(fact) for fact in facts if fact)
    changed = f"{task.updated_by}, {task.updated_at:%Y-%m-%d}"
    head = "- " + inert(f"Task {task.name}: {stated} ({changed})")
    lines = [f"  {quoted(todo.content, todo.status.replace('_', ' '))}" for todo in waiting]
    versions = ["\n".join([head, *lines[:count]]) for count in (0, 1, _FIRST_TODOS, len(lines))]
    yield ContextItem(item_key("task", versions[-1]), versions, first_version=2, is_reserved=True)


def of_definition(name: str, code_map: CodeMap) -> Iterator[ContextItem]:
    """Yield where a name is defined, unless that is in many places."""
    places = [f"{path}:{export.line}" for path, export in code_map.exporting(name)]
    if 0 < len(places) <= _MOST_DEFINITIONS:
        line = inert(f"- {name} is defined in {', '.join(places)} (code map)")
        yield ContextItem(item_key("symbol", name), [line])


def item_key(kind: str, *identity: object) -> str:
    return f"{kind}:{derived_key(*identity)[:16]}"


def summaries_of(text: str, terms: Collection[str] = (), lead: str = "") -> list[str]:
    """Return ever longer summaries: the sentences that say most, in their own order and words.

    They favour the search terms and the `lead`.
    """
    sentences = _sentences(text)
    sizes = [count_tokens(each) + 1 for each in sentences]
    leading = set(_sentences(lead))

    def worth(place: int) -> float:
        sentence = sentences[place]
        shared = len(set(terms).intersection(index_terms(sentence))) if terms else 0
        is_key = bool(_KEY_WORDS.search(sentence))
        is_fragment = sizes[place] < 6
        return 2 * (sentence in leading) + shared + is_key + 1.5 / (1 + place) - 2 * is_fragment

    order = sorted(range(len(sentences)), key=worth, reverse=True)
    summaries = []
    for room in _SUMMARY_TOKENS:
        chosen = []
        for place in order:
            # Stop rather than skip, or the smallest summary would be of whatever is short.
            if (room := room - sizes[place]) < 0:
                break
            chosen.append(place)
        if chosen:
            summaries.append(_joined(sentences, sorted(chosen)))
    return list(dict.fromkeys(summaries))


def _sentences(text: str) -> list[str]:
    paragraphs = _LINE_START.sub("\n\n", _HEADING.sub("", text))
    return list(dict.fromkeys(" ".join(each.split()) for each in split_sentences(paragraphs)))


def _joined(sentences: list[str], places: list[int]) -> str:
    parts = [sentences[places[0]]]
    for before, place in pairwise(places):
        parts += [" " if place == before + 1 else _GAP, sentences[place]]
    return "".join(parts) + ("" if places[-1] == len(sentences) - 1 else _GAP.rstrip())
