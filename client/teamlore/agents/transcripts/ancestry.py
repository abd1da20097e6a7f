"""Finds the logs that a sub-agent was started from, which alone hold the user's prompts."""

import glob
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from teamlore.agents.transcripts import codex
from teamlore.agents.transcripts.events import Prompt
from teamlore.agents.transcripts.reading import Log, lines_of, read_log
from teamlore_core.errors import Invalid

_DEEPEST = 20


@dataclass(frozen=True)
class Ancestry:
    """It is not `is_whole` if a log is missing, so that what was said in private is unknown."""

    prompts: list[Prompt] = field(default_factory=list)
    is_whole: bool = True


def ancestry_of(log: Log) -> Ancestry:
    prompts: list[Prompt] = []
    with suppress(Invalid):
        for _ in range(_DEEPEST):
            if not is_sub_agents(log):
                return Ancestry(prompts)
            if (parent := next(_parents(log), None)) is None:
                break
            log = read_log(parent)
            prompts += [event for event in log if isinstance(event, Prompt)]
    return Ancestry(prompts, is_whole=False)


def is_sub_agents(log: Log) -> bool:
    is_filed_so = log.tool == "claude-code" and "subagents" in log.path.absolute().parts[-4:]
    return is_filed_so or any(event.in_subagent for event in islice(log, 1))


def _parents(log: Log) -> Iterator[Path]:
    path = log.path.absolute()
    files = _rollouts_of_parent(path) if log.tool == "codex" else _session_logs(log, path)
    return (file for file in files if file != path and file.is_file())


def _session_logs(log: Log, path: Path) -> Iterator[Path]:
    """Claude Code files a sub-agent's log under `SESSION/subagents/`, or beside `SESSION.jsonl`."""
    for folder in path.parents:
        if folder.name == "subagents":
            yield folder.parent.parent / f"{folder.parent.name}.jsonl"
    yield from (path.parent / f"{event.session}.jsonl" for event in islice(log, 1))


def _rollouts_of_parent(path: Path) -> Iterator[Path]:
    """A rollout's name ends in its id. The parent may be from another day, or archived."""
    if not (parent := codex.thread_of(lines_of(path)).parent):
        return
    stores = ("sessions", "archived_sessions")
    home = next((folder.parent for folder in path.parents if folder.name in stores), None)
    days = path.parents[3] if path.match("[0-9]*/[0-9]*/[0-9]*/*") else path.parent
    for folder in [home / name for name in stores] if home else [days]:
        yield from folder.rglob(f"*{glob.escape(parent)}.jsonl")
    for renamed in path.parent.glob("*.jsonl"):
        with suppress(Invalid):
            if codex.thread_of(lines_of(renamed)).id == parent:
                yield renamed
