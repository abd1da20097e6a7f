"""Turns a log's events into the few notes that a colleague could act on. No model is used.

A finding depends only on the events before it, so a log that has grown yields what it did
before, and then more. The exception is a choice, which is withdrawn if it is overruled.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby, pairwise
from pathlib import Path

from teamlore.agents.transcripts import statements
from teamlore.agents.transcripts.attempts import Attempts, Setback
from teamlore.agents.transcripts.checkout import Checkout
from teamlore.agents.transcripts.choices import Choice, Choices
from teamlore.agents.transcripts.echoes import Heard, Recalled, UsersWords
from teamlore.agents.transcripts.environment import Environment
from teamlore.agents.transcripts.events import Boilerplate, Event, Prompt, Reply, ToolCall, Usage
from teamlore.agents.transcripts.logs import Ancestry
from teamlore.agents.transcripts.notes import Finding
from teamlore.agents.transcripts.runs import run_of
from teamlore.agents.transcripts.traces import Traces
from teamlore_core import limits
from teamlore_core.models.tasks import Todo
from teamlore_core.quoting import framed_parts, inert
from teamlore_core.redaction import redact
from teamlore_core.sentences import clip

_INSTRUCTION_FILE = re.compile(
    r"(?:AGENTS|CLAUDE|GEMINI|MEMORY)[\w.]*\.md$|instructions\.md$|\.mdc$"
)
_QUOTATION_WORDS, _QUOTATION_WORDS_IN_TITLE = 6, 4
_TODO_CHARS = 250


@dataclass
class Distilled:
    """`choices`, `todos` and `setbacks` are those of the log's last session.

    `begun_at` is when its agent took up the todo in progress. `overruled` are the choices that
    were findings until something later was said.
    """

    findings: list[Finding] = field(default_factory=list)
    overruled: list[Finding] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    todos: list[Todo] | None = None
    todos_at: datetime | None = None
    begun_at: datetime | None = None
    setbacks: list[Setback] = field(default_factory=list)
    session: str | None = None


def distil(
    events: Iterable[Event],
    root: Path,
    *,
    final: bool = True,
    ancestry: Ancestry | None = None,
    choices: Iterable[Choice] = (),
) -> Distilled:
    """`final` says that the last session is over, so that what still fails was not fixed.

    `choices` are those that the first session made before these events.
    """
    distilled, checkout = Distilled(), Checkout(root)
    recalled, users_words = Recalled(), UsersWords()
    for prompt in ancestry.prompts if ancestry else ():
        users_words.add(prompt)
    session, distilled.choices = None, list(choices)
    spoken = (event for event in events if not isinstance(event, Usage))
    for distilled.session, group in groupby(spoken, key=lambda event: event.session):
        if session:
            session.end()
        made = Choices(() if session else distilled.choices)
        session = _Session(distilled, checkout, recalled, users_words, made)
        for event in group:
            session.take(event)
        distilled.choices = made.standing
    if session:
        if ancestry and ancestry.prompts:
            session.hear_afterwards(ancestry.prompts)
        distilled.setbacks = session.setbacks()
        if final:
            session.end()
    overruled = set(map(id, distilled.overruled))
    distilled.findings = [each for each in distilled.findings if id(each) not in overruled]
    if ancestry and not ancestry.is_whole:
        distilled.findings = [replace(each, is_personal=True) for each in distilled.findings]
    return distilled


class _Session:
    def __init__(
        self,
        distilled: Distilled,
        checkout: Checkout,
        recalled: Recalled,
        users_words: UsersWords,
        choices: Choices,
    ) -> None:
        self._distilled, self._checkout, self._choices = distilled, checkout, choices
        self._recalled, self._users_words = recalled, users_words
        self._attempts, self._environment = Attempts(), Environment()
        self._traces = Traces(checkout)
        self._stated = Heard()
        self._kept: set[str] = set()
        self._latest = Event()
        self._has_user = False

    def take(self, event: Event) -> None:
        self._checkout.place(event.cwd)
        self._latest = event
        is_elsewhere = event.cwd is not None and self._checkout.relative(event.cwd) is None
        match event:
            case Boilerplate(kind="notes"):
                self._recalled.add_notes(event.text)
            case Boilerplate():
                self._recalled.add_instructions(event.text)
            case Prompt():
                self._users_words.add(event)
                self._has_user |= not event.in_subagent
                # In a log that has both, what a sub-agent is asked is no turn of the conversation.
                if event.text and not (event.in_subagent and self._has_user):
                    self._prompted(event.text, is_noted=not event.in_subagent)
            case Reply(is_thought=False) if not is_elsewhere:
                self._replied(event.text)
            case ToolCall():
                self._note_what_was_recalled(event)
                self._note_todos(event)
                self._keep(self._called(event))
                if event.tool == "undo":
                    self._withdraw(self._choices.undo_turn())

    def end(self) -> None:
        self._keep(self._attempts.given_up())

    def hear_afterwards(self, prompts: list[Prompt]) -> None:
        """Let what the user told a sub-agent's parent later overrule the choices that it names."""
        self._choices.begin_prompt()
        for prompt in prompts if self._choices.standing else ():
            if prompt.at and self._latest.at and prompt.at > self._latest.at:
                self._prompted(prompt.text, is_noted=False)

    def setbacks(self) -> list[Setback]:
        standing = self._attempts.setbacks()
        is_private = self._users_words.are_betrayed_by
        return [each for each in standing if not is_private(f"{each.run} {each.run.error}")]

    def _prompted(self, text: str, *, is_noted: bool) -> None:
        self._choices.begin_prompt()
        for sentence in statements.sentences(text):
            self._withdraw(self._choices.hear(sentence, by_user=True))
            stated = statements.by_user(sentence, self._checkout) if is_noted else ()
            self._keep(replace(each, is_personal=True) for each in stated)
        self._withdraw(self._choices.end_prompt())

    def _replied(self, text: str) -> None:
        cause = statements.cause_in(text)
        if cause and not self._recalled.has_said(cause) and not self._is_users(cause):
            self._attempts.explained(cause)
        for sentence, following in pairwise([*statements.on_the_project(text), ""]):
            self._withdraw(self._choices.hear(sentence, by_user=False))
            self._keep(statements.by_agent(sentence, following, self._checkout))

    def _withdraw(self, overruled: list[Finding]) -> None:
        """What replaces a choice is often worded like it, and the choice may yet be made again."""
        self._distilled.overruled += overruled
        for finding in overruled:
            self._kept.discard(finding.content)
            self._stated.remove(finding.said or "")

    def _called(self, call: ToolCall) -> Iterator[Finding]:
        opened = call.paths if call.action in ("read", "edit") and call.succeeded else ()
        files = [file for file in map(self._checkout.own_file, opened) if file]
        run = run_of(call, self._checkout) if call.action == "shell" else None
        yield from self._traces.saw(call, files)
        yield from self._environment.saw(call, run)
        if run:
            yield from self._attempts.ran(run, call)
        elif call.action == "edit" and call.succeeded:
            yield from self._attempts.edited(call, files)

    def _note_what_was_recalled(self, call: ToolCall) -> None:
        told = (
            [call.output, call.arguments] if call.action == "memory" else framed_parts(call.output)
        )
        for text in told:
            self._recalled.add_notes(text)
        if call.action == "read" and any(map(_INSTRUCTION_FILE.search, call.paths)):
            self._recalled.add_instructions(call.output)

    def _note_todos(self, call: ToolCall) -> None:
        if call.todos is None or call.in_subagent:
            return
        todos = [
            Todo(content=clip(self._presentable(todo.content), _TODO_CHARS), status=todo.status)
            for todo in call.todos[: limits.TODOS_PER_TASK]
            if inert(todo.content) and not self._users_words.are_betrayed_by(todo.content)
        ]
        self._distilled.todos, self._distilled.todos_at = todos, call.at
        current = next((todo.content for todo in todos if todo.status == "in_progress"), None)
        if current != self._attempts.todo:
            self._attempts.todo, self._distilled.begun_at = current, call.at if current else None

    def _keep(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            content = self._presentable(finding.content)
            if content in self._kept or not self._is_news(finding, content):
                continue
            self._kept.add(content)
            if finding.said and finding.kind != "discovery":
                self._stated.add(finding.said)
            is_users = self._is_users(finding.said) if finding.said else self._quotes_user(content)
            kept = replace(
                finding,
                content=content,
                during=self._as_title(finding.during),
                is_personal=finding.is_personal or is_users,
                session=self._latest.session,
                at=self._latest.at,
            )
            self._distilled.findings.append(kept)
            if kept.kind == "decision":
                self._choices.add(kept, by_user=isinstance(self._latest, Prompt))

    def _is_news(self, finding: Finding, content: str) -> bool:
        if self._users_words.are_betrayed_by(content) or self._recalled.has_note(content):
            return False
        # A user who rewords a note may be changing their mind. An agent is agreeing.
        if finding.said is None or finding.is_personal:
            return True
        return not (self._stated.has(finding.said) or self._recalled.has_said(finding.said))

    def _is_users(self, sentence: str) -> bool:
        return self._quotes_user(sentence) or self._users_words.sentences.has(sentence)

    def _quotes_user(self, text: str) -> bool:
        return self._users_words.are_quoted_in(text, words=_QUOTATION_WORDS)

    def _as_title(self, todo: str | None) -> str | None:
        words = min(_QUOTATION_WORDS_IN_TITLE, len((todo or "").split()))
        return None if self._users_words.are_quoted_in(todo or "", words=words) else todo

    def _presentable(self, text: str) -> str:
        return inert(redact(self._checkout.scrubbed(text)))
