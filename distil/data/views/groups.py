"""Rows that a profile shows together, under a line that says which they are and how many."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from distil.data.table import Column, label_of
from distil.data.views.summary import value_of

FEW = 3  # rows that show of a group that is not needed whole


class Group(NamedTuple):
    which: str  # such as `where status is "void"`
    rows: Sequence[int]  # all that it is true of, those to show first at the front
    columns: Sequence[Column] = ()  # that make it so
    most: int = FEW  # of its rows that are worth showing
    words: Sequence[str] = ()  # that must stay where a long cell is cut
    is_useful_in_part: bool = False  # or many of its rows would only pass for all of them
    remarks: Mapping[int, str] = {}


def is_value(column: Column, cell: str) -> str:
    return f"{label_of(column.name)} is {value_of(cell)}"
