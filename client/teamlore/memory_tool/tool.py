"""The six commands of `memory_20250818`."""

from collections.abc import Mapping
from typing import get_args

from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool
from anthropic.types import beta

from teamlore.memory_tool import edits, views
from teamlore.memory_tool.arguments import (
    ROOT,
    checked_path,
    is_within,
    line_argument,
    path_argument,
    range_argument,
    text_argument,
)
from teamlore.memory_tool.files import Changed, Files, missing
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid
from teamlore_core.models.memories import Memory, SavedMemory, Scope

_COMMANDS = ("view", "create", "str_replace", "insert", "delete", "rename")


class MemoryTool(BetaAbstractMemoryTool):
    """Keeps Claude's memory files in a namespace: for the user alone, or in a wider `scope`.

    Without a `client`, it finds a server as the command does.
    """

    def __init__(
        self,
        namespace: str,
        client: Client | None = None,
        scope: Scope = "personal",
        *,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        if scope not in get_args(Scope):
            raise Invalid(f"The scope must be one of {', '.join(get_args(Scope))}, not {scope!r}.")
        super().__init__(cache_control=cache_control)
        self._files = Files(client or Client(), namespace, scope)

    def call(self, input: object) -> BetaFunctionToolResultType:
        if not isinstance(input, Mapping) or input.get("command") not in _COMMANDS:
            raise ToolError(f"`command` must be one of {', '.join(_COMMANDS)}.")
        return super().call(input)

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        path, span = path_argument(command, "path"), range_argument(command, "view_range")
        if path != ROOT and (file := self._files.file(path)):
            return views.file_view(path, file.content, span)
        files = self._files.under(path)
        if not files and path != ROOT:
            raise missing(path)
        return views.directory_view(path, {name: each.content for name, each in files.items()})

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        path, text = path_argument(command, "path"), text_argument(command, "file_text")
        self._files.require_room(path)
        saved = self._files.create(path, text)
        return f"File created successfully at: {path}{_masking_note(text, saved)}"

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        path = path_argument(command, "path")
        old, new = text_argument(command, "old_str"), text_argument(command, "new_str", default="")
        before, saved = self._files.edit(path, lambda text: edits.replaced(text, old, new)[0])
        text, line = edits.replaced(before, old, new)
        header = f"The memory file has been edited.{_masking_note(text, saved)}"
        return views.snippet(header, saved.content, line, line + new.count("\n"))

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        path, after = path_argument(command, "path"), line_argument(command, "insert_line")
        addition = text_argument(command, "insert_text")
        before, saved = self._files.edit(path, lambda text: edits.inserted(text, after, addition))
        text = edits.inserted(before, after, addition)
        return f"The file {path} has been edited.{_masking_note(text, saved)}"

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        path = path_argument(command, "path")
        for file in self._existing(path).values():
            self._files.remove(file)
        return f"Successfully deleted {path}"

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        old, new = path_argument(command, "old_path"), path_argument(command, "new_path")
        files = self._existing(old)
        if new == ROOT or self._files.at(new):
            raise ToolError(f"The destination {new} already exists.")
        if is_within(new, old):
            raise ToolError(f"Cannot move {old} into itself.")
        self._files.require_room(new)
        copies = {checked_path(new + path[len(old) :]): file for path, file in files.items()}
        # All are copied before any is removed, so that one side is whole at every moment.
        whole = old
        try:
            for path, file in copies.items():
                self._files.create(path, file.content)
            whole = new
            for file in files.values():
                self._files.remove(file, if_unchanged=True)
        except Changed as error:
            raise ToolError(
                f"Someone edited {file.ref} during the rename, so it stays. Every file was copied "
                f"to {new}, but without that edit."
            ) from error
        except ToolError as error:
            raise ToolError(f"{error} The rename stopped; every file is at {whole}.") from error
        return f"Successfully renamed {old} to {new}"

    def clear_all_memory(self) -> str:
        for file in self._files.under(ROOT).values():
            self._files.remove(file)
        return "All memory cleared"

    def _existing(self, path: str) -> dict[str, Memory]:
        if path == ROOT:
            raise ToolError(f"The directory {ROOT} itself cannot be deleted or renamed.")
        if files := self._files.at(path):
            return files
        raise missing(path)


def _masking_note(sent: str, saved: SavedMemory) -> str:
    is_whole = sent == saved.content
    return "" if is_whole else "\nSecrets, personal data or private text in it were masked."
