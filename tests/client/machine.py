"""A developer's repository and home folder, with commands run in this process."""

import json
import os

import pytest
from typer.testing import CliRunner

from teamlore.cli.main import build


class Machine:
    def __init__(self, shell, monkeypatch):
        self.shell, self.monkeypatch, self.app = shell, monkeypatch, build()
        self.folder, self.home = shell.folder, shell.home
        moved = ("XDG_", "TEAMLORE_", "CODEX_", "CLAUDE_", "GEMINI_", "OPENCLAW_", "COPILOT_")
        for name in [name for name in os.environ if name.startswith(moved)]:
            monkeypatch.delenv(name)
            shell.environment.pop(name, None)
        monkeypatch.setenv("HOME", str(shell.home))
        monkeypatch.chdir(shell.folder)
        shell.git("init", "--quiet", "--initial-branch", "main")

    def act_as(self, member):
        self.shell.act_as(member)
        for name in ("TEAMLORE_URL", "TEAMLORE_TOKEN", "TEAMLORE_NAMESPACE"):
            self.monkeypatch.setenv(name, self.shell.environment[name])

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        return file

    def run(self, *arguments, expect=0):
        done = CliRunner().invoke(self.app, arguments, catch_exceptions=False)
        assert done.exit_code == expect, done.output
        return done

    def migrate(self, *arguments, **options):
        return json.loads(self.run("migrate", "--yes", "--json", *arguments, **options).stdout)


@pytest.fixture
def machine(shell, writer, monkeypatch):
    machine = Machine(shell, monkeypatch)
    machine.act_as(writer)
    return machine


def contents(member, namespace=None, **filters):
    listed = member.memories(namespace or member.namespace, limit=1000, **filters).items
    return {memory.content for memory in listed}
