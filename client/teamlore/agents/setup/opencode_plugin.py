"""OpenCode has no command hooks, so a plugin, `opencode.js`, runs `teamlore hook` for it."""

import json
from dataclasses import dataclass
from importlib.resources import files

from teamlore.agents.hooks.events import HOOKS
from teamlore.agents.setup.entries import TIMEOUT_SECONDS
from teamlore.agents.setup.program import Program
from teamlore_core.errors import Invalid

_MARK = "// Written by `teamlore setup opencode`, which overwrites any change.\n"


@dataclass(frozen=True)
class OpenCodePlugin:
    program: Program

    def add(self, text: str) -> str:
        if self.remove(text):
            raise Invalid("this is a plugin of your own; rename it")
        settings = {
            "command": self.program.words,
            "mcp": {"type": "local", "command": [*self.program.words, "mcp", "--tool", "opencode"]},
            "timeout": 1000 * TIMEOUT_SECONDS,
            "matchers": {
                hook.event: hook.matcher.split("|") if hook.matcher else []
                for hook in HOOKS["opencode"]
            },
        }
        source = files(__package__).joinpath("opencode.js").read_text(encoding="utf-8")
        return _MARK + source.replace("SETTINGS", json.dumps(settings))

    def remove(self, text: str) -> str:
        return "" if text.startswith(_MARK) else text
