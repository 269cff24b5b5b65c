"""What the model gets for a result, and what that leaves out."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, Union

from distil.markers import Address
from distil.ranges import Range


class Loss(NamedTuple):
    """A change that has no marker, in the words by which the header announces it."""

    words: str
    keeps_lines: bool = False  # no line goes or joins another, so a reader can still count them


class Source(Enum):
    """Where the lines of a reference are. Each value is how a marker says so."""

    THIS_FILE = "shown earlier"
    THIS_EDIT = "your edit left it"
    LAST_TIME = "last time"
    THIS_CALL = "in this call"


@dataclass(frozen=True)
class Named:
    """An earlier text, by what the model can see of it: a file, a command or a tool."""

    name: str
    lines: Address | None = None  # by the file's own numbers

    def __str__(self) -> str:
        return f"{self.name}:{self.lines}" if self.lines else self.name


@dataclass(frozen=True)
class Folded:
    """The model does not have these lines. `tally` says what they are, such as `40 items`."""

    tally: str = ""

    @property
    def note(self) -> str:
        return self.tally


@dataclass(frozen=True)
class Shown:
    """The model was shown these lines. `lines` has their numbers there, if they have moved."""

    source: Source | Named
    lines: Address | None = None

    @property
    def note(self) -> str:
        if isinstance(self.source, Source):
            return f"as {self.source.value}{_at(self.lines)}"
        return f"as in {self.source}"


@dataclass(frozen=True)
class Written:
    """The model wrote these lines."""

    source: Source | Named
    lines: Address | None = None

    @property
    def note(self) -> str:
        if isinstance(self.source, Named):
            return f"as you wrote in {self.source}"
        if self.source is Source.THIS_EDIT:
            return f"as {self.source.value}{_at(self.lines)}"
        where = f" {self.source.value}" if self.source is Source.THIS_CALL else _at(self.lines)
        return f"as you wrote{where}"


def _at(lines: Address | None) -> str:
    return f" at {lines}" if lines else ""


Why = Union[Folded, Shown, Written]
FOLDED = Folded()


class Hidden(NamedTuple):
    address: Address
    name: str | None
    why: Why


class View(NamedTuple):
    text: str
    handle: str
    kind: str
    language: str | None
    parser: str | None
    hidden: tuple[Hidden, ...]
    losses: tuple[Loss, ...]
    verbatim_lines: tuple[Range, ...]  # rows of the result, from 0, that show whole and as spelled

    @property
    def references(self) -> list[Hidden]:
        return [hidden for hidden in self.hidden if not isinstance(hidden.why, Folded)]


class Unchanged(NamedTuple):
    """The model gets the text as it was given."""

    reason: str
    fault: bool = False
    kind: str = "text"
    language: str | None = None
    parser: str | None = None


Outcome = Union[View, Unchanged]
