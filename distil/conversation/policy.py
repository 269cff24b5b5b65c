"""What a user can set about a conversation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from distil.core.compressor import check_budget
from distil.errors import UsageError

# Tokens, by kind. Records and prose have no routine part to drop, so they get more room.
DEFAULT_BUDGETS = {
    "log": 1000,
    "listing": 800,
    "search": 1200,
    "text": 3000,
    "diff": 4000,
    "json": 4000,
    "table": 4000,
    "prose": 4000,
    "html": 4000,
    "code": 8000,
}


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

    def __post_init__(self) -> None:
        for name in ("exempt_tools", "exempt_paths", "force_tools", "force_paths"):
            patterns = getattr(self, name)
            patterns = [patterns] if isinstance(patterns, str) else patterns
            object.__setattr__(self, name, tuple(sorted(patterns)))
        for kind, budget in self.budgets.items():
            if kind not in DEFAULT_BUDGETS:
                raise UsageError(f"unknown kind {kind!r}: choose from {', '.join(DEFAULT_BUDGETS)}")
            check_budget(budget)
        object.__setattr__(self, "budgets", dict(sorted(self.budgets.items())))

    def budget_for(self, kind: str) -> int:
        return self.budgets.get(kind, DEFAULT_BUDGETS[kind])

    def exempts(self, tool: str, paths: Sequence[str]) -> bool:
        return _matches([tool], self.exempt_tools) or _matches(paths, self.exempt_paths)

    def forces(self, tool: str, paths: Sequence[str]) -> bool:
        return _matches([tool], self.force_tools) or _matches(paths, self.force_paths)


def _matches(names: Sequence[str], patterns: Sequence[str]) -> bool:
    """A pattern may match from any folder down, so `docs/*` matches `/repo/docs/a.md`."""
    return any(
        fnmatchcase("/" + name.replace("\\", "/"), "*/" + pattern.lstrip("/"))
        for pattern in patterns
        for name in names
    )
