"""Tries rules against the files on this machine."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from msgspec import Struct

from teamlore.local.codemap.files import list_files, text_of
from teamlore.local.file_kinds import is_for_secrets
from teamlore_core.diffs import Hunk
from teamlore_core.errors import Invalid
from teamlore_core.models.rules import CheckRule
from teamlore_core.redaction import redact_credentials
from teamlore_core.rules import applies_to, forbidden_lines, is_found_in, is_waiver
from teamlore_core.text import clip

_LINE_CHARS = 160


class Violation(Struct):
    """`line` is None where a file lacks what the rule requires."""

    file: str
    line: int | None
    text: str


class Trial(Struct):
    """`files` counts those that the rule applies to."""

    rule: CheckRule
    files: int
    violations: list[Violation]


def try_rules(folder: Path, rules: Sequence[CheckRule]) -> Iterator[Trial]:
    """Find where the files break each rule now. Only a change can break `require_change`."""
    listing = list_files(folder)
    present, read = sorted(listing.refs - listing.absent), cache(partial(read_source, listing.root))
    for rule in rules:
        paths = [path for path in present if applies_to(rule, path)]
        texts = ((path, read(path)) for path in paths if rule.kind != "require_change")
        found = [each for path, text in texts if text for each in _in_file(rule, path, text)]
        yield Trial(rule, len(paths), found)


def read_source(root: Path, path: str) -> str | None:
    """Return None for a file that is secret, missing or no text."""
    with suppress(OSError, Invalid):
        return None if is_for_secrets(path) else text_of(root / path)
    return None


def _in_file(rule: CheckRule, path: str, text: str) -> Iterator[Violation]:
    if rule.kind.startswith("forbid_"):
        for number, line in forbidden_lines(rule, path, Hunk.adding(text)):
            yield Violation(path, number, clip(redact_credentials(line), _LINE_CHARS))
    elif not (is_found_in(rule, path, text) or is_waiver(text)):
        yield Violation(path, None, f"lacks `{rule.value}`")
