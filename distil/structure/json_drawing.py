"""Spells JSON briefly: no spacing, records as tables, and within an allowance a true sample."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple, Union

from distil.patterns import regex
from distil.ranges import gaps
from distil.spans import MARKER_CHARS, Draft, Span, count_note, even_share, listed
from distil.structure import json_source
from distil.structure.json_source import Cell, Children
from distil.structure.outliers import Odd, odd_rows, sample_order
from distil.structure.shortening import CELL_PADDING, without_cell_padding
from distil.view import Folded, Loss

_Piece = Union[str, Span]  # text to show, or a fold
_SAMPLED_RECORDS = 60
_MOST_COMPARED = 500  # records, to find the columns that never change
_DEEPEST = 12  # below this a value is minified or folded whole
_LEAST_SHARE = 120  # characters; with less for each member, some members are hidden
_FOLD_COST = 4 * MARKER_CHARS  # with its columns and its note
_MOST_SPACING = 12  # a value longer than this many allowances cannot fit, however it is indented
_NAMING_KEY = regex(r'(?i)"(?:metadata|\w*name|title|id|number|key|slug|path|sku)"')
_BREAK = regex(r"\\n|(?<=[.!?]) |(?<=\u3002)")


class _Table(NamedTuple):
    columns: list[str]
    constants: dict[str, str]


def _size(pieces: list[_Piece]) -> int:
    return sum(len(piece) if isinstance(piece, str) else _FOLD_COST for piece in pieces)


class JsonDrawing:
    def __init__(self, text: str, top: Children, hits: Callable[[], list[int]]) -> None:
        self._text = text
        self._top = top
        self._find_hits = hits
        self._children: dict[int, Children] = {}
        self._cells = lru_cache(4096)(lambda start: list(json_source.cells(text, start)))
        self._values: dict[str, int] = {}  # where each large one first stands
        self._tables: dict[int, _Table | None] = {}
        self._odd: dict[int, list[Odd]] = {}

    @cached_property
    def _hits(self) -> list[int]:
        """What must show. The places of odd values join it as they are found."""
        return self._find_hits()[:40]

    def draft(self, allowance: int) -> Draft:
        top, text = self._top, self._text
        if len(top.starts) == 1:
            pieces = self._value(top.starts[0], top.ends[0], allowance, 0)
        else:
            pieces = self._sequence(top, allowance, 0, ("", "\n", ""))
        spans: list[Span] = []
        done, shown = 0, []
        for piece in pieces:
            if isinstance(piece, str):
                shown.append(piece)
            else:
                spans += [Span(done, piece.start, "".join(shown)), piece]
                done, shown = piece.end, []
        spans.append(Span(done, len(text), "".join(shown).rstrip("\n") + "\n" * (text[-1] == "\n")))
        if text.count("| |") < 20:
            return Draft(spans, (Loss("JSON spacing cut"),))
        spans = [span._replace(lead=without_cell_padding(span.lead)) for span in spans]
        return Draft(spans, (Loss("JSON spacing cut"), CELL_PADDING))

    def _children_of(self, start: int, end: int) -> Children:
        if end - start < 2000:
            return json_source.children(self._text, start)
        if start not in self._children:
            self._children[start] = json_source.children(self._text, start)
        return self._children[start]

    def _holds_hit(self, start: int, end: int) -> bool:
        return any(start <= hit < end for hit in self._hits)

    def _value(self, start: int, end: int, allowance: int, depth: int) -> list[_Piece]:
        text, is_cut = self._text, end > len(self._text)
        opening = text[start : start + 1]
        if opening not in ("[", "{") or depth > _DEEPEST:
            if end - start <= max(allowance, 3 * _FOLD_COST):
                return [text[start:end] if is_cut else json_source.minified(text[start:end])]
            return self._clipped(start, min(end, len(text)), allowance)
        if twin := self._twin(start, end, allowance, depth):
            return [Span(start, end, "", Folded(f"same as {twin}"))]
        is_small = end - start <= max(allowance, _FOLD_COST) and not is_cut
        if is_small and (end - start < 60 or text.count("{", start + 1, end) < 2):
            return [json_source.minified(text[start:end])]
        found = self._children_of(start, end)
        closing = "" if is_cut else "]" if opening == "[" else "}"
        if opening == "[" or (len(found.starts) > 3 and self._table(found)):
            return self._sequence(found, allowance, depth, (opening, ",", closing))
        return self._joined(found, self._members(found, allowance, depth), ("{", ",", closing))

    def _twin(self, start: int, end: int, allowance: int, depth: int) -> str | None:
        """The path of an equal value above, as when a server gives a result in two forms."""
        if allowance < len(self._text) or not 0 < depth < 5 or end - start < 8 * _FOLD_COST:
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
        if table := self._table(found):
            opening, closing = (brackets[0], brackets[2]) if brackets[0] else ("[", "]")
            alike = ",".join(f"{column}={cell}" for column, cell in table.constants.items())
            columns = ["key"] * (opening == "{") + table.columns
            title = f"{opening}table of {count} rows{', each with ' * bool(alike)}{alike}: "
            title += ",".join(columns) + "\n"
            brackets, allowance = (title, "\n", f"\n{closing}"), allowance - len(title)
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
            pieces = self._row(found, index, room, depth) or self._member(found, index, room, depth)
            allowance -= (
                _size(pieces) + 1 + _FOLD_COST * bool(index and index - 1 not in shown) // 2
            )
            if allowance < 0 and (shown or share < _LEAST_SHARE):
                break
            shown[index] = pieces
        return shown

    def _table(self, found: Children) -> _Table | None:
        if found.starts[0] not in self._tables:
            self._tables[found.starts[0]] = self._new_table(found)
        return self._tables[found.starts[0]]

    def _new_table(self, found: Children) -> _Table | None:
        """The columns that most records share, or None if a table would not pay."""
        text, count = self._text, len(found.starts)
        step = max(1, count // _SAMPLED_RECORDS)
        sample = list(zip(found.values[::step], found.ends[::step]))
        records = [a for a, b in sample if b <= len(text) and text[a] == "{" and b - a < 20_000]
        if len(records) < max(2, len(sample) / 2):
            return None
        shapes = Counter(tuple(cell.column for cell in self._cells(start)) for start in records)
        columns: list[str] = []
        for shape, _ in shapes.most_common(8):
            position = 0
            for name in shape:
                if name not in columns:
                    columns.insert(position, name)
                position = columns.index(name) + 1
        filled = sum(len(shape) * times for shape, times in shapes.items())
        fitting = sum(self._placed(start, columns, {}) is not None for start in records)
        if filled <= 0.65 * len(columns) * len(records) or fitting < max(2, len(records) / 2):
            return None
        constants = self._constants(found) if fitting == len(sample) else {}
        varying = [column for column in columns if column not in constants]
        return _Table(varying, constants) if varying else _Table(columns, {})

    def _constants(self, found: Children) -> dict[str, str]:
        text = self._text
        if not 3 <= len(found.starts) <= _MOST_COMPARED or found.ends[-1] > len(text):
            return {}
        alike: dict[str, str] | None = None
        for start in found.values:
            cells = self._cells(start) if text[start] == "{" else []
            spelled = {c.column: text[c.start : c.end] for c in cells if 4 < c.end - c.start < 200}
            alike = (
                spelled
                if alike is None
                else {c: v for c, v in alike.items() if spelled.get(c) == v}
            )
            if not alike:
                break
        return {column: json_source.minified(cell) for column, cell in (alike or {}).items()}

    def _placed(
        self, start: int, columns: list[str], constants: dict[str, str]
    ) -> list[Cell | None] | None:
        """A record's cells, None where it lacks a key. None if its keys do not fit."""
        row: list[Cell | None] = []
        for cell in self._cells(start):
            try:
                if cell.column not in constants:
                    row += [None] * (columns.index(cell.column, len(row)) - len(row)) + [cell]
            except ValueError:
                return None
        return row + [None] * (len(columns) - len(row)) if row else None

    def _row(self, found: Children, index: int, share: int, depth: int) -> list[_Piece] | None:
        text, table = self._text, self._table(found)
        start, end = found.values[index], found.ends[index]
        is_record = table and end <= len(text) and text[start] == "{" and end - start < 50_000
        row = self._placed(start, *table) if table and is_record else None
        if row is None:
            return None
        key = json_source.key_of(text, found.starts[index], start)
        spelled = [
            json_source.minified(text[cell.start : cell.end]) if cell else "" for cell in row
        ]
        if sum(map(len, spelled)) + len(row) <= share:
            return [",".join([key] * bool(key) + spelled)]
        longest = even_share(list(map(len, spelled)), share - len(row))
        pieces: list[_Piece] = [key + ","] if key else []
        for cell, whole in zip(row, spelled):
            if cell and len(whole) > max(longest, 3 * _FOLD_COST):
                room = share // 2 if self._holds_hit(cell.start, cell.end) else longest
                pieces += [*self._value(cell.start, cell.end, room, depth + 2), ","]
            else:
                pieces += [whole, ","]
        return pieces[:-1] if _size(pieces) <= 2 * share else None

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
