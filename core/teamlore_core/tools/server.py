"""Serves the tools through the MCP SDK, over whichever transport the caller runs it on."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import anyio.to_thread
import msgspec
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from teamlore_core import __version__
from teamlore_core.errors import Invalid, TeamloreError
from teamlore_core.models import safe_message
from teamlore_core.tools.definitions import TOOLS, UNLISTED, Tool
from teamlore_core.tools.operations import Operations

Call = ServerRequestContext[Any, Any]


def mcp_server(
    connect: Callable[[Call, Tool], AbstractContextManager[Operations]],
    knows_namespace: Callable[[Call], bool],
) -> Server[Any]:
    """Return the server. `connect` gives the operations that one call of a tool may use."""

    def answer(call: Call, asked: types.CallToolRequestParams) -> str:
        if asked.name not in TOOLS:
            raise Invalid(f"There is no such tool. The tools are {', '.join(TOOLS)}.")
        try:
            given = {k: v for k, v in (asked.arguments or {}).items() if v is not None}
            tool = msgspec.convert(given, TOOLS[asked.name], strict=False)
            with connect(call, tool) as operations:
                return tool.run(operations)
        except msgspec.ValidationError as error:
            raise Invalid(safe_message(error)) from None

    async def list_tools(call: Call, _: object) -> types.ListToolsResult:
        known = await anyio.to_thread.run_sync(knows_namespace, call)
        return types.ListToolsResult(tools=[_describe(*each, known) for each in TOOLS.items()])

    async def call_tool(call: Call, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text, failed = await anyio.to_thread.run_sync(answer, call, asked), False
        except TeamloreError as error:
            text, failed = str(error), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    return Server("teamlore", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def _describe(name: str, tool: type[Tool], knows_namespace: bool) -> types.Tool:
    [_], shapes = msgspec.json.schema_components([tool])
    shape = shapes[tool.__name__]
    unlisted = UNLISTED | {"namespace"} if knows_namespace else UNLISTED
    listed = {
        key: _compact(each) for key, each in shape["properties"].items() if key not in unlisted
    }
    required = {"required": shape["required"]} if shape["required"] else {}
    return types.Tool(
        name=name,
        description=shape["description"],
        input_schema={"type": "object", "properties": listed, **required},
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "deletes",
            # Left out, it counts as true, and Codex then wants approval for every write.
            open_world_hint=False,
        ),
    )


def _compact(schema: dict[str, Any]) -> dict[str, Any]:
    """Leave out nulls, limits and defaults: an agent pays for these tokens in every request."""
    merged = schema | schema.get("anyOf", [{}])[0]
    kept = ("type", "items", "enum", "description")
    return {"type": "string"} | {key: merged[key] for key in kept if merged.get(key) is not None}
