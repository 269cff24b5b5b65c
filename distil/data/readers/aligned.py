"""Columns that only spaces part, as kubectl, docker and ps print them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial, reduce
from operator import or_

from distil.data.numbers import is_number
from distil.data.readers.boxed import RULE_LINE
from distil.data.readers.rows import RULE, Split, sample_lines, tables_among
from distil.data.table import Table
from distil.patterns import regex
from distil.ranges import line_starts

_Cutter = Callable[[str], list[str]]
_GAP = regex(r"  +")
_FILLED = regex(rb"\x01+")
_NAMES = regex(r" *(?:[%#(<]?\d?[^\W\d][^\s=;{},]*(?<![:.])(?: +|$)|[#%] +){2,}")
_TWO_CELLS_WIDE = regex("[\u3001-\ua4cf\uac00-\ud7a3\uff01-\uff60\U0001f300-\U0001faff]")
_IS_FILLED = bytes(byte != 32 for byte in range(256))
_MOST_TITLES = 15
_MOST_FOOTERS = 3
_TRIED = 30  # lines below a possible header
_WIDEST = 2000  # characters of a line that are looked at for gaps


def read(text: str) -> list[Table]:
    samples = list(sample_lines(text))
    is_padded = any(
        sum("  " in line.strip() for line in lines) > 0.7 * len(lines) for lines in samples
    )
    if not (is_padded or any(map(_have_like_words, samples))):
        return []
    lines = text.split("\n")
    starts = list(line_starts(lines))
    best: list[Table] = []
    for rows in _readings(lines, is_padded=is_padded):
        tables = list(filter(_is_proven, tables_among(Split(text, rows, starts))))
        best = max(best, tables, key=_merit)
        if _merit(best)[0] > 0.8 * len(text):
            break
    return best


def _merit(tables: list[Table]) -> tuple[int, int]:
    """A reading that has names and leaves no line out is the best."""
    sure = sum(table.size for table in tables if table.has_names and table.can_respell)
    return sure, sum(table.count for table in tables)


def _is_proven(table: Table) -> bool:
    """Single spaces part the words of sentences and of log lines too."""
    start, end = table.header or (table.body[0], table.text.find("\n", table.body[0]) + 1)
    first = table.text[start : end - 1]
    has_gaps = len(_GAP.split(first.strip())) == len(table.columns)
    if not table.has_names:
        return has_gaps and len(table.columns) > 2
    if _is_rule(table.text[end : table.body[0]].partition("\n")[0]):
        return "  " in table.text[start : table.body[0] + 500]
    is_padded = "  " in first.strip() and any(column.numbers for column in table.columns)
    return bool(_NAMES.fullmatch(first) and (has_gaps or is_padded or first.isupper()))


def _have_like_words(lines: list[str]) -> bool:
    counts = Counter(len(line.split()) for line in lines)
    return len(lines) > 2 and max(counts.values()) >= 0.9 * len(lines) and max(counts) > 1


def _readings(lines: list[str], *, is_padded: bool) -> Iterator[list[list[str]]]:
    if is_padded:
        yield _under_headers(lines, _by_position)
        yield _cut(lines, lambda line: _GAP.split(line.strip()))
    yield _cut(lines, str.split)
    if is_padded:
        yield _under_headers(lines, _with_free_end)


def _is_rule(line: str) -> bool:
    return ("--" in line or "==" in line) and RULE_LINE.fullmatch(line) is not None


def _cut(lines: list[str], cutter: _Cutter) -> list[list[str]]:
    return [RULE if _is_rule(line) else cutter(line) for line in lines]


def _under_headers(
    lines: list[str], cutter_for: Callable[[list[str]], _Cutter | None]
) -> list[list[str]]:
    """Each paragraph is cut as its own header says. One that has none continues the one above."""
    rows: list[list[str]] = []
    cutter: _Cutter | None = None
    blanks = [index for index, line in enumerate(lines) if not line or line.isspace()]
    for end in (*blanks, len(lines)):
        block = lines[len(rows) : end]
        for top, line in enumerate(block[:_MOST_TITLES]):
            has_rule = any(map(_is_rule, block[top + 1 : top + 2])) and not _is_rule(line)
            is_header = len(line) < _WIDEST and (has_rule or _NAMES.fullmatch(line))
            if is_header and len(block) > top + 2 and cutter_for(block[top : top + _TRIED]):
                rows += [[title] for title in block[:top]]
                block = block[top:]
                cutter = cutter_for(block)
                break
        rows += _cut(block, cutter) if cutter else [[line] for line in block]
        rows += [[]] * (end < len(lines))
    return rows


def _as_wide_as_drawn(line: str) -> str:
    return line if line.isascii() else _TWO_CELLS_WIDE.sub("\\g<0>\0", line)


def _filled(line: str) -> int:
    """A number with a byte for each character, which is 1 where that is no space."""
    return int.from_bytes(line[:_WIDEST].encode("ascii", "replace").translate(_IS_FILLED), "little")


def _by_position(block: list[str]) -> _Cutter | None:
    """Cuts where the header and all its rows have a space."""
    header, *rows = [_as_wide_as_drawn(line) for line in block if not _is_rule(line)]
    for footers in range(min(_MOST_FOOTERS, len(rows) - 2) + 1):
        if not footers:
            inner = reduce(or_, map(_filled, rows[:-_MOST_FOOTERS]), 0)
        last = rows[-_MOST_FOOTERS:][: min(len(rows), _MOST_FOOTERS) - footers]
        starts = _column_starts(header, reduce(or_, map(_filled, last), inner))
        if len(starts) > 1:
            return partial(_at_positions, starts, list(map(slice, starts, [*starts[1:], None])))
    return None


def _column_starts(header: str, below: int) -> list[int]:
    """None at all if the rows run two of the header's names together."""
    in_rows = below.to_bytes(_WIDEST, "little")
    runs = [
        run.span()
        for run in _FILLED.finditer((below | _filled(header)).to_bytes(_WIDEST, "little"))
    ]
    starts = [0]
    for (_, last_end), (start, end) in zip(runs, runs[1:]):
        name, is_near = header[start:end].strip(), start == last_end + 1
        # The words of one value are a space apart, and only one of them may be under its name.
        is_unnamed = not header[starts[-1] : start].strip() and len(starts) > 1
        if not is_near or (name and any(in_rows[start:end]) and not is_unnamed):
            starts.append(start)
    names = [header[start:end].strip() for start, end in zip(starts, [*starts[1:], None])]
    starts = [
        start for start, name in zip(starts, names) if name or not start or start < len(header)
    ]
    return [] if any("  " in name for name in names) else starts


def _at_positions(starts: list[int], cells: list[slice], line: str) -> list[str]:
    line = _as_wide_as_drawn(line)
    if any(line[start - 1 : start].strip() for start in starts[1:]):
        return [line]
    return [line[cell].strip().replace("\0", "") for cell in cells]


def _with_free_end(block: list[str]) -> _Cutter | None:
    """The last column, such as a command, may have spaces of its own. Numbers prove the others."""
    width = len(block[0].split())
    rows = [line.split(None, width - 1) for line in block[1:_TRIED]]
    columns = list(zip(*(row for row in rows if len(row) == width)))
    numeric = sum(all(map(is_number, cells)) for cells in columns)
    is_proven = numeric > 1 and len(columns[0]) > 0.9 * len(rows) and block[0].isupper()
    return (lambda line: line.strip().split(None, width - 1)) if is_proven else None
