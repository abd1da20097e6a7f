"""Parses JSON with comments, or JSON5, and tells where in the text each member is."""

import json
import re
from dataclasses import dataclass
from typing import Any

from teamlore.local.textfiles import LINE_END
from teamlore_core.errors import Invalid

# A DOS end-of-file mark counts as space.
_GAP = re.compile(r"(?:[\s\x1a]*+(?P<comment>//[^\r\n]*+|/\*.*?\*/))*+[\s\x1a]*+", re.DOTALL)
_JSON5_STRING = re.compile(r"""(["'])((?:\\\r\n|\\.|(?!\1)[^\\\r\n])*+)\1""", re.DOTALL)
_JSON5_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|\r\n|\r|\n|(.))")
_JSON5_NUMBER = re.compile(
    r"[+-]?(?:0[xX][0-9a-fA-F]+|Infinity|NaN|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)"
)
_JSON5_KEY = re.compile(r"(?!\d)[\w$]+")
_ESCAPED = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True))
_CLOSERS = {"{": "}", "[": "]"}
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class Item:
    """A member of an object, or an element of a list, with its offsets in the text."""

    key: str | int
    value: Any
    start: int
    value_start: int
    end: int
    comma: int | None


@dataclass(frozen=True)
class Container:
    start: int
    close: int
    items: list[Item]


@dataclass(frozen=True)
class Scanner:
    text: str
    json5: bool

    def settings(self) -> dict[str, Any]:
        start = self.skip(0)
        if start == len(self.text):
            return {}
        if self.text[start] != "{":
            raise self.error(start, "expected `{`")
        try:
            value, end = self._value(start)
        except RecursionError:
            raise self.error(start, "it is nested too deeply") from None
        if self.skip(end) < len(self.text):
            raise self.error(self.skip(end), "expected nothing after the last `}`")
        return dict(value)

    def container(self, start: int) -> Container:
        closer = _CLOSERS[self.text[start]]
        items: list[Item] = []
        at = self.skip(start + 1)
        while not self.text.startswith(closer, at):
            if items and items[-1].comma is None:
                raise self.error(at, f"expected `,` or `{closer}`")
            key, value_start = self._key(at) if closer == "}" else (len(items), at)
            value, end = self._value(value_start)
            after = self.skip(end)
            comma = after if self.text.startswith(",", after) else None
            items.append(Item(key, value, at, value_start, end, comma))
            at = after if comma is None else self.skip(comma + 1)
        return Container(start, at, items)

    def skip(self, at: int) -> int:
        """Return the offset after any space and comments."""
        return self._gap(at).end()

    def skip_comments(self, at: int) -> int:
        """Like `skip`, but stop before the space that follows the last comment."""
        return max(at, self._gap(at).end("comment"))

    def line(self, at: int) -> int:
        return len(LINE_END.findall(self.text, 0, at)) + 1

    def error(self, at: int, problem: str) -> Invalid:
        return Invalid(f"line {self.line(at)}: {problem}")

    def _gap(self, at: int) -> re.Match[str]:
        gap = _GAP.match(self.text, at)
        assert gap, "the pattern matches the empty string"
        return gap

    def _key(self, at: int) -> tuple[str, int]:
        if self.json5 and (bare := _JSON5_KEY.match(self.text, at)):
            key, end = bare[0], bare.end()
        elif self.text.startswith(('"', "'") if self.json5 else '"', at):
            key, end = self._value(at)
        else:
            raise self.error(at, "expected a key in double quotes, or `}`")
        if not self.text.startswith(":", colon := self.skip(end)):
            raise self.error(colon, "expected `:`")
        return key, self.skip(colon + 1)

    def _value(self, at: int) -> tuple[Any, int]:
        if self.json5 and (scalar := self._json5_scalar(at)):
            return scalar
        try:
            # Some settings files have megabytes, nearly all of them plain JSON.
            return _DECODER.raw_decode(self.text, at)
        except ValueError:
            if self.text[at : at + 1] not in _CLOSERS:
                raise self.error(at, "expected a value") from None
        inner = self.container(at)
        members = {item.key: item.value for item in inner.items}
        return members if self.text[at] == "{" else list(members.values()), inner.close + 1

    def _json5_scalar(self, at: int) -> tuple[Any, int] | None:
        if string := _JSON5_STRING.match(self.text, at):
            units = _JSON5_ESCAPE.sub(_unescape, string[2]).encode("utf-16", "surrogatepass")
            return units.decode("utf-16", "surrogatepass"), string.end()
        if number := _JSON5_NUMBER.match(self.text, at):
            return (float.fromhex if "x" in number[0].lower() else float)(number[0]), number.end()
        return None


def _unescape(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2]:
        return chr(int(code, 16))
    return _ESCAPED.get(escape[3], escape[3]) if escape[3] else ""
