"""Anthropic's SDK and its tool runner: `client, tools = with_distil(client, tools)`."""

from __future__ import annotations

import asyncio
import copy
from collections.abc import Iterable
from typing import Any, TypeVar

from distil.conversation.messages.providers.fields import field, items
from distil.distiller import Distiller
from distil.errors import MissingExtraError
from distil.integrations.integration import Integration, has_expand

try:
    from anthropic import Anthropic, APIRequest, AsyncAnthropic, Middleware
    from anthropic.lib.tools import BetaAsyncBuiltinFunctionTool, BetaBuiltinFunctionTool, ToolError
except ImportError as error:
    raise MissingExtraError("anthropic") from error

_Client = TypeVar("_Client", Anthropic, AsyncAnthropic)


def with_distil(
    client: _Client,
    tools: Iterable[Any],
    distiller: Distiller | None = None,
    *,
    window: int | None = None,
    guard: bool = True,
) -> tuple[_Client, list[Any]]:
    """A copy of the client that digests, and the tools with ours beside them.

    The client's last `middleware` has the `savings`.
    """
    digest = _Digest(distiller, window=window, guard=guard)
    twin = client.copy(middleware=[*client.middleware, digest])
    # The runner would leave the history on the server, where it cannot be read or compacted.
    twin.__class__ = type(type(twin).__name__, (type(twin),), {"_supports_message_threads": False})
    return twin, digest.equipped(tools, is_async=isinstance(client, AsyncAnthropic))


class _Digest(Integration, Middleware):
    def handle(self, request: APIRequest, call_next: Any) -> Any:
        return call_next(self._digested(request))

    async def handle_async(self, request: APIRequest, call_next: Any) -> Any:
        return await call_next(await asyncio.to_thread(self._digested, request))

    def _digested(self, request: APIRequest) -> APIRequest:
        if not (body := self._body_of(request)):
            return request
        edits = items(field(body.get("context_management"), "edits"))
        clears = any(str(field(edit, "type")).startswith("clear_tool_uses") for edit in edits)
        sent = self.to_send(body["messages"], body.get("system"), references=not clears)
        return request.copy(body={**body, "messages": sent})

    def _body_of(self, request: APIRequest) -> Any:
        """If it has the whole history, and the model can expand it."""
        can_expand = has_expand(items(field(request.json, "tools")))
        is_whole = field(request.json, "messages") and not field(request.json, "thread")
        return request.json if can_expand and is_whole else None

    def equipped(self, tools: Iterable[Any], *, is_async: bool) -> list[Any]:
        guarded = [self._guarded(tool) for tool in tools]
        ours = _AsyncTool if is_async else _Tool
        definitions = self.definitions("anthropic", [field(tool, "name") for tool in guarded])
        return [*guarded, *(ours(self.distiller, definition) for definition in definitions)]

    def _guarded(self, tool: Any) -> Any:
        if not hasattr(tool, "call") or not hasattr(tool, "name"):
            return tool

        def call(arguments: object) -> Any:
            if message := self.refusal(tool.name, arguments):
                raise ToolError(message)
            return tool.call(arguments)

        twin = copy.copy(tool)
        twin.call = call
        return twin


class _Ours:
    def __init__(self, distiller: Distiller, definition: dict[str, Any]) -> None:
        self._distiller = distiller
        self._definition = definition

    def to_dict(self) -> Any:
        return self._definition


class _Tool(_Ours, BetaBuiltinFunctionTool):
    def call(self, input: object) -> str:
        return self._distiller.call_tool(self.name, input)


class _AsyncTool(_Ours, BetaAsyncBuiltinFunctionTool):
    async def call(self, input: object) -> str:
        return await self._distiller.acall_tool(self.name, input)
