"""The entry that has a tool start `teamlore mcp`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from teamlore.agents.setup.document import Document, Keys
from teamlore.agents.setup.json_editor import JsonDocument
from teamlore.agents.setup.program import Program, is_teamlore_alone


@dataclass(frozen=True)
class McpFormat:
    """Of `files`, those that exist are edited, or else the first is created."""

    files: Callable[[], list[Path]]
    servers: Keys = ("mcpServers",)
    document: type[Document] = JsonDocument
    fields: Mapping[str, Any] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()
    command_is_list: bool = False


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
            # Only the program's place is ours to update: the user may have added to the rest.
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
        words = words_of(entry)
        at = words.index("mcp") if "mcp" in words else 0
        is_ours = is_teamlore_alone(words[:at]) and words[at + 1 : at + 3] == ["--tool", self.tool]
        return words[at:] if is_ours else []


def words_of(entry: Any) -> list[str]:
    """Return the `command` and `args` of a server or a hook, whatever the user has put there."""
    parts = (entry.get("command"), entry.get("args")) if isinstance(entry, dict) else ()
    words = (word for part in parts for word in (part if isinstance(part, list) else [part]))
    return [str(word) for word in words if word is not None]
