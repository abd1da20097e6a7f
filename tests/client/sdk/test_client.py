import asyncio
import inspect
from datetime import date

import httpx
import pytest

import teamlore
from teamlore import AsyncClient, Client, Invalid, NotFound, Unavailable
from teamlore.sdk.batches import batches
from teamlore.sdk.calls import jobs, memories
from teamlore_deploy.ports import free_ports


def public(kind):
    return {name for name in dir(kind) if not name.startswith("_")}


def test_both_clients_have_the_same_methods_and_parameters():
    assert public(Client) == public(AsyncClient)
    for name in public(Client):
        blocking, awaitable = getattr(Client, name), getattr(AsyncClient, name)
        assert inspect.signature(blocking).parameters == inspect.signature(awaitable).parameters


def test_a_method_blocks_or_awaits_and_shows_its_own_help():
    assert inspect.iscoroutinefunction(AsyncClient.job) and not inspect.iscoroutinefunction(
        Client.job
    )
    assert Client.job.__doc__ == jobs.job.__doc__
    assert list(inspect.signature(Client.job).parameters) == ["self", "job_id"]


def test_the_async_client_saves_waits_and_recalls(writer):
    async def story():
        async with AsyncClient(writer.url, writer.token) as client:
            saved = await client.save(
                writer.namespace, "Tea is at four", valid_from=date(2025, 3, 1)
            )
            assert (await client.wait(saved.job_id)).state == "completed"
            with pytest.raises(NotFound):
                await client.memory("nothing")
            return await client.recall(writer.namespace, "tea")

    best = asyncio.run(story()).results[0]
    assert isinstance(best, teamlore.Result) and best.valid_from.date() == date(2025, 3, 1)


def test_a_secret_does_not_leave_the_machine():
    request = memories.save("shop", "DB_PASSWORD=tulip").request(httpx.Client())
    assert b"DB_PASSWORD=[REDACTED_PASSWORD]" in request.content


def test_a_server_that_is_away_is_named():
    url = f"http://127.0.0.1:{free_ports(1)[0]}"
    with pytest.raises(Unavailable, match=url):
        Client(url, "token").health()


def test_large_imports_are_split_by_count_and_by_size():
    assert [len(batch) for batch in batches([{}] * 1001)] == [500, 500, 1]
    assert [len(batch) for batch in batches([{"text": "x" * 2_000_000}] * 3)] == [2, 1]


def test_a_url_or_a_proxy_that_cannot_be_used_is_named_without_its_password(monkeypatch):
    with pytest.raises(Invalid, match="user and password") as in_url:
        Client("https://me:tulip@lore.example", "token")
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv("all_proxy", "socks://me:tulip@127.0.0.1:9")
    with pytest.raises(Invalid, match="ALL_PROXY") as in_proxy:
        Client("https://lore.example", "token")
    assert "tulip" not in f"{in_url.value} {in_proxy.value}"
