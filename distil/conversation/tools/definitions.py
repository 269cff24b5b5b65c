"""The agent's tools, as each provider has them declared."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from distil.errors import UsageError

Provider = Literal["anthropic", "openai", "openai-responses", "gemini", "bedrock", "mcp"]


class Tool(NamedTuple):
    name: str
    description: str
    parameters: dict[str, str]  # name and JSON type
    required: tuple[str, ...] = ("path",)


EXPAND = Tool(
    "expand",
    'Show what a "[distil HANDLE]" result folded. Give lines ("12-27,40-55"), symbol names, a grep'
    ' pattern, or sql (SQLite: its table is t, another result is "HANDLE"); none gives all.'
    " grep with no handle searches all compacted text.",
    dict.fromkeys(("handle", "lines", "symbol", "grep", "sql"), "string"),
    required=(),
)
INSPECT_SKELETON = Tool(
    "inspect_skeleton",
    "Outline a source file or a whole directory: signatures, with bodies folded as ...A-B (line"
    " numbers). focus names what to show in most detail; budget is in tokens.",
    {"path": "string", "focus": "string", "budget": "integer"},
)
VIEW_FILE = Tool(
    "view_file",
    "Read exact, numbered lines of a file: start to end, or one function or class by symbol.",
    {"path": "string", "start": "integer", "end": "integer", "symbol": "string"},
)


def _schema(tool: Tool, strict: bool) -> dict[str, Any]:
    """OpenAI's strict mode wants every property required, so optional ones are nullable there."""
    names = list(tool.parameters)
    return {
        "type": "object",
        "properties": {
            name: {"type": [kind, "null"] if strict and name not in tool.required else kind}
            for name, kind in tool.parameters.items()
        },
        "required": names if strict else list(tool.required),
        "additionalProperties": False,
    }


def definition(tool: Tool, provider: str) -> dict[str, Any]:
    named = {"name": tool.name, "description": tool.description}
    schema = _schema(tool, strict=provider.startswith("openai"))
    strict = {**named, "parameters": schema, "strict": True}
    shapes: dict[str, dict[str, Any]] = {
        "anthropic": {**named, "input_schema": schema},
        "openai": {"type": "function", "function": strict},
        "openai-responses": {"type": "function", **strict},
        "gemini": {"functionDeclarations": [{**named, "parametersJsonSchema": schema}]},
        "bedrock": {"toolSpec": {**named, "inputSchema": {"json": schema}}},
        "mcp": {**named, "inputSchema": schema},
    }
    if provider not in shapes:
        raise UsageError(f"unknown provider {provider!r}: choose from {', '.join(shapes)}")
    return shapes[provider]
