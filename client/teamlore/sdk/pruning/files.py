"""Message lists as files: a JSON list, a request body, or JSON Lines."""

import json
from dataclasses import dataclass
from typing import Any

from teamlore_core.errors import Invalid

_LIST_FIELDS = ("messages", "input")


@dataclass(frozen=True)
class MessageFile:
    """`body` is the request around the messages, if there is one."""

    messages: list[Any]
    body: dict[str, Any]
    is_lines: bool = False

    def rewritten(self, messages: list[Any]) -> str:
        """Return other messages in the form that these came in."""
        if self.is_lines:
            return "\n".join(map(json.dumps, messages))
        field = _list_field(self.body)
        return json.dumps({**self.body, field: messages} if field else messages, indent=2)


def read_messages(text: str) -> MessageFile:
    values = _json_values(text)
    if not values:
        raise Invalid("The input is empty; give a JSON list of messages, a request or JSON Lines.")
    first = values[0]
    if len(values) == 1 and isinstance(first, list):
        return MessageFile(first, {})
    if len(values) == 1 and isinstance(first, dict) and not first.keys() & {"role", "type"}:
        if field := _list_field(first):
            return MessageFile(first[field], first)
        raise Invalid("The request has no list under `messages` or `input`.")
    return MessageFile(values, {}, is_lines=True)


def _list_field(body: dict[str, Any]) -> str | None:
    return next((name for name in _LIST_FIELDS if isinstance(body.get(name), list)), None)


def _json_values(text: str) -> list[Any]:
    decoder, values, position = json.JSONDecoder(), [], 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise Invalid(f"The input is not JSON or JSON Lines. {error}.") from None
        values.append(value)
    return values
