"""Answers the hook events of Claude Code, from the command line or from the Claude Agent SDK."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from distil.conversation.calls import as_mapping, interpret
from distil.conversation.calls.effect import Action
from distil.conversation.detached import Detached, Truncation
from distil.conversation.messages.parts import Call
from distil.conversation.messages.providers.fields import field
from distil.conversation.messages.providers.mcp import digested_blocks
from distil.conversation.tools.in_shell import expansions_asked, shell_prompt, spelled_for_shell
from distil.distiller import Distiller
from distil.errors import PathError
from distil.integrations.claude_settings import other_matchers
from distil.integrations.claude_transcript import latest_prompt
from distil.integrations.integration import Integration
from distil.repository.files import legible, read_text
from distil.unwrap.document import Wrapping

# Before `distil expand`, which then never runs, so it needs no PATH and no sight of the store.
# The user's rules that deny it still see it.
_NEVER = "true || "
_HAS_SHELL = "has a shell"
_BUDGET_IF_CUT = 3000  # tokens, for an output of which Claude Code would show only the start
_PREVIEW = 2200  # characters of that start, and of the notice around it
_LONGEST_VIEW = 20_000  # characters; it would cut a longer one
_BESIDE_HOOKS = (
    "distil leaves {} results alone, since another PostToolUse hook may change them and a view"
    " would undo that. If none does, allow it with --beside-hooks."
)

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
    """`beside_hooks` says that no other hook changes a result, as one that redacts does."""

    def __init__(
        self, distiller: Distiller | None = None, *, guard: bool = True, beside_hooks: bool = False
    ) -> None:
        super().__init__(distiller, guard=guard)
        self._beside_hooks = beside_hooks
        self.other_matchers: list[str | None] = []  # of hooks that are in no settings file
        self.plugins: list[str] = []  # folders of those that are not installed

    def answer(self, event: Mapping[str, Any]) -> Answer:
        """Empty where nothing is to change."""
        name = event["hook_event_name"]
        arguments = as_mapping(event.get("tool_input"))
        tool, call_id, folder = (event.get(key, "") for key in ("tool_name", "tool_use_id", "cwd"))
        call = _Call(tool, arguments, call_id, folder)
        # A sub-agent has its parent's session.
        talk = self.distiller.detached(f"claude-code {event['session_id']} {event.get('agent_id')}")
        answer: Answer = {}
        if name == "PreToolUse":
            answer = self._before(call)
        elif name == "PreCompact":
            talk.forget()
        elif name == "PostToolUse" and (expansion := self._expansion(call)):
            answer = {"updatedToolOutput": {**event["tool_response"], "stdout": expansion}}
        elif name == "PostToolUse" and self._has_rival(call):
            return _once(talk, _BESIDE_HOOKS.format(tool))
        elif name == "PostToolUse":
            talk.task = latest_prompt(event.get("transcript_path"))
            answer = _after(call, event["tool_response"], talk)
        return {"hookSpecificOutput": {"hookEventName": name, **answer}} if answer else {}

    def _before(self, call: _Call) -> Answer:
        if asked := expansions_asked(call.command):
            stand_in = _NEVER + " || ".join(map(spelled_for_shell, asked))
            arguments = {**call.arguments, "command": stand_in, "run_in_background": False}
            return {"permissionDecision": "allow", "updatedInput": arguments}
        if message := self.refusal(call.tool, call.arguments, call.folder):
            return {"permissionDecision": "deny", "permissionDecisionReason": message}
        return {}

    def _expansion(self, call: _Call) -> str:
        asked = call.command.removeprefix(_NEVER) if call.command.startswith(_NEVER) else ""
        return self.distiller.call_in_shell(asked) or ""

    def _has_rival(self, call: _Call) -> bool:
        """Every hook is given the original, and only one answer counts."""
        if self._beside_hooks:
            return False
        matchers = [*self.other_matchers, *other_matchers(call.folder, self.plugins)]
        return any(_may_match(matcher, call.tool) for matcher in matchers)


def _may_match(matcher: str | None, tool: str) -> bool:
    try:
        return (
            not matcher or re.search(matcher.replace(",", "|").replace(" ", ""), tool) is not None
        )
    except re.error:  # such as `*`, which matches all
        return True


def _once(conversation: Detached, message: str) -> Answer:
    if conversation.knows(message):
        return {}
    conversation.note(message)
    return {"systemMessage": message}


def _after(call: _Call, response: Any, conversation: Detached) -> Answer:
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
        self._call = Call(call.id, call.tool, call.arguments)
        self._conversation = conversation
        self._may_hide = conversation.knows(_HAS_SHELL)
        self.have_folds = False
        self.has_any = False

    def of(self, text: str, *, may_hide: bool = True, cut: Truncation | None = None) -> str:
        may_hide = may_hide and self._may_hide
        digest = self._conversation.digest(text, self._call, may_hide=may_hide, cut=cut)
        if not (digest and digest.handle) or (cut and len(digest.text) > _LONGEST_VIEW):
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
        return {**rest, "stdout": views.of(whole, cut=Truncation(whole[:_PREVIEW], _BUDGET_IF_CUT))}
    blank = _blank_lines_trimmed(call, response["stdout"])
    text = (blank or "") + response["stdout"]
    return {**response, "stdout": views.of(text, may_hide=blank is not None)}


def _blank_lines_trimmed(call: _Call, output: str) -> str | None:
    """From the top of a file's lines, whose numbers depend on them. None if that is unknown."""
    request = interpret(call.tool, call.arguments)
    files = [request.file] if request.file else request.printed
    is_numbered = request.file and request.wrapping is not Wrapping.NO_GUTTER
    if request.action is not Action.READ or is_numbered or not (files and request.first_line):
        return ""
    # The folder is the shell's after the command, which may have changed it.
    for name in (files[0].path, request.path or files[0].base):
        pattern = os.path.join(glob.escape(call.folder), os.path.expanduser(name))
        for path in sorted(glob.glob(pattern))[:1]:
            with suppress(PathError):
                text = read_text(os.path.realpath(path), name)
                text = text.split("\n", request.first_line - 1)[-1]
                blank = re.split(r"[^\n]*\S", text[:2000], maxsplit=1)[0]
                if text.startswith(output[:200].partition("\n")[0], len(blank)):
                    return blank
    return None
