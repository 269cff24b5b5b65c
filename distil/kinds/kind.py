"""What a kind of result is. Ours and a user's are made alike."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain
from typing import Callable, NamedTuple

from distil.code.languages import Language, suffix_of
from distil.code.parsing import Parsing
from distil.data.table import Table
from distil.data.views.asked import Question
from distil.data.views.choice import Earlier, Setting, TableView
from distil.errors import UsageError
from distil.lazy import cached_property
from distil.ranges import Range, line_starts
from distil.selection.layout import Layout
from distil.selection.margins import without_margin
from distil.spans import Plan
from distil.structure import json_source
from distil.structure.asked import Asked, asked_hits, terms_by_speaker
from distil.structure.outliers import odd_lines
from distil.values import Level, check_budget
from distil.words import focus_hits, focus_terms

WHOLE = 6000  # tokens up to which a file, data, or text that does not repeat is not worth cutting
_WINDOWS = 5
_WINDOW = 800  # characters


class Failure(Enum):
    NONE = auto()
    REPORTED = auto()  # somewhere in the result, as a server's log may report one and go on
    CERTAIN = auto()  # by the harness's word, or by how the result ends


class Hints(NamedTuple):
    """What the caller knows of a text, and wants from it."""

    path: str | None = None
    focus: str | None = None
    language: Language | None = None
    level: Level = "signatures"
    open_names: str = ""  # functions whose bodies stay, where there is no focus
    open_lines: Sequence[int] = ()  # counted from 0; so do the functions that hold these
    asked: Asked = Asked()
    is_file: bool = False  # the agent reads it as a file, and may go on to edit it
    holds_file: bool = False  # it is a file, or a command has printed one somewhere in it
    failure: Failure = Failure.NONE
    is_build: bool = False  # the command was run for its effect, and not for what it prints
    result_size: int | None = None  # in characters, of a result that is in one piece
    is_fragment: bool = False  # references stand for other lines of the same text
    earlier: Earlier = Earlier()


@dataclass(frozen=True)
class Passage:
    """Whole lines of a result, without envelope, gutter or colours, each ended by a line feed."""

    text: str
    hints: Hints
    parsing: Parsing | None = None  # given where code may become a skeleton

    @property
    def path(self) -> str | None:
        return self.hints.path

    @property
    def focus(self) -> str | None:
        return self.hints.focus or self.hints.asked.question or None

    @cached_property
    def hits(self) -> list[int]:
        """The places that the focus, or the conversation, is about. The best come first."""
        return focus_hits(self.text, self.hints.focus) + asked_hits(self.text, self.hints.asked)

    def find_hits(self) -> list[int]:
        return self.hits

    @cached_property
    def salient(self) -> list[int]:
        """The hits, and the start of each line that is the odd one among many like it."""
        lines = self.text.split("\n")
        odd = odd_lines(lines)[:10]
        starts = list(line_starts(lines)) if odd else []
        odd_starts = [starts[i + 1] - 1 - len(lines[i].lstrip()) for i in odd]
        return [*self.hits[:5], *odd_starts, *self.hits[5:]]

    @cached_property
    def json_values(self) -> json_source.Children | None:
        return json_source.top_level(self.text)

    @cached_property
    def _tables(self) -> dict[Hashable, list[Table]]:
        return {}

    def tables_by(self, readers: Hashable, find: Callable[[], list[Table]]) -> list[Table]:
        """Several kinds may ask, and the text is read only once."""
        if readers not in self._tables:
            self._tables[readers] = find()
        return self._tables[readers]

    def views_of(self, tables: Sequence[Table]) -> list[TableView]:
        hints, asked = self.hints, self.hints.asked
        words = " \n ".join([hints.focus or "", asked.question, asked.call, asked.model[-600:]])
        terms = [*focus_terms(hints.focus), *chain.from_iterable(terms_by_speaker(asked))]
        size = hints.result_size
        is_main = len(tables) == 1 and size is not None and tables[0].size > size / 2
        setting = Setting(Question(words, terms), is_main, hints.earlier)
        return [TableView(table, setting) for table in tables]

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @cached_property
    def sample(self) -> str:
        """Whole lines from the start, the end and between, for a claim that must be quick."""
        text = self.text
        if len(text) <= (_WINDOWS + 1) * _WINDOW:
            return text
        starts = (len(text) * step // _WINDOWS for step in range(1, _WINDOWS))
        inner = (text[at : at + _WINDOW].partition("\n")[2] for at in starts)
        cut = (window.rpartition("\n")[0] for window in (text[:_WINDOW], *inner))
        return "\n".join((*filter(None, cut), text[-_WINDOW:]))

    @cached_property
    def messages(self) -> str:
        """The sample without what its lines repeat at their start."""
        return without_margin(self.sample)


@dataclass(frozen=True)
class Kind:
    """A kind takes a file with one of its `suffixes`, and any text that it has a `claim` to.

    `plan` may still give None, and the next kind is then asked. `budget` is in tokens; outside a
    conversation, `budget_alone` replaces it. `stretches` finds the kind among other output. In a
    conversation, a result within `slack` times the budget goes whole: hiding must be worth a step.
    """

    name: str
    suffixes: Sequence[str]
    claim: Callable[[Passage], bool]
    plan: Callable[[Passage], Plan | Layout | None]
    budget: int = 4000
    budget_alone: int | None = None
    stretches: Callable[[Passage], Iterable[Range]] | None = None
    slack: float = 2

    def __post_init__(self) -> None:
        suffixes = [self.suffixes] if isinstance(self.suffixes, str) else self.suffixes
        if not all(suffix_of(suffix) == suffix.lower() != "" for suffix in suffixes):
            raise UsageError(f"the suffixes of {self.name} must each be like .txt, with one dot")
        object.__setattr__(self, "suffixes", tuple(map(str.lower, suffixes)))
        check_budget(self.budget)
        check_budget(self.budget_alone)


def never(passage: Passage) -> bool:
    return False


def always(passage: Passage) -> bool:
    return True
