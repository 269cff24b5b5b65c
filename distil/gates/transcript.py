"""The gates' own reading of a list of messages, as JSON, in any provider's format."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Union

Path = tuple[Union[str, int], ...]  # the message's index, then the keys down to a text
_CALL_KEYS = ("function", "custom", "functionCall", "function_call", "toolUse")
_RESULT_KEYS = ("functionResponse", "function_response", "toolResult")
_ARGUMENT_KEYS = ("arguments", "input", "args", "action", "operation")
_DOCUMENT_KEYS = ("source", "content", "resource", "document", "searchResult")
_TEXT_TYPES = (None, "text", "input_text", "output_text")


class Words(NamedTuple):
    path: Path
    text: str


class Call(NamedTuple):
    path: Path
    number: int  # among those that the model made
    tool: str
    arguments: dict[str, Any]
    by_program: bool = False


class Result(NamedTuple):
    path: Path
    text: str
    call: Call | None
    failed: bool
    is_first: bool  # of the texts that answer its call


class Compaction(NamedTuple):
    path: Path


Step = Union[Words, Call, Result, Compaction]


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """Each string in a value, after its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))


def steps_of(messages: Sequence[Any]) -> list[Step]:
    walk = _Walk()
    for index, message in enumerate(messages):
        walk.visit(message, (index,))
    return walk.steps


def results_of(messages: Sequence[Any]) -> list[Result]:
    return [step for step in steps_of(messages) if isinstance(step, Result)]


class _Walk:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._calls = 0
        self._open: list[tuple[object, Call]] = []
        self._turn_ended = False

    def visit(self, node: Any, path: Path) -> None:
        if isinstance(node, str) and node:
            self.steps.append(Words(path, node))
        elif isinstance(node, list):
            for index, item in enumerate(node):
                self.visit(item, (*path, index))
        elif isinstance(node, dict):
            self._visit_object(node, path)

    def _visit_object(self, node: dict[str, Any], path: Path) -> None:
        kind = str(node.get("type"))
        called = next((key for key in _CALL_KEYS if isinstance(node.get(key), dict)), None)
        answered = next((key for key in _RESULT_KEYS if isinstance(node.get(key), dict)), None)
        is_tool_turn = node.get("role") in ("tool", "function") and "parts" not in node
        if kind == "compaction":
            self.steps.append(Compaction(path))
        elif called and "role" not in node:
            self._call({**node, **node[called]}, path)
        elif kind.endswith(("tool_use", "_call")) or kind == "program":
            self._call(node, path)
        elif answered:
            self._result(node[answered], (*path, answered))
        elif (
            is_tool_turn
            or kind.endswith(("_call_output", "function_result"))
            or kind in ("tool_result", "mcp_tool_result")
        ):
            self._result(node, path)
        elif not node.get("thought") and kind != "reasoning":
            for key in ("text", "content", "parts", "tool_calls"):
                self.visit(node.get(key), (*path, key))

    def _call(self, node: dict[str, Any], path: Path) -> None:
        given: Any = next((node[key] for key in _ARGUMENT_KEYS if node.get(key)), {})
        with suppress(TypeError, ValueError):
            given = json.loads(given)
        by_program = (node.get("caller") or {}).get("type", "direct") != "direct"
        self._calls += not by_program
        tool = str(node.get("name") or node.get("type")).removesuffix("_call")
        arguments = given if isinstance(given, dict) else {"input": given}
        self.steps.append(call := Call(path, self._calls, tool, arguments, by_program))
        if self._turn_ended:
            self._open = [(key, c) for key, c in self._open if key != _id_of(node)]
        self._open.append((_id_of(node), call))
        self._turn_ended = False

    def _result(self, node: dict[str, Any], path: Path) -> None:
        index = next((i for i, (key, _) in enumerate(self._open) if key == _id_of(node)), None)
        call = None if index is None else self._open.pop(index)[1]
        self._turn_ended = True
        key = next((key for key in ("response", "output", "result") if key in node), "content")
        content = node.get(key)
        failed = bool(node.get("is_error")) or node.get("status") in ("error", "failed")
        failed = failed or (isinstance(content, dict) and "error" in content)
        for number, (place, text) in enumerate(_texts(content, (*path, key))):
            self.steps.append(Result(place, text, call, failed, number == 0))


def _id_of(node: dict[str, Any]) -> object:
    """Gemini may pair a call and its result by name alone."""
    keys = ("call_id", "tool_call_id", "tool_use_id", "toolUseId", "id", "name")
    return next((node[key] for key in keys if node.get(key)), None)


def _texts(content: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(content, str):
        yield path, content
    elif isinstance(content, dict):
        for key in sorted(content):
            yield from _texts(content[key], (*path, key))
    elif isinstance(content, list):
        for index, block in enumerate(content):
            yield from (
                found
                for found in leaves(block, (*path, index))
                if _is_inner(found[0][len(path) + 1 :], block)
            )
            is_text = isinstance(block, dict) and block.get("type") in _TEXT_TYPES
            for key in ("text", "stdout", "stderr") if is_text else ():
                if isinstance(block.get(key), str):
                    yield (*path, index, key), block[key]


def _is_inner(keys: Path, block: Any) -> bool:
    """Whether a block is a bare string, or has a document's text at these keys."""
    if keys == ("source", "data"):
        return bool(block["source"].get("type") == "text")
    return not keys or (len(keys) > 1 and keys[-1] == "text" and keys[0] in _DOCUMENT_KEYS)
