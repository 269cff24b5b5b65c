"""Pydantic AI: `Agent(model, capabilities=[DistilCapability()])`."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from distil.conversation.events import Call, Landmark, Matter, Other, Result, Said
from distil.conversation.providers import Format
from distil.conversation.providers.fields import Found, Place
from distil.default import default_distiller
from distil.distiller import Distiller
from distil.errors import MissingExtraError

try:
    from pydantic_ai import FunctionToolset, RunContext, Tool
    from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
    from pydantic_ai.messages import (
        CompactionPart,
        ModelMessage,
        NativeToolCallPart,
        RetryPromptPart,
        SystemPromptPart,
        TextPart,
        ThinkingPart,
        ToolCallPart,
        ToolReturnPart,
        UserPromptPart,
    )
    from pydantic_ai.models import ModelRequestContext
except ImportError as error:
    raise MissingExtraError("pydantic-ai") from error

_SERVING_CLAUDE = ("anthropic", "bedrock")


@dataclass
class DistilCapability(AbstractCapability[Any]):
    """Digests tool results in each request, and adds the expand tool."""

    distiller: Distiller = field(default_factory=default_distiller)
    window: int | None = None

    def get_ordering(self) -> CapabilityOrdering:
        """Last, so that no other capability drops the text that a reference points to."""
        return CapabilityOrdering(position="innermost")

    def get_toolset(self) -> FunctionToolset[Any]:
        return FunctionToolset([self._tool(**tool) for tool in self.distiller.tools("anthropic")])

    def _tool(self, name: str, description: str, input_schema: dict[str, Any]) -> Tool[Any]:
        def call(**arguments: object) -> str:
            return self.distiller.call_tool(name, arguments)

        return Tool.from_schema(call, name, description, input_schema)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        parts = request_context.model_request_parameters.instruction_parts or ()
        digested = await asyncio.to_thread(
            self.distiller.digest_format,
            request_context.messages,
            FORMAT,
            window=self.window,
            instructions=[part.content for part in parts],
        )
        return replace(request_context, messages=digested)


class _PydanticAI(Format):
    is_json = False

    def read(self, messages: Sequence[ModelMessage]) -> Iterator[Found]:
        for index, message in enumerate(messages):
            matter = Matter.USERS if message.kind == "request" else Matter.MODELS
            for number, part in enumerate(message.parts):
                yield from _read_part(part, (index, "parts", number), matter)
            if not message.parts:
                yield Other(matter), (index,)


def _read_part(part: Any, place: Place, matter: Matter) -> Iterator[Found]:
    content = (*place, "content")
    if isinstance(part, ToolCallPart):
        # Subclasses have typed arguments and content.
        arguments = (*place, "args") if type(part) is ToolCallPart else place[:1]
        yield Call(part.tool_call_id, part.tool_name, part.args), arguments
    elif type(part) is ToolReturnPart and part.files:
        yield Other(Matter.TOOLS, part.content), content
    elif type(part) is ToolReturnPart:
        text = part.model_response_str(wrap_if_error=False)
        yield Result(part.tool_call_id, text, part.outcome != "success"), content
    elif isinstance(part, RetryPromptPart) and isinstance(part.content, str):
        yield Result(part.tool_call_id, part.content, failed=True), content
    elif isinstance(part, (UserPromptPart, TextPart)) and isinstance(part.content, str):
        yield Said(part.content, isinstance(part, UserPromptPart)), content
    elif isinstance(part, SystemPromptPart):
        yield Other(Matter.INSTRUCTIONS, part.content), place
    elif isinstance(part, ThinkingPart):
        is_bound = part.signature and part.provider_name in _SERVING_CLAUDE
        thought = {"thinking": part.content, "signature": part.signature}
        yield Other(Matter.BOUND_REASONING if is_bound else matter, thought), place
    else:
        if isinstance(part, (CompactionPart, NativeToolCallPart)):
            yield (
                Landmark.COMPACTION if isinstance(part, CompactionPart) else Landmark.OTHER_CALL,
                place,
            )
        yield Other(matter, getattr(part, "content", None)), place
    if "thought_signature" in (getattr(part, "provider_details", None) or ()):
        yield Other(Matter.SIGNATURE), place


FORMAT = _PydanticAI()
