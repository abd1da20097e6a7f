"""Edits JSON, with or without comments, in place and in the file's own style."""

import json
import re
from typing import Any

from teamlore.agents.setup.document import Document, Keys, nested
from teamlore.local.json_scanner import Container, Item, Scanner
from teamlore.local.textfiles import LINE_END, usual_line_end

_INDENTED = re.compile(r"[\r\n]([ \t]+)[^\s/*]")


class JsonDocument(Document):
    json5 = False

    def put(self, keys: Keys, value: Any) -> None:
        if self.get(keys) == value:
            return
        if self._scanner.skip(0) == len(self.text):
            self._start_settings()
        container, item, rest = self._descend(keys)
        if item is None:
            self._append(container, rest[0], nested(rest[1:], value))
        else:
            written = self._render(nested(rest[1:], value), self._indent_within(container))
            self._load(self.text[: item.value_start] + written + self.text[item.end :])

    def remove(self, keys: Keys) -> None:
        container, item, _ = self._descend(keys)
        if item is None:
            return
        self._load(self._without(container, item))
        if len(keys) > 1:
            _, parent, _ = self._descend(keys[:-1])
            # One that holds a comment stays.
            if parent and not self.text[parent.value_start + 1 : parent.end - 1].strip():
                self.remove(keys[:-1])

    @property
    def _scanner(self) -> Scanner:
        return Scanner(self.text, self.json5)

    def _parse(self, text: str) -> Any:
        return Scanner(text, self.json5).settings()

    def _line_of(self, keys: Keys) -> int:
        container, item, _ = self._descend(keys)
        return self._scanner.line((item or container).start)

    def _descend(self, keys: Keys) -> tuple[Container, Item | None, Keys]:
        """Go as deep as the text does. Return the last container, its item, and the keys left."""
        scanner = self._scanner
        start = scanner.skip(0)
        while True:
            container = scanner.container(start)
            found = [item for item in container.items if item.key == keys[0]]
            if len(found) > 1:
                raise scanner.error(found[1].start, f"`{keys[0]}` is given twice")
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
        """Return the place after the first `count` items, their comma and any comments."""
        if not count:
            return self._scanner.skip_comments(container.start + 1)
        last = container.items[count - 1]
        return self._scanner.skip_comments(last.end if last.comma is None else last.comma + 1)

    def _indent_within(self, container: Container) -> str | None:
        """Return the indentation of the container's items, or None if it is on one line."""
        if container.items and not LINE_END.search(self.text, container.start, container.close):
            return None
        if container.items and LINE_END.search(
            self.text, container.start, container.items[-1].start
        ):
            return self._indent_at(container.items[-1].start)
        return self._indent_at(container.start) + self._indent_step()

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
