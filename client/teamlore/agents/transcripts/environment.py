"""Environment facts: the commands that build, check and start the project."""

import re
from collections.abc import Iterator

from teamlore.agents.transcripts.events import ToolCall
from teamlore.agents.transcripts.notes import Finding
from teamlore.agents.transcripts.runs import Purpose, Run

_FACTS: dict[Purpose, str] = {
    "test": "Tests run with",
    "build": "The build runs with",
    "types": "Types are checked with",
    "lint": "The linter runs with",
    "serve": "The development server starts with",
    "install": "Dependencies install with",
}
_SOME_PASSED = re.compile(r"\b[1-9]\d* pass(?:ed|ing)\b")
_LISTENING = re.compile(r"\b(?:ready in|listening on|running (?:on|at) http)", re.IGNORECASE)
_WHOLE_INSTALL = re.compile(r"(?:install|ci|i|sync)(?: -\S+(?: \S*[./]\S*)?)*$")


class Environment:
    """Tells of each tool once: its first run, and its first on the whole project."""

    def __init__(self) -> None:
        self._told: set[tuple[Purpose, str, bool]] = set()
        self._starting: Run | None = None

    def saw(self, call: ToolCall, run: Run | None) -> Iterator[Finding]:
        if run and run.purpose == "serve":
            self._starting = None if run.succeeded is False else run
        elif run and _has_worked(run, call):
            yield from self._fact(run)
        # A server runs in the background, and a later call fetches its output.
        if self._starting and call.action in ("shell", "other") and _LISTENING.search(call.output):
            yield from self._fact(self._starting)
            self._starting = None

    def _fact(self, run: Run) -> Iterator[Finding]:
        if run.purpose is None:
            return
        tool = run.folder if run.purpose == "serve" else run.name.partition(" ")[0]
        is_narrowed = bool(run.targets)
        if not {(run.purpose, tool, False), (run.purpose, tool, is_narrowed)} & self._told:
            self._told.add((run.purpose, tool, is_narrowed))
            yield Finding(kind="environment", content=f"{_FACTS[run.purpose]} {run}.")


def _has_worked(run: Run, call: ToolCall) -> bool:
    if run.purpose == "install":
        return bool(run.succeeded and _WHOLE_INSTALL.search(run.command))
    # Where only some tests fail, it is still the way to run them.
    passed = _SOME_PASSED.search(call.output) if run.purpose == "test" else None
    return bool(run.succeeded or (passed and passed[0] not in (call.command or "")))
