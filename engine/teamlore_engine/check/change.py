"""The change that is being checked, and how much of it is read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from teamlore_core.diffs import FileDiff, Hunk, parse_diff
from teamlore_core.errors import Invalid
from teamlore_core.models.check import CheckRequest
from teamlore_core.paths import normal_path
from teamlore_core.redaction import redact_credentials
from teamlore_engine.check.source import is_generated, is_prose

_MOST_FILES = 25_000
_MOST_CHARS = 1_500_000
_LINE_CHARS = 400
# What a line costs beyond its length, so that a flood of empty ones is bounded too.
_LINE_COST = 20


@dataclass(frozen=True)
class Change:
    """`files` has one with no hunks for each path that was only listed. `code` may be skimmed."""

    files: list[FileDiff]
    code: list[FileDiff]
    skimmed: frozenset[str]
    warnings: list[str]

    @cached_property
    def by_path(self) -> dict[str, FileDiff]:
        """The files under their old names and their new ones."""
        return {path: file for file in self.files for path in (file.old, file.new) if path}

    @cached_property
    def added(self) -> frozenset[str]:
        return self._lines("+")

    @cached_property
    def removed(self) -> frozenset[str]:
        return self._lines("-")

    def adds(self, line: str) -> bool:
        return line[:_LINE_CHARS].strip() in self.added

    def _lines(self, sign: str) -> frozenset[str]:
        """Skimmed lines count too, or a move would look like a deletion."""
        lines = (line for file in self.files for line in file.signed(sign))
        return frozenset(line[:_LINE_CHARS].strip() for line in lines)


def read_change(request: CheckRequest) -> Change:
    if request.diff is None and request.files is None:
        raise Invalid("Send the change as `diff`, or its paths as `files`.")
    files = parse_diff(request.diff or "")
    known = {path for file in files for path in (file.old, file.new)}
    listed = dict.fromkeys(normal_path(path) for path in request.files or () if path.strip())
    files += [FileDiff(path, path) for path in listed if path not in known]
    warnings = []
    if len(files) > _MOST_FILES:
        warnings.append(f"Only the first {_MOST_FILES:,} of {len(files):,} files were checked.")
        del files[_MOST_FILES:]
    code, skimmed = _within_budget(
        [f for f in files if f.hunks and not (is_prose(f.path) or is_generated(f.path))]
    )
    if skimmed:
        warnings.append(
            f"The diff is large, so {len(skimmed):,} of its files, such as "
            f"{redact_credentials(skimmed[-1])}, were skimmed: their paths were checked, "
            "but only their first lines."
        )
    return Change(files, code, frozenset(skimmed), warnings)


def _within_budget(files: list[FileDiff]) -> tuple[list[FileDiff], list[str]]:
    """Give each file an equal share of what smaller ones leave, so a huge one hides no other."""
    costs = [sum(_cost(line) for hunk in file.hunks for line in hunk.lines) for file in files]
    read, skimmed, left = list(files), [], _MOST_CHARS
    for done, at in enumerate(sorted(range(len(files)), key=costs.__getitem__)):
        share = left // (len(files) - done)
        read[at] = replace(files[at], hunks=list(_first_hunks(files[at], share)))
        left -= min(share, costs[at])
        if costs[at] > share:
            skimmed.append(files[at].path)
    return read, skimmed


def _first_hunks(file: FileDiff, budget: int) -> Iterator[Hunk]:
    for hunk in file.hunks:
        lines = []
        for line in hunk.lines:
            if (budget := budget - _cost(line)) < 0:
                break
            lines.append(line[: _LINE_CHARS + 1])
        if lines:
            yield replace(hunk, heading=hunk.heading[:_LINE_CHARS], lines=lines)


def _cost(line: str) -> int:
    return min(len(line), _LINE_CHARS) + _LINE_COST
