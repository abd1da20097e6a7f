"""The rules for `governed` findings: a current decision covers a changed file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from teamlore_core.diffs import FileDiff
from teamlore_engine.check.change import Outline
from teamlore_engine.check.rules import Match, RuleInput
from teamlore_engine.check.source import code_lines, is_prose
from teamlore_engine.check.terms import words_in
from teamlore_engine.codemap.anchors import Anchored
from teamlore_engine.codemap.map import last_name, spellings

# A name may add one word to the subject, as `infra-security-groups` does to "security groups".
_LONGEST_NAME = 3
# Such a record tells of work that was done once, and sets no rule for later.
_ONE_OFF = re.compile(r"(?i)[\W\d]*(?:remove|delete|merge|combine|move|migrate|rename)\b")


def by_anchor(given: RuleInput) -> Iterator[Match]:
    """Match the decisions that are anchored on a changed file, or on a changed symbol in it."""
    for each in given.anchored:
        record, anchor, file = each.record, each.anchor, given.change.by_path[each.path]
        if not record.is_decision or (anchor.origin != "stated" and is_prose(each.path)):
            continue
        line = file.hunks[0].first_change if file.hunks and file.new else None
        if anchor.symbol and (outline := given.change.outlines.get(each.path)):
            changes = (definition.changed_at for definition in outline.named(anchor.symbol))
            changed_at = next(filter(None, changes), None)
            if not (changed_at or _may_be_changed(each, outline, given)):
                continue
            line = line and (changed_at or line)
        how = "which came in one commit with it" if anchor.origin == "touched" else "its anchor"
        keyword = anchor.symbol or last_name(anchor.path)
        yield Match("governed", record, file.path, f"Touches `{anchor}`, {how}", line, keyword)


def by_subject(given: RuleInput) -> Iterator[Match]:
    """Match a record without anchors to new code on its subject, in a file or folder named for it.

    The name alone is not enough: most changes there are upkeep that no decision bears on.
    """
    files = {file.path: file for file in given.change.code}
    named = _by_pair_of_words(files)
    for record in given.decisions:
        if not record.title or record.files or _ONE_OFF.match(record.title):
            continue
        for pair in pairwise(words_in(record.title)):
            for path, name in named.get(pair, {}).items():
                added = _lines_naming(pair, files[path], "+")
                if len(added) > len(_lines_naming(pair, files[path], "-")):
                    summary = f"Adds to `{name}`, the subject of its title"
                    yield Match("governed", record, path, summary, added[0])


def _lines_naming(pair: tuple[str, str], file: FileDiff, sign: str) -> list[int]:
    lines = (line for hunk in file.hunks for line in code_lines(hunk, sign))
    return [number for number, _, code in lines if pair in pairwise(words_in(code))]


def _by_pair_of_words(paths: Iterable[str]) -> dict[tuple[str, str], dict[str, str]]:
    """File each path under the last two words of its own name, and of each folder's."""
    by_name = defaultdict(list)
    for path in paths:
        for name in posixpath.splitext(path)[0].split("/"):
            by_name[name].append(path)
    named: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name, held in by_name.items():
        if 2 <= len(words := words_in(name)) <= _LONGEST_NAME:
            named[words[-2], words[-1]] |= dict.fromkeys(held, name)
    return named


def _may_be_changed(found: Anchored, outline: Outline, given: RuleInput) -> bool:
    """Say whether the symbol may hold changed lines that went unread, or could not be placed."""
    if found.path in given.change.skimmed:
        return True
    mapped = given.code_map.files.get(found.path)
    exports = mapped.exports if mapped else []
    own = next((each for each in exports if found.anchor.symbol in spellings(each.name)), None)
    if own is None:
        has_heading = any(each.sign is None for each in outline.definitions)
        return bool(outline.unplaced_lines) and not has_heading
    later = (e.line for e in exports if e.line > own.line and not e.name.startswith(f"{own.name}."))
    end = min(later, default=float("inf"))
    return any(own.line <= line < end for line in outline.unplaced_lines)
