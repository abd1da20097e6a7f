"""Past a limit comes a refusal that names it."""

import dataclasses
import gzip
import json
import socket
from types import SimpleNamespace
from urllib.parse import urlsplit

import anyio
import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from litestar.testing import TestClient
from msgspec.structs import replace

from teamlore_api import size_limits
from teamlore_api.app import create_app
from teamlore_api.guards import RateLimit
from teamlore_api.monitoring import Observed
from teamlore_core import limits
from teamlore_core.errors import Invalid, TooManyRequests

MCP = {"Accept": "application/json, text/event-stream"}
values = st.recursive(
    st.text('"\\[]{},a') | st.integers(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('"\\[]a'), inner),
    max_leaves=8,
)


def refusal(reply):
    assert reply.headers["content-type"] == "application/problem+json"
    return f"{reply.status_code} {reply.json()['detail']}"


def depth(value):
    inner = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(depth, inner), default=0) if isinstance(inner, list) else 0


@pytest.mark.parametrize("route", ["/v1/ingest", "/mcp"])
def test_a_body_is_refused_for_its_size_depth_values_or_compression(writer, route):
    def sent(content, **headers):
        return refusal(writer.http.post(route, content=content, headers=headers))

    without_a_length = (b" " * 2**20 for _ in range(17))
    assert sent(without_a_length).startswith("413 A request may be at most 16 MB")
    assert sent(b"[" * 100_000) == "422 JSON may be nested at most 32 levels deep."
    assert "413 A request may hold at most 1,000,000" in sent(b"[" + b"{}," * 600_000 + b"{}]")
    packed = gzip.compress(b"{}")
    assert "422 Send the body uncompressed" in sent(packed, **{"Content-Encoding": "gzip"})
    assert writer.health().user.name == writer.name


def test_a_caller_without_a_token_gets_little_read(server):
    large = json.dumps({"token": "x" * 20_000}).encode()
    for content in (large, iter([large])):
        reply = httpx.post(f"{server.url}/v1/sign-in", content=content)
        assert refusal(reply) == "413 A request that needs no token may be at most 16 KB."
    assert httpx.post(f"{server.url}/v1/ingest", content=b"[" * 100).status_code == 401


def test_headers_that_never_end_close_the_connection(server):
    address = urlsplit(server.url)
    with socket.create_connection((address.hostname, address.port), timeout=30) as line:
        line.sendall(b"GET /health/live HTTP/1.1\r\nCookie: ".ljust(limits.HEAD_BYTES + 1, b"a"))
        assert b"may be at most 64 KB" in line.recv(1000)


def test_an_address_that_cannot_be_is_no_failure_of_the_server(writer):
    for name in ("%00", "a" * 300):
        assert writer.http.get(f"/static/swagger/{name}").status_code == 404
    reply = writer.http.post("/v1/sign-in/links", headers={"Host": "localhost:99999"})
    assert refusal(reply).startswith("422 The header `Host`")


def test_lists_have_limits_in_bodies_and_in_queries(writer):
    asked = {"query": "a", "namespaces": [writer.namespace] * 1001}
    assert "`namespaces` must have at most 1,000 items" in refusal(
        writer.http.post("/v1/recall", json=asked)
    )
    with pytest.raises(Invalid, match="`tags` must have at most 30 items"):
        writer.listed(tags=[f"t{number}" for number in range(31)])
    assert refusal(writer.http.get("/v1/tokens?limit=0")) == "422 `limit` must be at least 1."


@given(values)
def test_depth_is_counted_as_a_decoder_would_whatever_strings_hold(value):
    room = limits.JSON_DEPTH - depth(value)
    body = b"[" * room + json.dumps(value).encode() + b"]" * room
    size_limits.check_shape(body)
    with pytest.raises(Invalid):
        size_limits.check_shape(b"[" + body + b"]")


def test_a_long_text_of_brackets_and_quotes_is_one_value():
    size_limits.check_shape(json.dumps({"text": '[{",\\' * 500_000}).encode())


def test_large_bodies_take_turns_while_small_ones_pass(monkeypatch):
    monkeypatch.setattr(size_limits, "TURN_SECONDS", 0.01)
    middleware, large = size_limits.BoundBodies(), size_limits.LARGE_BYTES + 1

    async def send(size, answer, user="last"):
        async def receive():
            return {"type": "http.request", "body": b" " * size}

        scope = {"user": SimpleNamespace(user=SimpleNamespace(id=user)), "headers": []}
        await middleware.handle(scope, receive, None, lambda *_: answer())

    async def story():
        holding = anyio.Semaphore(0)

        async def hold():
            holding.release()
            await anyio.sleep_forever()

        async with anyio.create_task_group() as slow:
            for user in range(size_limits.LARGE_AT_ONCE):
                await send(large, anyio.lowlevel.checkpoint)
                slow.start_soon(send, large, hold, user)
                await holding.acquire()
                with pytest.raises(TooManyRequests, match="1 from each user"):
                    await send(large, anyio.lowlevel.checkpoint, user)
            await send(100, anyio.lowlevel.checkpoint)
            with pytest.raises(TooManyRequests, match="4 requests of over 256 KB at a time"):
                await send(large, anyio.lowlevel.checkpoint)
            slow.cancel_scope.cancel()
        await send(large, anyio.lowlevel.checkpoint)

    anyio.run(story)


def test_a_rate_limit_comes_back_evenly_and_forgets_idle_keys():
    limit = RateLimit(6, "Too many.")
    for _ in range(6):
        limit.take("a", now=100)
    with pytest.raises(TooManyRequests) as refused:
        limit.take("a", now=103)
    assert refused.value.retry_after == 7
    limit.take("b", now=103)
    limit.take("a", now=110)
    limit.take("c", now=170)
    assert len(limit) == 1


def test_a_rate_of_zero_is_no_limit():
    limit = RateLimit(0, "Too many.")
    for _ in range(1000):
        limit.take("a", now=100)
    assert len(limit) == 1


def test_a_token_has_one_rate_over_rest_and_mcp_and_so_has_signing_in(backend, team, monkeypatch):
    strict = dataclasses.replace(backend, settings=replace(backend.settings, requests_per_minute=2))
    monkeypatch.setattr(limits, "SIGN_INS_PER_MINUTE", 1)
    busy, calm = ({"Authorization": f"Bearer {team.member('reader').token}"} for _ in range(2))
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}

    with TestClient(create_app(strict)) as api:
        mcp = {**busy, **MCP, "Host": "localhost"}
        assert api.get("/v1/namespaces", headers=busy).status_code == 200
        assert api.post("/mcp", json=ping, headers=mcp).status_code == 200
        for reply in (api.get("/v1/health", headers=busy), api.post("/mcp", headers=mcp)):
            assert refusal(reply).startswith("429 A token may make 2 requests a minute")
            assert 0 < int(reply.headers["Retry-After"]) <= 30
        assert api.get("/v1/namespaces", headers=calm).status_code == 200

        assert api.post("/v1/sign-in", json={"token": "mistyped"}).status_code == 401
        assert "429 An address may try" in refusal(api.post("/v1/sign-in", json={"token": "again"}))
        assert api.get("/health/live").status_code == 200


def test_an_idle_connection_keeps_nothing_of_its_last_request(backend, writer):
    app, scopes = Observed(create_app(backend)), []

    async def connection(scope, receive, send):
        scopes.append(scope | {"state": {}})
        await app(scopes[-1], receive, send)

    async def send_a_note():
        transport = httpx.ASGITransport(connection)
        async with httpx.AsyncClient(transport=transport, headers=writer.http.headers) as client:
            note = {"namespace": "no-such-project", "content": "Wallaroo"}
            return await client.post("http://127.0.0.1/v1/memories", json=note)

    assert anyio.run(send_a_note).status_code == 404
    assert scopes[0]["state"] == {}
