"""Measures relation extraction through a running server: `python -m bench.relations DATA`."""

import sys
from pathlib import Path

from bench import datasets
from bench.stack import load, publish, running, table
from teamlore.sdk.client import fetch_all
from tests.harness import Server, Team


def imported(server: Server, folder: Path) -> list:
    member = Team(server).member("writer")
    load(member, "documents", datasets.documents(folder), source=folder.name)
    return fetch_all(member.relations, member.namespace).items


def triples(relations: list, type_: str) -> set[tuple[str, str, str]]:
    return {(each.source.ref, type_, each.target.ref) for each in relations if each.type == type_}


def dependencies(server: Server, data: Path) -> str:
    folder = data / "proposals/eips"
    gold, found = datasets.gold_edges(folder), triples(imported(server, folder), "DEPENDS_ON")
    right = len(gold & found)
    row = (len(gold), len(found), right, right / len(found), right / len(gold))
    return table(("Authors' DEPENDS_ON", "Found", "Right", "Precision", "Recall"), [row])


def records(server: Server, data: Path) -> str:
    rows = []
    for folder in datasets.record_sets(data):
        gold, relations = datasets.gold_edges(folder), imported(server, folder)
        # A likeness is not a stated link, so it earns nothing here.
        linked = {frozenset((e.source.ref, e.target.ref)) for e in relations if e.origin != "model"}
        missed = [edge for edge in gold if frozenset((edge[0], edge[2])) not in linked]
        row = [folder.name, len(gold), len(gold) - len(missed)]
        for type_ in ("SUPERSEDES", "DEPENDS_ON"):
            wanted, found = {edge for edge in gold if edge[1] == type_}, triples(relations, type_)
            row += [len(wanted), len(wanted & found), len(found - wanted)]
        print(f"{folder.name}: not linked: {missed}", file=sys.stderr)
        rows.append(row)
    rows.append(["all", *(sum(column) for column in list(zip(*rows, strict=True))[1:])])
    counts = [
        f"{type_} {n}" for type_ in ("SUPERSEDES", "DEPENDS_ON") for n in ("gold", "right", "other")
    ]
    return table(("Records", "Pairs", "Linked", *counts), rows)


def main(data: Path) -> None:
    with running() as server:
        publish("relations.md", records(server, data), dependencies(server, data))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
