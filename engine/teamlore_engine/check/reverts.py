"""Finds the reverted changes that a change makes again, by the hashes of their lines."""

from collections.abc import Callable, Iterator

from teamlore_core.line_hashes import line_hashes
from teamlore_engine.check.change import Change
from teamlore_engine.check.matches import Match
from teamlore_engine.check.rules import is_waived
from teamlore_graph.records import Record

# A repeat has this share of the reverted lines.
_REPEATED = 0.8
# Fewer lines than this may recur by chance within other work, so they must be most of their files'.
_TELLING_LINES = 5


def repeated(change: Change, lookup: Callable[[list[int]], list[Record]]) -> Iterator[list[Match]]:
    """`lookup` returns the reverts that undid any of the lines with those hashes."""
    hashed = [(file, line_hashes(file, is_redacted=True)) for file in change.files if file.hunks]
    everything = {each for _, hashes in hashed for each in hashes}
    for revert in lookup(list(everything)):
        undone = set(revert.undone)
        shared = len(undone & everything)
        files = [(file, hashes) for file, hashes in hashed if not undone.isdisjoint(hashes)]
        is_most = 2 * shared > sum(len(hashes) for _, hashes in files)
        if shared < _REPEATED * len(undone) or not (shared >= _TELLING_LINES or is_most):
            continue
        if not is_waived(file for file, _ in files):
            summary = (
                f"Repeats {shared / len(undone):.0%} of what {(revert.ref or '')[:10]} reverted"
            )
            quote = revert.content
            yield [
                Match("dead_end", revert, f.path, summary, f.first_change, "", quote, blocking=True)
                for f, _ in files
            ]
