"""Strands Agents: `Agent(model, tools=tools, plugins=[DistilPlugin()])`."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from typing import Any

from distil.conversation.calls.names import is_expand
from distil.distiller import Distiller
from distil.errors import MissingExtraError
from distil.integrations.integration import Integration

try:
    from strands import Agent
    from strands.hooks import BeforeToolCallEvent
    from strands.middleware import InvokeModelContext, InvokeModelStage
    from strands.plugins import Plugin
    from strands.tools.tools import PythonAgentTool
except ImportError as error:
    raise MissingExtraError("strands") from error


class DistilPlugin(Integration, Plugin):
    """Digests tool results in each request. `agent.messages` keeps the originals."""

    name = "distil"

    def __init__(
        self, distiller: Distiller | None = None, *, window: int | None = None, guard: bool = True
    ) -> None:
        Integration.__init__(self, distiller, window=window, guard=guard)
        Plugin.__init__(self)

    def init_agent(self, agent: Agent) -> None:
        for definition in self.definitions("bedrock", agent.tool_names):
            spec = definition["toolSpec"]
            agent.tool_registry.register_tool(PythonAgentTool(spec["name"], spec, self._call))
        agent.add_middleware(InvokeModelStage, self._around)
        agent.add_hook(self._check, BeforeToolCallEvent)

    def _call(self, use: Any, /, *_: Any, **__: Any) -> Any:
        text, failed = self.distiller.toolbox.call(use["name"], use["input"])
        status = "error" if failed else "success"
        return {"toolUseId": use["toolUseId"], "status": status, "content": [{"text": text}]}

    async def _around(self, context: InvokeModelContext, next_fn: Any) -> AsyncGenerator[Any, None]:
        """This runs after every handler of the input, any of which may drop text."""
        async for event in next_fn(await self._digested(context)):
            yield event

    async def _digested(self, context: InvokeModelContext) -> InvokeModelContext:
        if not any(is_expand(spec["name"]) for spec in context.tool_specs):
            return context
        sent = await self.ato_send(context.messages, context.system_prompt)
        return context.replace(messages=sent)

    def _check(self, event: BeforeToolCallEvent[Any]) -> None:
        if message := self.refusal(event.tool_use["name"], event.tool_use["input"]):
            event.cancel_tool = message
