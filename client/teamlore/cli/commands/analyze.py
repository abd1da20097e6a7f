"""`analyze`: what an agent spent its tokens on."""

from collections.abc import Iterator
from typing import Annotated

from teamlore.agents.analysis import Analysis, analyze
from teamlore.agents.transcripts.logs import find_logs
from teamlore.cli.options import Logs
from teamlore.cli.output import emit, say, table

_COUNTS = {
    "Logs": "logs",
    "Billed input tokens": "billed_input",
    "Billed output tokens": "billed_output",
    "Reads and searches": "lookups",
    "Reads before the first edit": "reads_before_first_edit",
    "Memory calls": "memory_calls",
    "Memory injections": "memory_injections",
    "Memory tokens": "memory_tokens",
}


def analyze_command(
    logs: Logs,
    together: Annotated[bool, "Count two logs as one run instead of comparing them."] = False,
) -> None:
    """Show where an agent's tokens went, or compare two runs.

    Reads logs of Claude Code, Codex and Aider, and needs no server. Exactly two logs or folders
    are compared; any other number is counted as one run.
    """
    runs = [[each] for each in logs] if len(logs) == 2 and not together else [logs]
    emit({"runs": [analyze(find_logs(run)) for run in runs]}, _show)


def _show(reply: dict[str, list[Analysis]]) -> None:
    runs = reply["runs"]
    names = ["FIRST", "SECOND"] if len(runs) == 2 else ["RUN"]
    table(["", *names, *(["CHANGE"] if len(runs) == 2 else [])], _rows(runs))
    for name, run in zip(names, runs, strict=True):
        if run.repeated_lookups:
            say("", "Most repeated lookups" + (f", {name.lower()}:" if len(runs) == 2 else ":"))
            say(*(f"  {each.times}x {each.what}" for each in run.repeated_lookups))


def _rows(runs: list[Analysis]) -> Iterator[list[str]]:
    totals = [sum(run.tokens.values()) for run in runs]
    for use in runs[0].tokens:
        counts = [run.tokens[use] for run in runs]
        cells = [f"{n:,} ({n / (total or 1):.0%})" for n, total in zip(counts, totals, strict=True)]
        yield [f"{use.capitalize()} tokens", *cells, *_change(counts)]
    counted = {label: [getattr(run, name) for run in runs] for label, name in _COUNTS.items()}
    for label, counts in ({"All tokens": totals} | counted).items():
        yield [label, *(f"{count:,}" for count in counts), *_change(counts)]


def _change(counts: list[int]) -> list[str]:
    if len(counts) < 2:
        return []
    first, second = counts
    return [f"{second / first - 1:+.0%}" if first else f"{second:+,}"]
