"""LangChain and LangGraph: `create_agent(model, tools, middleware=[DistilMiddleware()])`."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any

from distil.conversation.events import Call, Event, Said
from distil.conversation.messages import Place, result_texts
from distil.default import default_distiller
from distil.distiller import Distiller
from distil.errors import MissingExtraError

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
    from langchain_core.tools import BaseTool, StructuredTool
except ImportError as error:
    raise MissingExtraError("langchain") from error


class DistilMiddleware(AgentMiddleware):
    """Digests tool results in each request, and adds the expand tool. State keeps the originals."""

    def __init__(self, distiller: Distiller | None = None) -> None:
        super().__init__()
        self._distiller = distiller or default_distiller()
        self.tools = [self._tool(**definition) for definition in self._distiller.tools("anthropic")]

    def _tool(self, name: str, description: str, input_schema: dict[str, Any]) -> BaseTool:
        def call(**arguments: object) -> str:
            return self._distiller.call_tool(name, arguments)

        return StructuredTool(
            name=name, description=description, args_schema=input_schema, func=call
        )

    def digest(self, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
        """For a graph of your own: call it in the node that calls the model."""
        return self._distiller.digest_events(messages, _events(messages))

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        return handler(request.override(messages=self.digest(request.messages)))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        messages = await asyncio.to_thread(self.digest, request.messages)
        return await handler(request.override(messages=messages))


def _events(messages: Sequence[AnyMessage]) -> Iterator[tuple[Event, Place]]:
    for index, message in enumerate(messages):
        if isinstance(message, ToolMessage):
            failed = message.status == "error"
            yield from result_texts(message, "content", (index,), message.tool_call_id, failed)
        elif isinstance(message, (HumanMessage, AIMessage)) and message.text:
            yield Said(str(message.text), isinstance(message, HumanMessage)), (index,)
        for call in message.tool_calls if isinstance(message, AIMessage) else ():
            yield Call(call["id"], call["name"], call["args"]), (index,)
