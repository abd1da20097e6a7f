"""The front matter of a rules file, as agents read it: loosely, for `globs: *.ts` is not YAML.

Hooks call this, so it imports little.
"""

import re

# Prose between two rules is not front matter, so it must start with a key or a comment.
_FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*+\n(\s*+(?:[\w-]++:|#).*?\n)??---[ \t]*+(?:\n|\Z)", re.DOTALL
)
_FIELD = re.compile(r"^([\w-]++):(.*(?:\n[ \t-].*)*)", re.MULTILINE)
_GLOB = re.compile(r"(?:\{[^{}]*+\}|[^\s,\"'\[\]])+")
_TRUE = re.compile(r"\s*true\b", re.IGNORECASE)


class FrontMatter:
    """`body` is the text below it, or the whole of a text that has none."""

    def __init__(self, text: str) -> None:
        found = _FRONT_MATTER.match(text)
        fields = _FIELD.findall(found[1] or "") if found else []
        self._fields = {key.lower(): value for key, value in fields}
        self.body = text[found.end() :] if found else text

    @property
    def always_applies(self) -> bool:
        return _TRUE.match(self._fields.get("alwaysapply", "")) is not None

    def globs(self, *keys: str) -> list[str]:
        """Return the patterns under these keys, which are given in lower case."""
        values = (value for key, value in self._fields.items() if key in keys)
        listed = (glob for value in values for glob in _GLOB.findall(value))
        return [glob for glob in listed if glob not in ("-", "null")]
