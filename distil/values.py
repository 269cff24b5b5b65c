"""What `digest` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable, Literal, NamedTuple

Level = Literal["docs", "signatures", "names"]
LEVELS: tuple[Level, ...] = ("docs", "signatures", "names")
TokenCounter = Callable[[str], int]


class Fold(NamedTuple):
    """Hidden lines `start` to `end`, counted from 1. `expand(handle)` returns them."""

    start: int
    end: int
    name: str | None
    handle: str


@dataclass(frozen=True)
class Digest:
    """A view of a text. Where the text passed through, `handle` is None and `reason` says why."""

    text: str
    handle: str | None
    kind: str
    tokens_before: int
    tokens_after: int
    language: str | None = None
    parser: str | None = None
    reason: str | None = None
    folds: tuple[Fold, ...] = ()

    def __str__(self) -> str:
        return self.text
