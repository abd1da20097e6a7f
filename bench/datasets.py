"""Reads the evaluation data, which lives outside the project."""

import csv
import json
from pathlib import Path

from teamlore.local.sources.documents import read_documents


def documents(folder: Path) -> list[dict[str, str]]:
    return read_documents(folder, working_tree=True).items


def gold_edges(folder: Path) -> set[tuple[str, str, str]]:
    """Return the (source, relation, target) rows of the folder's `gold.tsv`."""
    with (folder / "gold.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {(row["source"], row["relation"], row["target"]) for row in rows}


def record_sets(data: Path) -> list[Path]:
    return sorted(path.parent for path in data.glob("adr/*/gold.tsv"))


def json_lines(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line]


def conversations(data: Path) -> list[dict]:
    files = sorted(data.glob("locomo/conv-*.json"))
    return [json.loads(file.read_text(encoding="utf-8")) for file in files]
