"""Starts the real server, and acts on it as people do."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from teamlore import Client
from teamlore_core.settings import Settings
from teamlore_deploy.ports import free_ports

COMMAND = str(Path(sys.executable).with_name("teamlore"))
EXAMPLES = Path(__file__).parents[1] / "examples"
NO_OPTIONAL_MODELS = {"TEAMLORE_CONFLICT_MODEL": "none", "TEAMLORE_RERANK_MODEL": "none"}
_PATIENCE = 600  # The first start downloads Neo4j and the model.


def tool_call(tool, **arguments):
    params = {"name": tool, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def eventually(condition, seconds=120, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)
    return outcome


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def clean_environment():
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("TEAMLORE_", "GIT_DIR"))}
    kept.pop("CI", None)
    return kept | {k: v for k, v in os.environ.items() if k == "TEAMLORE_CACHE_DIR"}


class Server:
    def __init__(self, data):
        self.data = data
        self.port = free_ports(1)[0]
        self.url = f"http://127.0.0.1:{self.port}"
        self.output = data.parent / f"{data.name}.out"
        self.process = None
        self.prefix = []

    def launch(self, **variables):
        quick = {"TEAMLORE_JOB_LEASE_SECONDS": "6", "TEAMLORE_JOB_RETRY_SECONDS": "0.05"}
        quick |= {"TEAMLORE_REQUESTS_PER_MINUTE": "0", "TEAMLORE_BACKUP_HOURS": "0"}
        # Tests of races send one user's requests at once.
        quick["TEAMLORE_REQUESTS_AT_ONCE"] = "32"
        quick["TEAMLORE_REDACT_ALLOW"] = "*@oncall.example"
        with self.output.open("w") as output:
            self.process = subprocess.Popen(
                [*self.prefix, COMMAND, "serve", "--data", self.data, "--port", str(self.port)],
                env=clean_environment() | quick | variables,
                stdout=output,
                stderr=output,
            )

    def start(self, **variables):
        self.launch(**variables)
        self.wait_until_ready()

    def wait_until_ready(self):
        eventually(lambda: "is ready" in self.output.read_text() or self._died(), _PATIENCE)
        self.admin = Member(self.url, (self.data / "admin.token").read_text().strip(), "admin")

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(120)

    def is_ready(self):
        try:
            # Loading the trusted certificates would take longer than the call.
            return httpx.get(f"{self.url}/health/ready", verify=False).is_success
        except httpx.TransportError:
            return False

    def is_fetching_models(self):
        children = psutil.Process(self.process.pid).children()
        with suppress(psutil.Error):
            return any("fetch-models" in child.cmdline() for child in children)
        return True

    def children(self):
        register = json.loads((self.data / "run/children.json").read_text())
        register.pop("model-fetcher", None)  # It ends by itself.
        return {name: psutil.Process(entry["pid"]) for name, entry in register.items()}

    def settings(self):
        environment = self.children()["api"].environ()
        return Settings.from_environment(environment)

    def _died(self):
        assert self.process.poll() is None, self.output.read_text()
        return False


class Member(Client):
    """The SDK, with short cuts for one namespace, and `http` for going around the SDK."""

    def __init__(self, url, token, name, namespace=None):
        super().__init__(url, token)
        self.name, self.token, self.namespace = name, token, namespace
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
            verify=url.startswith("https"),
        )

    def remember(self, content, **fields):
        """Save, and wait until the memory is linked."""
        saved = self.save(self.namespace, content, **fields)
        assert self.wait(saved.job_id, timeout=120).state == "completed"
        return saved

    def send(self, kind, items, **options):
        return self.wait(self.ingest(self.namespace, kind, items, **options).job_id, timeout=300)

    def send_documents(self, texts, **options):
        job = self.send("documents", [{"ref": r, "text": t} for r, t in texts.items()], **options)
        assert (job.state, job.errors) == ("completed", [])
        return job

    def ask(self, query, **options):
        return self.recall(self.namespace, query, **options).results

    def texts(self, query, **options):
        results = self.ask(query, **options)
        return [result.content for result in results if result.namespace == self.namespace]

    def listed(self, **filters):
        return self.memories(self.namespace, limit=1000, **filters).items

    def by_ref(self):
        return {memory.ref: memory for memory in self.listed()}

    def edges(self, type=None):
        """The namespace's relations as (source, type, target), without those of mere similarity."""
        return {
            (each.source.ref or each.source.title, each.type, each.target.ref or each.target.title)
            for each in self.relations(self.namespace, type=type, limit=1000).items
            if (each.type, each.origin) != ("RELATED_TO", "model")
        }


class Team:
    def __init__(self, server):
        self.server = server
        self.admin = server.admin
        self.namespace = f"example.com/tests/{secrets.token_hex(4)}"
        self.space = self.admin.create_namespace(self.namespace).id

    def member(self, role=None, **flags):
        name = f"{role or 'outsider'}-{secrets.token_hex(4)}"
        self.admin.add_user(name, **flags)
        if role:
            self.admin.grant(self.namespace, name, role)
        return Member(self.server.url, self.admin.issue_token(name).token, name, self.namespace)


class Shell:
    """Runs `teamlore` and git in a scratch folder, under a HOME of its own."""

    def __init__(self, root):
        self.folder, self.home = root / "work", root / "home"
        self.folder.mkdir()
        self.home.mkdir()
        kept = {k: v for k, v in clean_environment().items() if not k.startswith("XDG_")}
        self.environment = kept | {"HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1"}
        self.prefix = []

    def act_as(self, member):
        self.environment |= {"TEAMLORE_URL": member.url, "TEAMLORE_TOKEN": member.token}
        if member.namespace:
            self.environment["TEAMLORE_NAMESPACE"] = member.namespace

    def run(self, *arguments, stdin=b"", expect=0, seconds=300):
        done = self._run([*self.prefix, COMMAND, *arguments], self.folder, stdin, seconds)
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def git(self, *arguments, folder=None):
        identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        done = self._run(["git", *identity, *arguments], folder or self.folder, b"")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, message, files):
        for name, text in files.items():
            file = self.folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink() if text is None else file.write_text(text)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message)
        return self.git("rev-parse", "HEAD")

    def _run(self, command, folder, stdin, seconds=300):
        done = subprocess.run(
            command,
            cwd=folder,
            env=self.environment,
            input=stdin,
            capture_output=True,
            timeout=seconds,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done


def stored_anywhere(graph, word):
    """Return the labels and types of all that holds the word in any property.

    It reads the whole of a graph that tests share, so ask for a word that no other file uses.
    """
    holds = """any(key IN keys(x) WHERE
        CASE WHEN x[key] IS :: STRING THEN toLower(x[key]) CONTAINS $word
            WHEN x[key] IS :: LIST<STRING> THEN any(s IN x[key] WHERE toLower(s) CONTAINS $word)
        END)"""
    return graph.column(
        f"""MATCH (x) WHERE {holds} RETURN labels(x)[0] AS kind
        UNION MATCH ()-[x]->() WHERE {holds} RETURN type(x) AS kind""",
        word=word.lower(),
    )


def record(title, body, *, status="Accepted", date="2025-01-15"):
    return f"# {title}\n\nDate: {date}\n\n## Status\n\n{status}\n\n## Decision\n\n{body}\n"
