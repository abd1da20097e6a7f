"""OpenCode has no command hooks, so a small plugin runs `teamlore hook` before each edit."""

import json
from dataclasses import dataclass

from teamlore.agents.hooks.events import HOOKS
from teamlore.agents.setup.entries import TIMEOUT_SECONDS
from teamlore.agents.setup.program import Program
from teamlore_core.errors import Invalid

_MARK = "// Written by `teamlore setup opencode`, which overwrites any change.\n"
_SOURCE = """\
import { execFile } from "node:child_process"

const [program, ...words] = %(command)s

const ask = (payload) =>
  new Promise((resolve) => {
    const child = execFile(program, words, { timeout: %(timeout)d }, (_, out) => resolve(out))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })

export const Teamlore = async ({ directory }) => ({
  %(event)s: async ({ tool, sessionID }, { args }) => {
    if (!%(tools)s.includes(tool)) return
    const payload = { session_id: sessionID, cwd: directory, tool_name: tool, tool_input: args }
    const { reason } = await ask(payload).then(JSON.parse).catch(() => ({}))
    if (reason) throw new Error(reason)
  },
})
"""


@dataclass(frozen=True)
class OpenCodePlugin:
    program: Program

    def add(self, text: str) -> str:
        if self.remove(text):
            raise Invalid("this is a plugin of your own; rename it")
        (hook,) = HOOKS["opencode"]
        return _MARK + _SOURCE % {
            "command": json.dumps([*self.program.words, "hook", "opencode", hook.event]),
            "timeout": 1000 * TIMEOUT_SECONDS,
            "event": json.dumps(hook.event),
            "tools": json.dumps((hook.matcher or "").split("|")),
        }

    def remove(self, text: str) -> str:
        return "" if text.startswith(_MARK) else text
