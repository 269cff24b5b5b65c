"""For output that changed: the parent lines of each changed field, and a note of removed lines."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence

from distil.conversation.seen.alignment import Match
from distil.conversation.seen.context import SeenText
from distil.conversation.seen.tool_result import Rows
from distil.patterns import regex
from distil.spans import count_note
from distil.structure.outliers import odd_rows
from distil.structure.tree import NAMING, indent_of

_MOST_CHANGES = 30
_MOST_SINGLED_OUT = 5
_REACH = 400  # lines above a change in which its owners are looked for
_FIELD = regex(r"""[\s-]*(?:["']?[\w./ -]{1,40}["']?(?::| =) |<\w)""")
_QUOTABLE = regex(r"[^;\[\]\s][^;\[\]]{0,79}")  # which cannot end a header's clause


def owners_of_changes(rows: Rows, matches: Sequence[Match]) -> set[int]:
    """A changed field says nothing without the heads above it, and its record's name."""
    changed = (match.last for match in matches[:_MOST_CHANGES] if match.last < len(rows))
    return {
        owner for row in changed if _FIELD.match(rows[row] or "") for owner in _owners(rows, row)
    }


def _owners(rows: Rows, row: int) -> Iterator[int]:
    indent, inner_entry = indent_of(rows[row] or " "), sys.maxsize
    names: dict[int, int] = {}  # the nearest at each indentation
    for above in range(row - 1, max(-1, row - _REACH), -1):
        line = rows[above] or " "
        is_top = line.isspace() and not indent
        if not line.isspace() and indent_of(line) < indent:
            yield above
            indent = indent_of(line)
            is_top = line.strip() in ("{", "-") or line.lstrip().startswith("- ")
        elif NAMING.match(line) and indent_of(line) <= inner_entry:
            names.setdefault(indent_of(line), above)
        if is_top:
            yield from [names[min(names)]] if names else []
            if not indent:
                return
            # Further up, what is indented more is in this entry's siblings.
            names, inner_entry = {}, indent


def singled_out(earlier: SeenText) -> set[int]:
    """The odd rows that an earlier view picked out. They go on showing while they are there."""
    odd = odd_rows((line or "").split() for line in earlier.rows)
    return {row for row, _ in odd[:_MOST_SINGLED_OUT] if earlier.had[row] is not None}


def what_has_gone(rows: Rows, earlier: SeenText, matches: Sequence[Match]) -> str | None:
    """Lines with nothing in their place. One is quoted if the model never saw them."""
    seams = [(a, b) for a, b in zip(matches, matches[1:]) if a.last == b.first]
    present = set(rows) if seams else set()
    gone = [
        row
        for above, below in seams
        for row in range(above.last + above.shift, below.first + below.shift)
        if (earlier.rows[row] or "").strip() and earlier.rows[row] not in present
    ]
    if not gone:
        return None
    unseen = " ".join(
        next((earlier.rows[r] or "" for r in gone if earlier.had[r] is None), "").split()
    )
    quoted = max(_QUOTABLE.findall(unseen[:200]), key=len, default="").strip()
    return f"gone since then: {count_note(len(gone), 'line')}" + f", with `{quoted}`" * bool(quoted)
