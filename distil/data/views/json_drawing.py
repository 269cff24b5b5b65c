"""Spells JSON briefly: no spacing, records as tables, and past an allowance with folds."""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import Union

from distil.data.views.choice import ALL_ROWS, Part, TableView
from distil.lazy import cached_property
from distil.patterns import regex
from distil.ranges import gaps
from distil.spans import MARKER_CHARS, Draft, Span, count_note, listed
from distil.structure import json_source
from distil.structure.json_source import Children
from distil.structure.outliers import Odd, odd_rows, sample_order
from distil.view import Folded, Loss

JSON_SPACING = Loss("JSON spacing cut")
_Piece = Union[str, Span]  # text to show, or a fold
_DEEPEST = 12  # below this a value is minified or folded whole
_LEAST_SHARE = 120  # characters; with less for each member, some members are hidden
_FOLD_COST = 4 * MARKER_CHARS  # with its columns and its note
_SMALLEST_TWIN = 8 * _FOLD_COST
_MOST_SPACING = 12  # a value longer than this many allowances cannot fit, however it is indented
_NAMING_KEY = regex(r'(?i)"(?:metadata|\w*name|title|id|number|key|slug|path|sku)"')
_BREAK = regex(r"\\n|(?<=[.!?]) |(?<=\u3002)")


def _size(pieces: list[_Piece]) -> int:
    return sum(len(piece) if isinstance(piece, str) else _FOLD_COST for piece in pieces)


class JsonDrawing:
    def __init__(
        self, text: str, top: Children, tables: Iterable[TableView], hits: Callable[[], list[int]]
    ) -> None:
        self._text = text
        self._top = top
        self._find_hits = hits
        self._children: dict[int, Children] = {}
        self._folds_twins = True
        self._values: dict[str, int] = {}  # where each large one first stands
        self._tables = {view.table.body[0]: view for view in tables}
        self._table_starts = sorted(self._tables)
        self._odd: dict[int, list[Odd]] = {}

    @cached_property
    def _hits(self) -> list[int]:
        """What must show. The places of odd values join it as they are found."""
        return self._find_hits()[:40]

    def unfolded(self) -> str:
        """All of it, with even a value that repeats."""
        self._folds_twins = False
        return "".join(map(str, self._pieces(sys.maxsize)))

    def _pieces(self, allowance: int) -> list[_Piece]:
        top = self._top
        if len(top.starts) == 1:
            return self._value(top.starts[0], top.ends[0], allowance, 0)
        lines = self._tables.get(top.starts[0])
        if lines and lines.table.body[1] > top.ends[0]:
            return self._table(lines, top.ends[-1], allowance)
        return self._sequence(top, allowance, 0, ("", "\n", ""))

    def draft(self, allowance: int) -> Draft:
        text, pieces = self._text, self._pieces(allowance)
        spans: list[Span] = []
        done, shown = 0, []
        for piece in pieces:
            if isinstance(piece, str):
                shown.append(piece)
            else:
                spans += [Span(done, piece.start, "".join(shown)), piece]
                done, shown = piece.end, []
        spans.append(Span(done, len(text), "".join(shown).rstrip("\n") + "\n" * (text[-1] == "\n")))
        return Draft(spans, (JSON_SPACING,))

    def _children_of(self, start: int, end: int) -> Children:
        if end - start < 2000:
            return json_source.children(self._text, start)
        if start not in self._children:
            self._children[start] = json_source.children(self._text, start)
        return self._children[start]

    def _holds_table(self, start: int, end: int) -> bool:
        return bisect_right(self._table_starts, end - 1) > bisect_right(self._table_starts, start)

    def _may_hold_twins(self, start: int, end: int) -> bool:
        return end - start > 2 * _SMALLEST_TWIN

    def _holds_hit(self, start: int, end: int) -> bool:
        return any(start <= hit < end for hit in self._hits)

    def _value(self, start: int, end: int, allowance: int, depth: int) -> list[_Piece]:
        text, is_cut = self._text, end > len(self._text)
        opening = text[start : start + 1]
        if opening not in ("[", "{") or depth > _DEEPEST:
            if end - start <= max(allowance, 3 * _FOLD_COST):
                return [text[start:end] if is_cut else json_source.minified(text[start:end])]
            return self._clipped(start, min(end, len(text)), allowance)
        if self._folds_twins and (twin := self._twin(start, end, allowance, depth)):
            return [Span(start, end, "", Folded(f"same as {twin}"))]
        if start in self._tables:
            return self._table(self._tables[start], end, max(allowance, _FOLD_COST))
        is_small = end - start <= max(allowance, _FOLD_COST) and not is_cut
        if is_small and not (self._holds_table(start, end) or self._may_hold_twins(start, end)):
            return [json_source.minified(text[start:end])]
        found = self._children_of(start, end)
        closing = "" if is_cut else "]" if opening == "[" else "}"
        if opening == "[":
            return self._sequence(found, allowance, depth, (opening, ",", closing))
        return self._joined(found, self._members(found, allowance, depth), ("{", ",", closing))

    def _table(self, view: TableView, end: int, allowance: int) -> list[_Piece]:
        """`end` is past the text's own if its last record is cut off."""
        (start, stop), sent = view.table.body, view.within(allowance)
        pieces: list[_Piece] = [sent.text or ""]
        if isinstance(sent, Part):
            pieces += ["\n" * bool(sent.text), Span(start, stop, "", ALL_ROWS)]
        if view.table.is_cut:
            pieces += ["\n", *self._clipped(stop, min(end, len(self._text)), allowance // 10)]
        return pieces

    def _twin(self, start: int, end: int, allowance: int, depth: int) -> str | None:
        """The path of an equal value above, as when a server gives a result in two forms."""
        if allowance < len(self._text) or not 0 < depth < 5 or end - start < _SMALLEST_TWIN:
            return None
        first = self._values.setdefault(json_source.minified(self._text[start:end]), start)
        path = (
            json_source.path_at(self._text, self._top, first, self._children)
            if first < start
            else ""
        )
        return path if 0 < len(path) < 100 and not set(path) & set("()") else None

    def _clipped(self, start: int, end: int, allowance: int) -> list[_Piece]:
        """The start of a long value, to a sentence's end, and the places that the focus names."""
        text, room = self._text, max(MARKER_CHARS, allowance - _FOLD_COST)
        hits = sorted([hit for hit in self._hits if start + room // 2 < hit < end][:3])
        room = room // 2 if hits else room
        breaks = [found.start() for found in _BREAK.finditer(text, start + room // 2, start + room)]
        stop = (
            breaks[-1] if breaks else max(text.rfind(" ", start, start + room), start + room // 2)
        )
        reach = max(60, room // (2 * len(hits) or 1))
        kept = [(start, stop), *((hit - reach, min(end, hit + reach)) for hit in hits)]
        pieces: list[_Piece] = []
        done = start
        for low, high in gaps([*kept, (end - 1, end)], start, end):
            if high - low > _FOLD_COST:
                note = count_note(high - low, "character")
                pieces += [text[done:low], Span(low, high, "", Folded(note))]
                done = high
        return [*pieces, text[done:end]]

    def _order(self, found: Children) -> Iterator[int]:
        first, last = found.starts[0], found.ends[-1]
        asked = [bisect_right(found.starts, hit) - 1 for hit in self._hits if first <= hit < last]
        return sample_order(len(found.starts), asked, (odd.row for odd in self._odd_items(found)))

    def _odd_items(self, found: Children) -> list[Odd]:
        text, first = self._text, found.starts[0]
        if first not in self._odd:
            columns: dict[str, None] = {}

            def row(start: int, end: int) -> list[str]:
                leaves = json_source.leaves(text, start, end)
                if len(columns) < 200 and not leaves.keys() <= columns.keys():
                    columns.update(dict.fromkeys(leaves))
                return [leaves.get(column, "") for column in columns]

            self._odd[first] = odd_rows(map(row, found.values, found.ends))
            for index, values in self._odd[first][:10]:
                lines = [line for value in values for line in value.split("\n") if line]
                inside = found.values[index], found.ends[index]
                places = (text.find(f'"{line[:40]}', *inside) for line in lines[:6])
                self._hits.extend(place for place in places if place >= 0)
        return self._odd[first]

    def _member(self, found: Children, index: int, share: int, depth: int) -> list[_Piece]:
        start, value, end = found.starts[index], found.values[index], found.ends[index]
        key = json_source.key_of(self._text, start, value)
        opening = key + ":" * (bool(key) and value < len(self._text))
        return [opening, *self._value(value, end, share - len(key), depth + 1)]

    def _members(self, found: Children, allowance: int, depth: int) -> dict[int, list[_Piece]]:
        """What names an object always shows, or its values could pass for another's."""
        count = len(found.starts)
        sizes = [end - start for start, end in zip(found.starts, found.ends)]
        if sum(sizes) <= allowance:
            return {index: self._member(found, index, allowance, depth) for index in range(count)}
        near = range(min(count, 100))
        naming = [i for i in near if _NAMING_KEY.match(self._text, found.starts[i])][:1]
        inside = (hit for hit in self._hits if found.starts[0] <= hit < found.ends[-1])
        asked = list(dict.fromkeys(bisect_right(found.starts, hit) - 1 for hit in inside))
        crowded = sum(min(size, _LEAST_SHARE) for size in sizes) > allowance
        order: Iterable[int] = sorted(range(count), key=sizes.__getitem__)
        if crowded:
            order = dict.fromkeys([*naming, *asked, *order]) if count <= 100 else self._order(found)
        shown: dict[int, list[_Piece]] = {}
        for index in order:
            share = allowance // (8 if crowded else count - len(shown))
            if index in asked:
                share = max(share, allowance * 2 // 3 // len(asked))
            pieces = self._member(found, index, share, depth)
            allowance -= _size(pieces) + 1 + _FOLD_COST * (crowded and index - 1 not in shown) // 2
            if allowance < 0 and crowded and index not in (*naming, *asked[:3]):
                break
            shown[index] = pieces
        return shown

    def _sequence(
        self, found: Children, allowance: int, depth: int, brackets: tuple[str, str, str]
    ) -> list[_Piece]:
        count = len(found.starts)
        if not count:
            return [brackets[0] + brackets[2]]
        size = found.ends[-1] - found.starts[0]
        if size <= _MOST_SPACING * allowance:
            shown = self._items(found, range(count), allowance, allowance, depth)
            pieces = (piece for item in shown.values() for piece in item)
            if len(shown) == count and all(isinstance(piece, str) for piece in pieces):
                return self._joined(found, shown, brackets)
        # Every head before any body: as many items as can each say something.
        share = max(allowance // count * 9 // 10, min(allowance // 3, 4 * _LEAST_SHARE))
        shown = self._items(found, self._order(found), allowance, share, depth)
        return self._joined(found, shown, brackets)

    def _items(
        self, found: Children, order: Iterable[int], allowance: int, share: int, depth: int
    ) -> dict[int, list[_Piece]]:
        shown: dict[int, list[_Piece]] = {}
        for index in order:
            start, end = found.starts[index], found.ends[index]
            is_asked = end - start > share and self._holds_hit(start, end)
            room = max(share, allowance // 4) if is_asked else share
            pieces = self._member(found, index, room, depth)
            allowance -= (
                _size(pieces) + 1 + _FOLD_COST * bool(index and index - 1 not in shown) // 2
            )
            if allowance < 0 and (shown or share < _LEAST_SHARE):
                break
            shown[index] = pieces
        return shown

    def _joined(
        self, found: Children, shown: dict[int, list[_Piece]], brackets: tuple[str, str, str]
    ) -> list[_Piece]:
        text = self._text
        hidden = gaps(((index, index + 1) for index in sorted(shown)), 0, len(found.starts))
        for first, last in list(hidden):
            start, end = found.starts[first], min(len(text), found.ends[last - 1])
            note = count_note(last - first, "item")
            if end - start < _FOLD_COST and brackets[1] == "," and end < len(text):
                shown[first] = [json_source.without_spacing(text[start:end])]
                continue
            if start < found.values[first]:
                keys = (
                    json_source.key_of(text, *at)[1:-1]
                    for at in zip(found.starts[first:last], found.values[first:last])
                )
                note = listed(count_note(last - first, "key"), keys)
            shown[first] = [Span(start, end, "", Folded(note))]
        pieces: list[_Piece] = []
        for index in sorted(shown):
            pieces += [brackets[1], *shown[index]]
        return [brackets[0], *pieces[1:], brackets[2]]
