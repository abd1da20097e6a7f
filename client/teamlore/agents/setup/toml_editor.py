"""Edits TOML in place."""

import re
import tomllib
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from teamlore.agents.setup.document import Document, Keys, nested
from teamlore.local.textfiles import LINE_END, usual_line_end
from teamlore_core.errors import Invalid

_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)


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
        name = r"[ \t]*\.[ \t]*".join(map(_spellings, keys))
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
            place = _PLACE.fullmatch(str(error))
            line = (place and place[2]) or len(LINE_END.split(text))
            raise Invalid(f"line {line}: {place[1] if place else error}") from None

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
            self._load(self.text + gap + tomlkit.dumps(nested(keys, table)).replace("\n", newline))
        except Invalid:
            return False
        return True


def _spellings(key: str | int) -> str:
    bare = re.escape(str(key))
    return f"(?:{bare}|\"{bare}\"|'{bare}')"


def _empty(table: Any) -> None:
    for key in list(table):
        if isinstance(table[key], dict) and not isinstance(table[key], InlineTable):
            _empty(table[key])
        else:
            del table[key]
