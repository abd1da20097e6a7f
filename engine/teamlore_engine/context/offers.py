"""Puts memories, rules and tasks into the words that an agent reads."""

from collections.abc import Collection

from teamlore_core.models.context import Rule
from teamlore_core.models.memories import Memory
from teamlore_core.models.tasks import Task
from teamlore_core.quoting import inert, quoted
from teamlore_core.sentences import clip
from teamlore_core.times import DAY, now, to_micros
from teamlore_core.tokens import count_tokens
from teamlore_engine.context.items import ContextItem
from teamlore_engine.context.summaries import summaries_of
from teamlore_graph.keys import derived_key

# A note this short is one statement, and half of it could say the opposite of the whole.
_STATEMENT_TOKENS = 120
# Unasked, nothing grows past this, however large the budget.
_UNASKED_TOKENS = 300
_SHORT_LIST = 3
_ABANDONED = 30 * DAY


def of_memory(
    memory: Memory,
    text: str,
    terms: Collection[str],
    *,
    home: str,
    asked_for: bool,
    label: str = "",
) -> ContextItem:
    """`text` is the content, a passage, or a document's whole text."""
    if count_tokens(text) <= _STATEMENT_TOKENS and memory.kind != "documents":
        digests = [text]
    else:
        digests = summaries_of(text, terms, lead=memory.content if text != memory.content else "")
        digests = [each for each in digests if asked_for or count_tokens(each) <= _UNASKED_TOKENS]
        digests = digests or [clip(text, 300)]
    title = memory.title if memory.title and not text.startswith(memory.title) else None
    texts = [f"{title}: {each}" if title else each for each in digests]
    # A record's title says what was decided, so it is the smallest digest of all.
    alone = [title] if title and memory.kind == "documents" else []
    alone += [memory.title] if memory.kind == "commits" and memory.title else []
    facts = memory.attribution(home)
    sizes = [quoted(each, *facts, label=label) for each in (*alone, *texts)]
    return ContextItem(memory.id, sizes, is_memory=True, first_size=len(alone) if terms else 0)


def of_rule(rule: Rule, terms: Collection[str]) -> ContextItem:
    texts = dict.fromkeys([*summaries_of(rule.text, terms), rule.text])
    sizes = sorted((quoted(each, f"from {rule.path}") for each in texts), key=count_tokens)
    return ContextItem(f"rule:{derived_key(rule)[:16]}", sizes if rule.text.strip() else [])


def of_task(task: Task) -> ContextItem | None:
    waiting = [todo for todo in task.todos if todo.status != "completed"]
    if task.closed or task.promise_kept or not (waiting or task.phase or task.promise):
        return None
    if task.updated_at and now() - to_micros(task.updated_at) > _ABANDONED:
        return None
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
    sizes = ["\n".join([head, *lines[:count]]) for count in (0, 1, _SHORT_LIST, len(lines))]
    return ContextItem(f"task:{derived_key(sizes[-1])[:16]}", sizes, first_size=2)
