"""Walks every route in the schema, so that a new one cannot forget its guard."""

import json
import secrets

import httpx
import pytest
from litestar import Litestar
from litestar.testing import TestClient

from teamlore_api.app import openapi_config, openapi_schema
from tests.archiving import HEADER
from tests.harness import Team

PUBLIC = {"GET /health/live", "GET /health/ready"}
# What a reader may do. A route that changes anything must be refused unless it is listed here.
READER_MAY = {
    "POST /v1/recall",
    "POST /v1/context",
    "POST /v1/checkpoint",
    "POST /v1/why",
    "POST /v1/find",
    "POST /v1/check",
    "POST /v1/memories/{id}/mark",
    "POST /v1/sign-in/links",
}
# These go by a cookie, and have tests of their own.
SIGNING_IN = "/v1/sign-in"
ADMINISTRATORS_ONLY = {"GET /v1/users", "GET /v1/audit", "GET /v1/members", "GET /v1/reindex"}
# The one route that shows personal memories: to a server administrator, who is logged.
BACKUP = "POST /v1/backup"
# Optional fields of which a route needs one.
ONE_OF_SEVERAL = {
    "/v1/forget": {"author"},
    "/v1/checkpoint": {"session"},
    "/v1/find": {"query"},
    "/v1/check": {"files"},
    "/v1/restore": {"check"},
}
SHARED, PERSONAL = "Ledger runs on Postgres", "Ledger gives me a Wombat headache"


class Scene:
    """A team with a shared memory, and a personal one that is linked to it."""

    def __init__(self, server):
        self.team = Team(server)
        self.owner = self.team.member("writer")
        self.shared = self.owner.remember(SHARED, files=["ledger.py"])
        self.other = self.owner.remember("Ledger is backed up nightly")
        self.personal = self.owner.remember(
            PERSONAL, scope="personal", title="Wombat", files=["ledger.py"]
        )
        self.owner.send("code", [{"ref": "ledger.py", "digest": "1", "summary": "The Ledger."}])
        evidence = [{"kind": "comment", "ref": "ledger.py:1", "text": "Ledger must not round."}]
        drawn = {"shared": "Ledger never rounds", "personal": "Wombat rounds up"}
        notes = [{"content": text, "scope": s, "evidence": evidence} for s, text in drawn.items()]
        self.owner.send("notes", notes)
        self.candidates = {c.scope: c.id for c in self.owner.candidates(self.team.namespace).items}
        self.relations = {
            memory.id: self.owner.link(memory.id, "DEPENDS_ON", self.other.id).id
            for memory in (self.shared, self.personal)
        }
        self.schema = httpx.get(f"{server.url}/schema/openapi.json").json()

    def requests(self, memory):
        """Yield a valid request for each route, aimed at the memory. Deletions come last."""
        operations = [
            (method.upper(), path, operation)
            for path, methods in self.schema["paths"].items()
            for method, operation in methods.items()
            if path != SIGNING_IN
        ]
        for method, path, operation in sorted(operations, key=_destructiveness):
            values = self._values(path, memory)
            required = [p["name"] for p in operation.get("parameters", ()) if p.get("required")]
            required += ["namespace", "memory"] if path == "/v1/graph" else []
            required += ["namespace"] if path == "/v1/export" else []
            arguments = {"params": {n: values[n] for n in required if f"{{{n}}}" not in path}}
            if body := operation.get("requestBody"):
                name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
                shape = self.schema["components"]["schemas"][name]
                fields = {*shape.get("required", ()), *({"namespace"} & shape["properties"].keys())}
                fields |= ONE_OF_SEVERAL.get(path, set())
                arguments["json"] = {field: values[field] for field in fields}
            yield f"{method} {path}", (method, path.format(**values)), arguments

    def _values(self, path, memory):
        ids = {
            "memories": memory.id,
            "candidates": self.candidates[memory.scope],
            "jobs": memory.job_id,
            "restore": secrets.token_hex(16),
            "relations": self.relations[memory.id],
            "tokens": self.owner.tokens().items[0].id if "tokens/" in path else None,
        }
        return {
            "id": ids.get(path.removeprefix("/v1/").split("/")[0]),
            "namespace": self.team.namespace,
            "name": self.owner.name if "{name}" in path else f"new-{secrets.token_hex(4)}",
            "user": self.owner.name,
            "author": self.owner.name,
            "role": "writer",
            "content": "Ledger is written in Go",
            "query": "Ledger headache",
            "budget": 1_000,
            "task": "ledger",
            "session": "one",
            "message": "It timed out",
            "path": "ledger.py",
            "topic": "Ledger",
            "file": "ledger.py",
            "files": ["ledger.py"],
            "memory": memory.id,
            "kind": "governed" if "dismiss" in path else "notes",
            "mark": "wrong",
            "verdict": "accepted",
            "model": "/no/such/model",
            "items": [{"content": "Ledger has two replicas"}],
            "type": "INFLUENCES",
            "source": memory.id,
            "target": self.other.id,
            "header": HEADER,
            "total": 0,
            "check": True,
        }


def _destructiveness(operation):
    method, path, _ = operation
    return (method == "DELETE") + 2 * (
        method == "DELETE" and path == "/v1/namespaces"
    ), path == "/v1/forget"


@pytest.fixture
def scene(server):
    return Scene(server)


@pytest.mark.parametrize("header", [{}, {"Authorization": "Bearer tlore_guess"}])
def test_nothing_but_health_answers_without_a_token(scene, server, header):
    with httpx.Client(base_url=server.url, headers=header) as stranger:
        for route, address, arguments in scene.requests(scene.shared):
            reply = stranger.request(*address, **arguments)
            assert reply.status_code == (200 if route in PUBLIC else 401), route


def test_a_user_without_a_role_learns_nothing_by_any_route(scene):
    outsider = scene.team.member()
    about_oneself = {"GET /v1/health", "GET /v1/tokens", "GET /v1/namespaces", *PUBLIC}
    about_oneself |= {"POST /v1/sign-in/links", "GET /metrics", "GET /v1/allow-list"}
    for memory in (scene.shared, scene.personal):
        for route, address, arguments in scene.requests(memory):
            reply = outsider.http.request(*address, **arguments)
            assert "Ledger" not in reply.text, route
            if route in about_oneself:
                assert scene.team.namespace not in reply.text, route
            else:
                names_nothing_of_theirs = (
                    "/users" in route
                    or "/tokens" in route
                    or route.endswith(("audit", "reindex", "backup", "restore"))
                )
                may_be_forbidden = names_nothing_of_theirs or route == "POST /v1/namespaces"
                assert reply.status_code in ((403, 404) if may_be_forbidden else (404,)), route


def test_a_reader_reads_and_changes_nothing(scene):
    reader = scene.team.member("reader")
    for route, address, arguments in scene.requests(scene.shared):
        reply = reader.http.request(*address, **arguments)
        allowed = route in READER_MAY or (
            route.startswith("GET") and route not in ADMINISTRATORS_ONLY
        )
        assert reply.status_code in ((200, 201) if allowed else (403, 404)), route


@pytest.mark.parametrize("who", ["reader", "administrator"])
@pytest.mark.parametrize("aim", ["shared", "personal"])
def test_no_route_shows_anyone_a_personal_memory(scene, who, aim):
    viewer = scene.team.member("reader") if who == "reader" else scene.team.admin
    for route, address, arguments in scene.requests(getattr(scene, aim)):
        if route == "DELETE /v1/members":
            assert scene.owner.memory(scene.personal.id).content == PERSONAL
        if (route, who) == (BACKUP, "administrator"):
            continue
        if (route, who) == ("POST /v1/reindex", "administrator"):
            continue  # Slow to fail, and its own tests show that it answers with counts alone.
        reply = viewer.http.request(*address, **arguments)
        assert reply.status_code < 500, route
        for trace in ("Wombat", scene.personal.id, scene.personal.job_id):
            assert trace not in reply.text, route
        asked = json.dumps([address, arguments])
        private = (scene.personal.id, scene.personal.job_id, scene.candidates["personal"])
        if any(each in asked for each in private):
            assert reply.status_code == 404, route


def test_the_schema_page_loads_nothing_from_elsewhere(server):
    head = httpx.get(f"{server.url}/schema").text.partition("</head>")[0]
    assets = [part.split('"')[0] for key in ('src="', 'href="') for part in head.split(key)[1:]]
    assert len(assets) == 4
    assert all(httpx.get(server.url + asset).is_success for asset in assets)


def test_the_schema_page_follows_a_public_url_with_a_path():
    app = Litestar(openapi_config=openapi_config("https://example.com/lore/"), logging_config=None)
    with TestClient(app) as client:
        assert client.get("/schema").text.count('="/lore/static/swagger/') == 4
        assert client.get("/schema/openapi.json").json()["servers"] == [{"url": "/lore"}]


def test_the_schema_is_the_same_without_a_server(server):
    served = httpx.get(f"{server.url}/schema/openapi.json").json()
    assert json.loads(json.dumps(openapi_schema())) == served
