"""Every kind of client, through nginx, with a certificate from a private authority."""

import json
import shutil
import socket
import ssl
from types import SimpleNamespace

import anyio
import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import Error, expect, sync_playwright

from teamlore.cli.output import EXIT_CODES
from teamlore_core.errors import Unavailable
from teamlore_core.limits import REQUEST_BYTES
from tests.client.agents.hook_harness import Agent, repo
from tests.deploy.composed import Service
from tests.deploy.proxying import Authority, nginx
from tests.harness import COMMAND, eventually

__all__ = ["repo"]

# Not 127.0.0.1, which MCP allows whatever the public URL is.
HOST = "127.0.0.2"
NOTE = "Refunds go through the ledger."
QUESTION = "Where do refunds go?"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@pytest.fixture(scope="module")
def proxy(server, tmp_path_factory):
    try:
        with socket.create_server((HOST, 0)) as probe:
            address = probe.getsockname()
    except OSError:
        pytest.skip(f"This machine's loopback has no {HOST}.")
    folder = tmp_path_factory.mktemp("proxy")
    url = "https://{}:{}".format(*address)
    authority = Authority(folder)
    authority.issue(HOST, folder)
    trust = ssl.create_default_context(cafile=authority.file)
    api = Service("api", server, folder, TEAMLORE_PUBLIC_URL=url).start()
    try:
        api.wait_until_healthy()
        with nginx(folder, address, api.port):
            yield SimpleNamespace(url=url, authority=authority, trust=trust, folder=folder)
    finally:
        api.stop()


@pytest.fixture
def laptop(repo, proxy):
    repo.environment |= {"TEAMLORE_URL": proxy.url, "SSL_CERT_FILE": str(proxy.authority.file)}
    repo.environment["no_proxy"] = HOST
    return repo


@pytest.fixture
def https(proxy, writer):
    options = {"verify": proxy.trust, "trust_env": False, "timeout": 60}
    with httpx.Client(base_url=proxy.url, headers=writer.http.headers, **options) as client:
        yield client


def recalled_over(client):
    async def recall():
        async with client:
            return await client.call_tool("recall", {"query": "refunds"})

    return anyio.run(recall).content[0].text


def test_one_variable_serves_the_command_the_hooks_and_mcp_over_stdio(laptop):
    laptop.run("save", NOTE)
    # A hook gives up quickly, and this API has answered nobody yet.
    eventually(lambda: NOTE in Agent(laptop).told("UserPromptSubmit", prompt=QUESTION))
    program = {"command": COMMAND, "args": ["mcp"], "env": laptop.environment, "cwd": laptop.folder}
    assert NOTE in recalled_over(Client(StdioServerParameters(**program)))


def test_without_it_the_server_is_not_trusted(laptop):
    del laptop.environment["SSL_CERT_FILE"]
    refusal = laptop.run("health", expect=EXIT_CODES[Unavailable])
    assert "certificate verify failed" in refusal.stderr


def test_mcp_over_http_answers_at_the_public_url_alone(proxy, https, writer):
    writer.remember(NOTE)
    http = httpx2.AsyncClient(headers=dict(https.headers), verify=proxy.trust, trust_env=False)
    url = f"{proxy.url}/mcp?namespace={writer.namespace}"
    assert NOTE in recalled_over(Client(streamable_http_client(url, http_client=http)))
    assert https.post("/mcp", json={}, headers={"Host": "other.example.com"}).status_code == 421


def test_the_largest_body_passes_and_the_api_refuses_a_larger_one(https, writer):
    def send(size):
        body = {"namespace": writer.namespace, "kind": "notes", "items": [{"content": NOTE}]}
        headers = {"Content-Type": "application/json"}
        return https.post("/v1/ingest", content=json.dumps(body).rjust(size), headers=headers)

    assert writer.wait(send(REQUEST_BYTES).json()["job_id"], timeout=120).state == "completed"
    refusal = send(REQUEST_BYTES + 1)
    assert (refusal.status_code, refusal.json()["status"]) == (413, 413)


def test_an_export_streams_through(https, writer):
    writer.send("notes", [{"content": f"Queue {n} drains into table t{n}"} for n in range(5)])
    query = {"namespace": writer.namespace, "vectors": True}
    with https.stream("GET", "/v1/export", params=query) as reply:
        assert reply.headers["transfer-encoding"] == "chunked"
        lines = [json.dumps(json.loads(line)) for line in reply.iter_lines()]
    assert all(any(f"table t{n}" in line for line in lines) for n in range(5))


def test_chromium_signs_in_with_a_secure_cookie(proxy, https, writer):
    saved = writer.remember(NOTE)
    link = https.post("/v1/sign-in/links").json()["url"]
    assert link.startswith(proxy.url)
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)

    with sync_playwright() as playwright:
        stranger = playwright.chromium.launch(executable_path=program, args=QUIET)
        with pytest.raises(Error, match="ERR_CERT_AUTHORITY_INVALID"):
            stranger.new_page().goto(link)
        stranger.close()

        # Despite its name, this accepts only chains that hold the authority's key.
        trust = f"--ignore-certificate-errors-spki-list={proxy.authority.key_hash}"
        page = playwright.chromium.launch(executable_path=program, args=[*QUIET, trust]).new_page()
        page.goto(link)
        expect(page.get_by_role("button", name="Sign out")).to_be_visible(timeout=30_000)
        page.goto(f"{proxy.url}/#/memory/{saved.id}")
        expect(page.get_by_role("heading", level=1)).to_contain_text("Refunds", timeout=30_000)
        (cookie,) = page.context.cookies()
        assert cookie["secure"] and cookie["httpOnly"]

        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Sign in", timeout=30_000)
