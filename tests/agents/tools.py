"""How each coding tool is pointed at the stand-in and started, and how its model calls tools."""

import json
import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress

from tests.agents.model import Call

_SECONDS = 180


class _Tool:
    """`output` is what the last run printed."""

    def __init__(self, modules, shell, network, model):
        self.modules, self.shell, self.network, self.model = modules, shell, network, model
        self.variables, self.output = {}, ""
        self.configure(f"http://127.0.0.1:{network.serve(model.handler)}")

    def set_up(self):
        """Hooks get 50 seconds in place of 5, so that a busy machine does not fail a test."""
        self.shell.run("setup", self.name)
        hooks = (self.shell.home / self.hook_file).read_text()
        self._write(self.hook_file, re.sub(r'(timeout"?: )5', r"\g<1>50", hooks))
        self.variables["TEAMLORE_HOOK_SECONDS"] = "45"

    def run(self, prompt, *script, resume=False):
        """Return the text of each request that reached the model."""
        self.model.script, self.model.requests = list(script), []
        # Not a pipe, which a process that the tool leaves behind would hold open.
        with tempfile.TemporaryFile("w+") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = self._start(self.command(prompt, resume), **streams)
            try:
                process.wait(_SECONDS)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                output.seek(0)
                self.output = output.read()
                print(self.output)
        assert (process.returncode, self.model.script) == (0, [])
        return self.model.requests

    def _start(self, command, **options):
        return subprocess.Popen(
            [*self.network.prefix, *command],
            cwd=self.shell.folder,
            env=self.shell.environment | self.variables,
            start_new_session=True,
            **options,
        )

    def _write(self, name, text):
        file = self.shell.home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def _path(self, name):
        return str(self.shell.folder / name)


class ClaudeCode(_Tool):
    name, hook_file = "claude-code", ".claude/settings.json"

    def configure(self, url):
        self.variables = {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
        }

    def command(self, prompt, resume):
        program = self.modules / "@anthropic-ai/claude-code-linux-x64/claude"
        allowed = "--allowedTools=Read,Write,Bash,mcp__teamlore"
        return [program, allowed, *["--continue"] * resume, "-p", prompt]

    def reads(self, file):
        return Call("Read", {"file_path": self._path(file)})

    def creates(self, file, line):
        return Call("Write", {"file_path": self._path(file), "content": f"{line}\n"})

    def runs(self, command):
        return Call("Bash", {"command": command})

    def asks_teamlore(self, tool, **arguments):
        return Call(f"mcp__teamlore__{tool}", arguments)

    def plans(self, todo):
        return Call("TaskCreate", {"subject": todo, "description": todo})

    def delegates(self, prompt):
        return Call("Agent", {"description": "Look", "prompt": prompt, "run_in_background": False})


class Codex(_Tool):
    """Its default model calls every tool from a script."""

    name, hook_file = "codex", ".codex/hooks.json"

    def configure(self, url):
        self.variables = {"STAND_IN_KEY": "made-up"}
        settings = f"""
            model_provider = "stand-in"
            sandbox_mode = "workspace-write"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            tools.update_plan.enabled = true
            [model_providers.stand-in]
            name = "stand-in"
            base_url = "{url}/v1"
            env_key = "STAND_IN_KEY"
            wire_api = "responses"
        """
        self._write(".codex/config.toml", settings)

    def set_up(self):
        """Also trust the hooks, as a user does with /hooks."""
        super().set_up()
        command = [self.modules / ".bin/codex", "app-server"]
        with self._start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as app:

            def ask(method, **params):
                request = {"id": method, "method": method, "params": params}
                print(json.dumps(request), file=app.stdin, flush=True)
                replies = map(json.loads, app.stdout)
                return next(each for each in replies if each.get("id") == method)["result"]

            client = {"name": "tests", "version": "1"}
            ask("initialize", clientInfo=client, capabilities={"experimentalApi": True})
            hooks = ask("hooks/list", cwds=[str(self.shell.folder)])["data"][0]["hooks"]
            trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
            edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": trusted}
            ask("config/batchWrite", edits=[edit])

    def command(self, prompt, resume):
        return [self.modules / ".bin/codex", "exec", *["resume", "--last"] * resume, prompt]

    def reads(self, file):
        return self.runs(f"cat {file}")

    def creates(self, file, line):
        patch = f"*** Begin Patch\n*** Add File: {file}\n+{line}\n*** End Patch"
        return self._script("apply_patch", patch)

    def runs(self, command):
        return self._script("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def asks_teamlore(self, tool, **arguments):
        return self._script(f"mcp__teamlore__{tool}", arguments)

    def plans(self, todo):
        return self._script("update_plan", {"plan": [{"step": todo, "status": "pending"}]})

    def _script(self, tool, argument):
        return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")


class Gemini(_Tool):
    name, hook_file = "gemini", ".gemini/settings.json"

    def configure(self, url):
        self.variables = {"GEMINI_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": url}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self._write(".gemini/settings.json", json.dumps(settings))

    def command(self, prompt, resume):
        options = ["--skip-trust", "--yolo", "--model=gemini-2.5-pro"]
        return [self.modules / ".bin/gemini", *options, *["--resume=latest"] * resume, "-p", prompt]

    def reads(self, file):
        return Call("read_file", {"file_path": file})

    def creates(self, file, line):
        return Call("write_file", {"file_path": file, "content": f"{line}\n"})

    def runs(self, command):
        return Call("run_shell_command", {"command": command})

    def asks_teamlore(self, tool, **arguments):
        return Call(f"mcp_teamlore_{tool}", arguments)


class OpenCode(_Tool):
    name, hook_file = "opencode", ".config/opencode/plugins/teamlore.js"

    def configure(self, url):
        unwanted = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        self.variables = {f"OPENCODE_DISABLE_{each}": "1" for each in unwanted}
        self.variables["npm_config_offline"] = "true"
        provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": "made-up"}}}
        self._write(".config/opencode/opencode.json", json.dumps({"provider": provider}))

    def command(self, prompt, resume):
        program = self.modules / "opencode-linux-x64/bin/opencode"
        options = ["--model=anthropic/claude-sonnet-4-5", *["--continue"] * resume]
        return [program, "run", *options, prompt]

    def reads(self, file):
        return Call("read", {"filePath": self._path(file)})

    def creates(self, file, line):
        return Call("write", {"filePath": self._path(file), "content": f"{line}\n"})

    def runs(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def asks_teamlore(self, tool, **arguments):
        return Call(f"teamlore_{tool}", arguments)


TOOLS = {tool.name: tool for tool in (ClaudeCode, Codex, Gemini, OpenCode)}
