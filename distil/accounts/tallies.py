"""The sizes of what was handled, as the store keeps them, and their sums by tool and by kind."""

from __future__ import annotations

import json
import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any

from distil.accounts.event import DistilEvent
from distil.accounts.savings import EXPAND_CALL_TOKENS
from distil.errors import StoreError
from distil.store.protocol import Store

PREFIX = "tally:"
ALL = "all"
_UNKNOWN = "(other)"
# The order of a stored row, which may only grow at its end.
_FIELDS = ("type", "tool", "kind", "rule", "tokens_before", "tokens_after", "reason", "handle")
_stored = attrgetter(*_FIELDS)
Table = dict[str, dict[str, Any]]


def tally(events: Iterable[DistilEvent]) -> bytes:
    return json.dumps([_stored(event) for event in events]).encode()


def new_key() -> str:
    return f"{PREFIX}{time.time_ns():x}{os.urandom(4).hex()}"


def keep(store: Store, value: bytes, key: str | None = None) -> None:
    with suppress(StoreError):  # losing it loses no text
        store.add({key or new_key(): value}, sync=False)


def events_in(store: Store) -> Iterator[DistilEvent]:
    for entry in store.entries():
        if entry.key.startswith(PREFIX):
            rows = json.loads(store.get(entry.key) or b"[]")
            yield from (DistilEvent(**dict(zip(_FIELDS, row))) for row in rows)


def breakdown(events: Iterable[DistilEvent]) -> dict[str, Table]:
    """An expansion is charged to the tool and kind of the result that it expands."""
    sums: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    sources: dict[str | None, tuple[str, str]] = {}
    expansions: dict[str | None, Counter[str]] = defaultdict(Counter)
    for event in events:
        source = event.tool or _UNKNOWN, event.kind or _UNKNOWN
        if event.type == "expansion":
            cost = event.tokens_after + EXPAND_CALL_TOKENS
            expansions[event.handle].update(expansions=1, cost=cost)
        else:
            sizes = {"before": event.tokens_before, "after": event.tokens_after}
            sums[source].update(results=1, views=event.handle is not None, **sizes)
            sources.update({event.handle: source} if event.handle else {})
    for handle, costs in expansions.items():
        sums[sources.get(handle, (_UNKNOWN, _UNKNOWN))].update(costs, expanded=handle in sources)
    return {name: _table(sums, side) for side, name in enumerate(("tool", "kind"))}


def _table(sums: dict[tuple[str, str], Counter[str]], side: int) -> Table:
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for source, totals in sums.items():
        groups[source[side]].update(totals)
    rows = sorted(groups.items(), key=lambda row: (-row[1]["before"], row[0]))
    return {name: _row(totals) for name, totals in [*rows, (ALL, sum(groups.values(), Counter()))]}


def _row(totals: Counter[str]) -> dict[str, Any]:
    net = totals["before"] - totals["after"] - totals["cost"]
    return {
        "results": totals["results"],
        "tokens_before": totals["before"],
        "tokens_after": totals["after"],
        "expansions": totals["expansions"],
        "views_expanded_percent": round(100 * totals["expanded"] / max(1, totals["views"]), 1),
        "net_tokens_saved": net,
        "net_saving_percent": round(100 * net / totals["before"], 1) if totals["before"] else 0.0,
    }
