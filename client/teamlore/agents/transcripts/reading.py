"""Opens a log, whichever tool wrote it and however it was saved."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from teamlore.agents.transcripts import aider, claude_code, codex
from teamlore.agents.transcripts.events import Event
from teamlore.agents.transcripts.records import parsed
from teamlore_core.errors import Invalid

Tool = Literal["claude-code", "codex", "aider"]

_READERS: dict[Tool, Callable[[Iterable[str]], Iterator[Event]]] = {
    "claude-code": claude_code.read,
    "codex": codex.read,
    "aider": aider.read,
}
_LINES_TO_TELL = 200
# A log that is being written may end in the middle of a character.
_CUT_SHORT = ("unexpected end of data", "truncated data")


class NotALog(Invalid):
    """The file holds no record of a known tool, or none yet."""


@dataclass(frozen=True)
class Log:
    """Iterating streams the events from the file as it is then."""

    path: Path
    tool: Tool

    def __iter__(self) -> Iterator[Event]:
        return _READERS[self.tool](lines_of(self.path))


def read_log(path: Path) -> Log:
    """Tell a log's format from its content. Its name does not matter."""
    for line in islice(lines_of(path, errors="replace"), _LINES_TO_TELL):
        record = parsed(line)
        if codex.recognises(record):
            return Log(path, "codex")
        if claude_code.recognises(record):
            return Log(path, "claude-code")
        if aider.recognises(line):
            return Log(path, "aider")
    raise NotALog(f"{path} is not a log of Claude Code, Codex or Aider.")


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
