"""Parses the YAML or TOML front matter above a document. There may be several blocks of it."""

import re
import tomllib
from collections.abc import Iterator

import yaml

_BLOCK = re.compile(
    r"\s*+(?:<!--(?:[^-]++|-(?!->))*+-->\s*+)?"
    r"(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*(?:\n|\Z)",
    re.DOTALL | re.MULTILINE,
)
_SIMPLE_FIELD = re.compile(r"^([\w -]{1,40})[:=](.*(?:\n[ \t-].*)*)", re.MULTILINE)
_COMMENT = re.compile(r"(?:^|\s)#\s.*")
# YAML would take a title for a comment, and the `Status:` line under it for a field.
_TITLE = re.compile(r"(?:\s*\n#+ .*\n\n|\s*#+ .*\n+[A-Z*-])")
_PROSE = re.compile(r"^(?![\s#\]}-]|[^:=\n]{1,40}[:=]).", re.MULTILINE)
_YAML_DEPTH = 10
_MOST_BLOCKS = 5


def split_front_matter(source: str) -> tuple[list[tuple[str, str]], str]:
    """Return the fields, and the text below them. Text between two rules is not front matter."""
    fields: list[tuple[str, str]] = []
    for _ in range(_MOST_BLOCKS):
        block = _BLOCK.match(source)
        if block is None or (values := _values(block[1], block[2])) is None:
            break
        fields += _fields(values)
        source = source[block.end() :]
    return fields, source


def _values(fence: str, source: str) -> dict[object, object] | None:
    if not source.strip():
        return {}
    if _TITLE.match(source):
        return None
    try:
        values = tomllib.loads(source) if fence == "+++" else parse_yaml(source)
    except (yaml.YAMLError, ValueError, RecursionError):
        # Typically an unquoted colon in a title, or an `@` before a name.
        found = [] if _PROSE.search(source) else _SIMPLE_FIELD.findall(source)
        values = {name: _lenient_values(value) for name, value in found}
    return values if values and isinstance(values, dict) else None


def parse_yaml(source: str) -> object:
    depth = 0
    for event in yaml.parse(source, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _YAML_DEPTH or isinstance(event, yaml.AliasEvent):
            raise yaml.YAMLError("Nesting and aliases cost far more than their length.")
    # The base loader leaves every value as written: `0012` is not octal, nor `no` false.
    return yaml.load(source, yaml.BaseLoader)


def _lenient_values(value: str) -> list[str]:
    lines = (_COMMENT.sub("", line).strip("-\"' \t") for line in value.split("\n"))
    return list(filter(None, lines))


def _fields(values: dict[object, object]) -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        if isinstance(value, dict) and "name" not in value:
            yield from ((f"{name} {key}", _flat(each)) for key, each in value.items())
        else:
            yield str(name), _flat(value)


def _flat(value: object) -> str:
    """Join a list with commas. Of a mapping, such as an author's, keep only the `name`."""
    parts = value if isinstance(value, list) else [value]
    named = (part.get("name", []) if isinstance(part, dict) else part for part in parts)
    return ", ".join(str(part) for part in named if not isinstance(part, list | dict))
