"""A gate's findings, as a table, as Markdown or as JSON."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import NamedTuple, Union

Cell = Union[str, int, float, None]
Table = dict[str, dict[str, Cell]]  # by row, then by column
_MOST_LISTED = 20
_CHART_WIDTH = 64
_BARS = "\u2581\u2582\u2583\u2584\u2585\u2586\u2587\u2588"


def spelled(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:,.1f}"
    return f"{cell:,}" if isinstance(cell, int) else "-" if cell is None else cell


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&!#~@])", r"\\\1", text)


class Curve(NamedTuple):
    """Tokens in each request of a run."""

    name: str
    window: int
    without: list[int]
    with_distil: list[int]

    @property
    def top(self) -> int:
        return max([self.window, *self.without, *self.with_distil])

    def lines(self) -> list[str]:
        lines = [f"Context size over {_printable(self.name)}:"]
        for label, sizes in (("without", self.without), ("distil", self.with_distil)):
            stride = -(-len(sizes) // _CHART_WIDTH) or 1
            peaks = (max(sizes[at : at + stride]) for at in range(0, len(sizes), stride))
            bars = "".join(_BARS[peak * (len(_BARS) - 1) // self.top] for peak in peaks)
            lines.append(f"{label:8}{bars}  at most {max(sizes, default=0):,}")
        return [*lines, ""]


@dataclass
class Report:
    gate: str
    tables: dict[str, Table] = field(default_factory=dict)
    details: dict[str, Table] = field(default_factory=dict)  # too long for any but the page
    facts: dict[str, Cell] = field(default_factory=dict)
    failures: list[tuple[str, str]] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.failures

    def fail(self, name: str, cause: str) -> None:
        self.failures.append((name, cause))

    def add(self, table: str, row: str, column: str, amount: int) -> None:
        cells = self.tables.setdefault(table, {}).setdefault(row, {})
        cells[column] = int(cells.get(column) or 0) + amount

    def check(self, check: str, name: str, problem: str | None) -> None:
        """Count one check, and its failure if there is a problem."""
        self.add("check", check, "checked", 1)
        self.add("check", check, "failed", problem is not None)
        if problem is not None:
            self.fail(name, problem)

    def grids(self, *, in_detail: bool = False) -> list[list[list[str]]]:
        grids = []
        for title, table in {**self.tables, **(self.details if in_detail else {})}.items():
            columns = list(next(iter(table.values())))
            rows = [[row, *(spelled(cells[c]) for c in columns)] for row, cells in table.items()]
            heads = [name.replace("_percent", " %").replace("_", " ") for name in (title, *columns)]
            grids.append([heads, *([_printable(cell) for cell in row] for row in rows)])
        return grids

    def closing_lines(self) -> list[str]:
        lines = [
            f"{name.replace('_', ' ')}: {spelled(value)}" for name, value in self.facts.items()
        ]
        lines += [f"FAIL {name}: {cause}" for name, cause in self.failures[:_MOST_LISTED]]
        if len(self.failures) > _MOST_LISTED:
            lines.append(f"and {len(self.failures) - _MOST_LISTED} more; --json lists them all")
        return [_printable(line) for line in lines]

    def longest_curves(self, count: int) -> list[Curve]:
        return sorted(self.curves, key=lambda curve: -curve.top)[:count]

    def verdict(self) -> str:
        return f"{self.gate}: {'pass' if self.passed else 'FAIL'}"

    def table_lines(self) -> list[str]:
        lines = []
        for grid in self.grids():
            widths = [max(map(len, column)) for column in zip(*grid)]
            for first, *rest in grid:
                cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
                lines.append("  ".join(cells))
            lines.append("")
        return lines

    def text(self) -> str:
        charts = [line for curve in self.longest_curves(1) for line in curve.lines()]
        return (
            "\n".join([*self.table_lines(), *charts, *self.closing_lines(), self.verdict()]) + "\n"
        )

    def markdown(self) -> str:
        lines = [f"### distil {self.verdict()}", ""]
        for heads, *rows in self.grids():
            rule = ["---", *["---:"] * (len(heads) - 1)]
            escaped = [list(map(_markdown_text, row)) for row in rows]
            lines += [*(f"| {' | '.join(row)} |" for row in (heads, rule, *escaped)), ""]
        return "\n".join(lines + [f"- {_markdown_text(x)}" for x in self.closing_lines()]) + "\n"

    def json(self) -> str:
        failures = [{"input": name, "cause": cause} for name, cause in self.failures]
        head = {"gate": self.gate, "passed": self.passed}
        curves = (
            {"context_sizes": [curve._asdict() for curve in self.curves]} if self.curves else {}
        )
        whole = {**head, **self.facts, **self.tables, **curves, "failures": failures}
        return json.dumps(whole, indent=1) + "\n"
