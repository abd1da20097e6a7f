"""An agent's session, played through the real hook commands."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from teamlore_core.quoting import framed_parts
from tests.harness import Member, Shell


class Session:
    """Every prompt is the first after the start: what the hooks remember is put back before it."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._state = shell.home / "state/hooks"
        self._at_start = shell.home / "sessions-at-start"
        # A hook that runs out of time says nothing, and speed is measured apart from this.
        shell.environment["TEAMLORE_HOOK_SECONDS"] = "60"
        shell.environment["TEAMLORE_STATE_DIR"] = str(self._state.parent)
        self.digest = self._run("SessionStart", source="startup")
        shutil.copytree(self._state / "sessions", self._at_start)

    def prompt(self, text: str) -> list[str]:
        shutil.rmtree(self._state / "sessions")
        shutil.copytree(self._at_start, self._state / "sessions")
        return self._run("UserPromptSubmit", prompt=text)

    def _run(self, event: str, **fields: str) -> list[str]:
        """Return the notes that the agent is shown, one a line."""
        payload = json.dumps({"session_id": "bench", "cwd": str(self._shell.folder), **fields})
        printed = self._shell.run("hook", "claude-code", event, stdin=payload.encode()).stdout
        # A hook hides its errors, which must not pass for silence.
        for error in self._state.glob("errors/*"):
            raise SystemExit(f"A hook failed: {error.read_text()}")
        output = json.loads(printed or "{}").get("hookSpecificOutput", {})
        text = output.get("additionalContext", "")
        lines = (line for frame in framed_parts(text) for line in frame.split("\n"))
        return [line for line in lines if line.startswith("- ")]


@contextmanager
def started(member: Member) -> Iterator[Session]:
    """The session runs outside any repository, where hooks give notes but capture nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        shell = Shell(Path(scratch))
        shell.act_as(member)
        # An installed package has its bytecode.
        shell.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        yield Session(shell)
