"""Finds the logs among files and folders."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from teamlore.agents.transcripts.reading import Log, NotALog, read_log
from teamlore_core.errors import Invalid

_NEVER_HOLD_LOGS = {".git", ".venv", "node_modules"}


def find_logs(paths: Sequence[Path]) -> list[Log]:
    """Return the logs, oldest first. A file that is named must be one, and a folder hold one."""
    logs = [read_log(path) for path in paths if not path.is_dir()]
    for file in (file for path in paths if path.is_dir() for file in candidates(path)):
        with suppress(NotALog):
            logs.append(read_log(file))
    if not logs:
        raise none_in(paths)
    return sorted(logs, key=_start)


def candidates(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - _NEVER_HOLD_LOGS)
        for name in sorted(names):
            if name.lower().endswith((".jsonl", ".md")):
                yield Path(parent, name)


def none_in(paths: Sequence[Path]) -> Invalid:
    places = ", ".join(map(str, paths))
    return Invalid(f"There is no log of Claude Code, Codex or Aider in {places}.")


def _start(log: Log) -> datetime:
    return next((event.at for event in log if event.at), datetime.max.replace(tzinfo=UTC))
