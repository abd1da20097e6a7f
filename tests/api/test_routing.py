"""How a plain function becomes a route. No backend is needed."""

import threading

import pytest
from litestar.testing import create_test_client

from teamlore_api.routing import DEPENDENCIES, get, post
from teamlore_core.models import Paging
from teamlore_core.models.memories import Filters
from teamlore_core.models.tasks import TaskName


def show(
    memory_id: str, namespace: str, task: str | None, paging: Paging, weak: bool = False
) -> list:
    return [memory_id, namespace, task, paging.limit, weak]


def close(request: TaskName, key: str | None) -> list:
    return [request.task, key]


def narrow(filters: Filters) -> Filters:
    return filters


def blocking() -> int:
    return threading.get_ident()


async def on_the_loop() -> int:
    return threading.get_ident()


@pytest.fixture(scope="module")
def client():
    routes = [get("/show/{id:str}", show), post("/close", close), get("/narrow", narrow)]
    routes += [get("/blocking", blocking), get("/loop", on_the_loop)]
    with create_test_client(routes, dependencies=DEPENDENCIES, logging_config=None) as client:
        yield client


def test_parameters_come_from_the_path_the_query_and_the_dependencies(client):
    assert client.get("/show/a?namespace=n").json() == ["a", "n", None, 100, False]
    asked = "/show/a?namespace=n&task=t&limit=2&weak=true"
    assert client.get(asked).json() == ["a", "n", "t", 2, True]


@pytest.mark.parametrize("query", ["", "namespace=n&limit=0", "namespace=n&weak=perhaps"])
def test_a_missing_or_invalid_parameter_is_refused(client, query):
    assert client.get(f"/show/a?{query}").status_code == 400


def test_a_struct_is_the_body_and_the_key_is_a_header(client):
    body = {"namespace": "n", "task": "t"}
    assert client.post("/close?key=no", json=body).json() == ["t", None]
    assert client.post("/close", json=body, headers={"Idempotency-Key": "k"}).json() == ["t", "k"]
    assert client.post("/close", json=body | {"tsak": "t"}).status_code == 400


def test_the_filters_are_read_from_the_query(client):
    found = client.get("/narrow?tags=a,b&tags=c&scope=coding&stale=false&author=ann").json()
    assert found == {"tags": ["a", "b", "c"], "scope": ["coding"], "stale": False, "author": "ann"}


def test_a_blocking_function_stays_off_the_event_loop(client):
    assert client.get("/blocking").json() != client.get("/loop").json()
