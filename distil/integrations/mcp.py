"""The agent's tools as an MCP server."""

from __future__ import annotations

import asyncio
from importlib.metadata import version
from typing import Any

from distil.distiller import Distiller
from distil.errors import MissingExtraError

try:
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
except ImportError as error:
    raise MissingExtraError("mcp") from error

_INSTRUCTIONS = "Orient with inspect_skeleton, then read only what you will edit with view_file."


def build_server(distiller: Distiller) -> Server[Any]:
    read_only = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    tools = [types.Tool(**tool, annotations=read_only) for tool in distiller.tools("mcp")]

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        text, failed = await asyncio.to_thread(
            distiller.toolbox.call, params.name, params.arguments
        )
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], is_error=failed)

    return Server(
        "distil",
        version=version("distil"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve_stdio(distiller: Distiller) -> None:
    server = build_server(distiller)

    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    asyncio.run(serve())
