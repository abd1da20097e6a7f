"""How much of a window the parts of a request take."""

import json
from collections.abc import Callable, Mapping
from typing import Any

Count = Callable[[str], int]

# An attachment costs by its pixels or pages, which the length of its encoding does not tell.
ATTACHMENT_TOKENS = 1_600
MESSAGE_TOKENS = 4

ATTACHMENTS = frozenset(
    {"image", "image_url", "input_image", "computer_screenshot", "image_generation_call"}
    | {"file", "input_file", "input_audio", "base64", "url"}
)
_CHARS_PER_ENCRYPTED_TOKEN = 6
_UNREAD = frozenset({"role", "type", "status", "signature", "cache_control"})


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


def measure(value: Any, count: Count) -> int:
    """Count what the model reads of a message, or of any part of one."""
    if isinstance(value, str):
        return count(value)
    if isinstance(value, list):
        return sum(measure(each, count) for each in value)
    if not isinstance(value, dict):
        return 0
    kind = str(value.get("type"))
    if kind in ATTACHMENTS:
        return ATTACHMENT_TOKENS
    return sum(_measure_field(kind, name, each, count) for name, each in value.items())


def _measure_field(kind: str, name: str, value: Any, count: Count) -> int:
    if value is None or name in _UNREAD:
        return 0
    if name == "encrypted_content" or (kind, name) == ("redacted_thinking", "data"):
        return len(str(value)) // _CHARS_PER_ENCRYPTED_TOKEN
    if name in ("input", "arguments"):
        return count(as_text(value))
    return measure(value, count)
