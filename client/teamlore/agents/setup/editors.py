"""Edits JSON, JSON5 and TOML settings by key, and keeps their comments and formatting."""

import json
import re
import tomllib
from abc import ABC, abstractmethod
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from teamlore.local.json_scanner import Container, Item, Scanner
from teamlore.local.textfiles import LINE_END, usual_line_end
from teamlore_core.errors import Invalid

Keys = tuple[str | int, ...]

_INDENTED = re.compile(r"[\r\n]([ \t]+)[^\s/*]")
_TOML_ERROR = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)


class Document(ABC):
    """A settings file's text. It raises `Invalid`, with the line, if that does not parse."""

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
        """Remove a value, and any parent that it leaves empty."""

    @abstractmethod
    def _parse(self, text: str) -> Any: ...

    @abstractmethod
    def _line_of(self, keys: Keys) -> int: ...

    def _load(self, text: str) -> None:
        self._data: Any = self._parse(text)
        self.text = text


class JsonDocument(Document):
    json5 = False

    def put(self, keys: Keys, value: Any) -> None:
        if self.get(keys) == value:
            return
        if self._scanner.skip(0) == len(self.text):
            self._start_settings()
        container, item, rest = self._descend(keys)
        if item is None:
            self._append(container, rest[0], _nested(rest[1:], value))
        else:
            written = self._render(_nested(rest[1:], value), self._indent_within(container))
            self._load(self.text[: item.value_start] + written + self.text[item.end :])

    def remove(self, keys: Keys) -> None:
        container, item, _ = self._descend(keys)
        if item is None:
            return
        self._load(self._without(container, item))
        if len(keys) > 1:
            _, parent, _ = self._descend(keys[:-1])
            # A parent that still holds a comment stays.
            if parent and not self.text[parent.value_start + 1 : parent.end - 1].strip():
                self.remove(keys[:-1])

    def _parse(self, text: str) -> Any:
        self._scanner = Scanner(text, self.json5)
        return self._scanner.settings()

    def _line_of(self, keys: Keys) -> int:
        container, item, _ = self._descend(keys)
        return self._scanner.line((item or container).start)

    def _descend(self, keys: Keys) -> tuple[Container, Item | None, Keys]:
        """Follow the keys as far as they exist. Return the container, its item and the rest."""
        start = self._scanner.skip(0)
        while True:
            container = self._scanner.container(start)
            found = [item for item in container.items if item.key == keys[0]]
            if len(found) > 1:
                raise self._scanner.error(found[1].start, f"`{keys[0]}` is given twice")
            if not found or len(keys) == 1 or not isinstance(found[0].value, dict | list):
                return container, found[0] if found else None, keys
            start, keys = found[0].value_start, keys[1:]

    def _start_settings(self) -> None:
        comments_end, newline = self._scanner.skip_comments(0), usual_line_end(self.text)
        comments = self.text[:comments_end] + newline if comments_end else ""
        self._load(comments + "{}" + (self.text[comments_end:] or newline))

    def _append(self, container: Container, key: str | int, value: Any) -> None:
        text, newline = self.text, usual_line_end(self.text)
        indent = self._indent_within(container)
        label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        added = label + self._render(value, indent)
        added = " " + added if indent is None else newline + indent + added
        at = self._end_of_content(container, len(container.items))
        before, after = text[:at], text[at:]
        if not container.items:
            if not LINE_END.search(text, at, container.close):
                added += newline + self._indent_at(container.start)
        elif (last := container.items[-1]).comma is None:
            before = f"{text[: last.end]},{text[last.end : at]}"
        else:
            added += ","
        self._load(before + added + after)

    def _without(self, container: Container, item: Item) -> str:
        text, index = self.text, container.items.index(item)
        start = self._end_of_content(container, index)
        before, after = text[:start], text[item.end :]
        if item.comma is not None:
            after = text[item.end : item.comma] + text[item.comma + 1 :]
        elif index and (comma := container.items[index - 1].comma) is not None:
            before = text[:comma] + text[comma + 1 : start]
        if not re.match(r"[ \t]*[\r\n]", after) and LINE_END.search(text, start, item.start):
            before += text[start : item.start]  # Or a comment before it would swallow the rest.
        return before + after

    def _end_of_content(self, container: Container, count: int) -> int:
        """Return the offset after the first `count` items, their comma and any comments."""
        if not count:
            return self._scanner.skip_comments(container.start + 1)
        last = container.items[count - 1]
        return self._scanner.skip_comments(last.end if last.comma is None else last.comma + 1)

    def _indent_within(self, container: Container) -> str | None:
        """Return the indentation of the container's items, or None if it is on one line."""
        items, start = container.items, container.start
        if items and not LINE_END.search(self.text, start, container.close):
            return None
        if items and LINE_END.search(self.text, start, items[-1].start):
            return self._indent_at(items[-1].start)
        return self._indent_at(start) + self._indent_step()

    def _indent_at(self, at: int) -> str:
        line = self.text[max(self.text.rfind(end, 0, at) for end in "\r\n") + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _indent_step(self) -> str:
        first = _INDENTED.search(self.text)
        return first[1] if first else "  "

    def _render(self, value: Any, indent: str | None) -> str:
        if indent is None:
            return json.dumps(value)
        written = json.dumps(value, indent=self._indent_step())
        return written.replace("\n", usual_line_end(self.text) + indent)


class Json5Document(JsonDocument):
    json5 = True


class TomlDocument(Document):
    def put(self, keys: Keys, value: Any) -> None:
        if self.get(keys) == value:
            return
        if isinstance(value, dict) and self.get(keys) is None and self._append(keys, value):
            return
        tree, parent = self._open(keys[:-1])
        if isinstance(value, dict) and isinstance(parent, InlineTable):
            table = tomlkit.inline_table()
            table.update(value)
            value = table
        parent[keys[-1]] = value
        self._load(tree.as_string())

    def remove(self, keys: Keys) -> None:
        # tomlkit would delete a table with the comments after it, which belong to the next one.
        tree, table = self._open(keys)
        _empty(table)
        bare = (re.escape(str(key)) for key in keys)
        name = r"[ \t]*\.[ \t]*".join(f"(?:{key}|\"{key}\"|'{key}')" for key in bare)
        header = rf"(?m)(?:^\r?\n)?^[ \t]*\[[ \t]*{name}[ \t]*(?:\.[^\]\n]+)?\].*\n?"
        self._load(re.sub(header, "", tree.as_string()))
        if self.get(keys) is not None:
            tree, parent = self._open(keys[:-1])
            del parent[keys[-1]]
            self._load(tree.as_string())

    def _parse(self, text: str) -> Any:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            parts = _TOML_ERROR.fullmatch(str(error))
            line = (parts and parts[2]) or len(LINE_END.split(text))
            raise Invalid(f"line {line}: {parts[1] if parts else error}") from None

    def _line_of(self, keys: Keys) -> int:
        lines = enumerate(LINE_END.split(self.text), 1)
        return next((number for number, line in lines if str(keys[-1]) in line.split("#")[0]), 1)

    def _open(self, keys: Keys) -> tuple[tomlkit.TOMLDocument, Any]:
        try:
            tree = tomlkit.parse(self.text)
        except TOMLKitError as error:
            raise Invalid(str(error)) from None
        root: Any = tree
        return tree, reduce(getitem, keys, root)

    def _append(self, keys: Keys, table: dict[str, Any]) -> bool:
        """Add a table at the end of the file, unless its parent is inline and so closed."""
        newline = usual_line_end(self.text)
        gap = "" if not self.text else newline if self.text.endswith("\n") else 2 * newline
        try:
            self._load(self.text + gap + tomlkit.dumps(_nested(keys, table)).replace("\n", newline))
        except Invalid:
            return False
        return True


def _nested(keys: Keys, value: Any) -> Any:
    """Wrap a value in the objects and lists that the keys lead through."""
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def _empty(table: Any) -> None:
    for key in list(table):
        if isinstance(table[key], dict) and not isinstance(table[key], InlineTable):
            _empty(table[key])
        else:
            del table[key]
