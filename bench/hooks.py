"""Times each hook against a bare start of Python: `python -m bench.hooks`.

A stand-in answers the hooks, so what is measured is their own cost. Its time is taken off.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import median

import certifi
import psutil

from bench.stack import publish, table
from teamlore.agents.hooks.events import HOOKS, PROMPT, REPLIED, TOOL_USED, Hook
from tests.client.agents.hook_harness import self_signed
from tests.harness import COMMAND, Shell, eventually

_RUNS = 11
_REPLY = {
    "text": "<team-notes>\n" + "- “Refunds go through the ledger.”\n" * 20 + "</team-notes>",
    "tokens": 240,
    "memory_ids": [],
    "delivered": [],
    "role": "writer",
    "token_expires_at": "2999-01-01T00:00:00Z",
}
_SAID = "Refunds fail for orders that were paid in two parts. Find out why, and fix it. " * 3


class StandIn(BaseHTTPRequestHandler):
    busy_seconds = 0.0

    def handle(self) -> None:
        started = time.thread_time()
        super().handle()
        StandIn.busy_seconds += time.thread_time() - started

    def do_GET(self) -> None:
        """The background process looks for tasks, and is told that there are none."""
        self.wfile.write(b'HTTP/1.1 200 OK\r\n\r\n{"items": []}')

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n" + json.dumps(_REPLY).encode())


def main() -> None:
    with _project(https=False) as shell:
        rows = [_row(shell, tool, hook, tool) for tool in HOOKS for hook in HOOKS[tool]]
    with _project(https=True) as shell:
        asking = HOOKS["claude-code"][:3]
        rows += [_row(shell, "claude-code", hook, "claude-code, https") for hook in asking]
    headings = ["Tool", "Event", "Hook, ms", "Bare Python, ms", "Ratio", "Ratio of the fastest"]
    publish("hooks.md", f"Medians of {_RUNS} runs.\n", table(headings, rows))


def _row(shell: Shell, tool: str, hook: Hook, label: str) -> list[str]:
    own, bare = _measure(shell, tool, hook)
    ratios = [f"{pick(own) / pick(bare):.1f}" for pick in (median, min)]
    return [label, hook.event, f"{1000 * median(own):.0f}", f"{1000 * median(bare):.1f}", *ratios]


@contextmanager
def _project(*, https: bool) -> Iterator[Shell]:
    with tempfile.TemporaryDirectory() as scratch, HTTPServer(("127.0.0.1", 0), StandIn) as server:
        shell = Shell(Path(scratch))
        if https:
            pem = shell.home / "trusted.pem"
            server.socket = self_signed(pem).wrap_socket(server.socket, server_side=True)
            pem.write_bytes(pem.read_bytes() + Path(certifi.where()).read_bytes())
            shell.environment["SSL_CERT_FILE"] = str(pem)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        shell.environment |= {
            "TEAMLORE_URL": f"http{'s' if https else ''}://127.0.0.1:{server.server_port}",
            "TEAMLORE_TOKEN": "stand-in",
            "TEAMLORE_STATE_DIR": str(shell.home),
        }
        # An installed package has its bytecode.
        shell.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        (shell.home / "log.jsonl").touch()
        shell.git("init", "--quiet")
        sources = {f"src/{run}.py": "" for run in range(_RUNS + 1)}
        shell.commit("Start", sources | {"src/AGENTS.md": "Amounts are whole cents.\n" * 100})
        yield shell


def _measure(shell: Shell, tool: str, hook: Hook) -> tuple[list[float], list[float]]:
    """The two take turns, so that a busy moment slows both. The first run fills the caches."""
    own, bare = [], []
    for run in range(_RUNS + 1):
        command = [COMMAND, "hook", tool, hook.event]
        served = StandIn.busy_seconds
        seconds, output = _timed(shell, command, _payload(shell, hook, run))
        if hook.takes_context and b"ledger" not in output:
            raise SystemExit(f"{tool} {hook.event} gave no context.")
        own.append(seconds - (StandIn.busy_seconds - served))
        _let_background_end(shell)
        bare.append(_timed(shell, [sys.executable, "-c", "pass"], b"")[0])
    return own[1:], bare[1:]


def _payload(shell: Shell, hook: Hook, run: int) -> bytes:
    """Each is the dearest of its kind: a new session, and a file that has not been seen."""
    payload = {"session_id": os.urandom(8).hex(), "cwd": str(shell.folder)}
    payload |= {"transcript_path": str(shell.home / "log.jsonl")}
    fields = {
        PROMPT: {"prompt": _SAID},
        REPLIED: {"prompt": _SAID, "last_assistant_message": _SAID},
        TOOL_USED: {"tool_name": "Read", "tool_input": {"file_path": f"src/{run}.py"}},
    }
    return json.dumps(payload | fields.get(hook.kind, {})).encode()


def _timed(shell: Shell, command: list[str], stdin: bytes) -> tuple[float, bytes]:
    started = time.perf_counter()
    done = subprocess.run(command, env=shell.environment, input=stdin, capture_output=True)
    return time.perf_counter() - started, done.stdout


def _let_background_end(shell: Shell) -> None:
    """Take its queue away, so that it does not compete with the next run."""
    for file in shell.home.glob("hooks/chores/*/[0h]*"):
        file.unlink(missing_ok=True)
    mine = f"teamlore.agents.hooks.queue {shell.environment['TEAMLORE_URL']}"
    eventually(
        lambda: (
            not any(
                mine in " ".join(each.info["cmdline"] or ())
                for each in psutil.process_iter(["cmdline"])
            )
        )
    )


if __name__ == "__main__":
    main()
