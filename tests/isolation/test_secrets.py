"""Secrets go in by every way there is, and are then looked for in every place that keeps bytes."""

import base64
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from urllib.parse import quote

import httpx
import pytest
from redis import Redis

from teamlore.memory_tool import MemoryTool
from teamlore_deploy.ports import free_ports
from teamlore_engine.pipeline.drafts import ITEM_TYPES
from tests.client.agents.hook_harness import Agent, repo, settle, state_of
from tests.harness import record, stored_anywhere
from tests.isolation.doors import Visitor

__all__ = ["repo"]


def marker():
    """Lower-case consonants come through the splitting and stemming of search terms whole."""
    return "".join(secrets.choice("bcdfghjkmnpqrtvwxz") for _ in range(12))


class Bait:
    """Secrets, and a harmless canary of the same build, which shows that a scan can find them.

    Neo4j packs a short string into fewer bits, and cuts a long one into blocks. So each is too long
    to be packed, and repeats its marker, of which some copies survive any cut.
    """

    def __init__(self):
        self.secret, self.canary = marker(), marker()
        self.token = f"ghp_{self.secret * 4}"
        self.url = f"postgres://app:{self.secret * 4}@db.example/app"
        self.text = f"{self.canary * 4} {self.url} {self.token}"
        self.prose = f"We decided to use {self.text} with api_key={self.secret * 4} for refunds."


def spellings(word):
    """As text, as Java's and Windows' wide text, and in base64, which is Celery's wrapping."""
    plain = word.encode()
    shifted = (base64.b64encode(b"." * by + plain)[4 if by else 0 : -4] for by in range(3))
    return [each.lower() for each in (plain, word.encode("utf-16-le")[:-1], *shifted)]


def holds(data, word):
    return any(spelling in data.lower() for spelling in spellings(word))


def files_holding(folder, *words):
    found = {word: set() for word in words}
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            data = str(file.relative_to(folder)).encode() + file.read_bytes()
            data = data.lower()
            for word in (w for w in words if any(each in data for each in spellings(w))):
                found[word].add(file.relative_to(folder).as_posix())
    return found.values()


@contextmanager
def overhearing(redis_url):
    """Yield the list of all commands that Redis gets meanwhile: it keeps none of them for long."""
    heard, last = [], marker()
    with Redis.from_url(redis_url) as redis, redis.monitor() as monitor:

        def listen():
            while last not in (command := monitor.next_command()["command"]):
                heard.append(command)

        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        try:
            yield heard
        finally:
            redis.echo(last)
            listener.join()


@pytest.fixture
def bait():
    return Bait()


def usual_values(member, memory):
    return {
        "namespace": member.namespace,
        "id": memory.id,
        "memory": memory.id,
        "source": memory.id,
        "target": memory.id,
        "user": member.name,
        "type": "RELATED_TO",
        "role": "admin",
        "kind": "governed",
        "budget": 500,
        "items": [],
        "query": "refunds",
        "session": "one",
    }


def variations(schema, usual, bait):
    """Yield requests that put the secrets into each parameter and field of each route in turn."""
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            parameters = [p for p in operation.get("parameters", ()) if p["in"] != "header"]
            content = operation.get("requestBody", {}).get("content", {})
            name = content.get("application/json", {}).get("schema", {}).get("$ref", "")
            body = schema["components"]["schemas"].get(name.rpartition("/")[2], {})
            fields = body.get("properties", {}) | {p["name"]: p["schema"] for p in parameters}
            required = {
                *body.get("required", ()),
                *(p["name"] for p in parameters if p["required"]),
            }
            required |= {"namespace", "session"} & fields.keys()
            for field, shape in fields.items():
                values = {each: usual.get(each, "refunds") for each in required}
                values[field] = filled(field, "array" in str(shape), bait)
                in_path = {k: values.pop(k) for k in list(values) if f"{{{k}}}" in path}
                url = path.format(**{k: quote(v, safe="") for k, v in in_path.items()})
                yield method, url, {"json" if body else "params": values}


def filled(field, is_list, bait):
    if field == "tags":
        return [bait.token]
    if field == "todos":
        return [{"content": bait.text}]
    if field == "diff":
        return f"--- a/{bait.token}.py\n+++ b/{bait.token}.py\n@@ -0,0 +1 @@\n+{bait.prose}\n"
    return [bait.text] if is_list else bait.text


def send_by_every_route(server, member, bait):
    memory = member.remember("Refunds go through the ledger", files=["ledger.py"])
    schema = httpx.get(f"{server.url}/schema/openapi.json").json()
    for method, url, arguments in variations(schema, usual_values(member, memory), bait):
        reply = member.http.request(method, url, **arguments)
        assert reply.status_code < 500, (method, url, arguments)
    for path, body in {
        "/v1/users": {"name": bait.url},
        "/v1/namespaces": {"name": bait.url},
        "/v1/tokens": {"user": member.name, "label": bait.text},
    }.items():
        assert server.admin.http.post(path, json=body).status_code in (201, 422)
    for _ in range(3):  # The third failure is saved as a dead end.
        failure = dict.fromkeys(("task", "todo", "message"), f"again {bait.text}")
        member.http.post("/v1/tasks/fail", json={"namespace": member.namespace, **failure})


def send_in_every_kind_of_item(member, bait):
    plain = dict.fromkeys(("content", "text", "message", "digest"), "Refund because carts expire")
    lists = ("files", "imports", "packages", "words")
    nested = {
        "exports": [dict.fromkeys(("name", "kind", "summary"), bait.text) | {"line": 1}],
        "relations": [{"type": "DEPENDS_ON", "target": bait.text}],  # It fails in the worker.
        "text": record(bait.text, bait.prose),
    }
    for kind, shape in ITEM_TYPES.items():
        fields = shape.__struct_fields__
        base = {name: value for name, value in plain.items() if name in fields}
        items = [
            base
            | {"ref": f"{name}.md", name: nested.get(name) or filled(name, name in lists, bait)}
            for name in fields
        ]
        body = {
            "namespace": member.namespace,
            "kind": kind,
            "items": [*items, bait.text, base | {"ref": "key.md", bait.text: 1}],
            "source": bait.text,
            "manifest": [item["ref"] for item in items],
            "revision": {"commit": bait.text, "at": "2025-01-01", "ancestors": [bait.text]},
        }
        job = member.wait(member.http.post("/v1/ingest", json=body).json()["job_id"])
        assert job.progress.created and job.errors


def send_over_mcp(server, member, bait):
    agent = Visitor(server.admin, member.name)
    keys = {"task": bait.text, "session": bait.text, "files": [bait.text]}
    for tool, arguments in (
        ("save", {"content": bait.prose, "title": bait.text, "tags": [bait.token], **keys}),
        ("save", {"content": "Refunds", "scope": bait.text, bait.text: 1}),
        ("context", {"query": bait.prose, **keys}),
        ("recall", {"query": bait.prose}),
        ("why", {"path": bait.text}),
        (bait.text, {}),
    ):
        agent.mcp(tool, namespace=member.namespace, **arguments)
    agent.leave()


def send_malformed(member, bait):
    names = ("Idempotency-Key", "X-Request-ID", "X-Forwarded-For", "User-Agent", "Referer")
    note = {"namespace": member.namespace, "content": "Refunds take a day"}
    member.http.post("/v1/memories", json=note, headers=dict.fromkeys(names, bait.text))
    for path in ("/v1/memories", "/mcp", f"/{bait.token}?key={bait.token}"):
        for name in ("Authorization", "Cookie", "Content-Type", "Origin", "Accept"):
            member.http.post(path, json=note, headers={name: f"Bearer {bait.token}"})
        accept = {"Accept": "application/json, text/event-stream"}
        member.http.post(path, json={bait.text: bait.text}, headers=accept)
        broken = f'{{"content": "{bait.text}'
        member.http.post(
            path, content=broken, headers=accept | {"Content-Type": "application/json"}
        )


def send_from_a_developers_machine(shell, bait):
    shell.git("remote", "set-url", "origin", with_password(shell, bait))
    files = {
        "docs/0001.md": record(bait.text, bait.prose),
        f"docs/{bait.token}.md": "# Refunds\n\nThey take a day.",
        "ledger.py": f'"""{bait.prose}"""\n\n\ndef post():\n    """{bait.prose}"""\n',
        "CLAUDE.md": f"# {bait.text}\n\n- Always deploy with {bait.text}.\n",
    }
    shell.commit(bait.prose, files)
    commands = [("import", "docs", "docs"), ("import", "git"), ("import", "code")]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda command: shell.run(*command), [*commands, ("migrate", "--yes")]))

    agent = Agent(shell)
    agent.logs("user", bait.prose)
    agent.logs("assistant", [{"type": "text", "text": f"Done. {bait.prose}"}])
    agent.fire("UserPromptSubmit", prompt=bait.prose)
    agent.fire("PostToolUse", tool_name="Grep", tool_input={"pattern": bait.text})
    agent.reads(f"docs/{bait.token}.md")
    agent.fire("Stop", last_assistant_message=bait.prose)
    agent.fire("SessionEnd")
    settle(shell)
    shell.run("import", "transcript", agent.log)

    shell.environment["TEAMLORE_URL"] = f"http://127.0.0.1:{free_ports(1)[0]}"
    shell.run("save", bait.prose, "--task", bait.text)  # It waits in the spool.


def with_password(shell, bait):
    return shell.git("remote", "get-url", "origin").replace("://", f"://dev:{bait.secret * 4}@")


@contextmanager
def leaving_no_secret(server, backend, graph, member, bait):
    with overhearing(backend.settings.redis_url) as heard:
        yield
        jobs = member.jobs(member.namespace, limit=1000).items
        for job in jobs:
            member.wait(job.id, timeout=120)

    queued = "\n".join(heard).encode()
    assert any(holds(queued, job.id) for job in jobs)
    assert not holds(queued, bait.secret) and not holds(queued, bait.canary)

    assert {"Memory", "Chunk"} <= set(stored_anywhere(graph, bait.canary))
    assert stored_anywhere(graph, bait.secret) == []

    words = bait.canary, member.name, bait.secret, member.token[-20:]
    canaries, names, *leaks = files_holding(server.data, *words)
    assert any(name.startswith("neo4j/data/transactions/") for name in canaries)
    assert any(name.startswith("logs/") for name in names)
    assert leaks == [set(), set()]
    assert not holds(server.output.read_bytes(), bait.secret)


def test_no_secret_is_kept_that_a_raw_request_brought(server, backend, graph, team, bait):
    member = team.member("admin")
    with leaving_no_secret(server, backend, graph, member, bait):
        send_by_every_route(server, member, bait)
        send_in_every_kind_of_item(member, bait)
        send_over_mcp(server, member, bait)
        send_malformed(member, bait)


def test_no_secret_is_kept_that_the_client_came_across(server, backend, graph, writer, repo, bait):
    with leaving_no_secret(server, backend, graph, writer, bait):
        file = {"path": "/memories/refunds.md", "file_text": bait.prose}
        MemoryTool(writer.namespace, writer).call({"command": "create", **file})
        send_from_a_developers_machine(repo, bait)
    canaries, leaks = files_holding(state_of(repo), bait.canary, bait.secret)
    assert canaries
    assert leaks == set()
