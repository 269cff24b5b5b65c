"""How much of a text is repetition, and which of that folds even where there is room for it."""

from __future__ import annotations

from collections.abc import Collection
from itertools import groupby

from distil.selection import failure
from distil.selection.layout import MARKER_COST, Layout
from distil.selection.shapes import RECURRING
from distil.structure.verdicts import Verdict

SMALLEST_FOLD = 8 * MARKER_COST  # characters of routine lines
_REPETITIVE = 0.2  # the share of a text that is like what came before it


def repeats(layouts: Collection[Layout]) -> bool:
    if any(layout.is_list for layout in layouts):
        return True
    size = repeated = 0
    for layout in layouts:
        for lines in layout.shapes.members.values():
            costs = list(map(layout.cost, lines))
            size += sum(costs)
            repeated += sum(costs[1:])
    return repeated >= _REPETITIVE * size


def foldable(layout: Layout) -> set[int]:
    """Runs of routine units, without any that must show for another reason."""
    if len(layout.text) <= SMALLEST_FOLD or layout.text.count("\n") <= RECURRING:
        return set()
    hidden = _in_long_runs(layout, layout.routine)
    return _in_long_runs(layout, hidden - _kept(layout)) if hidden else hidden


def _kept(layout: Layout) -> set[int]:
    """What was asked about, every error, the first of each warning, and the last line."""
    kept, messages = set(layout.asked_units), layout.units.messages
    met: set[str] = set()
    for index, said in layout.shapes.verdicts.items():
        if said >= Verdict.ERROR or messages[index] not in met:
            met.add(messages[index])
            kept.update(layout.record(index), [index])
    kept.update([owner for index in kept for owner in layout.owners(index)])
    return kept.union(failure.ending(layout)[:1])


def _in_long_runs(layout: Layout, indexes: set[int]) -> set[int]:
    """Those that stand in a run which is worth a marker."""
    found: set[int] = set()
    for _, group in groupby(enumerate(sorted(indexes)), lambda pair: pair[1] - pair[0]):
        run = [index for _, index in group]
        if len(run) > 2 * RECURRING or sum(map(layout.cost, run)) > SMALLEST_FOLD:
            found.update(run)
    return found
