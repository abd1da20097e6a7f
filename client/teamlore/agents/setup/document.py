"""A settings file's text, edited by key without disturbing the rest of it."""

from abc import ABC, abstractmethod
from typing import Any

from teamlore_core.errors import Invalid

Keys = tuple[str | int, ...]


class Document(ABC):
    """Raises `Invalid`, with the line, for text that does not parse."""

    def __init__(self, text: str) -> None:
        self._load(text)

    def get(self, keys: Keys) -> Any:
        """Return the plain value at the keys, or None."""
        value = self._data
        for key in keys:
            try:
                value = value[key]
            except (LookupError, TypeError):
                return None
        return value

    def expect(self, keys: Keys, kind: type[dict[str, Any]] | type[list[Any]]) -> None:
        """Refuse a value at the keys, or on the way to them, that nothing can be added to."""
        if len(keys) > 1:
            self.expect(keys[:-1], dict)
        if not isinstance(self.get(keys), kind | None):
            name = ".".join(map(str, keys))
            shape = "a list" if kind is list else "a set of keys"
            raise Invalid(f"line {self._line_of(keys)}: `{name}` must be {shape}")

    @abstractmethod
    def put(self, keys: Keys, value: Any) -> None:
        """Set a value, adding what leads to it. A new key or index goes last."""

    @abstractmethod
    def remove(self, keys: Keys) -> None:
        """Remove a value, and whatever held nothing else."""

    @abstractmethod
    def _parse(self, text: str) -> Any: ...

    @abstractmethod
    def _line_of(self, keys: Keys) -> int: ...

    def _load(self, text: str) -> None:
        self._data: Any = self._parse(text)
        self.text = text


def nested(keys: Keys, value: Any) -> Any:
    """Wrap a value in the objects and lists that the keys lead through."""
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value
