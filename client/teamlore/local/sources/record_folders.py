"""Finds where a repository keeps its decision records."""

import posixpath
import re
from collections import defaultdict
from pathlib import Path

from teamlore.local.file_kinds import is_left_out, is_test
from teamlore.local.git import git_entries
from teamlore.local.sources.documents import SUFFIXES

_NAMED = re.compile(
    r"\.?(?:(?:architect\w+|design|tech\w*)[-_ ])?(?:adrs?|decisions?)(?:[-_ ](?:records?|logs?))?",
    re.IGNORECASE,
)
_SAMPLES = re.compile(r"\b(?:examples?|fixtures?|samples?|skills|templates?)/", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:[a-z]{2,5}[-_ ]?)?\d+[-_. ]", re.IGNORECASE)
_FEWEST_RECORDS = 3


def find_records(root: Path) -> list[Path]:
    """Return the committed folders of records, and logs such as DECISIONS.md. None is in another.

    A folder counts if its name says so, or if several of its documents are written as records.
    """
    listed = git_entries(root, "ls-tree", "-r", "-z", "--name-only", "HEAD")
    documents = [
        path
        for path in listed
        if path.lower().endswith(SUFFIXES)
        and not (is_left_out(path) or is_test(path) or _SAMPLES.search(path))
    ]
    by_folder = defaultdict(list)
    for path in documents:
        by_folder[posixpath.dirname(path)].append(path)
    records = _written_as_records(root)
    found = {
        folder
        for folder, paths in by_folder.items()
        if folder and len(records.intersection(paths)) >= _FEWEST_RECORDS
    }
    found |= {named for path in documents if (named := _named_part(path))}
    outermost = (each for each in found if not any(each.startswith(f"{o}/") for o in found))
    return [root / each for each in sorted(outermost)]


def _written_as_records(root: Path) -> set[str]:
    """Return the numbered documents that have both a status and a heading for a decision."""
    lines = ("-e", r"^[^a-z0-9]*status([^a-z]|$)", "-e", r"^[#=* 0-9.]*decision( outcome)?[^a-z]*$")
    search = ("grep", "-z", "-l", "-i", "-E", "--all-match", *lines, "HEAD", "--")
    holding = git_entries(root, *search, *(f"*{suffix}" for suffix in SUFFIXES))
    paths = (each.removeprefix("HEAD:") for each in holding)
    return {path for path in paths if _NUMBERED.match(posixpath.basename(path))}


def _named_part(path: str) -> str | None:
    """Return the path as far as a folder, or the file itself, whose name says that it decides."""
    parts = path.split("/")
    names = [*parts[:-1], posixpath.splitext(parts[-1])[0]]
    depths = (depth for depth, name in enumerate(names, start=1) if _NAMED.fullmatch(name))
    return next(("/".join(parts[:depth]) for depth in depths), None)
