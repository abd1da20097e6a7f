"""Measures how often the check knows a reverted change: `python -m bench.reverts CLONE...`."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.stack import load, publish, running, table
from teamlore.cli.check.changes import committed_changes
from teamlore.cli.check.diffs import check_diff
from teamlore.local.sources.history import read_commits
from tests.harness import Member, Team

_REVERTED = re.compile(r"This reverts commit ([0-9a-f]{40})")
_WRAPPING = re.compile(r'(?i)^(?:revert "revert|re-?apply|re-?land)\W*|"|\s*\(#\d+\)')


def repeats(commits: Sequence[dict]) -> Iterator[tuple[str, str, str]]:
    """Yield a kind of repeat, the revert, and a commit that has the change.

    Each reverted commit is tried as it was. So is the first later one with its subject.
    """
    by_ref = {commit["ref"]: commit for commit in commits}
    subjects = [_WRAPPING.sub("", commit["message"].partition("\n")[0]) for commit in commits]
    places = {commit["ref"]: at for at, commit in enumerate(commits)}
    for at, revert in enumerate(commits):
        named = _REVERTED.findall(revert["message"])
        is_plain = re.match(r'Revert "(?!Revert|Reapply)', revert["message"]) and len(named) == 1
        if is_plain and named[0] in by_ref:
            yield "as it was", revert["ref"], named[0]
            if (subject := subjects[places[named[0]]]) in subjects[at + 1 :]:
                again = commits[subjects.index(subject, at + 1)]
                yield "as the team did", revert["ref"], again["ref"]


def measure(member: Member, clone: Path) -> Iterator[list[object]]:
    commits = read_commits(clone, "HEAD", None)
    load(member, "commits", [commit for commit in commits if "undone" in commit])
    caught: dict[str, list[bool]] = {}
    for kind, revert, repeat in repeats(commits):
        diff = committed_changes(clone, f"{repeat}^", repeat)
        findings = check_diff(member, member.namespace, diff, blocking_only=True).findings
        caught.setdefault(kind, []).append(any(each.memory.ref == revert for each in findings))
        if not caught[kind][-1]:
            print(f"Missed in {clone.name}, {kind}: {repeat} after {revert}", file=sys.stderr)
    return ([clone.name, kind, len(each), sum(each)] for kind, each in caught.items())


def main(clones: Sequence[Path]) -> None:
    with running() as server:
        rows = [row for clone in clones for row in measure(Team(server).member("writer"), clone)]
    publish("reverts.md", table(("Repository", "Applied again", "Changes", "Caught"), rows))


if __name__ == "__main__":
    main([Path(each).resolve() for each in sys.argv[1:]])
