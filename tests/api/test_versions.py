"""A client and a server of different releases work together, or say what to install."""

import httpx
import pytest

from teamlore import Client, Invalid, NotFound, TeamloreError
from teamlore.sdk import client, transport
from teamlore.sdk.transport import Call
from teamlore_core.versions import upgrade_advice

INSTALL = 'pip install "git+URL#subdirectory=client"'


@pytest.fixture
def client_of(writer, monkeypatch):
    def release(version):
        for module in (client, transport):
            monkeypatch.setattr(module, "__version__", version)
        return Client(writer.url, writer.token)

    return release


def test_a_client_from_before_the_first_release_is_told_what_to_install(client_of):
    with pytest.raises(TeamloreError, match="too old") as refused:
        client_of("0.0.9").health()
    assert INSTALL in str(refused.value)
    assert type(refused.value) is TeamloreError  # Which a spool keeps for later.


@pytest.mark.parametrize("agent", ["", "curl/0.0.1", "teamlore/", "teamlore/x", "teamlore/0.1.0"])
def test_the_first_release_and_callers_without_a_version_are_served(writer, agent):
    assert writer.http.get("/v1/health", headers={"User-Agent": agent}).status_code == 200


def test_a_newer_client_works_as_far_as_the_server_can_follow(client_of, writer):
    newer = client_of("99.1.0")
    assert newer.recall(writer.namespace, "Anything?").warnings is not None
    lacking = [
        (NotFound, lambda: newer._send(Call("GET", "/v1/moods", dict))),
        (TeamloreError, lambda: newer._send(Call("PUT", "/v1/recall", dict))),
        (Invalid, lambda: newer.recall(writer.namespace, "Anything?", mood="calm")),
        (Invalid, lambda: newer.recall(writer.namespace, "Anything?", mode="calm")),
        (Invalid, lambda: newer.memories(writer.namespace, mood="calm")),
        (TeamloreError, lambda: newer._send(Call("GET", "/v1/health", list))),
    ]
    for kind, call in lacking:
        with pytest.raises(kind, match=r"upgrade the server to 99\.1\.0") as refused:
            call()
        assert INSTALL in str(refused.value)

    with pytest.raises(NotFound) as missing:
        newer.memory("0" * 32)
    assert "install" not in str(missing.value)


def test_a_slip_within_one_release_is_not_blamed_on_versions(writer):
    with pytest.raises(Invalid) as refused:
        writer.ask("Anything?", mood="calm")
    assert "install" not in str(refused.value)


def test_a_reply_that_an_older_client_cannot_read_names_the_client_that_can():
    request = httpx.Request("GET", "http://localhost/v1/health")
    reply = httpx.Response(200, json={}, headers={"Teamlore-Version": "99.1.0"}, request=request)
    with pytest.raises(TeamloreError, match=r"Install the client 99\.1\.0") as refused:
        Call("GET", "/v1/health", list).read(reply)
    assert "upgrade the server" not in str(refused.value)


def test_an_earlier_release_is_installed_by_its_commit():
    assert "git+URL@565ce77#subdirectory=client" in upgrade_advice("0.2.0", "0.1.0")
