"""Measures the check's advice on planted changes: `python -m bench.checking`."""

import csv
import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from bench import datasets
from bench.stack import load, publish, running, table
from tests.harness import EXAMPLES, Member, Server, Shell, Team

_PARCELS = EXAMPLES / "parcels"
_KINDS = ("superseded", "dead_end", "stale", "governed")


def parcels_team(server: Server, *, mapped: bool) -> Member:
    member = Team(server).member("writer")
    load(member, "documents", datasets.documents(_PARCELS / "repo/docs/decisions"))
    load(member, "notes", json.loads((_PARCELS / "notes.json").read_text(encoding="utf-8")))
    if mapped:
        with tempfile.TemporaryDirectory() as scratch:
            shell = Shell(Path(scratch))
            shutil.copytree(_PARCELS / "repo", shell.folder, dirs_exist_ok=True)
            shell.act_as(member)
            shell.run("import", "code", ".")
    return member


class Planted(NamedTuple):
    """An `unrelated` change has no `ref`."""

    name: str
    diff: str
    kind: str
    ref: str


def changes_in(name: str) -> list[Planted]:
    folder = _PARCELS / "changes" / name
    with (folder / "expected.tsv").open(encoding="utf-8", newline="") as lines:
        rows = list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]
    return [Planted(file, (folder / file).read_text("utf-8"), *rest) for file, *rest in rows]


def score(member: Member, changes: str) -> list[int]:
    """Count the planted changes found, by kind and memory, and the findings nobody planted."""
    counts = Counter[str]()
    for name, diff, kind, ref in changes_in(changes):
        findings = member.check(member.namespace, diff=diff).findings
        found = {(each.kind, each.memory.ref) for each in findings}
        others = found - {(kind, ref)}
        if kind == "unrelated":
            counts["noisy"] += bool(found)
        else:
            counts[kind] += others != found
            # A planted change may well touch a file that some other decision governs.
            others = {each for each in others if each[0] != "governed"}
            counts["others"] += len(others)
        if others or (ref and (kind, ref) not in found):
            print(f"{changes}/{name}: {sorted(found)}", file=sys.stderr)
    found_by_kind = [counts[kind] for kind in _KINDS]
    return [*found_by_kind, sum(found_by_kind), counts["others"], counts["noisy"]]


def planted(server: Server) -> str:
    rows = []
    for mapped in (False, True):
        member = parcels_team(server, mapped=mapped)
        for changes in ("planted", "held_out"):
            rows.append([changes, "yes" if mapped else "no", *score(member, changes)])
    extras = ("Found", "Other findings, governed aside", "Unrelated changes with a finding")
    return table(("Changes", "Code map", *_KINDS, *extras), rows)


def main() -> None:
    with running() as server:
        publish("checking.md", planted(server))


if __name__ == "__main__":
    main()
