"""What goes first from a wide record: columns that only a program reads, and long cells' ends."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum, auto

from distil.data.table import Column, Table, quoted, text_of
from distil.patterns import regex
from distil.ranges import gaps, join
from distil.words import UNSPACED, lowered

CUT_SIGN = "\u2026(+"
_WORDS = regex(rf"(?<!\S)[^\W\d_]{{1,20}}[.,;:!?]?(?!\S)|[{UNSPACED}]{{2}}")
_TIME = regex(r"\d{4}-\d\d-\d\d[T \d:.Z+-]*")
_SCORE = regex(r"(?i)score|relevan|similar|distance|rank")
_RANKED_KEY = regex(r"(?i)(?:results?|hits|matches|chunks|passages|documents|organic)$")
_LONG = 60  # characters
_LEAST_CUT = 30  # characters that are worth the sign
_AROUND_A_WORD = 70


class Worth(IntEnum):
    """To a reader, for the room that a column takes."""

    BULK = auto()  # URLs, hashes, code and long nested values
    FACT = auto()
    WRITING = auto()  # what people wrote


def worth_of(column: Column) -> Worth:
    texts = [text_of(cell)[:300] for cell in column.sample]
    length = sum(map(len, texts)) / max(1, len(texts))
    if length < 16 or all(map(_TIME.fullmatch, texts)):
        return Worth.FACT
    joined = " ".join(texts)
    words = len(_WORDS.findall(joined))
    if words >= 0.45 * len(joined.split()) and not (column.is_nested and words < 8 * len(texts)):
        is_writing = words >= 7 * len(texts) and len(column.counts) > column.filled / 4
        return Worth.WRITING if is_writing else Worth.FACT
    is_opaque = joined.count(" ") < len(texts) and ("://" in joined or length > 2 * _LONG / 3)
    return Worth.BULK if is_opaque or length > _LONG else Worth.FACT


def identifier(table: Table) -> list[Column]:
    """The column by which a later call would name a record, if there is one."""
    is_unique = (column for column in table.columns if len(column.counts) >= 0.95 * table.count)
    names = [each for each in is_unique if " " not in "".join(each.sample) and not each.is_nested]
    names = [each for each in names if not any(isinstance(x, float) for x in each.numbers.values())]
    short = [column for column in names if worth_of(column) is Worth.FACT]
    return (short or names)[:1]


def is_ranked(table: Table) -> bool:
    """Whether the best records come first."""
    for column in table.columns:
        if _SCORE.search(column.name) and len(column.numbers) == len(column.counts) > 1:
            scores = [column.numbers[cell] for cell in column.cells if cell in column.numbers]
            return sorted(scores) in (scores, scores[::-1])
    return _RANKED_KEY.search(table.key) is not None


def shortened(cell: str, room: int, words: Sequence[str] = ()) -> str:
    """Its opening, and the places where it has one of the words. Each cut says its size."""
    if len(cell) <= room + _LEAST_CUT:
        return cell
    text = text_of(cell)
    lower = lowered(text) if words else ""
    places = [place for word in words if (place := lower.find(word)) >= 0][:3]
    opening = room // 2 if any(place > room for place in places) else room
    near = ((max(0, at - _AROUND_A_WORD), at + _AROUND_A_WORD) for at in places)
    parts, done = [], 0
    for start, end in gaps(join([(0, opening), *near]), 0, len(text)):
        start = max(text.rfind(" ", start - 20, start), 0) or start
        if end - start > _LEAST_CUT and start >= done:
            parts += [text[done:start], f"{CUT_SIGN}{end - start})"]
            done = end
    short = "".join([*parts, text[done:]])
    return quoted(short) if cell.startswith('"') else short
