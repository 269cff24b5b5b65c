"""Pydantic AI: `Agent(model, capabilities=[DistilCapability()])`."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from distil.accounts.savings import Savings
from distil.conversation.calls.names import is_expand
from distil.conversation.messages.providers.contents import SMALL_RESULT
from distil.conversation.messages.providers.fields import items
from distil.conversation.messages.providers.pydantic_ai import CALL_KEY
from distil.distiller import Distiller
from distil.errors import MissingExtraError
from distil.integrations.integration import Integration

try:
    from pydantic_ai import AbstractToolset, FunctionToolset, RunContext, Tool, WrapperToolset
    from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
    from pydantic_ai.messages import TextContent, ToolCallPart, ToolReturn
    from pydantic_ai.models import ModelRequestContext
    from pydantic_ai.toolsets import ToolsetTool
except ImportError as error:
    raise MissingExtraError("pydantic-ai") from error


@dataclass
class DistilCapability(AbstractCapability[Any]):
    """Digests tool results in each request, and adds the expand tool."""

    distiller: Distiller = field(default_factory=Distiller)
    window: int | None = None
    guard: bool = True

    @property
    def _integration(self) -> Integration:
        return Integration(self.distiller, window=self.window, guard=self.guard)

    @property
    def savings(self) -> Savings:
        return self.distiller.savings

    def get_ordering(self) -> CapabilityOrdering:
        """Last, so that no other capability drops the text that a reference points to."""
        return CapabilityOrdering(position="innermost")

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        return _WithOurs(toolset, self._integration)

    async def after_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, result: Any, **_: Any
    ) -> Any:
        if not (isinstance(result, ToolReturn) and result.content):
            return result
        given = list(items(result.content) or [result.content])
        marked = [
            TextContent(item, metadata={CALL_KEY: call.tool_call_id})
            if isinstance(item, str) and len(item) >= SMALL_RESULT
            else item
            for item in given
        ]
        return result if marked == given else replace(result, content=marked)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        parameters = request_context.model_request_parameters
        if not any(is_expand(tool.name) for tool in parameters.function_tools):
            return request_context
        instructions = [part.content for part in parameters.instruction_parts or ()]
        sent = await self._integration.ato_send(request_context.messages, instructions)
        return replace(request_context, messages=sent)


@dataclass
class _WithOurs(WrapperToolset[Any]):
    """The agent's tools, guarded, and ours beside them."""

    integration: Integration

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        tools = await super().get_tools(ctx)
        definitions = self.integration.definitions("anthropic", tools)
        ours = _Ours([self._tool(**definition) for definition in definitions])
        return {**tools, **await ours.get_tools(ctx)}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        if isinstance(tool.toolset, _Ours):
            return await tool.toolset.call_tool(name, tool_args, ctx, tool)
        refusal = self.integration.refusal(name, tool_args)
        return refusal or await super().call_tool(name, tool_args, ctx, tool)

    def _tool(self, name: str, description: str, input_schema: dict[str, Any]) -> Tool[Any]:
        def call(**arguments: object) -> str:
            return self.integration.distiller.call_tool(name, arguments)

        return Tool.from_schema(call, name, description, input_schema)


class _Ours(FunctionToolset[Any]):
    pass
