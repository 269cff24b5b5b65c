"""What a caller asks of the pipeline for one result."""

from __future__ import annotations

from collections.abc import Container, Sequence
from enum import Enum, auto
from typing import Callable, NamedTuple

from distil.kinds.kind import Hints, Kind
from distil.view import Why

CEILING = 25_000  # tokens; the cap on text that is otherwise never cut


class Aim(Enum):
    SUMMARY = auto()  # each kind drops what it finds routine, and code is a skeleton
    LOSSLESS = auto()  # nothing is hidden while all fits, but it may be spelled more briefly
    EXACT = auto()  # while all fits, it keeps its spelling, since an edit must quote that
    PLAIN = auto()  # no kind is asked, and what does not fit loses its middle


class Gutter(Enum):
    FULL = auto()
    THIN = auto()
    THIN_IN_SKELETON = auto()  # where the markers give the numbers


class Excerpt(NamedTuple):
    """Rows of one section that no kind plans. They are one marker, or with no `why`, they show."""

    first: int
    last: int
    why: Why | None = None


class Characters(NamedTuple):
    """A size that needs no count of tokens."""

    allowance: int


class Treatment(NamedTuple):
    hints: Hints
    aim: Aim
    # Tokens, given the result's kinds with the main one first. With None, all fits.
    budget: Callable[[Sequence[Kind]], int | Characters | None]
    ceiling: int | None = None  # tokens that hold even if a parser gives up
    slack: Callable[[Kind], float] = lambda kind: 1  # times the budget, within which all shows
    # Whether its budget is our own, which gives way to a failure and to text that does not repeat.
    is_usual: Callable[[Kind], bool] = lambda kind: False
    gutter: Gutter = Gutter.FULL
    prefer_skeleton: bool = False  # if the result is mostly code, over the aim and the excerpts
    open_rows: Sequence[int] = ()  # whose functions stay open in a skeleton, the best first
    excerpts: Sequence[Excerpt] = ()  # in order
    shorten_folders: bool = False  # in output that goes whole
    tidies: bool = False  # even where all fits, what nobody reads is folded
    usual_notices: Container[str] = ()  # sentences of the harness's that the model knows
    has_legend: bool = True
    remarks: Sequence[str] = ()  # for the header, on how to read the markers
