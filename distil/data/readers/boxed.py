"""Tables with bars between their columns, as psql, MySQL and Markdown draw them."""

from __future__ import annotations

from collections.abc import Iterator

from distil.data.numbers import is_number
from distil.data.readers.rows import RULE, Split, sample_lines, tables_among
from distil.data.table import Table
from distil.patterns import regex
from distil.ranges import line_starts

_BARS = "\u2502\u2503\u2551\u2506"
_BAR = regex(r"(?<!\\)\|")
RULE_LINE = regex(r"(?=.*?[-=\u2500\u2501\u2550]{2}|\| ?:?-:? ?\|)[\s|:+=\u2500-\u257f-]*")
_FOOTER = regex(r"[^\w]{0,2000}(\d+) rows?\b(?! affected)")
_GOES_ON = regex(r"\+(?:\||$)")  # psql's sign for a value that has another line


def read(text: str) -> Iterator[Table]:
    if not any(map(_has_bars, sample_lines(text))):
        return
    drawn = text
    for bar in _BARS:
        drawn = drawn.replace(bar, "|")
    lines = drawn.split("\n")
    split = Split(text, list(_rows(lines)), list(line_starts(lines)))
    for table in tables_among(split):
        footer = _FOOTER.match(text, table.extent[1])
        stated = int(footer[1]) if footer else table.count
        # With no header and no numbers, it is output under a name, as in `api-1 | listening`.
        is_proven = table.has_names or sum(bool(c.numbers) for c in table.columns) > 1
        if is_proven and table.count <= stated <= table.count + len(table.aside):
            yield table


def _has_bars(lines: list[str]) -> bool:
    spaced = sum(" | " in line or any(map(line.__contains__, _BARS)) for line in lines)
    framed = sum(line.startswith("|") for line in lines)
    return max(spaced, framed) > max(1, len(lines) / 3)


def _rows(lines: list[str]) -> Iterator[list[str]]:
    """One for each line. A line that continues the row above it has no cells."""
    is_rule = [bool(RULE_LINE.fullmatch(line)) and _is_border(line) for line in lines]
    header, above, goes_on = "", RULE, False
    # Markdown, which has no border at its top, never wraps a cell.
    has_top = any(rule and "|" not in above for above, rule in zip(["", *lines], is_rule))
    for index, line in enumerate(lines):
        if is_rule[index]:
            above = RULE
            yield RULE
            continue
        if "|" in line and (not header or is_rule[index + 1 : index + 2] == [True]):
            header = header if above is not RULE and len(above) > 1 else line
        header = header if "|" in line else ""
        cells = _cells(line, header)
        is_framed = header.lstrip().startswith("|")
        if goes_on and len(cells) == len(above):
            above[:] = [_continued(*pair) for pair in zip(above, cells)]
            yield []
        elif is_framed and has_top and _is_wrapped(cells, above):
            above[:] = [" ".join(filter(None, pair)) for pair in zip(above, cells)]
            yield []
        else:
            above = cells
            yield cells
        goes_on = "+" in line and not is_framed and _continues(line, header)


def _is_wrapped(cells: list[str], above: list[str]) -> bool:
    """A line that has the rest of some long cells is empty wherever its row has a number."""
    if "" not in cells or len(cells) != len(above):
        return False
    under_numbers = [cell for cell, own in zip(cells, above) if is_number(own)]
    return (
        bool(under_numbers) and not any(under_numbers) and (not cells[0] or len(under_numbers) > 1)
    )


def _is_border(line: str) -> bool:
    """A row may have `--` or `-` in every cell, but with spaces around it."""
    return " " not in line.strip() or "---" in line or not line.isascii()


def _continues(line: str, header: str) -> bool:
    ends = (sign.start() for sign in _GOES_ON.finditer(line))
    return any(header[end + 1 : end + 2] == "|" or end + 1 == len(header) for end in ends)


def _continued(above: str, cell: str) -> str:
    return f"{above[:-1].rstrip()}\n{cell}" if above.endswith("+") else above


def _cells(line: str, header: str) -> list[str]:
    cells = _BAR.split(line) if "\\|" in line else line.split("|")
    if len(cells) > header.count("|") + 1:  # A value holds a bar, so the header says where to cut.
        bars = [bar.start() for bar in _BAR.finditer(header)]
        if bars and all(line[bar : bar + 1] == "|" for bar in bars):
            cells = [line[a + 1 : b] for a, b in zip([-1, *bars], [*bars, len(line)])]
    cells = list(map(str.strip, cells))
    if header.lstrip().startswith("|") and header.rstrip().endswith("|") and len(cells) > 2:
        return cells if cells[0] or cells[-1] else cells[1:-1]
    return cells
