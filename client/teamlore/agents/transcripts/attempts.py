"""Dead ends: what failed, with which error, and what worked instead."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from teamlore.agents.transcripts.events import ToolCall
from teamlore.agents.transcripts.notes import Finding
from teamlore.agents.transcripts.outcome import is_setup_fault
from teamlore.agents.transcripts.runs import Run
from teamlore_core.sentences import clip
from teamlore_core.tokens import count_tokens

# After so many other commands, a success is no longer taken for the answer to a failure.
_PATIENCE_FOR_CHECKS, _PATIENCE = 20, 4
_NAMED = 3
# `context` may give only the start of a longer note, and the fix comes last.
_TOKENS = 120
_ABRIDGED_CHARS = 40
_PROSE = (".md", ".rst", ".adoc")


@dataclass(frozen=True)
class Setback:
    """A check that failed as it had before, after an attempt to fix it."""

    todo: str
    run: Run
    line: int
    at: datetime | None


@dataclass
class _Trouble:
    """A failure that has not been overcome, with what has been done since its last run."""

    first: Run
    last: Run
    todo: str | None
    errors: list[str | None]
    in_vain: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    prepared: list[str] = field(default_factory=list)
    explanation: str | None = None
    setbacks: list[Setback] = field(default_factory=list)
    runs_since: int = 0

    @property
    def has_recurred(self) -> bool:
        return len(set(self.errors)) < len(self.errors)

    @property
    def remedies(self) -> list[str]:
        edits = [f"editing {_listed(self.edited)}"] if self.edited else []
        return [*self.prepared[-_NAMED:], *edits]


class Attempts:
    def __init__(self) -> None:
        self.todo: str | None = None
        self._troubles: list[_Trouble] = []
        self._last_edit: tuple[str | None, list[str]] | None = None
        self._blamed: list[tuple[str | None, list[str], Run]] = []

    def ran(self, run: Run, call: ToolCall) -> Iterator[Finding]:
        same = next((each for each in self._troubles if run.stands_for(each.last)), None)
        for other in self._troubles:
            if other is not same:
                other.runs_since += 1
                if run.succeeded is not False and not run.is_check:
                    other.prepared.append(f"`{run.command}`")
        if run.error:
            self._failed(run, same, call)
        elif run.succeeded and same:
            self._troubles.remove(same)
            yield from _overcome(same, run)
        if run.is_check:
            self._last_edit = None
        self._troubles = [each for each in self._troubles if not _is_stale(each)]

    def edited(self, call: ToolCall, files: list[str]) -> Iterator[Finding]:
        if call.reverts:
            yield from self._undone(call.summary, files)
        elif files:
            self._last_edit = (call.summary, files)
            for trouble in self._troubles:
                trouble.edited += [file for file in files if not file.endswith(_PROSE)]

    def explained(self, cause: str) -> None:
        if self._troubles:
            self._troubles[-1].explanation = cause

    def setbacks(self) -> list[Setback]:
        """Return those of the todo in progress, from checks that have not passed since."""
        standing = (setback for trouble in self._troubles for setback in trouble.setbacks)
        return [setback for setback in standing if setback.todo == self.todo]

    def given_up(self) -> Iterator[Finding]:
        """Yield the checks that went on failing until the session ended."""
        for trouble in self._troubles:
            if trouble.last.is_check and trouble.has_recurred and not trouble.edited:
                content = f"{_failure(trouble.last)}{_in_vain(trouble)} No fix was found."
                yield Finding(
                    kind="dead_end", content=content, during=trouble.todo, is_durable=False
                )

    def _failed(self, run: Run, trouble: _Trouble | None, call: ToolCall) -> None:
        # Sub-agents work side by side, so the todo in progress need not be theirs.
        todo = None if call.in_subagent else self.todo
        if trouble is None:
            if run.is_check and self._last_edit:
                self._blamed.append((*self._last_edit, run))
            self._troubles.append(_Trouble(run, run, todo, [run.error]))
            return
        if run.error in trouble.errors:
            is_variant = run.command != trouble.last.command
            trouble.in_vain += trouble.remedies + [f"`{run.command}`"] * is_variant
            if trouble.remedies and run.is_check and todo and todo == trouble.todo:
                trouble.setbacks.append(Setback(todo, run, call.line, call.at))
        elif run.is_check:
            # Another error means that the first is behind us, and the fix will be for this one.
            trouble.first = trouble.first if is_setup_fault(trouble.first.error or "") else run
        if run.error in trouble.errors or trouble.first is run:
            trouble.edited, trouble.prepared = [], []
        if trouble.first is run:
            trouble.in_vain, trouble.explanation = [], None
        trouble.errors.append(run.error)
        trouble.last, trouble.todo, trouble.runs_since = run, todo, 0

    def _undone(self, summary: str | None, restored: list[str]) -> Iterator[Finding]:
        """An edit that broke a check and was taken back is a dead end, if it has a summary."""
        for trouble in self._troubles:
            trouble.edited = [file for file in trouble.edited if file not in restored]
        for tried, files, run in self._blamed:
            if summary and tried == summary:
                content = f"Undone in {_listed(files)}: “{summary}”. With it, {_failure(run)}"
                yield Finding(kind="dead_end", content=content, files=tuple(files))


def _overcome(trouble: _Trouble, run: Run) -> Iterator[Finding]:
    first, remedies = trouble.first, " and ".join(trouble.remedies)
    was_narrowed = first.name.split()[:1] == run.name.split()[:1] and first.targets > run.targets
    is_other_way = str(run) != str(first) and not (
        was_narrowed or (run.is_check and trouble.edited)
    )
    # A test that fails once and passes after an edit is ordinary work.
    is_telling = trouble.in_vain or trouble.explanation or is_setup_fault(first.error or "")
    if is_other_way:
        way = f"`{run.command}`" if run.folder == first.folder else str(run)
        fix = f"What worked: {way}" + (f", after {remedies}." if remedies else ".")
    elif remedies and (trouble.prepared or is_telling):
        fix = f"It passed after {remedies}."
    else:
        return
    why = f" {trouble.explanation}" if trouble.explanation else ""
    abridged = replace(first, command=clip(first.command, _ABRIDGED_CHARS))
    wordings = [
        f"{_failure(first)}{_in_vain(trouble)} {fix}{why}",
        f"{_failure(first)} {fix}{why}",
        f"{_failure(abridged)} {fix}{why}",
    ]
    shortest = f"{_failure(abridged)} {fix}"
    yield Finding(
        kind="dead_end",
        content=next((each for each in wordings if count_tokens(each) <= _TOKENS), shortest),
        files=tuple(dict.fromkeys(trouble.edited))[:_NAMED],
        during=trouble.todo,
    )


def _is_stale(trouble: _Trouble) -> bool:
    return trouble.runs_since > (_PATIENCE_FOR_CHECKS if trouble.last.is_check else _PATIENCE)


def _failure(run: Run) -> str:
    return f"{run} failed: “{(run.error or '').rstrip('.')}”."


def _in_vain(trouble: _Trouble) -> str:
    tried = [each for each in trouble.in_vain if each not in trouble.remedies]
    return f" No help: {_listed(tried)}." if tried else ""


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:_NAMED]) + " and more" * (len(distinct) > _NAMED)
