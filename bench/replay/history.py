"""Replays a repository's history. Memory holds only what existed before each stretch of commits."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.guidance import history
from bench.guidance.history import Repository, git
from teamlore.cli.check.changes import committed_changes
from teamlore.local.sources.documents import read_documents
from tests.harness import Member, Shell

_STRETCH = 100


@dataclass(frozen=True)
class Change:
    """`diff` is the whole commit, and `code` its source files without any citation.

    `answers` are the records that its message cites, or None if the commit is no fair case.
    """

    commit: str
    subject: str
    diff: str
    code: str
    answers: tuple[str, ...] | None


@dataclass(frozen=True)
class Stretch:
    """The text of each record by its ref, and the changes that came next."""

    records: dict[str, str]
    changes: list[Change]


def replayed(data: Path, repository: Repository, member: Member, commits: int) -> Iterator[Stretch]:
    """Before each stretch of the last so many commits, import as a team does after a merge."""
    clone = repository.clone(data)
    line = git(clone, "rev-list", "--first-parent", "--reverse", repository.head).split()
    line = line[-commits - 1 :]
    with tempfile.TemporaryDirectory() as scratch:
        shell = Shell(Path(scratch))
        shell.act_as(member)
        shell.git("clone", "--shared", "--no-checkout", clone, ".")
        shell.git("remote", "remove", "origin")
        for start in range(0, len(line) - 1, _STRETCH):
            cut, end = line[start], line[min(start + _STRETCH, len(line) - 1)]
            shell.git("checkout", "--force", "-B", "main", cut)
            folder = shell.folder / repository.folder
            if not folder.is_dir():
                continue
            for source in (("docs", repository.folder), ("git",), ("code",)):
                shell.run("import", *source, seconds=1800)
            records = {item["ref"]: item["text"] for item in read_documents(folder).items}
            span = Repository(repository.name, repository.folder, cut, end)
            yield Stretch(records, list(_changes(clone, span, list(records))))


def _changes(clone: Path, span: Repository, refs: list[str]) -> Iterator[Change]:
    for commit in history.later_commits(clone, span):
        answers, code = commit.answers(span.folder, refs), ""
        if answers is not None:
            diff = committed_changes(clone, f"{commit.id}^", commit.id, commit.code_paths)
            code = "\n".join(map(_uncited, diff.split("\n")))
        whole = committed_changes(clone, f"{commit.id}^", commit.id)
        yield Change(commit.id, commit.subject, whole, code, answers)


def _uncited(line: str) -> str:
    is_header = line.startswith(("diff ", "--- ", "+++ ", "rename "))
    return line if is_header else line[:1] + history.uncited(line[1:])
