"""Finds where a change breaks the rules that memories carry.

A change is blamed only for what it does itself, so a rule can be added to code that breaks it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from teamlore_core import rules
from teamlore_core.diffs import FileDiff
from teamlore_core.models.rules import CheckRule
from teamlore_core.paths import path_covers
from teamlore_engine.check.change import Change
from teamlore_engine.check.matches import Match
from teamlore_graph.records import Record

_LINE_CHARS = 120


def broken(change: Change, records: Iterable[Record], *, is_partial: bool) -> Iterator[list[Match]]:
    """Yield the matches of each rule that is broken. In part of a change, a file may yet follow."""
    for record in records:
        for rule in record.check_rules:
            files = [file for file in change.files if rules.applies_to(rule, file.path)]
            if rule.kind.startswith("forbid_"):
                matches = list(_forbidden(record, rule, files))
            elif rule.kind == "require_change":
                matches = [] if is_partial else list(_alone(record, rule, files, change))
            else:
                matches = list(_lacking(record, rule, files))
            yield from ([each for each in matches if each.blocking == b] for b in (True, False))


def is_waived(files: Iterable[FileDiff]) -> bool:
    """What concerns no single line is waived by a comment that is added anywhere in its files."""
    return any(rules.is_waiver(line) for file in files for line in file.signed("+"))


def _forbidden(record: Record, rule: CheckRule, files: Sequence[FileDiff]) -> Iterator[Match]:
    """A line that only moved is no new use, nor is one that takes another's place in its file."""
    removed = [
        [text.strip() for h in f.hunks for _, text in rules.matching_lines(rule, f.path, h, "-")]
        for f in files
    ]
    added = [
        [line for hunk in file.hunks for line in rules.forbidden_lines(rule, file.path, hunk)]
        for file in files
    ]
    new_texts = Counter(text.strip() for lines in added for _, text in lines)
    moved = Counter(text for texts in removed for text in texts) & new_texts
    arriving = moved.copy()
    for file, gone, lines in zip(files, removed, added, strict=True):
        new = [line for line in lines if not _take(arriving, line[1].strip())]
        replaced = sum(not _take(moved, text) for text in gone)
        for number, text in new[replaced:]:
            yield _match(record, rule, file, f"Adds `{text.strip()[:_LINE_CHARS]}`", number)


def _lacking(record: Record, rule: CheckRule, files: Sequence[FileDiff]) -> Iterator[Match]:
    for file in files:
        if not (file.new and file.hunks) or is_waived([file]):
            continue
        if rules.is_found_in(rule, file.path, file.shown("+")):
            continue
        if file.hunks[0].old_start == 0:
            yield _match(record, rule, file, "Adds a file that lacks it", 1)
        elif rules.is_found_in(rule, file.path, file.shown("-")):
            # The rest of the file may have it too. Only the client can tell.
            summary = "Removes what the file must have"
            yield _match(record, rule, file, summary, file.first_change, blocking=False)


def _alone(
    record: Record, rule: CheckRule, files: Sequence[FileDiff], change: Change
) -> Iterator[Match]:
    if not (any(path_covers(rule.value, path) for path in change.by_path) or is_waived(files)):
        summary = f"Leaves `{rule.value}` unchanged"
        yield from (_match(record, rule, file, summary, file.first_change) for file in files)


def _take(counts: Counter[str], text: str) -> bool:
    """Use up one of the text's count, and say whether there was one."""
    counts[text] -= 1
    return counts[text] >= 0


def _match(
    record: Record,
    rule: CheckRule,
    file: FileDiff,
    summary: str,
    line: int | None,
    *,
    blocking: bool = True,
) -> Match:
    quote = rule.message
    return Match(
        "rule", record, file.path, summary, line, sentence=quote, rule=rule, blocking=blocking
    )
