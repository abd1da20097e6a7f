"""What happened in a session, in the same terms whichever tool recorded it.

No event holds text that was marked `<private>`.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypedDict

from teamlore_core.models.tasks import Todo

Action = Literal["read", "search", "edit", "shell", "todos", "memory", "other"]


class EventFields(TypedDict, total=False):
    """The fields of `Event`, which a reader passes on to each event that it makes."""

    line: int
    at: datetime | None
    cwd: str | None
    session: str | None
    in_subagent: bool


@dataclass(frozen=True, kw_only=True)
class Event:
    """`line` is the line of the log at which the event was complete. `cwd` uses `/`."""

    line: int = 0
    at: datetime | None = None
    cwd: str | None = None
    session: str | None = None
    in_subagent: bool = False


@dataclass(frozen=True, kw_only=True)
class Prompt(Event):
    """What the user typed or, in a sub-agent, what its parent asked of it.

    `private_words` are the names and codes in its private parts, which an agent may repeat.
    """

    text: str
    private_words: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Reply(Event):
    """What the agent said or, with `is_thought`, thought."""

    text: str
    is_thought: bool = False


@dataclass(frozen=True, kw_only=True)
class Boilerplate(Event):
    """Text that neither side wrote for this task. `notes` are those that Teamlore injected."""

    text: str
    kind: Literal["system", "notes"] = "system"


@dataclass(frozen=True, kw_only=True)
class Usage(Event):
    """The provider's count for one request. `input_tokens` includes the cached ones."""

    input_tokens: int
    output_tokens: int


@dataclass(frozen=True, kw_only=True)
class ToolCall(Event):
    """A call with its result. `succeeded` is None if the log does not say, or not yet.

    `paths` use `/`, and are absolute where the log names a working folder. `pattern` is what
    a search looked for: in the files' text if `in_text`, or else in their names.
    """

    tool: str
    action: Action
    arguments: str = ""
    output: str = ""
    succeeded: bool | None = None
    paths: tuple[str, ...] = ()
    line_range: tuple[int, int] | None = None
    command: str | None = None
    # Where it ran: `cwd`, unless the call names another folder.
    workdir: str | None = None
    pattern: str | None = None
    in_text: bool = False
    # The whole list as it stands after the call.
    todos: tuple[Todo, ...] | None = None
    # Of an edit: the tool's own words for it, and whether it takes an earlier one back.
    summary: str | None = None
    reverts: bool = False
