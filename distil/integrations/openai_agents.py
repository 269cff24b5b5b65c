"""The OpenAI Agents SDK: `agent, config = with_distil(agent)`, then run with that config."""

from __future__ import annotations

import inspect
import logging
import weakref
from dataclasses import replace
from typing import Any

from distil.conversation.messages.providers import PROVIDERS
from distil.distiller import Distiller
from distil.errors import MissingExtraError
from distil.integrations.integration import Integration, has_expand

try:
    from agents import Agent, FunctionTool, Handoff, RunConfig, default_handoff_history_mapper
    from agents.run_config import CallModelData, ModelInputData

    from distil.integrations.openai_agents_guard import Guard
except ImportError as error:
    raise MissingExtraError("openai-agents") from error

_NOT_COVERED = "the agent %r is sent originals and has no write guard: pass it through with_distil"


def with_distil(
    agent: Agent[Any],
    run_config: RunConfig | None = None,
    distiller: Distiller | None = None,
    *,
    window: int | None = None,
    guard: bool = True,
) -> tuple[Agent[Any], RunConfig]:
    """A copy of the agent, and of all that it can hand off to, and a config that digests.

    The config's `call_model_input_filter` has the `savings`.
    """
    config = run_config or RunConfig()
    digest = _Filter(config, distiller, window=window, guard=guard)
    return digest.equipped(agent), replace(
        config, call_model_input_filter=digest, handoff_history_mapper=digest.nested
    )


class _Filter(Integration):
    def __init__(self, config: RunConfig, distiller: Distiller | None, **options: Any) -> None:
        super().__init__(distiller, **options)
        self._earlier_filter = config.call_model_input_filter
        self._earlier_mapper = config.handoff_history_mapper or default_handoff_history_mapper
        self._guard = Guard(self)
        self._warned_of: set[str] = set()
        # By id. The agent is held too, so that its id is not used again.
        self._twins: dict[int, tuple[Agent[Any], Agent[Any]]] = {}

    async def __call__(self, data: CallModelData[Any]) -> ModelInputData:
        filtered = self._earlier_filter(data) if self._earlier_filter else data.model_data
        given = await filtered if inspect.isawaitable(filtered) else filtered
        if not has_expand(data.agent.tools):
            if data.agent.name not in self._warned_of and id(data.agent) not in self._twins:
                self._warned_of.add(data.agent.name)
                logging.getLogger("distil").warning(_NOT_COVERED, data.agent.name)
            return given
        return replace(given, input=await self.ato_send(given.input, given.instructions))

    def nested(self, transcript: list[Any]) -> list[Any]:
        """A nested history is one text, in which no result could be found later."""
        sent = self.distiller.digest_format(transcript, PROVIDERS, references=False, is_sent=False)
        return self._earlier_mapper(sent)

    def equipped(self, agent: Agent[Any]) -> Agent[Any]:
        if id(agent) in self._twins:
            return self._twins[id(agent)][1]
        tools = [self._guard.guarded(tool) for tool in agent.tools]
        # Its first call would be its answer, even if that were an expansion.
        if not has_expand(agent.tools) and agent.tool_use_behavior != "stop_on_first_tool":
            taken = [tool.name for tool in tools]
            tools += map(self._tool, self.definitions("openai-responses", taken))
        twin = agent.clone(tools=tools)
        self._guard.cover_servers_of(twin)
        self._twins.update(dict.fromkeys([id(agent), id(twin)], (agent, twin)))
        twin.handoffs = [self._handoff(target) for target in agent.handoffs]
        return twin

    def _handoff(self, target: Agent[Any] | Handoff[Any, Any]) -> Agent[Any] | Handoff[Any, Any]:
        if isinstance(target, Agent):
            return self.equipped(target)
        hand_off = target.on_invoke_handoff

        async def to_twin(context: Any, arguments: str) -> Agent[Any]:
            return self.equipped(await hand_off(context, arguments))

        twin = replace(target, on_invoke_handoff=to_twin)
        agent = target._agent_ref and target._agent_ref()  # by which a saved run is resumed
        if isinstance(agent, Agent):
            twin._agent_ref = weakref.ref(self.equipped(agent))
        return twin

    def _tool(self, definition: dict[str, Any]) -> FunctionTool:
        name = definition["name"]

        async def call(context: object, arguments: str) -> str:
            return await self.distiller.acall_tool(name, arguments)

        tool = FunctionTool(name, definition["description"], definition["parameters"], call)
        return self._guard.guarded(tool)
