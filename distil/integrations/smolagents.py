"""smolagents, for a `CodeAgent` or a `ToolCallingAgent`: `with_distil(agent)`."""

from __future__ import annotations

import copy
from typing import Any

from distil.conversation.messages.providers.smolagents import Smolagents
from distil.distiller import Distiller
from distil.errors import MissingExtraError, UsageError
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
    if getattr(agent, "executor_type", "local") != "local":
        raise UsageError("a remote executor cannot run the expand tool; use the local one")
    _add_tools(agent, integration)
    _digest_memory(agent, integration)
    for managed in agent.managed_agents.values():
        with_distil(managed, integration.distiller, window=window, guard=guard)
    return integration


def _add_tools(agent: Any, integration: Integration) -> None:
    own, to_dict = agent.tools, agent.to_dict
    agent.tools = {name: _guarded(tool, integration) for name, tool in own.items()}
    for definition in integration.definitions("mcp", [*own, *agent.managed_agents]):
        agent.tools[definition["name"]] = _Ours(integration.distiller, definition)

    def as_it_was() -> Any:
        """Only a tool that stands alone can be saved."""
        equipped, agent.tools = agent.tools, own
        try:
            return to_dict()
        finally:
            agent.tools = equipped

    agent.to_dict = as_it_was


def _digest_memory(agent: Any, integration: Integration) -> None:
    originals, conclude = agent.write_memory_to_messages, agent.provide_final_answer
    form, count = Smolagents(integration.distiller.policy), integration.distiller.count_tokens
    is_concluding = False

    def digested(summary_mode: bool = False) -> list[Any]:
        """A plan and a last answer are made with no tools, so they get originals if those fit."""
        messages: list[Any] = originals(summary_mode=summary_mode)
        if summary_mode or is_concluding:
            size = sum(count(str(message.content)) for message in messages)
            if size <= (integration.window or size):
                return messages
        return integration.to_send(messages, form=form)

    def concluded(*arguments: Any, **options: Any) -> Any:
        nonlocal is_concluding
        is_concluding = True
        try:
            return conclude(*arguments, **options)
        finally:
            is_concluding = False

    agent.write_memory_to_messages, agent.provide_final_answer = digested, concluded


def _guarded(tool: Any, integration: Integration) -> Any:
    def checked(*arguments: Any, **options: Any) -> Any:
        if message := integration.refusal(tool.name, dict(zip(tool.inputs, arguments), **options)):
            raise ValueError(message)  # the model's code may not print what a tool returns
        return tool(*arguments, **options)

    twin = copy.copy(tool)
    twin.forward, twin.is_initialized = checked, True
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
