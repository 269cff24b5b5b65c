"""An MCP server with a long list, data, an error, progress and a prompt."""

import json

from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("shop")
ORDERS = [{"id": n, "customer": f"c{n}", "state": "paid", "total": n * 7} for n in range(400)]


@server.tool(structured_output=False)
async def list_orders(ctx: Context) -> list:
    await ctx.report_progress(1, 2)
    return [json.dumps(order, indent=2) for order in ORDERS]


@server.tool()
def expand(abbreviation: str) -> dict[str, list]:
    return {abbreviation: ORDERS}


@server.tool()
def fail() -> str:
    raise ValueError("the ledger is locked")


@server.prompt()
def greet() -> str:
    return "Hello."


server.run()
