"""The tools, through the MCP SDK's own client, on both transports."""

import asyncio
import json
import re
from contextlib import asynccontextmanager

import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from teamlore import count_tokens
from teamlore_deploy.ports import free_ports
from tests.harness import COMMAND

TOOLS = {"save", "recall", "search", "forget", "list", "health", "context", "link", "why", "find"}


@asynccontextmanager
async def over_http(member, shell):
    url = f"{member.url}/mcp?namespace={member.namespace}"
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {member.token}"}, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        yield client


def over_stdio(member, shell):
    shell.git("init")
    shell.git("remote", "add", "origin", f"https://{member.namespace}.git")
    environment = shell.environment | {"TEAMLORE_URL": member.url, "TEAMLORE_TOKEN": member.token}
    return Client(
        StdioServerParameters(command=COMMAND, args=["mcp"], env=environment, cwd=shell.folder)
    )


async def say(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error is fails, result.content
    return result.content[0].text


def id_in(text):
    return re.search(r"\b[0-9a-f]{16}\b", text)[0]


@pytest.mark.parametrize("connect", [over_http, over_stdio])
def test_an_agent_uses_every_tool(connect, team, writer, shell):
    secret = team.member("writer").save(team.namespace, "Ledger is being sold", scope="personal")
    exports = [{"name": "post", "kind": "function", "line": 7}]
    writer.send(
        "code",
        [{"ref": "ledger.py", "digest": "1", "summary": "Keeps the books.", "exports": exports}],
    )

    async def session():
        async with connect(writer, shell) as agent:
            tools = (await agent.list_tools()).tools
            assert {tool.name for tool in tools} >= TOOLS
            listed = [[tool.name, tool.description, tool.input_schema] for tool in tools]
            assert count_tokens(re.sub(r"\W", " ", json.dumps(listed))) < 90 * len(tools)

            text = "Ledger runs on Postgres <private>as Wombat wished</private>"
            ledger = id_in(await say(agent, "save", content=text, when="when migrating"))
            assert "applies “when migrating”" in await say(agent, "list")
            backup = id_in(await say(agent, "save", content="Ledger is backed up nightly"))
            await say(agent, "link", source=backup, type="DEPENDS_ON", target=ledger)
            for tool in ("recall", "search", "context"):
                found = await say(agent, tool, query="what does Ledger run on?")
                assert (
                    f"“Ledger runs on Postgres” (applies “when migrating”, {writer.name}" in found
                )
                assert "sold" not in found
            assert [each.memory.id for each in writer.impact(ledger).items] == [backup]

            assert "ledger.py (post:7)" in await say(agent, "find", exports="po*")
            assert "Keeps the books" in await say(agent, "why", path="ledger.py")

            await say(agent, "forget", id=ledger)
            assert id_in(await say(agent, "list")) == backup
            assert team.namespace in await say(agent, "health")

            assert "no memory" in await say(agent, "forget", id=secret.id, fails=True)
            assert "`content`" in await say(agent, "save", fails=True)
            assert "length" in await say(agent, "recall", query="x " * 20_000, fails=True)
            assert "no namespace" in await say(agent, "list", namespace="nowhere", fails=True)

    asyncio.run(session())


def test_the_tools_are_listed_while_the_server_is_away(writer, shell):
    writer.url = f"http://127.0.0.1:{free_ports(1)[0]}"

    async def session():
        async with over_stdio(writer, shell) as agent:
            assert {tool.name for tool in (await agent.list_tools()).tools} >= TOOLS
            assert "Cannot reach" in await say(agent, "recall", query="carts", fails=True)

    asyncio.run(session())


def test_the_endpoint_needs_a_token_and_its_own_host(server, writer):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert httpx.post(f"{server.url}/mcp", json=ping).status_code == 401
    assert writer.http.post("/mcp", json=ping, headers={"Host": "lore.example"}).status_code == 421
