"""The OpenAI Agents SDK: `agent, config = with_distil(agent)`, then run with that config."""

from __future__ import annotations

import asyncio
import inspect
from dataclasses import replace
from typing import Any

from distil.conversation.providers import PROVIDERS
from distil.default import default_distiller
from distil.distiller import Distiller
from distil.errors import MissingExtraError

try:
    from agents import Agent, FunctionTool, RunConfig
    from agents.run_config import CallModelData, ModelInputData
except ImportError as error:
    raise MissingExtraError("openai-agents") from error


def with_distil(
    agent: Agent[Any],
    run_config: RunConfig | None = None,
    distiller: Distiller | None = None,
    *,
    window: int | None = None,
) -> tuple[Agent[Any], RunConfig]:
    """A copy of the agent with the expand tool, and a config that digests each request.

    An agent that lacks the tool, such as one reached by a handoff, is sent the originals.
    """
    chosen, config = distiller or default_distiller(), run_config or RunConfig()
    tools = [_tool(chosen, definition) for definition in chosen.tools("openai-responses")]
    earlier_filter = config.call_model_input_filter

    async def digest(data: CallModelData[Any]) -> ModelInputData:
        filtered = earlier_filter(data) if earlier_filter else data.model_data
        given = await filtered if inspect.isawaitable(filtered) else filtered
        if not any(tool.name == tools[0].name for tool in data.agent.tools):
            return given
        sent = await asyncio.to_thread(
            chosen.digest_format,
            given.input,
            PROVIDERS,
            window=window,
            instructions=given.instructions,
        )
        return replace(given, input=sent)

    return agent.clone(tools=[*agent.tools, *tools]), replace(
        config, call_model_input_filter=digest
    )


def _tool(distiller: Distiller, definition: dict[str, Any]) -> FunctionTool:
    async def call(context: object, arguments: str) -> str:
        return await asyncio.to_thread(distiller.call_tool, definition["name"], arguments)

    return FunctionTool(
        definition["name"], definition["description"], definition["parameters"], call
    )
