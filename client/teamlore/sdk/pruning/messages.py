"""Reads Anthropic messages, OpenAI chat messages and Responses items, and counts their tokens."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from teamlore_core.errors import Invalid

Speaker = Literal["system", "user", "model", "tool"]
Fields = dict[str, Any]
Count = Callable[[str], int]

THINKING = frozenset({"thinking", "redacted_thinking"})

# An attachment costs by its pixels or pages, which the length of its encoding does not tell.
_ATTACHMENT_TOKENS = 1_600
_CHARS_PER_ENCRYPTED_TOKEN = 6
_ATTACHMENTS = frozenset(
    {"image", "image_url", "input_image", "computer_screenshot", "image_generation_call"}
    | {"file", "input_file", "input_audio", "base64", "url"}
)
_UNCOUNTED_FIELDS = frozenset({"role", "type", "status", "signature", "cache_control"})
_SPEAKERS: dict[str, Speaker] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "model",
    "tool": "tool",
    "function": "tool",
}
_TEXTS = frozenset({"text", "input_text", "output_text"})
_REPLACEABLE_PARTS = _TEXTS | _ATTACHMENTS | {"document", "search_result"}
# Other outputs, such as a screenshot's, have a shape of their own and cannot be plain text.
_TEXT_OUTPUTS = frozenset(
    {"tool_result", "function_call_output", "custom_tool_call_output", "local_shell_call_output"}
)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str


@dataclass(eq=False)
class ToolOutput:
    """A tool's result, which is `holder[key]` within the `fields` of its message."""

    message: "Message"
    call_id: str
    holder: Fields
    key: str
    may_be_text: bool

    @property
    def content(self) -> object:
        return self.holder.get(self.key)

    @property
    def text(self) -> str:
        return _text_of(self.content)

    @property
    def is_replaceable(self) -> bool:
        return self.may_be_text and _kinds_of(self.content) <= _REPLACEABLE_PARTS


class Message:
    """One message or item. `fields` is a copy, so the caller's own is never changed."""

    def __init__(self, index: int, original: object) -> None:
        self.index, self.fields = index, plain(original)
        if fault := _fault_in(self.fields):
            raise Invalid(f"The message at index {index} {fault}.")
        role, content = self.fields.get("role"), self.fields.get("content")
        self.kinds = _kinds_of([self.fields]) | _kinds_of(content)
        self.calls, self.outputs = list(_calls_in(self.fields)), list(_outputs_in(self))
        self.speaker: Speaker = _SPEAKERS[role] if role else "model"
        self.prose = _text_of(content) if role and self.speaker != "tool" else ""
        if self.outputs and (self.speaker == "user" or not (role or self.calls)):
            self.speaker = "tool"
        # Anthropic lets a user's words follow tool results in one message.
        self.has_request = self.speaker == "user" or (self.speaker == "tool" and bool(self.prose))

    def remove_thinking(self) -> None:
        content = self.fields["content"]
        self.fields["content"] = [part for part in content if not _kinds_of([part]) & THINKING]

    @property
    def has_thinking(self) -> bool:
        return bool(_kinds_of(self.fields.get("content")) & THINKING)


def measure(value: Any, count: Count) -> int:
    """Count what the model reads of a message, or of any part of one."""
    if isinstance(value, str):
        return count(value)
    if isinstance(value, list):
        return sum(measure(each, count) for each in value)
    if not isinstance(value, dict):
        return 0
    kind = str(value.get("type"))
    if kind in _ATTACHMENTS:
        return _ATTACHMENT_TOKENS
    return sum(_measure_field(kind, name, each, count) for name, each in value.items())


def plain(value: Any) -> Any:
    """Copy a value, with an SDK's objects as the dictionaries that the SDK would send."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False)
    if hasattr(value, "to_dict"):
        return plain(value.to_dict())
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return value


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)


def _fault_in(fields: Any) -> str | None:
    if not isinstance(fields, dict):
        return f"is of the type {type(fields).__name__}, not an object"
    role = fields.get("role")
    if role is None and ("message" in fields or "payload" in fields):
        return "is a log record; give the messages within it, as they are sent to the model"
    if role is None and not (fields.get("type") or fields.get("id")):
        return "has neither `role` nor `type`"
    if role is not None and str(role) not in _SPEAKERS:
        return f"has the role {role!r}, which is none of {', '.join(_SPEAKERS)}"
    if not isinstance(fields.get("content"), str | list | None):
        return "has a `content` that is neither text nor a list"
    return None


def _calls_in(fields: Fields) -> Iterator[ToolCall]:
    for block in _parts(fields.get("content")):
        if str(block.get("type")).endswith("tool_use"):
            yield _call(block.get("id"), block)
    for call in _parts(fields.get("tool_calls")):
        for details in _parts([call.get("function") or call.get("custom") or {}]):
            yield _call(call.get("id"), details)
    for details in _parts([fields.get("function_call")]):
        yield _call(details.get("name"), details)
    kind = str(fields.get("type"))
    if kind == "mcp_approval_request":
        yield _call(fields.get("id"), fields)
    elif (fields.get("call_id") or kind.endswith("_call")) and not kind.endswith("_output"):
        yield _call(fields.get("call_id") or fields.get("id"), fields)


def _call(call_id: object, details: Fields) -> ToolCall:
    stated = (details[key] for key in ("input", "arguments", "action") if key in details)
    arguments = next(stated, details)
    if isinstance(arguments, str):
        with suppress(ValueError):  # So that spacing and the order of keys hide no duplicate.
            arguments = json.loads(arguments)
    name = details.get("name") or details.get("type")
    return ToolCall(str(call_id), str(name), as_text(arguments))


def _outputs_in(message: Message) -> Iterator[ToolOutput]:
    fields, kind = message.fields, str(message.fields.get("type"))
    for block in _parts(fields.get("content")):
        if call_id := block.get("tool_use_id"):
            may_be_text = str(block.get("type")) in _TEXT_OUTPUTS
            yield ToolOutput(message, str(call_id), block, "content", may_be_text)
    if fields.get("role") in ("tool", "function"):
        call_id = fields.get("tool_call_id") or fields.get("name")
        yield ToolOutput(message, str(call_id), fields, "content", may_be_text=True)
    elif call_id := fields.get("approval_request_id"):
        yield ToolOutput(message, str(call_id), fields, "output", may_be_text=False)
    elif kind.endswith("_output"):
        call_id = fields.get("call_id") or fields.get("id")
        yield ToolOutput(message, str(call_id), fields, "output", kind in _TEXT_OUTPUTS)


def _parts(content: object) -> list[Fields]:
    return [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []


def _kinds_of(content: object) -> set[str]:
    return {str(part.get("type")) for part in _parts(content)}


def _text_of(content: object) -> str:
    if isinstance(content, str):
        return content
    texts = (part.get("text") for part in _parts(content) if str(part.get("type")) in _TEXTS)
    return "\n".join(text for text in texts if isinstance(text, str))


def _measure_field(kind: str, name: str, value: Any, count: Count) -> int:
    if value is None or name in _UNCOUNTED_FIELDS:
        return 0
    if name == "encrypted_content" or (kind, name) == ("redacted_thinking", "data"):
        return len(str(value)) // _CHARS_PER_ENCRYPTED_TOKEN
    if name in ("input", "arguments"):
        return count(as_text(value))
    return measure(value, count)
