"""The six commands of Anthropic's tool `memory_20250818`."""

from collections.abc import Mapping
from typing import TypeVar, get_args

from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool
from anthropic.types import beta

from teamlore.memory_tool.files import ROOT, Changed, Files, checked_path, is_within, missing
from teamlore.memory_tool.text import directory_view, file_view, inserted, replaced, snippet
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid
from teamlore_core.models.memories import Memory, SavedMemory, Scope

T = TypeVar("T")
_COMMANDS = ("view", "create", "str_replace", "insert", "delete", "rename")


class MemoryTool(BetaAbstractMemoryTool):
    """Keeps Claude's memory files in a namespace: for the user alone, or in a wider `scope`.

    Without a `client`, it finds a server as `teamlore` does.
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
        path, span = _path_argument(command, "path"), _range_argument(command, "view_range")
        if path != ROOT and (file := self._files.file(path)):
            return file_view(path, file.content, span)
        files = self._files.under(path)
        if not files and path != ROOT:
            raise missing(path)
        return directory_view(path, {name: each.content for name, each in files.items()})

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        path, text = _path_argument(command, "path"), _argument(command, "file_text", str)
        self._files.require_free_path(path)
        saved = self._files.create(path, text)
        return f"File created successfully at: {path}{_masking_note(text, saved)}"

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        path = _path_argument(command, "path")
        old, new = _argument(command, "old_str", str), _argument(command, "new_str", str, "")
        before, saved = self._files.edit(path, lambda text: replaced(text, old, new)[0])
        text, line = replaced(before, old, new)
        header = f"The memory file has been edited.{_masking_note(text, saved)}"
        return snippet(header, saved.content, line, line + new.count("\n"))

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        path, after = _path_argument(command, "path"), _argument(command, "insert_line", int)
        addition = _argument(command, "insert_text", str)
        before, saved = self._files.edit(path, lambda text: inserted(text, after, addition))
        text = inserted(before, after, addition)
        return f"The file {path} has been edited.{_masking_note(text, saved)}"

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        path = _path_argument(command, "path")
        for file in self._existing(path).values():
            self._files.remove(file)
        return f"Successfully deleted {path}"

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        old, new = _path_argument(command, "old_path"), _path_argument(command, "new_path")
        files = self._existing(old)
        if new == ROOT or self._files.at(new):
            raise ToolError(f"The destination {new} already exists.")
        if is_within(new, old):
            raise ToolError(f"Cannot move {old} into itself.")
        self._files.require_free_path(new)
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


# Anthropic's SDK hands over arguments just as the model wrote them, so each is checked.
def _argument(command: object, name: str, kind: type[T], default: T | None = None) -> T:
    value = getattr(command, name, None)
    if value is None:
        value = default
    if not isinstance(value, kind) or isinstance(value, bool):
        shape = "a string" if kind is str else "a whole number"
        raise ToolError(f"`{name}` must be given, as {shape}.")
    return value


def _range_argument(command: object, name: str) -> tuple[int, int] | None:
    value = getattr(command, name, None)
    if value is None:
        return None
    if not isinstance(value, list | tuple) or [type(each) for each in value] != [int, int]:
        raise ToolError(f"`{name}` must be two whole numbers, [first, last].")
    return value[0], value[1]


def _path_argument(command: object, name: str) -> str:
    return checked_path(_argument(command, name, str))
