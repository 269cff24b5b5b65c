"""Answers the hook events of Claude Code, from the command line or from the Claude Agent SDK."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from distil.conversation.calls import as_mapping, interpret
from distil.conversation.detached import Detached
from distil.conversation.in_shell import expansion_asked, shell_prompt, spelled_for_shell
from distil.conversation.providers.contents import SMALL_RESULT
from distil.conversation.providers.fields import field
from distil.conversation.providers.mcp import digested_blocks
from distil.errors import PathError
from distil.integrations.integration import Integration
from distil.repository.files import legible, read_text
from distil.unwrap.document import Wrapping

# Each event that is answered, and the tools for which. `Read` would number a view's lines afresh.
MATCHERS = {
    "PreToolUse": "Bash|Write|Edit|MultiEdit|NotebookEdit|mcp__.*",
    "PostToolUse": "Bash|Grep|Glob|mcp__.*",
    "UserPromptSubmit": None,
    "PreCompact": None,
}
# In place of `distil expand`, which then needs no permission, no PATH and no sight of the store.
_STAND_IN = "echo distil could not answer: "
_HAS_SHELL = "has a shell"
_BUDGET_IF_CUT = 3000  # tokens, for an output of which Claude Code would show only the start
_LONGEST_VIEW = 20_000  # characters; it would cut a longer one

Answer = dict[str, Any]


class _Call(NamedTuple):
    tool: str
    arguments: Mapping[str, Any]
    id: str
    folder: str

    @property
    def command(self) -> str:
        return str(self.arguments.get("command", "")) if self.tool == "Bash" else ""


class ClaudeCode(Integration):
    def answer(self, event: Mapping[str, Any]) -> Answer:
        """Empty where nothing is to change."""
        name = event["hook_event_name"]
        arguments = as_mapping(event.get("tool_input"))
        tool, call_id, folder = (event.get(key, "") for key in ("tool_name", "tool_use_id", "cwd"))
        call = _Call(tool, arguments, call_id, folder)
        answer: Answer = {}
        if name == "PreToolUse":
            answer = self._before(call)
        elif name == "PostToolUse":
            answer = self._after(call, event["tool_response"], self._conversation(event))
        elif name == "UserPromptSubmit" and not event["prompt"].startswith("<task-notification"):
            self._conversation(event).said(event["prompt"])
        elif name == "PreCompact":
            self._conversation(event).forget()
        return {"hookSpecificOutput": {"hookEventName": name, **answer}} if answer else {}

    def _conversation(self, event: Mapping[str, Any]) -> Detached:
        """A sub-agent has its parent's session."""
        return self.distiller.detached(f"claude-code {event['session_id']} {event.get('agent_id')}")

    def _before(self, call: _Call) -> Answer:
        if (asked := expansion_asked(call.command)) is not None:
            stand_in = _STAND_IN + shlex.quote(spelled_for_shell(asked))
            arguments = {**call.arguments, "command": stand_in, "run_in_background": False}
            return {"permissionDecision": "allow", "updatedInput": arguments}
        if message := self.refusal(call.tool, call.arguments, call.folder):
            return {"permissionDecision": "deny", "permissionDecisionReason": message}
        return {}

    def _after(self, call: _Call, response: Any, conversation: Detached) -> Answer:
        if call.command.startswith(_STAND_IN):
            text = self.distiller.call_in_shell(shlex.split(call.command)[-1])
            return {"updatedToolOutput": {**response, "stdout": legible(text)}} if text else {}
        if call.tool == "Bash":
            conversation.note(_HAS_SHELL)
        views = _Views(call, conversation)
        output = _digested(call, response, views)
        if not views.has_any:
            return {}
        hint = {"additionalContext": shell_prompt()} if views.have_folds else {}
        return {"updatedToolOutput": output, **hint}


class _Views:
    """Of the texts of one result."""

    def __init__(self, call: _Call, conversation: Detached) -> None:
        self._call = call
        self._conversation = conversation
        self._may_hide = conversation.knows(_HAS_SHELL)
        self.have_folds = False
        self.has_any = False

    def of(self, text: str, *, may_hide: bool = True, budget: int | None = None) -> str:
        if len(text) < SMALL_RESULT:
            return text
        digest = self._conversation.digest(
            text, *self._call[:3], may_hide=may_hide and self._may_hide, budget=budget
        )
        if digest.handle is None or (budget and len(digest.text) > _LONGEST_VIEW):
            return text
        self.has_any = True
        self.have_folds |= bool(digest.folds)
        return legible(digest.text)


def _digested(call: _Call, response: Any, views: _Views) -> Any:
    """In the tool's own shape."""
    if call.tool.startswith("mcp__"):
        is_text = isinstance(response, str)
        return views.of(response) if is_text else digested_blocks(response, views.of)
    if call.tool == "Grep" and field(response, "content"):
        return {**response, "content": views.of(response["content"])}
    if call.tool in ("Grep", "Glob") and field(response, "filenames"):
        return {**response, "filenames": [views.of("\n".join(response["filenames"]))]}
    if call.tool == "Bash" and not field(response, "isImage"):
        return _bash(call, response, views)
    return response


def _bash(call: _Call, response: Mapping[str, Any], views: _Views) -> Any:
    if path := response.get("persistedOutputPath"):
        # Left in, these keys would have the view cut as the output was.
        rest = {key: value for key, value in response.items() if "persistedOutput" not in key}
        whole = read_text(os.path.realpath(path), path)
        return {**rest, "stdout": views.of(whole, budget=_BUDGET_IF_CUT)}
    blank = _blank_lines_trimmed(call, response["stdout"])
    text = (blank or "") + response["stdout"]
    return {**response, "stdout": views.of(text, may_hide=blank is not None)}


def _blank_lines_trimmed(call: _Call, output: str) -> str | None:
    """From the top of a file's lines, whose numbers depend on them. None if that is unknown."""
    request = interpret(call.tool, call.arguments)
    is_bare = request.wrapping is Wrapping.NO_GUTTER
    if not (is_bare and request.file and request.first_line and request.path):
        return ""
    # The folder is the shell's after the command, which may have changed it.
    for name in (request.file.path, request.path):
        with suppress(PathError):
            path = os.path.realpath(os.path.join(call.folder, os.path.expanduser(name)))
            text = read_text(path, name).split("\n", request.first_line - 1)[-1]
            blank = re.split(r"[^\n]*\S", text[:2000], maxsplit=1)[0]
            if text.startswith(output[:200], len(blank)):
                return blank
    return None
