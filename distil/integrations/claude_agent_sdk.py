"""The Claude Agent SDK: `options = with_distil(options)`."""

from __future__ import annotations

import asyncio
import logging
from dataclasses import replace
from typing import Any

from distil.distiller import Distiller
from distil.errors import MissingExtraError
from distil.integrations.claude_code import ClaudeCode
from distil.integrations.claude_settings import MATCHERS

try:
    from claude_agent_sdk import ClaudeAgentOptions, HookMatcher
except ImportError as error:
    raise MissingExtraError("claude-agent-sdk") from error


def with_distil(
    options: ClaudeAgentOptions,
    distiller: Distiller | None = None,
    *,
    guard: bool = True,
    beside_hooks: bool = False,
) -> ClaudeAgentOptions:
    """A copy with our hooks after its own. Each of ours has the `savings`."""
    hook = _Hook(distiller, guard=guard, beside_hooks=beside_hooks)
    hooks: dict[Any, list[HookMatcher]] = dict(options.hooks or {})
    hook.other_matchers = [other.matcher for other in hooks.get("PostToolUse", ())]
    hook.plugins = [plugin["path"] for plugin in options.plugins]
    for event, matcher in MATCHERS.items():
        hooks[event] = [*hooks.get(event, ()), HookMatcher(matcher, [hook])]
    return replace(options, hooks=hooks)


class _Hook(ClaudeCode):
    async def __call__(self, event: Any, call_id: object, context: object) -> Any:
        try:
            return await asyncio.to_thread(self.answer, event)
        except Exception:  # any fault of ours leaves the original in place
            logging.getLogger("distil").exception("the hook failed")
            return {}
