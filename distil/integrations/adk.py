"""Google ADK: `App(name=..., root_agent=agent, plugins=[DistilPlugin()])`."""

from __future__ import annotations

from typing import Any

from distil.conversation.messages.providers.adk import Adk
from distil.distiller import Distiller
from distil.errors import MissingExtraError
from distil.integrations.integration import Integration

try:
    from google.adk.models.llm_request import LlmRequest
    from google.adk.plugins import BasePlugin
    from google.adk.tools.base_tool import BaseTool
    from google.genai.types import FunctionDeclaration
except ImportError as error:
    raise MissingExtraError("adk") from error


class DistilPlugin(Integration, BasePlugin):
    """For every agent of the app that has tools. The session keeps the originals."""

    def __init__(
        self, distiller: Distiller | None = None, *, window: int | None = None, guard: bool = True
    ) -> None:
        Integration.__init__(self, distiller, window=window, guard=guard)
        BasePlugin.__init__(self, "distil")

    async def before_model_callback(self, *, llm_request: LlmRequest, **_: Any) -> None:
        # An agent with none may have an output schema or a built-in tool that rules out others.
        if not any(tool._get_declaration() for tool in llm_request.tools_dict.values()):
            return
        definitions = self.definitions("mcp", llm_request.tools_dict)
        llm_request.append_tools([_Tool(self.distiller, each) for each in definitions])
        instructions = llm_request.config.system_instruction
        llm_request.contents = await self.ato_send(llm_request.contents, instructions, Adk())

    async def before_tool_callback(
        self, *, tool: BaseTool, tool_args: dict[str, Any], **_: Any
    ) -> dict[str, Any] | None:
        message = self.refusal(tool.name, tool_args)
        return {"error": message} if message else None


class _Tool(BaseTool):
    def __init__(self, distiller: Distiller, definition: dict[str, Any]) -> None:
        super().__init__(name=definition["name"], description=definition["description"])
        self._distiller = distiller
        self._schema = definition["inputSchema"]

    def _get_declaration(self) -> FunctionDeclaration:
        return FunctionDeclaration(
            name=self.name, description=self.description, parameters_json_schema=self._schema
        )

    async def run_async(self, *, args: dict[str, Any], **_: Any) -> dict[str, str]:
        return {"result": await self._distiller.acall_tool(self.name, args)}
