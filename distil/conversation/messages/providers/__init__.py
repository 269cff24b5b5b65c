"""One reader for each provider's or framework's messages. They share only turns of plain text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from distil.conversation.messages.parts import BlockRole, Call, Landmark, Other, Part, Said
from distil.conversation.messages.providers import (
    anthropic,
    bedrock,
    gemini,
    langchain,
    openai,
    pydantic_ai,
)
from distil.conversation.messages.providers.contents import with_text
from distil.conversation.messages.providers.fields import (
    TEXT_TYPES,
    Found,
    Place,
    field,
    items,
    replaced,
    value_at,
)


class Format:
    """How messages are read and changed. An agent that speaks plain text has a subclass."""

    def read(self, messages: Sequence[Any]) -> Iterator[Found]:
        """Each part, and where it is. Every message has one at least."""
        unanswered: gemini.Unanswered = {}
        for index, message in enumerate(messages):
            role = field(message, "role")
            if type(message) is not dict and (read := _framework_reader(message)):
                yield from read(message, index)
            elif role is None and field(message, "object") == "response":  # kept whole
                found = [
                    (p, (index, "output", *at))
                    for p, at in self.read(items(field(message, "output")))
                ]
                yield from found or [(Other(BlockRole.MODELS), (index,))]
            elif role in ("system", "developer"):
                yield Other(BlockRole.INSTRUCTIONS, field(message, "content")), (index,)
            elif (
                role is None
                and isinstance(kind := field(message, "type"), str)
                and kind != "message"
            ):
                yield from openai.read_item(message, kind, (index,))
            elif role in ("tool", "function") and field(message, "parts") is None:
                yield from openai.read_chat_result(message, (index,))
            else:
                block_role = BlockRole.USERS if role == "user" else BlockRole.MODELS
                found = list(_turn(message, (index,), unanswered, block_role))
                yield from found or [(Other(block_role), (index,))]

    def put(self, message: Any, given: Found, new: Part) -> Any:
        """A copy of the message with a part's text, or a call's arguments, replaced."""
        place = given[1][1:]
        if isinstance(new, Call):
            was = value_at(message, place)
            is_model = hasattr(was, "model_validate")
            arguments = was.model_validate(new.arguments) if is_model else new.arguments
            message = replaced(message, place, arguments)
            return langchain.respelled(message, new) if langchain.is_message(message) else message
        assert not isinstance(new, Landmark)
        text = new.value if isinstance(new, Other) else new.text
        if not place:  # an item of Responses, among which a message may stand anywhere
            return {"role": "assistant", "content": text}
        if pydantic_ai.is_message(message):
            return replaced(message, place, text)
        return with_text(message, place, text)

    def is_json(self, messages: Sequence[Any]) -> bool:
        """Whether a message that is stored as JSON is as good as it was."""
        return not any(map(_framework_reader, messages))


PROVIDERS = Format()


def _framework_reader(message: Any) -> Callable[[Any, int], Iterator[Found]] | None:
    if langchain.is_message(message):
        return langchain.read_message
    return pydantic_ai.read_message if pydantic_ai.is_message(message) else None


def _turn(
    message: Any, place: Place, unanswered: gemini.Unanswered, block_role: BlockRole
) -> Iterator[Found]:
    key = "content" if field(message, "parts") is None else "parts"
    content, by_user = field(message, key), block_role is BlockRole.USERS
    if isinstance(content, str) and content:
        yield Said(content, by_user), (*place, key)
    for index, block in enumerate(items(content)):
        kind, here = field(block, "type"), (*place, key, index)
        if kind in TEXT_TYPES and isinstance(text := field(block, "text"), str):
            if field(block, "thought"):
                yield Other(block_role, text), (*here, "text")
            elif text:
                yield Said(text, by_user), (*here, "text")
        elif kind is not None:
            yield from anthropic.read_block(content, here, block_role)
        elif not field(block, "cachePoint"):  # which callers move
            found = [*bedrock.read_block(block, here), *gemini.read_part(block, here, unanswered)]
            yield from found or [(Other(block_role, block), here)]
        if kind is None:
            yield from gemini.read_signature(block, here)
    yield from openai.read_chat_calls(message, place)
