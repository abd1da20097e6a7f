"""Measures suggestions through a running server: `python -m bench.suggestions NOTES`.

NOTES has a folder for each project, which holds its instruction files. They are imported into a
namespace each, where any flag counts as false. Each `blind*.tsv` is then saved, note by note, into
the largest of those namespaces, so that the earlier note has to be found among others.
"""

import sys
import time
from pathlib import Path

from bench.note_pairs import Row, labelled, real_notes
from bench.stack import load, publish, running, table
from teamlore.instructions.passages import Passage
from teamlore.sdk.client import fetch_all
from tests.harness import Member, Server, Team


def imported(server: Server, pieces: list[Passage]) -> Member:
    member = Team(server).member("writer")
    load(member, "notes", [{"content": each.content, "title": each.title} for each in pieces])
    return member


def false_flags(server: Server, projects: dict[str, list[Passage]]) -> str:
    rows = []
    for name, pieces in projects.items():
        started = time.monotonic()
        member = imported(server, pieces)
        found = fetch_all(member.relations, member.namespace).items
        flags = [each for each in found if each.type == "CONTRADICTS"]
        for each in flags:
            print(f"{name}: {each.target.title} / {each.evidence}", file=sys.stderr)
        rows.append([name, len(pieces), len(flags), round(time.monotonic() - started)])
    rows.append(["all", *(sum(column) for column in list(zip(*rows, strict=True))[1:])])
    return table(("Project", "Notes", "False flags", "Seconds"), rows)


def scored(member: Member, pairs: list[Row]) -> list[int]:
    """Return the changes and the traps that were flagged, and the flags on any other note."""
    earlier = [member.save(member.namespace, pair.earlier).id for pair in pairs]
    flagged, others = {"change": 0, "trap": 0}, 0
    for pair, own in zip(pairs, earlier, strict=True):
        named = {each.id for each in member.remember(pair.later).may_replace}
        flagged[pair.label] += own in named
        others += len(named - {own})
    return [*flagged.values(), others]


def measure(server: Server, projects: dict[str, list[Passage]], pattern: str) -> list[str]:
    largest = max(projects.values(), key=len)
    rows = [
        [name, *scored(imported(server, largest), pairs)]
        for name, pairs in labelled(pattern).items()
    ]
    headings = ("Pairs", "Changes caught", "Traps flagged", "Flags on other notes")
    return [table(headings, rows), false_flags(server, projects)]


def main(folder: Path) -> None:
    with running() as server:
        publish("suggestions.md", *measure(server, real_notes(folder), "blind*"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
