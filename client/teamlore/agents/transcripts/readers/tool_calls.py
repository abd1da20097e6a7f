"""Joins tool calls with their results, and works out what each call does."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast, get_args

from msgspec import structs

from teamlore.agents.transcripts import shell
from teamlore.agents.transcripts.events import Action, Event, EventFields, ToolCall
from teamlore.agents.transcripts.paths import resolved
from teamlore.agents.transcripts.readers.messages import split_output
from teamlore.agents.transcripts.readers.records import Record, string
from teamlore_core.models.tasks import Todo, TodoStatus
from teamlore_core.privacy import without_private

_TOOLS: dict[Action, str] = {
    "read": "Read NotebookRead read_file view_image",
    "search": "Grep Glob LS grep_files list_dir",
    "edit": "Edit MultiEdit Write NotebookEdit apply_patch",
    "shell": "Bash PowerShell shell shell_command exec_command local_shell container.exec",
    "todos": "TodoWrite TaskCreate TaskUpdate TaskList TaskGet update_plan",
}
_ACTIONS = {tool: action for action, tools in _TOOLS.items() for tool in tools.split()}
_PATH_KEYS = ("file_path", "notebook_path", "path", "dir_path")
_MEMORY_TOOL = re.compile(r"teamlore|^memory$", re.IGNORECASE)
_BACKGROUNDED = re.compile(r"Command .{0,120}background")
_TASK_NUMBER = re.compile(r"#(\w+)")


class PendingCalls:
    """The calls that await their results, and the todo list that the answered ones have built."""

    def __init__(self) -> None:
        self._waiting: dict[str, tuple[ToolCall, Record]] = {}
        self._tasks: dict[str, Todo] = {}

    def begin(self, key: str, tool: str, arguments: Record, fields: EventFields) -> None:
        arguments = Record(_without_private_parts(arguments))
        self._waiting[key] = (_parse_call(tool, arguments, fields), arguments)

    def is_command(self, key: str) -> bool:
        return key in self._waiting and self._waiting[key][0].action == "shell"

    def finish(
        self, key: str, output: str, succeeded: bool | None, now: EventFields
    ) -> list[Event]:
        if key not in self._waiting:
            return []
        call, arguments = self._waiting.pop(key)
        output, reminders = split_output(output, now)
        # The result of a command in the background says only that it has started.
        if succeeded and (arguments.get("run_in_background") or _BACKGROUNDED.match(output)):
            succeeded = None
        call = replace(call, output=output, succeeded=succeeded, line=now["line"])
        if call.action == "todos" and succeeded is not False:
            call = replace(call, todos=self._todos_after(call, arguments))
        return [call, *reminders]

    def unanswered(self) -> Iterator[ToolCall]:
        return (call for call, _ in self._waiting.values())

    def _todos_after(self, call: ToolCall, arguments: Record) -> tuple[Todo, ...] | None:
        if call.tool in ("TodoWrite", "update_plan"):
            listed = map(_todo, arguments.children("todos") or arguments.children("plan"))
            return tuple(todo for todo in listed if todo.content)
        key = str(arguments.get("taskId"))
        if call.tool == "TaskCreate":
            numbered = _TASK_NUMBER.search(call.output)
            self._tasks[numbered[1] if numbered else str(len(self._tasks) + 1)] = _todo(arguments)
        elif call.tool != "TaskUpdate" or key not in self._tasks:
            return None
        elif arguments.get("status") == "deleted":
            del self._tasks[key]
        else:
            self._tasks[key] = _todo(Record(structs.asdict(self._tasks[key]) | arguments))
        return tuple(todo for todo in self._tasks.values() if todo.content)


def _parse_call(tool: str, arguments: Record, fields: EventFields) -> ToolCall:
    action = "memory" if _MEMORY_TOOL.search(tool) else _ACTIONS.get(tool, "other")
    written, cwd = json.dumps(arguments, ensure_ascii=False), fields.get("cwd")
    call = ToolCall(tool=tool, action=action, arguments=written, workdir=cwd, **fields)
    if action == "shell":
        folder = arguments.string("workdir", "working_directory")
        workdir = resolved(folder, cwd) if folder else cwd
        return shell.classify(replace(call, command=_command(arguments), workdir=workdir))
    if tool == "apply_patch":
        return replace(call, paths=shell.patched_files(arguments.string("input"), cwd))
    named = filter(None, map(arguments.string, _PATH_KEYS))
    first, count = max(1, arguments.number("offset")), arguments.number("limit")
    return replace(
        call,
        paths=tuple(resolved(path, cwd) for path in named),
        line_range=(first, first + count - 1) if action == "read" and count > 0 else None,
        pattern=arguments.string("pattern") or None,
        in_text=tool in ("Grep", "grep_files"),
    )


def _command(arguments: Record) -> str:
    given = arguments.get("command") or arguments.get("cmd")
    if not isinstance(given, list):
        return string(given)
    words = [string(word) for word in given]
    is_script = words[-2:-1] in (["-c"], ["-lc"], ["-Command"], ["/c"])
    return words[-1] if is_script and "python" not in words[0] else shlex.join(words)


def _todo(fields: Record) -> Todo:
    content, status = fields.string("subject", "step", "content"), fields.get("status")
    known = status if status in get_args(TodoStatus) else "pending"
    return Todo(content=content.strip(), status=cast(TodoStatus, known))


def _without_private_parts(value: Any) -> Any:
    if isinstance(value, dict):
        return {string(key): _without_private_parts(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_without_private_parts(each) for each in value]
    return without_private(string(value)) if isinstance(value, str) else value
