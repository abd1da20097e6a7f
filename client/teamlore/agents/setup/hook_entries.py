"""The entries that have a tool run `teamlore hook`."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from teamlore.agents.hooks.events import HOOKS, Hook
from teamlore.agents.setup.document import Keys
from teamlore.agents.setup.json_editor import JsonDocument
from teamlore.agents.setup.mcp_entry import words_of
from teamlore.agents.setup.program import Program, is_teamlore_alone, runs_teamlore

# How long a tool should allow a hook, which gives up by itself well before.
TIMEOUT_SECONDS = 5

# Succeeds even if Teamlore is gone. It is one simple command because Cursor, which runs Claude
# Code's hooks too, appends the payload as a here-document, and Codex may be using fish.
_NEVER_FAILING = """/bin/sh -c '"$0" "$@" || true' """


@dataclass(frozen=True)
class HookFormat:
    """`grouped` handlers sit in a group that holds the matcher; others sit right under the event.

    `quoted_on_windows` is how to start a path that needs quotes there: with no shell, by
    PowerShell's call operator, or after the operator that the tool puts in itself.
    """

    file: Callable[[], Path]
    timeout_units_per_second: int = 1
    grouped: bool = True
    version: int | None = None
    quoted_on_windows: Literal["no shell", "call", "called"] = "call"


@dataclass(frozen=True)
class HookEntries:
    tool: str
    form: HookFormat
    program: Program

    def add(self, text: str) -> str:
        document = JsonDocument(text)
        if self.form.version and document.get(("version",)) is None:
            document.put(("version",), self.form.version)
        for wire in HOOKS[self.tool]:
            document.expect(("hooks", wire.event), list)
            self._wire(document, wire)
        self._keep_only(document, {wire.event for wire in HOOKS[self.tool]})
        return document.text

    def remove(self, text: str) -> str:
        document = JsonDocument(text)
        self._keep_only(document, set())
        return document.text

    def _wire(self, document: JsonDocument, wire: Hook) -> None:
        launch = self._launch("hook", self.tool, wire.event)
        keys = next(self._ours(document, wire.event), None)
        if keys is None:
            if any(self._running_us(document, wire.event)):
                return  # The user starts it in a way of their own.
            # Last, so that the user's hooks keep their order and their positions.
            count = len(document.get(("hooks", wire.event)) or [])
            document.put(("hooks", wire.event, count), self._entry(wire, launch))
            return
        _set(document, keys, {"args": None, **launch})
        if (whole := self._whole_entry(document, keys)) != keys or not self.form.grouped:
            _set(document, whole, {"matcher": wire.matcher})

    def _keep_only(self, document: JsonDocument, events: set[str]) -> None:
        """Remove our handlers, but for the first under each of these events."""
        hooks = document.get(("hooks",))
        for event in hooks if isinstance(hooks, dict) else ():
            surplus = list(self._ours(document, event))[1 if event in events else 0 :]
            for keys in reversed(surplus):
                document.remove(self._whole_entry(document, keys))

    def _ours(self, document: JsonDocument, event: str) -> Iterator[Keys]:
        handlers = self._running_us(document, event)
        return (keys for keys in handlers if _is_as_written(words_of(document.get(keys))))

    def _running_us(self, document: JsonDocument, event: str) -> Iterator[Keys]:
        for entry in _elements(document, ("hooks", event)):
            for keys in _elements(document, (*entry, "hooks")) if self.form.grouped else [entry]:
                if runs_teamlore(" ".join(words_of(document.get(keys))), "hook", self.tool):
                    yield keys

    def _whole_entry(self, document: JsonDocument, handler: Keys) -> Keys:
        """Return the handler's group, unless it shares that with a handler of the user's."""
        is_alone = self.form.grouped and len(document.get(handler[:-1])) == 1
        return handler[:-2] if is_alone else handler

    def _entry(self, wire: Hook, launch: dict[str, Any]) -> dict[str, Any]:
        matcher = {"matcher": wire.matcher} if wire.matcher else {}
        handler = {**launch, "timeout": TIMEOUT_SECONDS * self.form.timeout_units_per_second}
        if self.form.grouped:
            return {**matcher, "hooks": [{"type": "command", **handler}]}
        return {**handler, **matcher}

    def _launch(self, *arguments: str) -> dict[str, Any]:
        program = self.program
        if not program.on_windows:
            return {"command": _NEVER_FAILING + program.for_sh(*arguments)}
        # A path without quotes suits cmd, PowerShell and Git Bash alike.
        style = self.form.quoted_on_windows if program.needs_quotes else None
        if style == "no shell":
            return {"command": program.words[0], "args": [*program.words[1:], *arguments]}
        return {"command": ("& " if style == "call" else "") + program.for_powershell(*arguments)}


def _is_as_written(words: list[str]) -> bool:
    """Say whether a handler is only the program and `hook TOOL EVENT`."""
    if len(words) == 1:
        try:
            words = shlex.split(words[0].removeprefix(_NEVER_FAILING).removeprefix("& "))
        except ValueError:
            return False
    return words[-3:-2] == ["hook"] and is_teamlore_alone(words[:-3])


def _elements(document: JsonDocument, keys: Keys) -> list[Keys]:
    found = document.get(keys)
    return [(*keys, index) for index in range(len(found))] if isinstance(found, list) else []


def _set(document: JsonDocument, keys: Keys, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if value is None:
            document.remove((*keys, name))
        else:
            document.put((*keys, name), value)
