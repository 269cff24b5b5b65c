"""LangChain and LangGraph: `create_agent(model, tools, middleware=[DistilMiddleware()])`."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any

from distil.conversation.events import Call, Landmark, Matter, Other, Part, Said
from distil.conversation.providers import Format
from distil.conversation.providers.fields import (
    Found,
    Place,
    contents_at,
    field,
    items,
    replaced,
    results,
)
from distil.default import default_distiller
from distil.distiller import Distiller
from distil.errors import MissingExtraError
from distil.values import check_window

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
    from langchain_core.tools import BaseTool, StructuredTool
except ImportError as error:
    raise MissingExtraError("langchain") from error

# What `create_agent` hands to the last middleware, and to no other.
_MODEL_CALLS = ("_execute_model_sync", "_execute_model_async")
_BOUND = ("thinking", "redacted_thinking", "reasoning_content")  # Claude's, directly or by Bedrock
_CALLS = ("tool_use", "tool_call", "function_call", "custom_tool_call")
_ARGUMENT_KEYS = ("input", "args", "arguments", "partial_json")


class DistilMiddleware(AgentMiddleware):
    """Digests tool results in each request, and adds the expand tool. State keeps the originals."""

    def __init__(self, distiller: Distiller | None = None, *, window: int | None = None) -> None:
        super().__init__()
        check_window(window)
        self._distiller = distiller or default_distiller()
        self._window = window
        self.tools = [self._tool(**definition) for definition in self._distiller.tools("anthropic")]

    def _tool(self, name: str, description: str, input_schema: dict[str, Any]) -> BaseTool:
        def call(**arguments: object) -> str:
            return self._distiller.call_tool(name, arguments)

        return StructuredTool(
            name=name, description=description, args_schema=input_schema, func=call
        )

    def digest(self, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
        """For a graph of your own: call it in the node that calls the model."""
        return self._distiller.digest_format(messages, FORMAT, window=self._window)

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        return handler(self._digested(request, handler))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        return await handler(await asyncio.to_thread(self._digested, request, handler))

    def _digested(self, request: ModelRequest, handler: object) -> ModelRequest:
        """A later middleware may clear the very text that a reference points to."""
        is_last = getattr(handler, "__name__", "") in _MODEL_CALLS
        messages = self._distiller.digest_format(
            request.messages,
            FORMAT,
            window=self._window,
            instructions=request.system_prompt,
            references=is_last,
        )
        return request.override(messages=messages)


class _LangChain(Format):
    is_json = False

    def read(self, messages: Sequence[AnyMessage]) -> Iterator[Found]:
        for index, message in enumerate(messages):
            if isinstance(message, ToolMessage):
                contents = contents_at(message, "content", (index,))
                failed = message.status == "error"
                yield from results(message.tool_call_id, contents, (index,), failed=failed)
            elif isinstance(message, (HumanMessage, AIMessage)):
                found = list(_turn(message, index))
                yield from found or [(Other(_matter(message)), (index,))]
            else:
                yield Other(Matter.INSTRUCTIONS, message.content), (index,)

    def put(self, message: Any, given: Found, new: Part) -> Any:
        """A model's own spelling of a call, beside `tool_calls`, may be the one that is sent."""
        message = super().put(message, given, new)
        if not isinstance(new, Call):
            return message
        for number, block in enumerate(items(message.content)):
            for key in (
                _ARGUMENT_KEYS if new.id in (field(block, "id"), field(block, "call_id")) else ()
            ):
                if (was := field(block, key)) is not None:
                    value = json.dumps(new.arguments) if isinstance(was, str) else new.arguments
                    message = replaced(message, ("content", number, key), value)
        extras = {k: v for k, v in message.additional_kwargs.items() if k != "tool_calls"}
        return replaced(message, ("additional_kwargs",), extras)


def _matter(message: AnyMessage) -> Matter:
    return Matter.USERS if isinstance(message, HumanMessage) else Matter.MODELS


def _turn(message: AnyMessage, index: int) -> Iterator[Found]:
    texts: list[Place] = []
    for number, wrapped in enumerate(items(message.content)):
        # A block that LangChain has no type for is wrapped, as its `value`.
        block, place = field(wrapped, "value") or wrapped, (index, "content", number)
        kind = field(block, "type")
        if kind == "compaction":
            yield Landmark.COMPACTION, (index,)
        if kind == "text" or isinstance(block, str):
            texts.append((*place, "text") if kind else place)
        elif kind in _BOUND or (kind == "reasoning" and field(field(block, "extras"), "signature")):
            yield Other(Matter.BOUND_REASONING, block), place
        elif kind not in _CALLS:
            yield Other(_matter(message), block), place
    if message.text:
        at = texts[0] if len(texts) == 1 else (index,) if texts else (index, "content")
        yield Said(str(message.text), isinstance(message, HumanMessage)), at
    for number, call in enumerate(message.tool_calls if isinstance(message, AIMessage) else ()):
        yield Call(call["id"], call["name"], call["args"]), (index, "tool_calls", number, "args")
    if any("thought_signature" in key for key in message.additional_kwargs):
        yield Other(Matter.SIGNATURE), (index,)


FORMAT = _LangChain()
