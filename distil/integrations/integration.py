"""What the integrations share."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from distil.accounts.savings import Savings
from distil.conversation.messages.providers import PROVIDERS, Format
from distil.conversation.messages.providers.fields import field
from distil.conversation.tools.definitions import EXPAND, Provider
from distil.distiller import Distiller
from distil.threads import in_thread
from distil.values import check_window

PREFIX = "distil_"  # of our tools, where the agent has one of the same name


def has_expand(tools: Iterable[Any]) -> bool:
    """By its description, since the agent may have an `expand` of its own."""
    return any(field(tool, "description") == EXPAND.description for tool in tools)


class Integration:
    """Without a `distiller` it makes its own. `guard=False` lets any write through."""

    def __init__(
        self, distiller: Distiller | None = None, *, window: int | None = None, guard: bool = True
    ) -> None:
        check_window(window)
        self.distiller = distiller or Distiller()
        self.window = window
        self.guard = guard

    @property
    def savings(self) -> Savings:
        return self.distiller.savings

    def definitions(self, provider: Provider, taken: Collection[str] = ()) -> list[dict[str, Any]]:
        """`taken` has the names of the agent's own tools."""
        clashes = any(name in taken for name in self.distiller.toolbox.names)
        return self.distiller.tools(provider, prefix=PREFIX * clashes)

    def refusal(self, tool: str, arguments: object, folder: str = "") -> str | None:
        return self.distiller.check_call(tool, arguments, folder=folder) if self.guard else None

    def to_send(
        self,
        messages: Sequence[Any],
        instructions: object = None,
        form: Format = PROVIDERS,
        *,
        references: bool = True,
    ) -> list[Any]:
        return self.distiller.digest_format(
            messages, form, window=self.window, instructions=instructions, references=references
        )

    ato_send = in_thread(to_send)
