"""What has changed in a table since the same call last returned it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from distil.data.table import Column, Table, label_of
from distil.data.views.cutting import shortened
from distil.data.views.groups import Group

_MOST_TRIED = 12  # columns, as the one that tells the rows apart
_LONGEST_VALUE = 120


class Changes(NamedTuple):
    earlier: Table
    changed: Group
    new: Group
    gone: Group  # rows of the earlier table
    by_column: Counter[str]
    keep_order: bool

    @property
    def total(self) -> int:
        return len(self.changed.rows) + len(self.new.rows) + len(self.gone.rows)

    def line(self, rows: int) -> str:
        changed, new, gone = (len(group.rows) for group in (self.changed, self.new, self.gone))
        columns = ", ".join(f"{name} in {n}" for name, n in self.by_column.most_common(8))
        parts = [f"{changed} changed ({columns})"] * bool(changed)
        parts += [f"{new} new"] * bool(new) + [f"{gone} gone"] * bool(gone)
        order = "" if self.keep_order else ", in another order"
        return f"since last time: {', '.join([*parts, f'{rows - changed - new} the same'])}{order}"


def changes_between(earlier: Table, table: Table) -> Changes | None:
    """None if the two have too little in common to be versions of one list."""
    names = list(dict.fromkeys(column.name for each in (table, earlier) for column in each.columns))
    shared = {c.name for c in earlier.columns} & {c.name for c in table.columns}
    own = (c for each in (earlier, table) for c in each.columns if c.name not in shared)
    if any(column.filled > len(column.cells) / 2 for column in own):
        return None
    old, new = (_values_by_name(each, names) for each in (earlier, table))
    old_keys, new_keys = _keys(old, new)
    row_before = {key: row for row, key in enumerate(old_keys)}
    pairs = [(row_before[key], row) for row, key in enumerate(new_keys) if key in row_before]
    if len(pairs) < max(earlier.count, table.count) / 2:
        return None
    differing = {
        name: [pair for pair in pairs if old[name][pair[0]] != new[name][pair[1]]] for name in names
    }
    by_column = Counter({label_of(name): len(rows) for name, rows in differing.items() if rows})
    # A column that changes in every row, such as an age, says the least about any one of them.
    remarks: dict[int, list[str]] = {}
    for name in sorted(names, key=lambda name: len(differing[name])):
        for before, row in differing[name]:
            was, now = _spelled(old[name][before]), _spelled(new[name][row])
            remarks.setdefault(row, []).append(f"{label_of(name)}: {was} \u2192 {now}")
    spelled = {row: f"  [{'; '.join(parts)}]" for row, parts in remarks.items()}
    present = set(new_keys)
    added = [row for row, key in enumerate(new_keys) if key not in row_before]
    gone = [row for row, key in enumerate(old_keys) if key not in present]
    return Changes(
        earlier,
        Group("that changed", list(remarks), most=len(remarks), remarks=spelled),
        Group("that are new", added, most=len(added)),
        Group("that are gone", gone, most=len(gone)),
        by_column,
        keep_order=pairs == sorted(pairs),
    )


def _spelled(cell: str) -> str:
    return shortened(cell, _LONGEST_VALUE) or "empty"


def _values_by_name(table: Table, names: list[str]) -> dict[str, list[str]]:
    own = {column.name: _comparable(column) for column in table.columns}
    return {name: own.get(name) or [""] * table.count for name in names}


def _comparable(column: Column) -> list[str]:
    """Whether a text's cell is quoted depends on the other rows, and is no change."""
    if column.is_json:
        return column.cells
    return [cell[1:-1] if cell[:1] == '"' and "\\" not in cell else cell for cell in column.cells]


def _keys(
    old: dict[str, list[str]], new: dict[str, list[str]]
) -> tuple[Sequence[Hashable], Sequence[Hashable]]:
    """What tells each row from the others: one column, the first few together, or else all."""
    names = list(new)[:_MOST_TRIED]
    tried = [*([name] for name in names), *(names[:count] for count in (2, 3))]
    best: tuple[Sequence[Hashable], Sequence[Hashable]] = _numbered(old), _numbered(new)
    most = len(set(best[0]).intersection(best[1]))
    for chosen in tried:
        before, after = (list(zip(*(values[name] for name in chosen))) for values in (old, new))
        are_unique = len(set(before)) == len(before) and len(set(after)) == len(after)
        if are_unique and (shared := len(set(before).intersection(after))) > most:
            best, most = (before, after), shared
        if are_unique and shared >= len(after) / 2:
            break
    return best


def _numbered(values: dict[str, list[str]]) -> list[Hashable]:
    """Each whole row, with how many like it came before."""
    met: Counter[tuple[str, ...]] = Counter()
    keys: list[Hashable] = []
    for row in zip(*values.values()):
        met[row] += 1
        keys.append((row, met[row]))
    return keys
