"""Finds agents' logs and opens them, whichever tool wrote them and however they were saved."""

import glob
import io
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from teamlore.agents.transcripts.events import Event, Prompt
from teamlore.agents.transcripts.readers import aider, claude_code, codex
from teamlore_core.errors import Invalid

# A reader is a module with `recognises(line)` and `read(lines)`. The first to recognise a log wins.
_READERS = {"codex": codex, "claude-code": claude_code, "aider": aider}
_LINES_TO_RECOGNISE = 200
# A log that is being written may end in the middle of a character.
_CUT_SHORT = ("unexpected end of data", "truncated data")
_NEVER_HOLD_LOGS = {".git", ".venv", "node_modules"}
_MAX_NESTING = 20


class NotALog(Invalid):
    """The file holds no record of a known tool, or none yet."""


@dataclass(frozen=True)
class Log:
    """Each iteration reads the file afresh, and yields its events."""

    path: Path
    tool: str

    def __iter__(self) -> Iterator[Event]:
        yield from _READERS[self.tool].read(lines_of(self.path))


@dataclass(frozen=True)
class ParentPrompts:
    """The prompts in the logs that a sub-agent was started from, which its own log lacks.

    `is_complete` is false if one of those is missing. What was said in private is then unknown.
    """

    prompts: Sequence[Prompt] = ()
    is_complete: bool = True


def read_log(path: Path) -> Log:
    """Tell a log's format from its content. Its name does not matter."""
    for line in islice(lines_of(path, errors="replace"), _LINES_TO_RECOGNISE):
        for tool, reader in _READERS.items():
            if reader.recognises(line):
                return Log(path, tool)
    raise NotALog(f"{path} is not a log of Claude Code, Codex or Aider.")


def find_logs(paths: Sequence[Path]) -> list[Log]:
    """Return the logs, oldest first. A file that is named must be one, and a folder hold one."""
    logs = [read_log(path) for path in paths if not path.is_dir()]
    for file in (file for path in paths if path.is_dir() for file in possible_logs(path)):
        with suppress(NotALog):
            logs.append(read_log(file))
    if not logs:
        raise no_logs_error(paths)
    return sorted(logs, key=_start_time)


def possible_logs(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - _NEVER_HOLD_LOGS)
        for name in sorted(names):
            if name.lower().endswith((".jsonl", ".md")):
                yield Path(parent, name)


def no_logs_error(paths: Sequence[Path]) -> Invalid:
    names = ", ".join(map(str, paths))
    return Invalid(f"There is no log of Claude Code, Codex or Aider in {names}.")


def lines_of(path: Path, errors: str = "strict") -> Iterator[str]:
    try:
        with path.open("rb") as stream:
            encoding = json.detect_encoding(stream.peek(4)[:4])
            with io.TextIOWrapper(stream, encoding, errors) as lines:
                yield from (line.strip("\0\x1a\ufeff") for line in lines)
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        if error.reason not in _CUT_SHORT:
            problem = f"{path} is not valid {error.encoding.upper()}. Save it as UTF-8."
            raise Invalid(problem) from None


def parent_prompts(log: Log) -> ParentPrompts:
    prompts: list[Prompt] = []
    with suppress(Invalid):
        for _ in range(_MAX_NESTING):
            if not is_sub_agent_log(log):
                return ParentPrompts(prompts)
            if (parent := next(_parent_logs(log), None)) is None:
                break
            log = read_log(parent)
            prompts += [event for event in log if isinstance(event, Prompt)]
    return ParentPrompts(prompts, is_complete=False)


def is_sub_agent_log(log: Log) -> bool:
    is_filed_as_one = log.tool == "claude-code" and "subagents" in log.path.absolute().parts[-4:]
    return is_filed_as_one or any(event.in_subagent for event in islice(log, 1))


def _start_time(log: Log) -> datetime:
    return next((event.at for event in log if event.at), datetime.max.replace(tzinfo=UTC))


def _parent_logs(log: Log) -> Iterator[Path]:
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
    _, parent = codex.thread_of(lines_of(path))
    if not parent:
        return
    stores = ("sessions", "archived_sessions")
    home = next((folder.parent for folder in path.parents if folder.name in stores), None)
    days = path.parents[3] if path.match("[0-9]*/[0-9]*/[0-9]*/*") else path.parent
    for folder in [home / name for name in stores] if home else [days]:
        yield from folder.rglob(f"*{glob.escape(parent)}.jsonl")
    for renamed in path.parent.glob("*.jsonl"):
        with suppress(Invalid):
            if codex.thread_of(lines_of(renamed))[0] == parent:
                yield renamed
