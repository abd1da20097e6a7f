"""How much of a log is left after distilling: `python -m bench.transcripts DATA [--notes]`."""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from teamlore.agents.transcripts.distiller import distil
from teamlore.agents.transcripts.events import Boilerplate, Event, Prompt, Reply, ToolCall
from teamlore.agents.transcripts.logs import lines_of, read_log
from teamlore.agents.transcripts.rules.note import Note
from teamlore_core.models.memories import Captured
from teamlore_core.text import count_tokens

_KINDS = get_args(Captured)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="A folder that holds transcripts/TOOL/LOG.")
    parser.add_argument("--notes", action="store_true", help="Print every note too.")
    options = parser.parse_args()
    folder = (
        options.data / "transcripts" if (options.data / "transcripts").is_dir() else options.data
    )
    logs = sorted(path for path in folder.glob("*/*") if path.is_file())
    if not logs:
        parser.error(f"{folder} holds no TOOL/LOG files.")
    found = {path: distil(read_log(path), path.parent.resolve()).notes for path in logs}

    headings = ["Log", "File tokens", "Text tokens", "Note tokens", "Of file", "Of text", *_KINDS]
    for row in [headings, ["---"] * len(headings), *(_row(*each) for each in found.items())]:
        print(f"| {' | '.join(row)} |")
    if options.notes:
        for path, notes in found.items():
            print(f"\n{_name(path)}")
            for note in notes:
                print(f"- {note.kind}{' (personal)' * note.is_personal}: {note.content}")


def _row(path: Path, notes: list[Note]) -> list[str]:
    """A file's tokens include its JSON. Its text is only what was said, called and returned."""
    in_file, in_text = sum(map(count_tokens, lines_of(path))), _text_tokens(read_log(path))
    kept = sum(count_tokens(f"{each.during or ''} {each.content}") for each in notes)
    kinds = Counter(note.kind for note in notes)
    return [
        _name(path),
        *(f"{count:,}" for count in (in_file, in_text, kept)),
        *(f"{kept / max(1, whole):.2%}" for whole in (in_file, in_text)),
        *(str(kinds[kind]) for kind in _KINDS),
    ]


def _text_tokens(events: Iterable[Event]) -> int:
    total = 0
    for event in events:
        if isinstance(event, ToolCall):
            total += count_tokens(event.arguments) + count_tokens(event.output)
        elif isinstance(event, Prompt | Reply | Boilerplate):
            total += count_tokens(event.text)
    return total


def _name(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


if __name__ == "__main__":
    main()
