"""Aider's log: `.aider.chat.history.md`, which holds every chat in a project."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Literal

from teamlore.agents.transcripts import outcome, shell
from teamlore.agents.transcripts.events import Event, EventFields, ToolCall, Usage
from teamlore.agents.transcripts.paths import resolved
from teamlore.agents.transcripts.readers import messages
from teamlore.agents.transcripts.readers.records import timestamp
from teamlore_core.privacy import without_private

Speaker = Literal["start", "user", "aider", "model"]

_START = re.compile(r"# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)", re.IGNORECASE)
_RUN = re.compile(r"(?:/test |/run |!)\s*(\S.*)")
_QUESTION = re.compile(r"/(?:ask|code|architect)\s")
_ADDED = re.compile(r"^Added (\S+) to the chat", re.MULTILINE)
_APPLIED = re.compile(r"((?:^Applied edit to .+\n?)+)(?:Commit \w+ (.+))?", re.MULTILINE)
_UNDONE = re.compile(r"^Removed: \w+ (.+)", re.MULTILINE)
_TOKENS = re.compile(r"^Tokens: (\d[\d,]*(?:\.\d+)?k?) sent,.*? (\d[\d,]*(?:\.\d+)?k?) rec", re.M)


def recognises(line: str) -> bool:
    return _START.match(line) is not None


def read(lines: Iterable[str]) -> Iterator[Event]:
    fields, command = EventFields(), None
    for speaker, group in groupby(_attributed(lines), key=lambda each: each[0]):
        block = list(group)
        fields["line"], text = block[-1][1], "\n".join(line for _, _, line in block)
        if speaker == "start":
            started = _START.findall(text)[-1]
            fields |= EventFields(at=timestamp(started), session=f"aider {started}")
        elif speaker == "model":
            yield from messages.from_agent(text, fields)
        elif speaker == "aider" and command:
            yield _run(command, without_private(text), fields)
        elif speaker == "aider":
            yield from _reported(without_private(text), fields)
        elif not text.startswith(("/", "!")):
            yield from messages.from_user(text, fields)
        elif _QUESTION.match(text):
            # Aider logs the question twice: with the command, then without it.
            asked = dict.fromkeys(line.strip() for line in text.split(maxsplit=1)[-1].split("\n"))
            yield from messages.from_user("\n".join(asked), fields)
        typed = _RUN.fullmatch(without_private(text).strip()) if speaker == "user" else None
        command = typed[1] if typed else None


def _attributed(lines: Iterable[str]) -> Iterator[tuple[Speaker, int, str]]:
    """Say who wrote each line.

    Aider ends its own lines with two spaces, which a model's headings and quotes lack. Where an
    editor has trimmed them, being outside a code block has to do.
    """
    speaker: Speaker = "start"
    is_padded = in_code = runs_on = False
    for number, line in enumerate(lines, start=1):
        line = line.rstrip("\n")
        has_padding = line.endswith("  ")
        is_padded |= has_padding and line.startswith(("> ", "#### "))
        is_marked = has_padding if is_padded else not in_code
        if _START.match(line):
            speaker, in_code, runs_on = "start", False, False
        elif is_marked and (line + " ").startswith("#### "):
            speaker, line, runs_on = "user", line[5:], False
        elif runs_on:
            runs_on = not (has_padding and line.strip())
        elif (line + " ").startswith("> ") and (is_marked or speaker != "model"):
            speaker, line, runs_on = "aider", line[2:], is_padded and not has_padding
        else:
            speaker = "model"
            in_code ^= line.startswith("```")
        yield speaker, number, line.rstrip()


def _run(command: str, output: str, fields: EventFields) -> ToolCall:
    """Aider logs no exit code, so the output has to tell."""
    call = ToolCall(tool="run", action="shell", arguments=command, command=command, **fields)
    return shell.classify(replace(call, output=output, succeeded=outcome.verdict(output)))


def _reported(text: str, fields: EventFields) -> Iterator[Event]:
    yield from messages.boilerplate(text, fields)
    for sent, received in _TOKENS.findall(text):
        yield Usage(input_tokens=_count(sent), output_tokens=_count(received), **fields)
    call = partial(ToolCall, succeeded=True, **fields)
    for path in _ADDED.findall(text):
        yield call(tool="add", action="read", paths=(resolved(path, None),))
    for applied, subject in _APPLIED.findall(text):
        names = (line.removeprefix("Applied edit to ") for line in applied.splitlines())
        paths = tuple(resolved(name, None) for name in names)
        yield call(tool="edit", action="edit", paths=paths, summary=subject or None)
    for subject in _UNDONE.findall(text):
        yield call(tool="undo", action="edit", summary=subject, reverts=True)


def _count(written: str) -> int:
    digits = written.replace(",", "")
    return round(float(digits[:-1]) * 1000) if digits.endswith("k") else round(float(digits))
