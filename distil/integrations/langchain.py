"""LangChain and LangGraph: `create_agent(model, tools, middleware=[DistilMiddleware()])`."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any

from distil.conversation.messages.providers import PROVIDERS
from distil.conversation.messages.providers.fields import field
from distil.distiller import Distiller
from distil.errors import MissingExtraError
from distil.integrations.integration import PREFIX, Integration

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain.tools.tool_node import ToolCallRequest
    from langchain_core.messages import AnyMessage, ToolMessage
    from langchain_core.messages.utils import count_tokens_approximately
    from langchain_core.tools import BaseTool, StructuredTool
    from langchain_core.utils.function_calling import convert_to_openai_tool
except ImportError as error:
    raise MissingExtraError("langchain") from error

# What `create_agent` hands to the last middleware, and to no other.
_MODEL_CALLS = ("_execute_model_sync", "_execute_model_async")


class _Pinned(dict[str, Any]):
    """A tool as a dict, which a tool selector always keeps."""

    @property
    def name(self) -> str:
        return str(self["function"]["name"])


class DistilMiddleware(Integration, AgentMiddleware):
    """Digests tool results in each request, and adds the expand tool. State keeps the originals.

    It refers back only as the last middleware, unless `references` says otherwise.
    """

    def __init__(
        self,
        distiller: Distiller | None = None,
        *,
        window: int | None = None,
        guard: bool = True,
        references: bool | None = None,
    ) -> None:
        super().__init__(distiller, window=window, guard=guard)
        self._references = references
        self._last_referred = references is not False
        self.tools = self._tools("")
        self._renamed = {tool.name: tool for tool in self._tools(PREFIX)}

    def _tools(self, prefix: str) -> list[BaseTool]:
        return [self._tool(**tool) for tool in self.distiller.tools("anthropic", prefix=prefix)]

    def _tool(self, name: str, description: str, input_schema: dict[str, Any]) -> BaseTool:
        def call(**arguments: object) -> str:
            return self.distiller.call_tool(name, arguments)

        return StructuredTool(
            name=name, description=description, args_schema=input_schema, func=call
        )

    def digest(self, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
        """For a graph of your own: call it in the node that calls the model."""
        return self.to_send(messages)

    def count_tokens(self, messages: Iterable[Any]) -> int:
        """For a summariser's `token_counter`: the size of the messages as they would be sent."""
        sent = self.distiller.digest_format(
            list(messages),
            PROVIDERS,
            window=self.window,
            references=self._last_referred,
            is_sent=False,
        )
        return count_tokens_approximately(sent)

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        return handler(self._digested(request, handler))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        return await handler(await asyncio.to_thread(self._digested, request, handler))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]
    ) -> Any:
        return self._refused(request) or handler(self._with_tool(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        return self._refused(request) or await handler(self._with_tool(request))

    def _digested(self, request: ModelRequest, handler: object) -> ModelRequest:
        """A later middleware may clear the very text that a reference points to."""
        is_last = getattr(handler, "__name__", "") in _MODEL_CALLS
        refers = self._last_referred = is_last if self._references is None else self._references
        messages = self.distiller.digest_format(
            request.messages,
            PROVIDERS,
            window=self.window,
            instructions=request.system_prompt,
            references=refers,
        )
        others = [tool for tool in request.tools if not any(tool is own for own in self.tools)]
        taken = {field(tool, "name") for tool in others}
        if any(tool.name in taken for tool in self.tools):
            ours: list[Any] = [_pinned(tool) for tool in self._renamed.values()]
        else:
            ours = [tool if is_last else _pinned(tool) for tool in self.tools]
        return request.override(messages=messages, tools=[*ours, *others])

    def _refused(self, request: ToolCallRequest) -> ToolMessage | None:
        call = request.tool_call
        if message := self.refusal(call["name"], call["args"]):
            return ToolMessage(message, tool_call_id=call["id"], name=call["name"], status="error")
        return None

    def _with_tool(self, request: ToolCallRequest) -> ToolCallRequest:
        tool = None if request.tool else self._renamed.get(request.tool_call["name"])
        return request.override(tool=tool) if tool else request


def _pinned(tool: BaseTool) -> _Pinned:
    return _Pinned(convert_to_openai_tool(tool))
