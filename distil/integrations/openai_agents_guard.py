"""Sees each call of the OpenAI Agents SDK before it runs: to stop it, and to remember it."""

from __future__ import annotations

import copy
import os
import weakref
from typing import Any, TypeVar

from agents import (
    Agent,
    ApplyPatchOperation,
    ApplyPatchResult,
    ApplyPatchTool,
    CustomTool,
    FunctionTool,
    ShellTool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
)

from distil.integrations.integration import Integration

_Tool = TypeVar("_Tool")


class Guard:
    def __init__(self, integration: Integration) -> None:
        self._integration = integration
        self._runs: dict[int, str] = {}  # by the id of a run's `Usage`, which all its calls share

    def guarded(self, tool: _Tool) -> _Tool:
        twin, refusal = copy.copy(tool), self._integration.refusal
        if isinstance(twin, FunctionTool):
            ours = ToolInputGuardrail[Any](self._check, "distil")
            twin.tool_input_guardrails = [ours, *(twin.tool_input_guardrails or ())]
        elif isinstance(twin, ApplyPatchTool):
            twin.editor = _Editor(twin.editor, self._integration)
        elif isinstance(twin, ShellTool) and (run := twin.executor):
            twin.executor = lambda request: (
                refusal("shell", {"commands": request.data.action.commands}) or run(request)
            )
        elif isinstance(twin, CustomTool):
            name, invoke = twin.name, twin.on_invoke_tool
            twin.on_invoke_tool = lambda context, text: refusal(name, text) or invoke(context, text)
        else:
            return tool
        return twin

    def cover_servers_of(self, agent: Agent[Any]) -> None:
        """The tools of an MCP server are made anew for each turn."""
        listed = agent.get_mcp_tools

        async def guarded_tools(*arguments: Any, **options: Any) -> list[Any]:
            return [self.guarded(tool) for tool in await listed(*arguments, **options)]

        vars(agent)["get_mcp_tools"] = guarded_tools

    def _check(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        context = data.context
        name, arguments = context.tool_name, context.tool_arguments
        call = {"type": "function_call", "call_id": context.tool_call_id, "name": name}
        # If the server holds the history, the next request has only the result.
        self._integration.distiller.remember(
            {
                "conversation": {"id": self._run_of(context.usage)},
                "output": [{**call, "arguments": arguments}],
            }
        )
        if message := self._integration.refusal(name, arguments):
            return ToolGuardrailFunctionOutput.reject_content(message)
        return ToolGuardrailFunctionOutput.allow()

    def _run_of(self, usage: object) -> str:
        if id(usage) not in self._runs:
            self._runs[id(usage)] = os.urandom(8).hex()
            weakref.finalize(usage, self._runs.pop, id(usage), None)
        return self._runs[id(usage)]


class _Editor:
    def __init__(self, editor: Any, integration: Integration) -> None:
        self._editor = editor
        self._integration = integration

    def create_file(self, operation: ApplyPatchOperation) -> Any:
        return self._refused(operation) or self._editor.create_file(operation)

    def update_file(self, operation: ApplyPatchOperation) -> Any:
        return self._refused(operation) or self._editor.update_file(operation)

    def delete_file(self, operation: ApplyPatchOperation) -> Any:
        return self._editor.delete_file(operation)

    def _refused(self, operation: ApplyPatchOperation) -> ApplyPatchResult | None:
        arguments = {"type": operation.type, "path": operation.path, "diff": operation.diff}
        message = self._integration.refusal("apply_patch", arguments)
        return ApplyPatchResult("failed", message) if message else None
