"""What a user can set about a conversation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import TypeVar

from distil.conversation.calls.names import ROLES, Role
from distil.errors import UsageError
from distil.kinds import BUILT_IN
from distil.kinds.kind import Kind
from distil.values import check_budget
from distil.words import matches_any

_OPENING = 1000  # characters of a message, which an observation's pattern is matched with
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Policy:
    """Tools and paths are glob patterns. An exemption wins over a forcing."""

    exempt_tools: Sequence[str] = ()
    exempt_paths: Sequence[str] = ()
    force_tools: Sequence[str] = ()
    force_paths: Sequence[str] = ()
    budgets: Mapping[str, int] = field(default_factory=dict)
    hide_nothing: bool = False
    keep_line_numbers: bool = False
    references: bool = True
    tools: Mapping[str, Role] = field(default_factory=dict)
    tool_budgets: Mapping[str, int] = field(default_factory=dict)
    observations: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("exempt_tools", "exempt_paths", "force_tools", "force_paths", "observations"):
            patterns = getattr(self, name)
            patterns = [patterns] if isinstance(patterns, str) else patterns
            object.__setattr__(self, name, tuple(sorted(patterns)))
        names = dict.fromkeys(kind.name for kind in BUILT_IN)
        for kind, budget in self.budgets.items():
            if kind not in names:
                raise UsageError(
                    f"unknown kind {kind!r}: choose from {', '.join(names)};"
                    " a kind of your own carries its own budget"
                )
            check_budget(budget)
        object.__setattr__(self, "budgets", dict(sorted(self.budgets.items())))
        for budget in self.tool_budgets.values():
            check_budget(budget)
        for role in self.tools.values():
            if role not in ROLES:
                raise UsageError(f"unknown role {role!r}: choose from {', '.join(ROLES)}")

    def role_of(self, tool: str) -> Role | None:
        return _first_match(tool, self.tools)

    def budget_of(self, tool: str) -> int | None:
        return _first_match(tool, self.tool_budgets)

    def is_observation(self, message: object, text: str) -> bool:
        opening = text[:_OPENING].lstrip()
        return any(fnmatchcase(opening, f"{pattern}*") for pattern in self.observations)

    def budget_for(self, kind: Kind) -> int:
        return self.budgets.get(kind.name, kind.budget)

    def exempts(self, tool: str, paths: Sequence[str]) -> bool:
        return matches_any([tool], self.exempt_tools) or matches_any(paths, self.exempt_paths)

    def forces(self, tool: str, paths: Sequence[str]) -> bool:
        return matches_any([tool], self.force_tools) or matches_any(paths, self.force_paths)


def _first_match(tool: str, values: Mapping[str, _Value]) -> _Value | None:
    return next((value for glob, value in values.items() if matches_any([tool], [glob])), None)
