"""Dead ends: what failed, with which error, and what worked instead."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from teamlore.agents.transcripts.events import ToolCall
from teamlore.agents.transcripts.outcome import is_setup_fault
from teamlore.agents.transcripts.rules.commands import Run
from teamlore.agents.transcripts.rules.note import Note
from teamlore_core.text import clip, count_tokens

# After so many other commands, a success is no longer taken for the answer to a failure.
_RUNS_TO_FIX_A_CHECK, _RUNS_TO_FIX = 20, 4
_MAX_LISTED = 3
# `context` may give only the start of a longer note, and the fix comes last.
_MAX_TOKENS = 120
_ABRIDGED_CHARS = 40
_PROSE = (".md", ".rst", ".adoc")


@dataclass(frozen=True)
class TodoFailure:
    """A check that failed as it had before, after an attempt to fix it."""

    todo: str
    run: Run
    line: int
    at: datetime | None


@dataclass
class _OpenFailure:
    """A failure that has not been overcome, with what has been done since its last run."""

    first: Run
    last: Run
    todo: str | None
    errors: list[str | None]
    unhelpful: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    prepared: list[str] = field(default_factory=list)
    explanation: str | None = None
    todo_failures: list[TodoFailure] = field(default_factory=list)
    runs_since: int = 0

    @property
    def has_recurred(self) -> bool:
        return len(set(self.errors)) < len(self.errors)

    @property
    def remedies(self) -> list[str]:
        edits = [f"editing {_listed(self.edited)}"] if self.edited else []
        return [*self.prepared[-_MAX_LISTED:], *edits]


class DeadEnds:
    """Follows each failed command through the edits and commands after it, until it passes."""

    def __init__(self) -> None:
        self.todo: str | None = None
        self._failures: list[_OpenFailure] = []
        self._last_edit: tuple[str | None, list[str]] | None = None
        self._suspect_edits: list[tuple[str | None, list[str], Run]] = []

    def ran(self, run: Run, call: ToolCall) -> Iterator[Note]:
        same = next((each for each in self._failures if run.covers(each.last)), None)
        for other in self._failures:
            if other is not same:
                other.runs_since += 1
                if run.succeeded is not False and not run.is_check:
                    other.prepared.append(f"`{run.command}`")
        if run.error:
            self._failed(run, same, call)
        elif run.succeeded and same:
            self._failures.remove(same)
            yield from _fixed(same, run)
        if run.is_check:
            self._last_edit = None
        self._failures = [each for each in self._failures if not _is_stale(each)]

    def edited(self, call: ToolCall, files: list[str]) -> Iterator[Note]:
        if call.reverts:
            yield from self._undone(call.summary, files)
        elif files:
            self._last_edit = (call.summary, files)
            for failure in self._failures:
                failure.edited += [file for file in files if not file.endswith(_PROSE)]

    def explained(self, cause: str) -> None:
        if self._failures:
            self._failures[-1].explanation = cause

    def todo_failures(self) -> list[TodoFailure]:
        """Return the failures of the todo in progress, from checks that have not passed since."""
        every = (each for failure in self._failures for each in failure.todo_failures)
        return [each for each in every if each.todo == self.todo]

    def given_up(self) -> Iterator[Note]:
        """Yield the checks that went on failing until the session ended."""
        for failure in self._failures:
            if failure.last.is_check and failure.has_recurred and not failure.edited:
                content = f"{_what_failed(failure.last)}{_no_help(failure)} No fix was found."
                yield Note(kind="dead_end", content=content, during=failure.todo, is_durable=False)

    def _failed(self, run: Run, failure: _OpenFailure | None, call: ToolCall) -> None:
        # Sub-agents work side by side, so the todo in progress need not be theirs.
        todo = None if call.in_subagent else self.todo
        if failure is None:
            if run.is_check and self._last_edit:
                self._suspect_edits.append((*self._last_edit, run))
            self._failures.append(_OpenFailure(run, run, todo, [run.error]))
            return
        if run.error in failure.errors:
            is_variant = run.command != failure.last.command
            failure.unhelpful += failure.remedies + [f"`{run.command}`"] * is_variant
            if failure.remedies and run.is_check and todo and todo == failure.todo:
                failure.todo_failures.append(TodoFailure(todo, run, call.line, call.at))
        elif run.is_check:
            # Another error means that the first is behind us, and the fix will be for this one.
            failure.first = failure.first if is_setup_fault(failure.first.error or "") else run
        if run.error in failure.errors or failure.first is run:
            failure.edited, failure.prepared = [], []
        if failure.first is run:
            failure.unhelpful, failure.explanation = [], None
        failure.errors.append(run.error)
        failure.last, failure.todo, failure.runs_since = run, todo, 0

    def _undone(self, summary: str | None, restored: list[str]) -> Iterator[Note]:
        """An edit that broke a check and was taken back is a dead end, if it has a summary."""
        for failure in self._failures:
            failure.edited = [file for file in failure.edited if file not in restored]
        for tried, files, run in self._suspect_edits:
            if summary and tried == summary:
                content = f"Undone in {_listed(files)}: “{summary}”. With it, {_what_failed(run)}"
                yield Note(kind="dead_end", content=content, files=tuple(files))


def _fixed(failure: _OpenFailure, run: Run) -> Iterator[Note]:
    """Yield a note on a failure that this run overcame, if there is something to learn."""
    first, remedies = failure.first, " and ".join(failure.remedies)
    was_narrowed = first.name.split()[:1] == run.name.split()[:1] and first.targets > run.targets
    is_other_way = str(run) != str(first) and not (
        was_narrowed or (run.is_check and failure.edited)
    )
    # A test that fails once and passes after an edit is ordinary work.
    is_instructive = failure.unhelpful or failure.explanation or is_setup_fault(first.error or "")
    if is_other_way:
        way = f"`{run.command}`" if run.folder == first.folder else str(run)
        fix = f"What worked: {way}" + (f", after {remedies}." if remedies else ".")
    elif remedies and (failure.prepared or is_instructive):
        fix = f"It passed after {remedies}."
    else:
        return
    why = f" {failure.explanation}" if failure.explanation else ""
    abridged = replace(first, command=clip(first.command, _ABRIDGED_CHARS))
    wordings = [
        f"{_what_failed(first)}{_no_help(failure)} {fix}{why}",
        f"{_what_failed(first)} {fix}{why}",
        f"{_what_failed(abridged)} {fix}{why}",
    ]
    shortest = f"{_what_failed(abridged)} {fix}"
    yield Note(
        kind="dead_end",
        content=next((each for each in wordings if count_tokens(each) <= _MAX_TOKENS), shortest),
        files=tuple(dict.fromkeys(failure.edited))[:_MAX_LISTED],
        during=failure.todo,
    )


def _is_stale(failure: _OpenFailure) -> bool:
    return failure.runs_since > (_RUNS_TO_FIX_A_CHECK if failure.last.is_check else _RUNS_TO_FIX)


def _what_failed(run: Run) -> str:
    return f"{run} failed: “{(run.error or '').rstrip('.')}”."


def _no_help(failure: _OpenFailure) -> str:
    tried = [each for each in failure.unhelpful if each not in failure.remedies]
    return f" No help: {_listed(tried)}." if tried else ""


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:_MAX_LISTED]) + " and more" * (len(distinct) > _MAX_LISTED)
