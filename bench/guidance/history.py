"""Cases from a repository's history: a commit that cites a record says that the record bears on it.

The history is cut at one commit. Memory holds what existed then, and the cases come after it.
"""

import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bench.guidance.cases import Case, Item
from teamlore.local.sources.documents import read_documents
from teamlore.local.sources.history import read_commits

_RECORD = re.compile(r"(?:adr-)?(\d+)[^/]*\.md", re.IGNORECASE)
_CITED = re.compile(r"\bADRs?[- _#]{0,2}(\d+)", re.IGNORECASE)
_CITATION = re.compile(
    r"""\bADRs?[- _\#\[]{0,2}\d[\w.-]* (?:\s*(?:[/,+&]|and)\s*\d{3,4}\b)*  # ADR-012, 014 and 015
      | [\w./-]*\b\d{3,4}-[\w-]+\.md                                       # A record's file""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE = re.compile(r"\.(?:py|go|rs|tsx?|js|java|hs|cs|tf|proto|kt|rb|ps1|sh|c|h|cpp|ino)$")
# A commit that goes past these does more than one thing.
_MOST_FILES = 20
_MOST_CITED = 3
# Or one long piece of work would be most of a repository's cases.
_MOST_CASES_OF_A_RECORD = 8


@dataclass(frozen=True)
class Repository:
    """`name` is GitHub's, and the clone is named as its last part. `folder` holds the records."""

    name: str
    folder: str
    cut: str
    head: str

    def clone(self, data: Path) -> Path:
        path = data / self.name.partition("/")[2]
        if not path.is_dir():
            raise SystemExit(f"Clone https://github.com/{self.name} into {path}.")
        return path


def records(data: Path, repository: Repository) -> list[Item]:
    """Return the numbered records as `import docs` would have read them at the cut."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        _git(repository.clone(data), "clone", "--shared", "--no-checkout", ".", scratch)
        _git(root, "update-ref", "HEAD", repository.cut)
        _git(root, "checkout", "HEAD", "--", repository.folder)
        items = read_documents(root / repository.folder).items
    return [item for item in items if _RECORD.fullmatch(item["ref"])]


def commits(data: Path, repository: Repository, count: int) -> list[Item]:
    return read_commits(repository.clone(data), repository.cut, None)[-count:]


def subjects(data: Path, repository: Repository, known: list[Item], count: int) -> list[Case]:
    """Return the first cases after the cut, given the records that were `known` at it."""
    seen: Counter[tuple[str, ...]] = Counter()

    def is_fresh(case: Case) -> bool:
        seen[case.answers] += 1
        return seen[case.answers] <= _MOST_CASES_OF_A_RECORD

    return list(islice(filter(is_fresh, citing(data, repository, known)), count))


def citing(data: Path, repository: Repository, known: list[Item]) -> Iterator[Case]:
    """Yield the later changes to code that cite only known records, and edit none of those."""
    numbers = {item["ref"]: _number(item["ref"]) for item in known}
    for message, paths in _later_commits(repository.clone(data), repository):
        cited = {int(number) for number in _CITED.findall(message)}
        edited = {_number(path.removeprefix(f"{repository.folder}/")) for path in paths}
        files = sum(bool(_CODE.search(path)) for path in paths)
        is_focused = 0 < files <= _MOST_FILES and 0 < len(cited) <= _MOST_CITED
        if is_focused and cited <= set(numbers.values()) - edited:
            subject = _CITATION.sub("", message.strip().partition("\n")[0])
            yield Case("subjects", subject, tuple(r for r, n in numbers.items() if n in cited))


def _number(ref: str) -> int | None:
    return int(match[1]) if (match := _RECORD.fullmatch(ref)) else None


def _later_commits(root: Path, repository: Repository) -> Iterator[tuple[str, list[str]]]:
    """Yield the message and the changed paths of each commit of the main line, oldest first."""
    options = ("--first-parent", "--diff-merges=first-parent", "--reverse", "--no-renames")
    span = f"{repository.cut}..{repository.head}"
    log = _git(root, "log", *options, "--name-only", "--format=%x00%B%x00", span).split("\0")
    for message, paths in zip(log[1::2], log[2::2], strict=True):
        yield message, paths.strip().splitlines()


def _git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", root, *arguments], capture_output=True)
    if done.returncode:
        raise SystemExit(f"git failed in {root}: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="replace")
