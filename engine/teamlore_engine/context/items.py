"""The lines that an agent is given, each at several lengths, and how they share a budget."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from teamlore_core.models.context import Rule
from teamlore_core.models.memories import Memory
from teamlore_core.models.recall import Result
from teamlore_core.models.tasks import Task
from teamlore_core.quoting import framed, inert, quoted
from teamlore_core.text import clip, count_tokens, is_lead_in
from teamlore_core.times import DAY, now, to_micros
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.text.summaries import GAP, statements_in, summaries_of
from teamlore_graph.keys import derived_key

MARK_CHARS = 6
# A note this short is one statement, and half of it could say the opposite of the whole.
_STATEMENT_TOKENS = 120
# A memory that nobody asked for never grows past this, however large the budget.
_UNASKED_TOKENS = 300
# Two statements that begin with so many of the same letters are one, cut at different places.
_OPENING_CHARS = 60
_FIRST_TODOS = 3
_TASK_ABANDONED = 30 * DAY
_MOST_DEFINITIONS = 3


@dataclass(frozen=True)
class ContextItem:
    """One thing to say. `versions` are shortest first, and `key` names the whole of it."""

    key: str
    versions: Sequence[str]
    is_memory: bool = False
    # The index of the longest version that it may take before later items have had any room.
    first_version: int = 0
    # It gets its room before the others, wherever it stands among them.
    is_reserved: bool = False
    # For a memory that is told in parts: a hash of each statement in each version.
    marks: Sequence[frozenset[str]] = ()

    def up_to(self, version: int) -> "ContextItem":
        return replace(self, versions=self.versions[: version + 1], marks=self.marks[: version + 1])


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
    return [items[at].up_to(n) for at, n in sorted(chosen.items())]


def of_memory(
    memory: Memory,
    text: str,
    home: str,
    *,
    terms: Collection[str] = (),
    first_tokens: int = 0,
    is_asked_for: bool = False,
    label: str = "",
) -> ContextItem:
    """Quote `text`, which is the memory's content, a passage of it, or a document's whole text.

    Summaries favour the `terms`. If there is room, it starts with `first_tokens` of the text rather
    than with its title. The memory's namespace is named unless it is `home`.
    """
    is_whole = text == memory.content and memory.kind != "documents"
    is_statement = count_tokens(text) <= _STATEMENT_TOKENS and memory.kind != "documents"
    texts = [text] if is_statement else _summaries(memory, text, terms, is_asked_for)
    title = memory.title if memory.title and not text.startswith(memory.title) else None
    # A record's title or a commit's subject says what was done, so it is the shortest summary.
    alone = [title] if title and memory.kind == "documents" and not memory.pinned else []
    alone += [memory.title] if memory.kind == "commits" and memory.title else []
    if alone and is_lead_in(texts[-1]):
        texts = []  # A lead-in without what it introduces says less than the title.
    titled = [f"{title}: {each}" if title else each for each in texts]
    versions = [quoted(each, *memory.attribution(home), label=label) for each in (*alone, *titled)]
    within = sum(count_tokens(each) <= first_tokens for each in texts)
    first = len(alone) + max(0, within - 1) if first_tokens and texts else 0
    marks = [] if is_whole and is_statement else _marks([*[""] * len(alone), *texts], text, memory)
    return ContextItem(memory.id, versions, True, first, marks=marks)


def _summaries(memory: Memory, text: str, terms: Collection[str], is_asked_for: bool) -> list[str]:
    is_part = text != memory.content
    texts = summaries_of(text, terms, lead=memory.content if is_part else "")
    if is_asked_for:
        return texts or [clip(text, 300)]
    texts = [each for each in texts if count_tokens(each) <= _UNASKED_TOKENS] or [clip(text, 300)]
    if not (is_part and memory.kind == "documents"):
        return texts
    # The passage may be the record's background, or an option that lost. So it is given with its
    # headings, and at greater length with what the record decided.
    said = _letters(texts[-1])
    decided = [s for s in statements_in(memory.content) if _letters(s)[:_OPENING_CHARS] not in said]
    if isinstance(memory, Result) and memory.section:
        texts = [f"[{memory.section}] {each}" for each in texts]
    return texts + ([" ".join(decided) + GAP + texts[-1]] if decided else [])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _marks(versions: Sequence[str], text: str, memory: Memory) -> list[frozenset[str]]:
    statements = {*statements_in(text), *statements_in(memory.content)}
    # A version that was cut in the middle of a statement stands for itself.
    said = ([each for each in statements if each in version] or [version] for version in versions)
    return [frozenset(derived_key(each)[:MARK_CHARS] for each in some if each) for some in said]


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
