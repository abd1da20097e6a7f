"""Reads which code a record applies to, and the rules that it sets for that code.

Each rule is parsed alone, so that one mistake costs no other rule and can be given its line.
"""

import json
import re
import textwrap
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec
import yaml

from teamlore_core import limits
from teamlore_core.decoding import normal_text
from teamlore_core.errors import Invalid
from teamlore_core.models.rules import RULE_KINDS, CheckRule
from teamlore_core.rules import validate_rule
from teamlore_core.text import clip
from teamlore_engine.documents.markup.front_matter import parse_yaml, split_front_matter

_FLAGS = re.MULTILINE | re.IGNORECASE
# A key, the rest of its line, and the lines that belong to it.
_VALUE = r"[ \t]*[:=](.*(?:\n(?:[ \t#\]].*|-(?!--).*|(?=\n)))*)"
_APPLIES_TO = re.compile(rf"^(?:appl(?:ies|y)[ _-]?to|files|paths|globs){_VALUE}", _FLAGS)
_RULES = re.compile(rf"^rule(?:s|(?=:\s*+- (?:forbid|require))){_VALUE}", _FLAGS)
_TOML_RULE = re.compile(r"^\[\[rules\]\].*((?:\n(?!\[|\+\+\+).*)*)", _FLAGS)
# A path with spaces must be quoted. A comma within braces, or brackets within a name, is its own.
_PATH = re.compile(r""""([^"\n]+)"|'([^'\n]+)'|#\s.*|((?:\{[^{}\s]*\}|\[\w+\]|[^\s,"'\[\]])+)""")
# The form that adr-kit defines.
_ENFORCEMENT = re.compile(
    r"^#+ Enforcement[ \t]*\n(?:(?!#|```).*\n)*+```json.*\n((?s:.*?))^```", _FLAGS
)
# YAML would take a glob's `*` for an alias. A list that has one is quoted whole, and split later.
_BARE_GLOB = re.compile(
    r"^(\W*(?:paths?|except|except_paths|require_change): +| +- )([^'\"\n]*\*[^'\"\n]*)$", _FLAGS
)
_RULE_CHARS = 5_000
_PATH_KEYS = {
    "paths": "paths",
    "path": "paths",
    "except": "except_paths",
    "except_paths": "except_paths",
}

# Where a rule starts in the text, and a function that returns its fields.
_Written = tuple[int, Callable[[], object]]


@dataclass
class Enforcement:
    """`errors` name the line of each rule that was refused."""

    applies_to: list[str] = field(default_factory=list)
    rules: list[CheckRule] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def read_enforcement(source: str) -> Enforcement:
    source = normal_text(source)
    front = source[: len(source) - len(split_front_matter(source)[1])]
    listed = (each for match in _APPLIES_TO.finditer(front) for each in _paths(match[1]))
    # Prose such as "all services" names no path.
    found = Enforcement([each for each in listed if re.search(r"[/*]|\.\w", each)])
    written = [*_in_front_matter(front), *_in_enforcement_section(source)]
    for count, (start, parse) in enumerate(written[: limits.RULES_PER_MEMORY + 1]):
        try:
            if count == limits.RULES_PER_MEMORY:
                raise Invalid(f"a record can have {count} rules, so no later one is either")
            found.rules.append(_rule(parse(), found.applies_to))
        except (Invalid, ValueError, yaml.YAMLError, RecursionError) as error:
            cause = clip(getattr(error, "problem", None) or str(error), 200)
            line = source.count("\n", 0, start) + 1
            found.errors.append(f"line {line}: this rule is not enforced: {cause}")
    return found


def _in_front_matter(front: str) -> Iterator[_Written]:
    for table in _TOML_RULE.finditer(front):
        yield table.start(), partial(tomllib.loads, table[1])
    for block in _RULES.finditer(front):
        text = block[1]
        if first := re.match(r"(?:[ \t]*+(?:#.*+)?\n)++( *)- ", text):
            item = re.compile(rf"^{first[1]}- .*(?:\n(?!{first[1]}- ).*)*", re.MULTILINE)
            for each in item.finditer(text):
                yield block.start(1) + each.start(), partial(_yaml_item, each[0])
        elif text.strip().lower() not in ("", "[]", "true", "false"):  # Archgate has a flag here.
            yield (
                block.start(),
                partial(_refuse, "write each rule on a line of its own, after `- `"),
            )


def _yaml_item(text: str) -> object:
    if len(text) > _RULE_CHARS:
        raise Invalid(f"it is longer than {_RULE_CHARS:,} characters")
    quoted = _BARE_GLOB.sub(lambda glob: glob[1] + json.dumps(glob[2]), textwrap.dedent(text))
    items = parse_yaml(quoted)
    return items[0] if isinstance(items, list) else items


def _in_enforcement_section(source: str) -> Iterator[_Written]:
    if not (block := _ENFORCEMENT.search(source)):
        return
    try:
        kinds = json.loads(block[1])
    except (ValueError, RecursionError) as error:
        at = block.start(1) + getattr(error, "pos", 0)
        yield at, partial(_refuse, f"the block is not JSON ({getattr(error, 'msg', 'too deep')})")
        return
    starts = (block.start(1) + each.start() for each in re.finditer(r'"pattern"\s*:', block[1]))
    for kind, entries in kinds.items() if isinstance(kinds, dict) else ():
        for entry in entries if isinstance(entries, list) else ():
            has_pattern = isinstance(entry, dict) and "pattern" in entry
            start = next(starts, block.start(1)) if has_pattern else block.start(1)
            yield start, partial(_from_adr_kit, kind, entry if has_pattern else None)


def _from_adr_kit(kind: str, entry: dict[str, Any] | None) -> object:
    if entry is None:
        raise Invalid("it has no `pattern`")
    # Its `forbid_import` is a pattern too.
    fields = {kind.replace("_import", "_pattern"): entry["pattern"]}
    fields |= {"paths": entry.get("path_glob"), "message": entry.get("message")}
    if isinstance(fields["message"], str):
        fields["message"] = clip(fields["message"], limits.EVIDENCE_CHARS)
    return {name: value for name, value in fields.items() if value is not None}


def _rule(written: object, applies_to: list[str]) -> CheckRule:
    given = written if isinstance(written, dict) else {}
    fields = {re.sub("[ -]", "_", str(key).lower()): value for key, value in given.items()}
    kinds = [kind for kind in RULE_KINDS if kind in fields]
    if len(kinds) != 1:
        raise Invalid(f"it needs exactly one of {', '.join(RULE_KINDS)}")
    # A manifest is rarely among the files that a record applies to.
    inherited = [] if kinds[0].endswith("_dependency") else applies_to[: limits.PATHS_PER_RULE]
    rule = {"kind": kinds[0], "value": fields.pop(kinds[0]), "paths": inherited}
    for key, value in fields.items():
        if key in _PATH_KEYS:
            rule[_PATH_KEYS[key]] = _paths(value) if isinstance(value, str) else value
        elif key == "message":
            rule[key] = value
        else:
            raise Invalid(f"`{key}` is unknown; a rule can have paths, except and message")
    checked = msgspec.convert(rule, CheckRule)
    validate_rule(checked)
    return checked


def _paths(text: str) -> list[str]:
    """Split a list of paths. YAML cannot, as it takes the `*` that starts a glob for an alias."""
    found = ("".join(groups) for groups in _PATH.findall(text))
    quoted_lists = (re.split(r",\s*(?![^{]{0,200}\})", each) for each in found)
    return [path for paths in quoted_lists for path in paths if path not in ("", "-")]


def _refuse(cause: str) -> object:
    raise Invalid(cause)
