"""Cases from a repository's history: a commit that cites a record says that the record bears on it.

The history is cut at one commit. Memory holds what existed then, and the cases come after it.
"""

import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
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

    @property
    def short_name(self) -> str:
        return self.name.partition("/")[2]

    def clone(self, data: Path) -> Path:
        path = data / self.short_name
        if not path.is_dir():
            raise SystemExit(f"Clone https://github.com/{self.name} into {path}.")
        return path


@dataclass(frozen=True)
class Commit:
    id: str
    message: str
    paths: list[str]

    @property
    def subject(self) -> str:
        return uncited(self.message.strip().partition("\n")[0])

    @property
    def code_paths(self) -> list[str]:
        return list(filter(_CODE.search, self.paths))

    def answers(self, folder: str, known: Iterable[str]) -> tuple[str, ...] | None:
        """Return the records that it cites.

        Return None unless it is a focused change to code that cites only known records, and
        edits none of those.
        """
        numbers = {ref: record_number(ref) for ref in known}
        cited = {int(number) for number in _CITED.findall(self.message)}
        edited = {record_number(path.removeprefix(f"{folder}/")) for path in self.paths}
        is_focused = 0 < len(self.code_paths) <= _MOST_FILES and len(cited) <= _MOST_CITED
        if is_focused and cited <= set(numbers.values()) - edited:
            return tuple(ref for ref, number in numbers.items() if number in cited)
        return None


def records(data: Path, repository: Repository) -> list[Item]:
    """Return the numbered records as `import docs` would have read them at the cut."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        git(repository.clone(data), "clone", "--shared", "--no-checkout", ".", scratch)
        git(root, "update-ref", "HEAD", repository.cut)
        git(root, "checkout", "HEAD", "--", repository.folder)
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
    for commit in later_commits(repository.clone(data), repository):
        if answers := commit.answers(repository.folder, (item["ref"] for item in known)):
            yield Case("subjects", commit.subject, answers)


def uncited(text: str) -> str:
    return _CITATION.sub("", text)


def record_number(ref: str) -> int | None:
    return int(match[1]) if (match := _RECORD.fullmatch(ref)) else None


def later_commits(root: Path, repository: Repository) -> Iterator[Commit]:
    """Yield the commits of the main line after the cut, oldest first."""
    options = ("--first-parent", "--diff-merges=first-parent", "--reverse", "--no-renames")
    span = f"{repository.cut}..{repository.head}"
    log = git(root, "log", *options, "--name-only", "--format=%x00%H%x00%B%x00", span).split("\0")
    for commit, message, paths in zip(log[1::3], log[2::3], log[3::3], strict=True):
        yield Commit(commit, message, paths.strip().splitlines())


def git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", root, *arguments], capture_output=True)
    if done.returncode:
        raise SystemExit(f"git failed in {root}: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="replace")
