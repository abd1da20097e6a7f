"""Removes the text within `<private>` tags, which must not be sent or stored anywhere."""

import re

from teamlore_core.errors import Invalid

TYPE_CHECKING = False  # Hooks import this, and `typing` is slow to import.
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

_TAG = re.compile(r"<\s*+(/?)\s*+private(\s[^<>]{0,200})?(?<!/)>", re.IGNORECASE)
# These two are compiled only for the rare text that has a tag.
_CODE = r"```(?:[^`]++|`(?!``))*+```|`[^`\n]*+`"
_GENERIC = r"(?:(?<=\w)|(?<=::))< ?Private ?>"
# Tags around one of these are a setting of Maven or MSBuild, or an example.
_NO_SECRET = frozenset({"true", "false", "…", "..."})
_WORD = re.compile(r"\w{4,}")
_LONG_WORD = 10


def without_private(text: str) -> str:
    """Remove what `<private>` tags enclose. One that is never closed hides all the rest."""
    return _PrivateParts(text).replaced("", "")


def with_private_emptied(text: str) -> str:
    """Remove private text but keep its tags, so that the server can report what was dropped."""
    return _PrivateParts(text).replaced("<private></private>", "<private>")


def leaves_private_open(text: str) -> bool:
    return _PrivateParts(text).open_from is not None


def private_words(text: str) -> frozenset[str]:
    """Return, in lower case, the names, codes and long words that only its private parts have."""
    if (kept := without_private(text)) == text:
        return frozenset()
    words = _WORD.findall(text)
    distinctive = (w for w in words if not (w.isalpha() and w.islower()) or len(w) >= _LONG_WORD)
    return frozenset(word.lower() for word in distinctive) - set(_WORD.findall(kept.lower()))


def hide_private(value: "Any", hide: "Callable[[str], str]") -> "Any":
    """Apply `hide` to all text in JSON-like data, and leave out of lists what it makes blank.

    A diff stays whole: it is not stored, and its line numbers must hold.
    """
    if isinstance(value, dict):
        return {k: each if k == "diff" else hide_private(each, hide) for k, each in value.items()}
    if isinstance(value, list | tuple):
        pairs = ((each, hide_private(each, hide)) for each in value)
        return [new for old, new in pairs if new == old or not _is_blank(new)]
    return hide(value) if isinstance(value, str) else value


def check_private_tags(fields: "Mapping[str, Any]", main: str = "content") -> None:
    """Refuse a memory whose tags are unbalanced, or whose whole text is private."""
    tags = fields.get("tags")
    texts = map(fields.get, (main, "title", "when"))
    for text in (*texts, *(tags if isinstance(tags, list) else ())):
        parts = _PrivateParts(text if isinstance(text, str) else "")
        if (is_open := parts.open_from is not None) or parts.closes_nothing:
            fault = "<private> tag is never closed" if is_open else "</private> tag is never opened"
            raise Invalid(f"A {fault}. Add the other tag or, to mention one, put it in backticks.")
    text = fields.get(main)
    if isinstance(text, str) and text.strip() and _is_blank(without_private(text)):
        raise Invalid(
            "All of its text is within <private> tags, so nothing was stored. "
            "To keep a note for yourself, save it without them in the scope `personal`."
        )


class _PrivateParts:
    """Where a text's private parts are.

    A pair of tags is private wherever it stands, code included. Only a tag without a partner, or a
    pair of which each is quoted by itself, may be something else.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._pairs: list[tuple[int, int]] = []
        opened: list[re.Match[str]] = []
        unopened: list[re.Match[str]] = []
        for tag in _TAG.finditer(text):
            if not tag[1]:
                opened.append(tag)
            elif not opened:
                unopened.append(tag)
            elif not _is_quoted(tag):
                self._add_pair(opened.pop(), tag)
            elif _is_quoted(opened[-1]):
                opened.pop()
        self.open_from = next((tag.start() for tag in self._real_tags(opened)), None)
        self.closes_nothing = bool(self._real_tags(unopened))

    def replaced(self, for_pair: str, for_rest: str) -> str:
        text = self._text[: self.open_from]
        kept, done = [], 0
        for start, end in self._pairs:
            if start < len(text):
                kept += [text[done:start], for_pair]
                done = end
        return "".join([*kept, text[done:], "" if self.open_from is None else for_rest])

    def _add_pair(self, opening: re.Match[str], closing: re.Match[str]) -> None:
        is_short = closing.start() - opening.end() < 100
        if is_short and self._text[opening.end() : closing.start()].strip().lower() in _NO_SECRET:
            return
        while self._pairs and self._pairs[-1][0] > opening.start():
            self._pairs.pop()
        self._pairs.append((opening.start(), closing.end()))

    def _real_tags(self, lone: list[re.Match[str]]) -> list[re.Match[str]]:
        """Leave out tags in code, `Key<Private>` and placeholders such as `<private key>`."""
        if not lone:
            return []
        in_code = {
            tag.start()
            for code in re.finditer(_CODE, self._text)
            for tag in _TAG.finditer(self._text, *code.span())
        }
        return [
            tag
            for tag in lone
            if tag.start() not in in_code
            and not re.compile(_GENERIC).match(self._text, tag.start())
            and ("=" in (tag[2] or "") or _is_blank(tag[2] or ""))
        ]


def _is_quoted(tag: re.Match[str]) -> bool:
    before = tag.string[max(0, tag.start() - 2) : tag.start()]
    is_after_backtick = before.endswith("`") and not before[:-1].isalnum()
    return is_after_backtick and tag.string.startswith("`", tag.end())


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value.strip()
