"""Serves the tools and prompts through the MCP SDK, over the transport that the caller runs."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

import anyio.to_thread
import msgspec
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from teamlore_core import __version__
from teamlore_core.errors import Invalid, TeamloreError, Unavailable
from teamlore_core.models import safe_message
from teamlore_core.tools.definitions import TOOLS, UNLISTED, Tool
from teamlore_core.tools.operations import Operations
from teamlore_core.tools.prompts import PROMPTS

Call = ServerRequestContext[Any, Any]


def mcp_server(
    connect: Callable[[Call, Tool], AbstractContextManager[Operations]],
    knows_namespace: Callable[[Call], bool],
) -> Server[Any]:
    """Return the server. `connect` gives the operations that one call of a tool may use."""

    def answer(call: Call, kind: type[Tool], arguments: Mapping[str, Any] | None) -> str:
        try:
            given = {k: v for k, v in (arguments or {}).items() if v is not None}
            tool = msgspec.convert(given, kind, strict=False)
            with connect(call, tool) as operations:
                return tool.run(operations)
        except msgspec.ValidationError as error:
            raise Invalid(safe_message(error)) from None

    async def list_tools(call: Call, _: object) -> types.ListToolsResult:
        known = await anyio.to_thread.run_sync(knows_namespace, call)
        return types.ListToolsResult(tools=[_describe(*each, known) for each in TOOLS.items()])

    async def call_tool(call: Call, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            kind = _named(asked.name, TOOLS, "tool")
            text = await anyio.to_thread.run_sync(answer, call, kind, asked.arguments)
            failed = False
        except TeamloreError as error:
            text, failed = str(error), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    async def list_prompts(call: Call, _: object) -> types.ListPromptsResult:
        known = await anyio.to_thread.run_sync(knows_namespace, call)
        return types.ListPromptsResult(prompts=[_offer(*each, known) for each in PROMPTS.items()])

    async def get_prompt(call: Call, asked: types.GetPromptRequestParams) -> types.GetPromptResult:
        # A form sends the fields that were left blank.
        given = {name: value for name, value in (asked.arguments or {}).items() if value}
        try:
            kind = _named(asked.name, PROMPTS, "prompt")
            text = await anyio.to_thread.run_sync(answer, call, kind, given)
        except TeamloreError as error:
            code = types.INTERNAL_ERROR if isinstance(error, Unavailable) else types.INVALID_PARAMS
            raise MCPError(code, str(error)) from None
        message = types.PromptMessage(role="user", content=types.TextContent(text=text))
        return types.GetPromptResult(messages=[message])

    return Server(
        "teamlore",
        version=__version__,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


def _named(name: str, offered: Mapping[str, type[Tool]], noun: str) -> type[Tool]:
    if name not in offered:
        raise Invalid(f"There is no such {noun}. The {noun}s are {', '.join(offered)}.")
    return offered[name]


def _offer(name: str, prompt: type[Tool], knows_namespace: bool) -> types.Prompt:
    names = [key for key in prompt.__struct_fields__ if key != "namespace" or not knows_namespace]
    arguments = [types.PromptArgument(name=key, required=key == "namespace") for key in names]
    return types.Prompt(name=name, description=prompt.__doc__, arguments=arguments)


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
