"""Fronts another MCP server on stdio.

It relays lines of JSON-RPC, and reads only those about tools, so that everything else passes
exactly as it is, in any version of the protocol.
"""

from __future__ import annotations

import logging
import os
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any

from distil.conversation.messages.parts import Call
from distil.conversation.messages.providers.fields import field, items
from distil.conversation.messages.providers.mcp import digested_blocks
from distil.distiller import Distiller
from distil.integrations.integration import Integration
from distil.integrations.json_rpc import Batch

_GRACE = 5  # seconds for the server to end once its client has gone
_READ_ONLY = {"readOnlyHint": True, "openWorldHint": False}

Message = dict[str, Any]


class Wrapper(Integration):
    def __init__(self, distiller: Distiller, *, guard: bool = True) -> None:
        super().__init__(distiller, guard=guard)
        self._conversation = distiller.detached(f"mcp {os.urandom(8).hex()}")
        self._pending: dict[str, Message] = {}  # the client's requests about tools, by id
        self._server_tools: set[str] = set()
        self._calls = 0

    def from_client(self, line: bytes) -> tuple[bytes, bytes]:
        """What goes on to the server, and what we answer ourselves. Either may be empty."""
        batch = Batch.read(line)
        replies = [_instead(message, self.own_reply) for message in batch.messages]
        if not any(replies):
            return line, b""
        rest = [message for message, reply in zip(batch.messages, replies) if reply is None]
        return batch.line_of(rest), batch.line_of(list(filter(None, replies)))

    def from_server(self, line: bytes) -> bytes:
        batch = Batch.read(line)
        changed = [_instead(message, self.changed) for message in batch.messages]
        pairs = zip(changed, batch.messages)
        with suppress(RecursionError):  # What is nested too deeply to write again goes as it came.
            return batch.line_of([new or old for new, old in pairs]) if any(changed) else line
        return line

    def own_reply(self, request: Message) -> Message | None:
        """To a request that is not to reach the server."""
        method, params = request.get("method"), request.get("params") or {}
        if method == "notifications/cancelled":
            self._pending.pop(repr(params.get("requestId")), None)
        if method not in ("tools/list", "tools/call") or "id" not in request:
            return None
        name, arguments = params.get("name", ""), params.get("arguments")
        if name in (tool["name"] for tool in self.definitions("mcp", self._server_tools)):
            text, failed = self.distiller.toolbox.call(name, arguments)
            return _reply(request, text, failed=failed)
        if name and (message := self.refusal(name, arguments)):
            return _reply(request, message, failed=True)
        self._pending[repr(request["id"])] = request
        return None

    def changed(self, response: Message) -> Message | None:
        """What to send in place of the server's message, if anything."""
        request = (
            None if "method" in response else self._pending.pop(repr(response.get("id")), None)
        )
        result = response.get("result")
        if request is None or not isinstance(result, dict):
            return None
        if request["method"] == "tools/list":
            changes = self._with_ours(result)
        else:
            changes = {} if result.get("isError") else self._digested(request["params"], result)
        return {**response, "result": {**result, **changes}} if changes else None

    def _with_ours(self, page: Message) -> Message:
        self._server_tools.update(field(tool, "name") for tool in items(page.get("tools")))
        if page.get("nextCursor"):
            return {}
        ours = self.definitions("mcp", self._server_tools)
        return {"tools": [*page["tools"], *({**tool, "annotations": _READ_ONLY} for tool in ours)]}

    def _digested(self, params: Message, result: Message) -> Message:
        self._calls += 1
        call = Call(self._calls, params["name"], params.get("arguments"))

        def view_of(text: str) -> str:
            digest = self._conversation.digest(
                text, call, is_shown="structuredContent" not in result
            )
            return digest.text if digest else text

        content = digested_blocks(result.get("content"), view_of)
        return {} if content is result.get("content") else {"content": content}


def _reply(request: Message, text: str, *, failed: bool) -> Message:
    content = [{"type": "text", "text": text}]
    result = {"content": content, "isError": failed, "resultType": "complete"}
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}


def relay(wrapper: Wrapper, command: Sequence[str], reader: IO[bytes], writer: IO[bytes]) -> int:
    """Until the server ends. Returns its status."""
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    to_server, from_server, writing = server.stdin, server.stdout, threading.Lock()
    assert to_server and from_server

    def to_client(line: bytes) -> None:
        with writing:
            writer.write(line)
            writer.flush()

    def from_client() -> None:
        with suppress(OSError), to_server:
            for line in reader:
                rest, reply = wrapper.from_client(line)
                if reply:
                    to_client(reply)
                if rest:
                    to_server.write(rest)
                    to_server.flush()
        _stop(server, after=_GRACE)

    def from_the_server() -> None:
        with suppress(OSError):
            for line in from_server:
                with digesting:
                    to_client(wrapper.from_server(line))
        _stop(server, after=_GRACE)

    digesting, answers = threading.Lock(), threading.Thread(target=from_the_server, daemon=True)
    try:  # a signal can come as soon as the client has its first line
        threading.Thread(target=from_client, daemon=True).start()
        answers.start()
        server.wait()
    finally:
        _stop(server)
    answers.join(1)  # a child of the server may hold its output open
    while digesting.locked():
        answers.join(1)
    return server.returncode if server.returncode >= 0 else 128 - server.returncode


def _instead(message: object, handle: Callable[[Message], Message | None]) -> Message | None:
    try:
        return handle(message) if isinstance(message, dict) else None
    except Exception:  # any fault of ours leaves the message as it is
        logging.getLogger("distil").exception("passed a message through")
        return None


def _stop(server: subprocess.Popen[bytes], after: float = 0) -> None:
    for patience, signal in ((after, server.terminate), (_GRACE, server.kill)):
        try:
            server.wait(patience)
        except subprocess.TimeoutExpired:
            signal()
    server.wait()
