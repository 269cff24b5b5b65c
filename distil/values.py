"""What `digest` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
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
    original: str = field(repr=False)
    count_tokens: TokenCounter = field(repr=False, compare=False)
    handle: str | None = None
    kind: str = "text"
    language: str | None = None
    parser: str | None = None
    reason: str | None = None
    folds: tuple[Fold, ...] = ()
    fault: bool = False  # it passed through because a store or a parser failed

    # Counting can take longer than digesting, and most callers want only the text.
    @cached_property
    def tokens_before(self) -> int:
        return self.count_tokens(self.original)

    @cached_property
    def tokens_after(self) -> int:
        return self.count_tokens(self.text)

    def __str__(self) -> str:
        return self.text
