"""Model-written pairs of notes, each labelled `change` or `trap`, and real notes."""

import csv
from pathlib import Path
from typing import NamedTuple

from teamlore.instructions.passages import Passage, read_passages


class Row(NamedTuple):
    label: str
    earlier: str
    later: str


def labelled(pattern: str) -> dict[str, list[Row]]:
    found = {}
    for file in sorted(Path(__file__).parent.glob(f"{pattern}.tsv")):
        with file.open(encoding="utf-8", newline="") as lines:
            rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
            found[file.stem] = [Row(**row) for row in rows]
    return found


def real_notes(folder: Path) -> dict[str, list[Passage]]:
    """Split the instruction files in each project's folder by paragraph and bullet."""

    def pieces(project: Path) -> list[Passage]:
        found = (piece for file in sorted(project.iterdir()) for piece in read_passages(file))
        return list({piece.content: piece for piece in found}.values())

    return {project.name: pieces(project) for project in sorted(folder.iterdir())}
