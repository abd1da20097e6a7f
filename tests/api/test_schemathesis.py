"""No request that Schemathesis derives from the OpenAPI schema, valid or not, gets a 5xx.

`python -m tests.api.test_schemathesis 500` sends more, unseeded, to a server of its own.
"""

import itertools
import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest import SkipTest

import httpx
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.harness import Server, Team

EXAMPLES = 6
POSITIVE, NEGATIVE = GenerationMode.POSITIVE, GenerationMode.NEGATIVE
TIME_FIELDS = ("at", "as_of", "since", "until", "valid_from")
TIMES = ("2026-03-01", "0001-01-01", "9999-12-31", "9999-12-31T23:59:59-23:00", "1969-01-01T00:00Z")
# The schema cannot say that a route needs one of several optional fields.
NEEDS = {
    "/v1/recall": {},
    "/v1/context": {},
    "/v1/find": {"query": "ledger"},
    "/v1/check": {"files": ["ledger.py"]},
    "/v1/checkpoint": {"session": "one"},
    "/v1/forget": {"session": "one"},
}


class Scene:
    """A namespace's admin, whose real names and ids take requests past the guards."""

    def __init__(self, server):
        self.team = Team(server)
        self.user = user = self.team.member("admin")
        self.colleague = self.team.member("reader")
        self.turns, self.chance = itertools.count(), random.Random(0)
        user.send("code", [{"ref": "ledger.py", "digest": "1", "summary": "The ledger."}])
        user.save(user.namespace, "Ledger uses Postgres")
        self.renew()

    def renew(self):
        user = self.user
        first, second = (
            user.save(user.namespace, f"Ledger {next(self.turns)} has a log", files=["ledger.py"])
            for _ in range(2)
        )
        evidence = [{"kind": "comment", "ref": "ledger.py:1", "text": "Do not round."}]
        note = {"content": f"Ledger {next(self.turns)} never rounds", "evidence": evidence}
        saved = user.http.post("/v1/memories", json={"namespace": user.namespace, **note})
        self.ids = {
            "candidates": saved.json()["id"],
            "memories": first.id,
            "relations": user.link(first.id, "DEPENDS_ON", second.id).id,
            "jobs": first.job_id,
            "users": self.colleague.name,
        }
        self.fields = {
            "namespace": user.namespace,
            "namespaces": [user.namespace],
            "user": self.colleague.name,
            "memory": first.id,
            "source": first.id,
            "target": second.id,
            "topic": "Postgres",
        }

    def send(self, case):
        """Random names and times match nothing, so most give way to ones that do."""
        real = self.fields | dict.fromkeys(TIME_FIELDS, self.chance.choice(TIMES))
        for part in (case.query, case.body):
            if isinstance(part, dict):
                part |= {name: real[name] for name in real if name in part and self._mostly()}
                if self._mostly():
                    part.pop("cursor", None)
        if case.path in NEEDS and isinstance(case.body, dict) and self._mostly():
            case.body = NEEDS[case.path] | case.body | {"namespace": self.user.namespace}
            case.body.pop("namespaces", None)
        if isinstance(case.body, dict) and case.body.get("default_role") in ("reader", "writer"):
            case.body["default_role"] = None  # Or every other test's users would read this one's.
        if (id := self.ids.get(case.path.split("/")[2])) and self._mostly():
            case.path_parameters = dict.fromkeys(case.path_parameters or (), id)
        headers = {"Authorization": f"Bearer {self.user.token}"}
        return case.call(base_url=self.user.url, headers=headers, timeout=120)

    def _mostly(self):
        return self.chance.random() < 0.9


def schema_of(server):
    served = httpx.get(f"{server.url}/schema/openapi.json", timeout=60).json()
    for model in served["components"]["schemas"].values():
        model["additionalProperties"] = False  # Or most requests would end at an unknown field.
    schema = schemathesis.openapi.from_dict(served)
    schema.config.generation.update(with_security_parameters=False)
    return schema


def failures_of(scene, strategy, examples, *, seeded):
    failures = []

    @settings(max_examples=examples, derandomize=seeded, phases=[Phase.generate], deadline=None)
    @given(strategy)
    def attempt(case):
        if (reply := scene.send(case)).status_code >= 500:
            request = reply.request
            failures.append(f"{request.method} {request.url[:300]} {(request.body or '')[:600]}")

    attempt()
    return failures


def failures(server, examples, *, seeded):
    schema = schema_of(server)
    scene, found = Scene(server), []
    for operation in (each.ok() for each in schema.get_all_operations()):
        if not operation.path.startswith("/v1/"):
            continue
        for mode, count in ((POSITIVE, examples), (NEGATIVE, examples // 3)):
            with suppress(SkipTest, Unsatisfiable):  # A route without input has no wrong input.
                found += failures_of(scene, operation.as_strategy(mode), count, seeded=seeded)
        if operation.label in ("DELETE /v1/namespaces", "PATCH /v1/namespaces"):
            scene = Scene(server)
        elif operation.method == "delete" or operation.path == "/v1/forget":
            scene.renew()
    return found


def test_no_request_makes_the_server_fail(server):
    assert failures(server, EXAMPLES, seeded=True) == []


if __name__ == "__main__":
    import tests.conftest  # noqa: F401  Its profile turns Hypothesis's health checks off.

    with tempfile.TemporaryDirectory() as scratch:
        own = Server(Path(scratch, "data"))
        try:
            own.start()
            sys.exit("\n".join(failures(own, int(sys.argv[1]), seeded=False)) or None)
        finally:
            own.stop()
