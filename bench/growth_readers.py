"""Each reader's CPU time and peak memory, on ordinary and on awkward text."""

import json
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

from bench.stack import table
from teamlore.agents.transcripts.distiller import distil
from teamlore.agents.transcripts.logs import read_log
from teamlore.instructions.block import with_block, without_block
from teamlore.instructions.passages import split
from teamlore.instructions.sync.render import safe_lines
from teamlore_core.diffs import parse_diff
from teamlore_core.redaction import redact
from teamlore_engine.documents.document import ParsedDocument

USUAL_CHARS = 20_000
_LEAST_SECONDS = 0.1
PROSE = "Job {n} keeps its queue in Postgres, because a second store would need backups too. "
HUNK = "diff --git a/f{n} b/f{n}\n--- a/f{n}\n+++ b/f{n}\n@@ -1,2 +1,2 @@\n a\n-b\n+c = {n}\n"


def repeated(unit: str, chars: int) -> str:
    """`{n}` in the unit counts up, so that no two are alike."""
    count = chars // len(unit.replace("{n}", "0000"))
    return "".join(unit.replace("{n}", f"{number:04}") for number in range(count))


def _record(ref: str, text: str) -> object:
    document = ParsedDocument(ref, text)
    return document.gist, document.prose, document.status, document.date


def _transcript(text: str) -> object:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.jsonl")
        log.write_text(text)
        return distil(read_log(log), Path(folder))


def _prompt(text: str) -> str:
    return json.dumps({"type": "user", "message": {"content": text}}) + "\n"


def _synced(text: str) -> str:
    return without_block(with_block(text, "\n".join(piece.text for piece in safe_lines(text))))


# Each reader, and the units that its shapes are made of. The first is the ordinary one.
READERS = {
    "Markdown": (
        partial(_record, "a.md"),
        [f"## Part {{n}}\n\n{PROSE * 5}\n\n", PROSE, "# H{n}\n", "[a](b{n}) ", "> - ", "[", "*a "],
    ),
    "reStructuredText": (
        partial(_record, "a.rst"),
        [
            f"Part {{n}}\n---------\n\n{PROSE * 5}\n\n",
            "a-",
            "{n}\n====\n\n",
            "`a <b{n}>`_\n\n",
            "- ",
        ],
    ),
    "AsciiDoc": (
        partial(_record, "a.adoc"),
        [f"== Part {{n}}\n\n{PROSE * 5}\n\n", PROSE, "== H{n}\n", "Status: link:a{n}[b]\n", "<<a,"],
    ),
    "Plain text": (partial(_record, "a.txt"), [f"{PROSE * 5}\n\n", PROSE, "H{n}\n---\n", "- a\n"]),
    "Transcripts": (_transcript, [_prompt(PROSE * 5), _prompt("We decided to use queue {n}.")]),
    "One long prompt": (lambda text: _transcript(_prompt(text)), [PROSE, "a", "<", "a/"]),
    "Diffs": (lambda text: parse_diff(HUNK + text), [HUNK, "+a\n", "@@ -1 +1 @@\n", '"']),
    "Sync blocks": (_synced, [f"- {PROSE}\n", PROSE, "```\n", "< ", with_block("a\n", "b")]),
    "Instruction files": (split, [f"- {PROSE}\n", PROSE, "# H{n}\n", "> - ", "- a:\n* a:\n"]),
    "Redaction": (redact, [PROSE, "a", "1 ", "password=", "secret=a;", "a{n}@example.com "]),
}


def _seconds(read, text: str) -> float:
    started, runs = time.process_time(), 0
    while (spent := time.process_time() - started) < _LEAST_SECONDS:
        read(text)
        runs += 1
    return spent / runs


def _peak_bytes(read, text: str) -> int:
    tracemalloc.start()
    read(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth(usual: float, tenfold: float) -> str:
    return f"{usual:,.1f} → {tenfold:,.1f} (×{tenfold / usual:.0f})"


def report() -> str:
    rows = []
    for name, (read, units) in READERS.items():
        read(repeated(units[0], 1_000))  # Patterns are compiled at first use.
        for unit in units:
            texts = [repeated(unit, chars) for chars in (USUAL_CHARS, 10 * USUAL_CHARS)]
            times = growth(*(1e3 * _seconds(read, text) for text in texts))
            memory = growth(*(_peak_bytes(read, text) / 1e6 for text in texts))
            shape = "ordinary" if unit is units[0] else f"```` {unit[:24]!r} ````"
            rows.append((name, shape, times, memory))
    return table(["Reader", "Shape", "CPU ms", "Peak MB"], rows)
