"""Fingerprints the change that a revert undid, so that the check knows it when it comes back."""

import heapq
import re
from pathlib import Path

from teamlore.local.file_kinds import is_for_secrets, is_left_out
from teamlore.local.git import git
from teamlore_core import limits
from teamlore_core.diffs import parse_diff
from teamlore_core.line_hashes import line_hashes

# Only the subject counts, as a squashed branch may list a revert among its other work. Reverting a
# revert is the team's own way of trying again.
_REVERT = re.compile(
    r"(?:\w+(?:\([^()]*\))?!?: )?revert(?:s|ed|ing)?\b(?!\W*revert)", re.IGNORECASE
)
_DIFF = ("diff-tree", "-r", "--patch", "--find-renames", "--unified=0", "--no-ext-diff")


def undone_by(root: Path, commit: str, message: str) -> list[int]:
    """Return a sample of the lines that the commit undid, or none if it is no revert."""
    if not _REVERT.match(message):
        return []
    # A revert's own diff, turned round, needs no reference to the commit that it reverts.
    files = parse_diff(git(root, *_DIFF, commit, f"{commit}^", "--") or "")
    # A lock file comes out differently each time.
    kept = (file for file in files if not (is_left_out(file.path) or is_for_secrets(file.path)))
    hashes = {each for file in kept for each in line_hashes(file, is_redacted=False)}
    return heapq.nsmallest(limits.HASHES_PER_REVERT, hashes)
