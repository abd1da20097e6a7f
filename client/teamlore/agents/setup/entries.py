"""The entries in a tool's settings that run `teamlore mcp` and `teamlore hook`."""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from teamlore.agents.hooks.events import HOOKS, Hook
from teamlore.agents.setup.editors import Document, JsonDocument, Keys
from teamlore.agents.setup.program import Program
from teamlore_core.errors import Invalid

# How long a tool should allow a hook, which gives up by itself well before.
TIMEOUT_SECONDS = 5

# Succeeds even if Teamlore is gone. It is one simple command because Cursor, which runs Claude
# Code's hooks too, appends the payload as a here-document, and Codex may be using fish.
_NEVER_FAILING = """/bin/sh -c '"$0" "$@" || true' """

_PLUGIN_MARK = "// Written by `teamlore setup opencode`, which overwrites any change.\n"


@dataclass(frozen=True)
class McpFormat:
    """Where and how a tool lists its MCP servers.

    Those `files` that exist are edited, or else the first is created. `servers` are the keys that
    lead to the list. `fields` go in our entry, and `arguments` at the end of its command.
    """

    files: Callable[[], list[Path]]
    servers: Keys = ("mcpServers",)
    document: type[Document] = JsonDocument
    fields: Mapping[str, Any] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()
    command_is_list: bool = False


@dataclass(frozen=True)
class HookFormat:
    """Where and how a tool lists its hooks.

    `grouped` handlers sit in a group that holds the matcher. Others sit right under the event.
    `quoted_on_windows` is how to start a path that needs quotes there: with no shell, by
    PowerShell's call operator, or after the operator that the tool puts in itself.
    """

    file: Callable[[], Path]
    timeout_units_per_second: int = 1
    grouped: bool = True
    version: int | None = None
    quoted_on_windows: Literal["no shell", "call", "called"] = "call"


@dataclass(frozen=True)
class McpEntry:
    tool: str
    form: McpFormat
    program: Program

    def add(self, text: str) -> str:
        document = self.form.document(text)
        document.expect(self.form.servers, dict)
        entry = document.get(self._keys)
        if entry is None:
            fresh = self._launch(["mcp", "--tool", self.tool, *self.form.arguments])
            document.put(self._keys, {**fresh, **self.form.fields})
        elif arguments := self._arguments_if_ours(entry):
            # Only the program's path is ours to update: the user may have added to the rest.
            for key, value in self._launch(arguments).items():
                document.put((*self._keys, key), value)
        return document.text

    def remove(self, text: str) -> str:
        document = self.form.document(text)
        if self._arguments_if_ours(document.get(self._keys)):
            document.remove(self._keys)
        return document.text

    def is_taken(self, text: str) -> bool:
        """Say whether the user has an entry of their own under our name, such as one for HTTP."""
        entry = self.form.document(text).get(self._keys)
        return entry is not None and not self._arguments_if_ours(entry)

    @property
    def _keys(self) -> Keys:
        return (*self.form.servers, "teamlore")

    def _launch(self, arguments: list[str]) -> dict[str, Any]:
        words = [*self.program.words, *arguments]
        if self.form.command_is_list:
            return {"command": words}
        return {"command": words[0], "args": words[1:]}

    def _arguments_if_ours(self, entry: Any) -> list[str]:
        words = _words_of(entry)
        at = words.index("mcp") if "mcp" in words else 0
        is_ours = _is_teamlore_alone(words[:at]) and words[at + 1 : at + 3] == ["--tool", self.tool]
        return words[at:] if is_ours else []


@dataclass(frozen=True)
class HookEntries:
    tool: str
    form: HookFormat
    program: Program

    def add(self, text: str) -> str:
        document = JsonDocument(text)
        if self.form.version and document.get(("version",)) is None:
            document.put(("version",), self.form.version)
        for hook in HOOKS[self.tool]:
            document.expect(("hooks", hook.event), list)
            self._add_hook(document, hook)
        self._keep_only(document, {hook.event for hook in HOOKS[self.tool]})
        return document.text

    def remove(self, text: str) -> str:
        document = JsonDocument(text)
        self._keep_only(document, set())
        return document.text

    def _add_hook(self, document: JsonDocument, hook: Hook) -> None:
        launch = self._launch("hook", self.tool, hook.event)
        keys = next(self._our_handlers(document, hook.event), None)
        if keys is None:
            if any(self._handlers_running_teamlore(document, hook.event)):
                return  # The user starts it in a way of their own.
            # Last, so that the user's hooks keep their order and their positions.
            count = len(document.get(("hooks", hook.event)) or [])
            document.put(("hooks", hook.event, count), self._entry(hook, launch))
            return
        _set(document, keys, {"args": None, **launch})
        if hook.max_seconds:  # Otherwise a timeout is the user's to change.
            _set(document, keys, {"timeout": self._timeout(hook)})
        if (whole := self._whole_entry(document, keys)) != keys or not self.form.grouped:
            _set(document, whole, {"matcher": hook.matcher})

    def _keep_only(self, document: JsonDocument, events: set[str]) -> None:
        """Remove our handlers, but for the first under each of these events."""
        hooks = document.get(("hooks",))
        for event in hooks if isinstance(hooks, dict) else ():
            surplus = list(self._our_handlers(document, event))[1 if event in events else 0 :]
            for keys in reversed(surplus):
                document.remove(self._whole_entry(document, keys))

    def _our_handlers(self, document: JsonDocument, event: str) -> Iterator[Keys]:
        handlers = self._handlers_running_teamlore(document, event)
        return (keys for keys in handlers if _is_as_written(_words_of(document.get(keys))))

    def _handlers_running_teamlore(self, document: JsonDocument, event: str) -> Iterator[Keys]:
        # The program may be installed anywhere, and started through any wrapper.
        runs_it = rf"""(?:^|[\s/\\"'])teamlore(?:\.exe)?["']? hook {re.escape(self.tool)}(?:\s|$)"""
        for entry in _elements(document, ("hooks", event)):
            for keys in _elements(document, (*entry, "hooks")) if self.form.grouped else [entry]:
                if re.search(runs_it, " ".join(_words_of(document.get(keys)))):
                    yield keys

    def _whole_entry(self, document: JsonDocument, handler: Keys) -> Keys:
        """Return the handler's group, unless it shares that with a handler of the user's."""
        is_alone = self.form.grouped and len(document.get(handler[:-1])) == 1
        return handler[:-2] if is_alone else handler

    def _entry(self, hook: Hook, launch: dict[str, Any]) -> dict[str, Any]:
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        handler = {**launch, "timeout": self._timeout(hook)}
        if self.form.grouped:
            return {**matcher, "hooks": [{"type": "command", **handler}]}
        return {**handler, **matcher}

    def _timeout(self, hook: Hook) -> int:
        return (hook.max_seconds or TIMEOUT_SECONDS) * self.form.timeout_units_per_second

    def _launch(self, *arguments: str) -> dict[str, Any]:
        program = self.program
        if not program.on_windows:
            return {"command": _NEVER_FAILING + program.for_sh(*arguments)}
        # A path without quotes suits cmd, PowerShell and Git Bash alike.
        style = self.form.quoted_on_windows if program.needs_quotes else None
        if style == "no shell":
            return {"command": program.words[0], "args": [*program.words[1:], *arguments]}
        return {"command": ("& " if style == "call" else "") + program.for_powershell(*arguments)}


@dataclass(frozen=True)
class OpenCodePlugin:
    """OpenCode has no command hooks, so a plugin, `opencode.js`, runs `teamlore hook` for it."""

    program: Program

    def add(self, text: str) -> str:
        if self.remove(text):
            raise Invalid("this is a plugin of your own; rename it")
        settings = {
            "command": self.program.words,
            "mcp": {"type": "local", "command": [*self.program.words, "mcp", "--tool", "opencode"]},
            "timeout": 1000 * TIMEOUT_SECONDS,
            "matchers": {
                hook.event: hook.matcher.split("|") if hook.matcher else []
                for hook in HOOKS["opencode"]
            },
        }
        source = files(__package__).joinpath("opencode.js").read_text(encoding="utf-8")
        return _PLUGIN_MARK + source.replace("SETTINGS", json.dumps(settings))

    def remove(self, text: str) -> str:
        return "" if text.startswith(_PLUGIN_MARK) else text


def _words_of(entry: Any) -> list[str]:
    """Return the `command` and `args` of a server or a hook, whatever the user has put there."""
    parts = (entry.get("command"), entry.get("args")) if isinstance(entry, dict) else ()
    words = (word for part in parts for word in (part if isinstance(part, list) else [part]))
    return [str(word) for word in words if word is not None]


def _is_as_written(words: list[str]) -> bool:
    """Say whether a handler is as setup writes it: the program and `hook TOOL EVENT`."""
    if len(words) == 1:
        try:
            words = shlex.split(words[0].removeprefix(_NEVER_FAILING).removeprefix("& "))
        except ValueError:
            return False
    return words[-3:-2] == ["hook"] and _is_teamlore_alone(words[:-3])


def _elements(document: JsonDocument, keys: Keys) -> list[Keys]:
    found = document.get(keys)
    return [(*keys, index) for index in range(len(found))] if isinstance(found, list) else []


def _set(document: JsonDocument, keys: Keys, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if value is None:
            document.remove((*keys, name))
        else:
            document.put((*keys, name), value)


def _is_teamlore_alone(words: list[str]) -> bool:
    """Say whether the words name the program as setup does, with no wrapper of the user's."""
    is_script = len(words) == 1 and re.search(r"(?:^|[/\\])teamlore(?:\.exe)?$", words[0])
    return bool(is_script) or words[1:] == ["-P", "-m", "teamlore"]
