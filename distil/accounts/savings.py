"""The totals of a conversation, or of a `Distiller`."""

from __future__ import annotations

from dataclasses import dataclass

EXPAND_CALL_TOKENS = 60  # what a model spends on asking for an expansion


@dataclass(frozen=True)
class Savings:
    """Tokens of tool results. `net` is negative when distil cost more than it saved."""

    original: int
    sent: int
    tool_definition: int
    expansions: int

    @property
    def net(self) -> int:
        return self.original - self.sent - self.tool_definition - self.expansions

    @property
    def net_percent(self) -> float:
        return 100 * self.net / self.original if self.original else 0.0
