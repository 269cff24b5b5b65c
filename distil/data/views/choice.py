"""Chooses how a table is sent: as it is, in a shorter spelling, as its changes, or as a profile."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from distil.data.table import MAIN_TABLE, Shape, Table
from distil.data.views.asked import Question
from distil.data.views.changes import changes_between
from distil.data.views.profile import Profile
from distil.data.views.whole import whole
from distil.lazy import cached_property
from distil.structure.json_source import without_spacing
from distil.tokens import estimate_tokens
from distil.view import Folded

ALL_ROWS = Folded("the whole table")
SMALLEST_RESPELLED = 3000  # characters; a shorter text keeps its layout, which may be the point
_FEWEST_RESPELLED = 10  # rows
_LEAST_SAVING = 0.1
_MOST_SHRINKING = 40  # times, by which a shorter spelling could fit
_LARGEST_UPDATE = 12_000  # characters


class Earlier(NamedTuple):
    """What the same call returned last time."""

    tables: Sequence[Table] = ()
    was_whole: bool = False


class Setting(NamedTuple):
    """What the view of a table depends on, beside the table."""

    question: Question = Question()
    is_main: bool = False  # so that a query surely knows it as `t`
    earlier: Earlier = Earlier()


class Whole(NamedTuple):
    text: str | None  # None where the original's own spelling stays


class Part(NamedTuple):
    text: str  # It stands before a fold of all the rows.


class TableView:
    def __init__(self, table: Table, setting: Setting) -> None:
        self.table = table
        self._setting = setting

    @cached_property
    def _profile(self) -> Profile:
        table, (question, is_main, earlier) = self.table, self._setting
        versions = (changes_between(old, table) for old in earlier.tables if old.key == table.key)
        name = MAIN_TABLE if is_main else table.own_name
        return Profile(table, name, question, next(filter(None, versions), None))

    @cached_property
    def _whole(self) -> Whole:
        table = self.table
        source = table.text[slice(*table.body)]
        if table.shape is not Shape.JSON:
            is_large = table.size > SMALLEST_RESPELLED and table.count >= _FEWEST_RESPELLED
            short = whole(table) if table.can_respell and is_large else ""
            most = (1 - _LEAST_SAVING) * estimate_tokens(source) if short else 0
            return Whole(short if short and estimate_tokens(short) <= most else None)
        short = whole(table) if table.can_respell else source
        if len(short) < 0.8 * (len(source) - source.count(" ") - source.count("\n")):
            return Whole(short)
        is_lines = source.startswith("{") and table.places and table.places[0][0] == table.body[0]
        places = table.places if is_lines else [table.body]
        bare = "\n".join(without_spacing(table.text[slice(*place)]) for place in places)
        return Whole(min(bare, short, key=len))

    def within(self, room: int) -> Whole | Part:
        earlier = self._setting.earlier
        if earlier.tables and (update := self._profile.update(min(room, _LARGEST_UPDATE))):
            return Part(update if earlier.was_whole else self._profile.within(room))
        if self.table.size <= _MOST_SHRINKING * room and self.table.count < room:
            spelled = self._whole.text
            if (self.table.size if spelled is None else len(spelled)) <= room:
                return self._whole
        return Part(self._profile.within(room))
