"""A gate's findings, as a table, as Markdown or as JSON."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Union

Cell = Union[str, int, float, None]
Table = dict[str, dict[str, Cell]]  # by row, then by column
_MOST_LISTED = 20


def spelled(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:,.1f}"
    return f"{cell:,}" if isinstance(cell, int) else "-" if cell is None else cell


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&!#~@])", r"\\\1", text)


@dataclass
class Report:
    gate: str
    tables: dict[str, Table] = field(default_factory=dict)
    facts: dict[str, Cell] = field(default_factory=dict)
    failures: list[tuple[str, str]] = field(default_factory=list)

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

    def grids(self) -> list[list[list[str]]]:
        grids = []
        for title, table in self.tables.items():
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

    def verdict(self) -> str:
        return f"{self.gate}: {'pass' if self.passed else 'FAIL'}"

    def text(self) -> str:
        lines = []
        for grid in self.grids():
            widths = [max(map(len, column)) for column in zip(*grid)]
            for first, *rest in grid:
                cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
                lines.append("  ".join(cells))
            lines.append("")
        return "\n".join([*lines, *self.closing_lines(), self.verdict()]) + "\n"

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
        return (
            json.dumps({**head, **self.facts, **self.tables, "failures": failures}, indent=1) + "\n"
        )
