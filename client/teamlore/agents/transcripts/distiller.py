"""Turns a log's events into the few notes that a colleague could act on. No model is used.

A note depends only on the events before it, so a log that has grown yields what it did
before, and then more. The exception is a choice, which is dropped if it is overruled.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby, pairwise
from pathlib import Path

from teamlore.agents.transcripts.events import Boilerplate, Event, Prompt, Reply, ToolCall, Usage
from teamlore.agents.transcripts.logs import ParentPrompts
from teamlore.agents.transcripts.paths import Checkout
from teamlore.agents.transcripts.rules import statements
from teamlore.agents.transcripts.rules.choices import Choice, Choices
from teamlore.agents.transcripts.rules.commands import EnvironmentFacts, run_of
from teamlore.agents.transcripts.rules.dead_ends import DeadEnds, TodoFailure
from teamlore.agents.transcripts.rules.note import Note
from teamlore.agents.transcripts.rules.repetition import RecalledText, SentenceIndex, UserText
from teamlore.agents.transcripts.rules.traces import SearchTraces
from teamlore_core import limits
from teamlore_core.models.tasks import Todo
from teamlore_core.quoting import framed_parts, inert
from teamlore_core.redaction import redact
from teamlore_core.text import clip

_INSTRUCTION_FILE = re.compile(
    r"(?:AGENTS|CLAUDE|GEMINI|MEMORY)[\w.]*\.md$|instructions\.md$|\.mdc$"
)
_QUOTATION_WORDS, _QUOTATION_WORDS_IN_TITLE = 6, 4
_TODO_CHARS = 250
_NO_PARENTS = ParentPrompts()


@dataclass
class Distilled:
    """`choices`, `todos` and `todo_failures` are those of the log's last session.

    `begun_at` is when its agent took up the todo in progress. `overruled` are the choices that
    were notes until something later was said.
    """

    notes: list[Note] = field(default_factory=list)
    overruled: list[Note] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    todos: list[Todo] | None = None
    todos_at: datetime | None = None
    begun_at: datetime | None = None
    todo_failures: list[TodoFailure] = field(default_factory=list)
    session: str | None = None


def distil(
    events: Iterable[Event],
    root: Path,
    *,
    final: bool = True,
    parents: ParentPrompts = _NO_PARENTS,
    choices: Iterable[Choice] = (),
) -> Distilled:
    """Return the notes and todos in a log's events.

    `final` says that the last session is over, so that what still fails was not fixed.
    `choices` are those that the first session made before these events.
    """
    distilled, checkout = Distilled(choices=list(choices)), Checkout(root)
    recalled, user_text, session = RecalledText(), UserText(), None
    for prompt in parents.prompts:
        user_text.add(prompt)
    spoken = (event for event in events if not isinstance(event, Usage))
    for distilled.session, group in groupby(spoken, key=lambda event: event.session):
        if session:
            session.end()
        made = Choices(() if session else distilled.choices)
        session = _Session(distilled, checkout, recalled, user_text, made)
        for event in group:
            session.read(event)
        distilled.choices = made.current
    if session:
        if parents.prompts:
            session.read_later_prompts(parents.prompts)
        distilled.todo_failures = session.todo_failures()
        if final:
            session.end()
    overruled = set(map(id, distilled.overruled))
    distilled.notes = [each for each in distilled.notes if id(each) not in overruled]
    if not parents.is_complete:
        distilled.notes = [replace(each, is_personal=True) for each in distilled.notes]
    return distilled


@dataclass
class _Session:
    """Passes one session's events to each rule, and keeps the notes that are new and safe."""

    _distilled: Distilled
    _checkout: Checkout
    _recalled: RecalledText
    _user_text: UserText
    _choices: Choices

    def __post_init__(self) -> None:
        self._dead_ends, self._environment = DeadEnds(), EnvironmentFacts()
        self._traces, self._stated = SearchTraces(self._checkout), SentenceIndex()
        self._kept: set[str] = set()
        self._latest, self._has_user = Event(), False

    def read(self, event: Event) -> None:
        self._checkout.locate(event.cwd)
        self._latest = event
        is_elsewhere = event.cwd is not None and self._checkout.relative(event.cwd) is None
        match event:
            case Boilerplate(kind="notes"):
                self._recalled.add_notes(event.text)
            case Boilerplate():
                self._recalled.instructions.add(event.text)
            case Prompt():
                self._user_text.add(event)
                self._has_user |= not event.in_subagent
                # In a log that has both, what a sub-agent is asked is no turn of the conversation.
                if event.text and not (event.in_subagent and self._has_user):
                    self._read_prompt(event.text, is_noted=not event.in_subagent)
            case Reply(is_thought=False) if not is_elsewhere:
                self._read_reply(event.text)
            case ToolCall():
                self._track_recalled(event)
                self._track_todos(event)
                self._keep(self._read_call(event))
                if event.tool == "undo":
                    self._overrule(self._choices.undo_turn())

    def end(self) -> None:
        self._keep(self._dead_ends.given_up())

    def read_later_prompts(self, prompts: Iterable[Prompt]) -> None:
        """Let what the user told a sub-agent's parent later overrule the choices that it names."""
        self._choices.begin_prompt()
        for prompt in prompts if self._choices.current else ():
            if prompt.at and self._latest.at and prompt.at > self._latest.at:
                self._read_prompt(prompt.text, is_noted=False)

    def todo_failures(self) -> list[TodoFailure]:
        current = self._dead_ends.todo_failures()
        is_private = self._user_text.has_private_word
        return [each for each in current if not is_private(f"{each.run} {each.run.error}")]

    def _read_prompt(self, text: str, *, is_noted: bool) -> None:
        self._choices.begin_prompt()
        for sentence in statements.sentences(text):
            self._overrule(self._choices.overruled_by(sentence, by_user=True))
            stated = statements.by_user(sentence, self._checkout) if is_noted else ()
            self._keep(replace(each, is_personal=True) for each in stated)
        self._overrule(self._choices.end_prompt())

    def _read_reply(self, text: str) -> None:
        cause = statements.cause_in(text)
        if cause and not self._recalled.has_said(cause) and not self._is_users(cause):
            self._dead_ends.explained(cause)
        for sentence, following in pairwise([*statements.project_sentences(text), ""]):
            self._overrule(self._choices.overruled_by(sentence, by_user=False))
            self._keep(statements.by_agent(sentence, following, self._checkout))

    def _overrule(self, overruled: list[Note]) -> None:
        """Forget the choices' wording too: a replacement resembles them, and they may return."""
        self._distilled.overruled += overruled
        for note in overruled:
            self._kept.discard(note.content)
            self._stated.remove(note.said or "")

    def _read_call(self, call: ToolCall) -> Iterator[Note]:
        opened = call.paths if call.action in ("read", "edit") and call.succeeded else ()
        files = [file for file in map(self._checkout.source_file, opened) if file]
        run = run_of(call, self._checkout) if call.action == "shell" else None
        yield from self._traces.after_call(call, files)
        yield from self._environment.after_call(call, run)
        if run:
            yield from self._dead_ends.ran(run, call)
        elif call.action == "edit" and call.succeeded:
            yield from self._dead_ends.edited(call, files)

    def _track_recalled(self, call: ToolCall) -> None:
        is_recall = call.action == "memory"
        for text in [call.output, call.arguments] if is_recall else framed_parts(call.output):
            self._recalled.add_notes(text)
        if call.action == "read" and any(map(_INSTRUCTION_FILE.search, call.paths)):
            self._recalled.instructions.add(call.output)

    def _track_todos(self, call: ToolCall) -> None:
        if call.todos is None or call.in_subagent:
            return
        todos = [
            Todo(content=clip(self._sanitised(todo.content), _TODO_CHARS), status=todo.status)
            for todo in call.todos[: limits.TODOS_PER_TASK]
            if inert(todo.content) and not self._user_text.has_private_word(todo.content)
        ]
        self._distilled.todos, self._distilled.todos_at = todos, call.at
        current = next((todo.content for todo in todos if todo.status == "in_progress"), None)
        if current != self._dead_ends.todo:
            self._dead_ends.todo, self._distilled.begun_at = current, call.at if current else None

    def _keep(self, notes: Iterable[Note]) -> None:
        for note in notes:
            content = self._sanitised(note.content)
            if content in self._kept or not self._is_new(note, content):
                continue
            self._kept.add(content)
            if note.said and note.kind != "discovery":
                self._stated.add(note.said)
            is_users = self._is_users(note.said) if note.said else self._quotes_user(content)
            kept = replace(
                note,
                content=content,
                during=self._as_title(note.during),
                is_personal=note.is_personal or is_users,
                session=self._latest.session,
                at=self._latest.at,
            )
            self._distilled.notes.append(kept)
            if kept.kind == "decision":
                self._choices.add(kept, by_user=isinstance(self._latest, Prompt))

    def _is_new(self, note: Note, content: str) -> bool:
        if self._user_text.has_private_word(content) or self._recalled.has_note(content):
            return False
        # A user who rewords a note may be changing their mind. An agent is agreeing.
        if note.said is None or note.is_personal:
            return True
        return not (self._stated.has(note.said) or self._recalled.has_said(note.said))

    def _is_users(self, sentence: str) -> bool:
        return self._quotes_user(sentence) or self._user_text.sentences.has(sentence)

    def _quotes_user(self, text: str) -> bool:
        return self._user_text.is_quoted_in(text, words=_QUOTATION_WORDS)

    def _as_title(self, todo: str | None) -> str | None:
        words = min(_QUOTATION_WORDS_IN_TITLE, len((todo or "").split()))
        return None if self._user_text.is_quoted_in(todo or "", words=words) else todo

    def _sanitised(self, text: str) -> str:
        return inert(redact(self._checkout.scrubbed(text)))
