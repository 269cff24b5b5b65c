"""mini-swe-agent, with tool calls or in text: `with_distil(agent)`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from distil.conversation.messages.providers import PROVIDERS
from distil.conversation.messages.providers.observations import Observing
from distil.conversation.tools.in_shell import shell_prompt
from distil.distiller import Distiller
from distil.integrations.integration import Integration


def with_distil(
    agent: Any, distiller: Distiller | None = None, *, window: int | None = None, guard: bool = True
) -> Integration:
    """Changes the agent, and returns what has the `savings`. Its trajectory keeps the originals."""
    integration = Integration(distiller, window=window, guard=guard)
    agent.model = _Model(agent.model, integration)
    agent.env = _Environment(agent.env, integration)
    return integration


class _Format(Observing):
    def is_json(self, messages: Sequence[Any]) -> bool:
        """Each has an `extra` that the model never sees, and that is not ours to store."""
        return False


_FORMAT = _Format(PROVIDERS, lambda message, text: "returncode" in message.get("extra", ()))


class _Proxy:
    def __init__(self, inner: Any, integration: Integration) -> None:
        self._inner = inner
        self._integration = integration

    def __getattr__(self, name: str) -> Any:
        # A copy is asked for its methods before it has any attribute.
        return getattr(object.__getattribute__(self, "_inner"), name)


class _Model(_Proxy):
    def query(self, messages: list[Any], **options: Any) -> Any:
        system, *rest = messages
        hint = self._inner.format_message(role="system", content=shell_prompt())
        if isinstance(system["content"], str):
            hint["content"] = "\n\n" + shell_prompt()
        told = [{**system, "content": system["content"] + hint["content"]}, *rest]
        return self._inner.query(self._integration.to_send(told, form=_FORMAT), **options)


class _Environment(_Proxy):
    """It answers `distil expand` itself, since the commands may run in a container."""

    def execute(self, action: dict[str, Any], *arguments: Any, **options: Any) -> Any:
        command = action.get("command", "")
        folder = getattr(self._inner.config, "cwd", "")
        if answer := self._integration.distiller.toolbox.call_in_shell(command):
            return _output(answer.text, failed=answer.failed)
        if message := self._integration.refusal("bash", {"command": command}, folder):
            return _output(message, failed=True)
        return self._inner.execute(action, *arguments, **options)


def _output(text: str, *, failed: bool) -> dict[str, Any]:
    return {"output": text, "returncode": int(failed), "exception_info": ""}
