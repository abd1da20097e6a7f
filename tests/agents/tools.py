"""How each coding tool is pointed at the stand-in and started, and how its model calls tools."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.agents.model import Call

_SECONDS = 180
_ROOT = Path(__file__).parents[2]


def _give_time(hooks):
    hooks.write_text(re.sub(r'(timeout"?: )5', r"\g<1>50", hooks.read_text()))


class _Tool:
    """`output` is what the last run printed."""

    plugin_hook_file = "hooks/hooks.json"

    def __init__(self, modules, shell, network, model):
        self.modules, self.shell, self.network, self.model = modules, shell, network, model
        self.variables, self.output = {}, ""
        self.configure(f"http://127.0.0.1:{network.serve(model.handler)}")

    def set_up(self, route):
        """Hooks get 50 seconds in place of 5, so that a busy machine does not fail a test."""
        self.route = route
        if route == "setup":
            self.shell.run("setup", self.name)
            _give_time(self.shell.home / self.hook_file)
        else:
            clone = self.shell.home / "teamlore"
            for folder in (".agents", ".claude-plugin", "plugins"):
                shutil.copytree(_ROOT / folder, clone / folder)
            _give_time(clone / "plugins" / self.name / self.plugin_hook_file)
            self.install_plugin(clone)
        self.variables["TEAMLORE_HOOK_SECONDS"] = "45"

    def undo(self):
        if self.route == "setup":
            self.shell.run("setup", "--undo", self.name)
        else:
            self.remove_plugin()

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

    def _manage(self, *words):
        command = [self.modules / self.program, *words]
        with self._start(command, stdin=subprocess.PIPE) as process:
            process.communicate(b"y\n", timeout=_SECONDS)
        assert process.returncode == 0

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
    program = "@anthropic-ai/claude-code-linux-x64/claude"

    def install_plugin(self, clone):
        self._manage("plugin", "marketplace", "add", clone)
        self._manage("plugin", "install", "teamlore@teamlore")

    def remove_plugin(self):
        self._manage("plugin", "uninstall", "teamlore@teamlore")

    @property
    def _server(self):
        return "mcp__teamlore" if self.route == "setup" else "mcp__plugin_teamlore_teamlore"

    def configure(self, url):
        self.variables = {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
        }

    def command(self, prompt, resume):
        allowed = f"--allowedTools=Read,Write,Bash,{self._server}"
        return [self.modules / self.program, allowed, *["--continue"] * resume, "-p", prompt]

    def reads(self, file):
        return Call("Read", {"file_path": self._path(file)})

    def creates(self, file, line):
        return Call("Write", {"file_path": self._path(file), "content": f"{line}\n"})

    def runs(self, command):
        return Call("Bash", {"command": command})

    def asks_teamlore(self, tool, **arguments):
        return Call(f"{self._server}__{tool}", arguments)

    def plans(self, todo):
        return Call("TaskCreate", {"subject": todo, "description": todo})

    def delegates(self, prompt):
        return Call("Agent", {"description": "Look", "prompt": prompt, "run_in_background": False})


class Codex(_Tool):
    """Its default model calls every tool from a script."""

    name, hook_file = "codex", ".codex/hooks.json"
    program = ".bin/codex"

    def install_plugin(self, clone):
        self._manage("plugin", "marketplace", "add", clone)
        self._manage("plugin", "add", "teamlore@teamlore")

    def remove_plugin(self):
        self._manage("plugin", "remove", "teamlore@teamlore")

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

    def set_up(self, route):
        """Also trust the hooks, as a user does with /hooks."""
        super().set_up(route)
        command = [self.modules / self.program, "app-server"]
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
        return [self.modules / self.program, "exec", *["resume", "--last"] * resume, prompt]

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
    program = ".bin/gemini"

    def install_plugin(self, clone):
        self._manage("extensions", "install", clone / "plugins/gemini", "--consent")

    def remove_plugin(self):
        self._manage("extensions", "uninstall", "teamlore")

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
        return [self.modules / self.program, *options, *["--resume=latest"] * resume, "-p", prompt]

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
    plugin_hook_file = "plugins/teamlore.js"

    def install_plugin(self, clone):
        settings = self.shell.home / ".config/opencode"
        shutil.copytree(clone / "plugins/opencode", settings, dirs_exist_ok=True)

    def remove_plugin(self):
        (self.shell.home / self.hook_file).unlink()
        shutil.rmtree(self.shell.home / ".config/opencode/skills/save-team-memory")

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

    def delegates(self, prompt):
        return Call("task", {"description": "Look", "prompt": prompt, "subagent_type": "general"})


TOOLS = {tool.name: tool for tool in (ClaudeCode, Codex, Gemini, OpenCode)}
