"""smolagents, for a `CodeAgent` or a `ToolCallingAgent`: `with_distil(agent)`."""

from __future__ import annotations

import copy
from typing import Any

from distil.conversation.providers.smolagents import Smolagents
from distil.distiller import Distiller
from distil.errors import MissingExtraError
from distil.integrations.integration import Integration

try:
    from smolagents import Tool
except ImportError as error:
    raise MissingExtraError("smolagents") from error


def with_distil(
    agent: Any, distiller: Distiller | None = None, *, window: int | None = None, guard: bool = True
) -> Integration:
    """Changes the agent and those that it manages, and returns what has the `savings`."""
    integration = Integration(distiller, window=window, guard=guard)
    tools = {name: _guarded(tool, integration) for name, tool in agent.tools.items()}
    for definition in integration.definitions("mcp", [*tools, *agent.managed_agents]):
        tools[definition["name"]] = _Ours(integration.distiller, definition)
    agent.tools = tools
    originals, form = agent.write_memory_to_messages, Smolagents(integration.distiller.policy)

    def digested(summary_mode: bool = False) -> list[Any]:
        messages: list[Any] = originals(summary_mode=summary_mode)
        # A plan is made with no tools to call.
        return messages if summary_mode else integration.to_send(messages, form=form)

    agent.write_memory_to_messages = digested
    for managed in agent.managed_agents.values():
        with_distil(managed, integration.distiller, window=window, guard=guard)
    return integration


def _guarded(tool: Any, integration: Integration) -> Any:
    twin = copy.copy(tool)
    forward = twin.forward

    def checked(*arguments: Any, **options: Any) -> Any:
        if message := integration.refusal(tool.name, dict(zip(tool.inputs, arguments), **options)):
            raise ValueError(message)  # the model's code may not print what a tool returns
        return forward(*arguments, **options)

    twin.forward = checked
    return twin


class _Ours(Tool):  # type: ignore[misc]
    output_type = "string"
    skip_forward_signature_validation = True

    def __init__(self, distiller: Distiller, definition: dict[str, Any]) -> None:
        schema = definition["inputSchema"]
        self.name, self.description = definition["name"], definition["description"]
        self.inputs = {
            name: {**about, "description": name, "nullable": name not in schema["required"]}
            for name, about in schema["properties"].items()
        }
        self._distiller = distiller
        super().__init__()

    def forward(self, *arguments: object, **options: object) -> str:
        return self._distiller.call_tool(self.name, dict(zip(self.inputs, arguments), **options))
