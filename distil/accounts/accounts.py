"""A `Distiller`'s running totals, and the events behind them."""

from __future__ import annotations

from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Sequence

from distil.accounts import tallies
from distil.accounts.event import DistilEvent, Handled
from distil.accounts.savings import EXPAND_CALL_TOKENS, Savings
from distil.threads import fork_safe_lock
from distil.tokens import rough_count
from distil.values import TokenCounter

# Counting can take longer than digesting, so the latest texts wait until someone asks.
_MOST_WAITING = 1 << 22  # characters
_MOST_HANDLES = 10_000
_MOST_SEEN = 100_000  # requests

Listener = Callable[[DistilEvent], object]


class Accounts:
    def __init__(self, count: TokenCounter, on_event: Listener | None = None) -> None:
        self._count = count
        self._on_event = on_event
        self._lock = fork_safe_lock()
        self._totals: Counter[str] = Counter()
        self._waiting: deque[tuple[Handled, DistilEvent]] = deque()  # each with a rough count
        self._waiting_size = 0
        self._seen: OrderedDict[str, None] = OrderedDict()
        self._sources: OrderedDict[str | None, tuple[str, str]] = OrderedDict()

    def note(self, handled: Sequence[Handled]) -> bytes:
        """Add them up and tell the listener. Returns their tally, for the store."""
        events = self.add_up(handled)
        for event in events:
            self._tell(event)
        return tallies.tally(events)

    def add_up(
        self, handled: Sequence[Handled], *, opens_conversation: bool = False
    ) -> list[DistilEvent]:
        events = list(map(self._exactly if self._on_event else self._roughly, handled))
        with self._lock:
            self._totals["conversations"] += opens_conversation
            for each, event in zip(handled, events):
                self._remember(each, event)
        return events

    def count_seen(self, keys: Sequence[str]) -> int:
        """How many of a history's results it has had before. From now on it has had them all."""
        with self._lock:
            seen = max((n for n, key in enumerate(keys, 1) if key in self._seen), default=0)
            self._seen[keys[-1]] = None
            if len(self._seen) > _MOST_SEEN:
                self._seen.popitem(last=False)
        return seen

    def expansion(self, handle: str | None, text: str) -> bytes:
        tool, kind = self._sources.get(handle, ("", ""))
        return self.note([Handled("expansion", tool, kind, "expand", "", text, None, handle)])

    def compaction(self, before: int, after: int) -> None:
        self._tell(DistilEvent("compaction", "", "", "window", before, after))

    def savings(self, tool_definition: int) -> Savings:
        with self._lock:
            while self._waiting:
                self._add(self._exactly(self._waiting.popleft()[0]))
            self._waiting_size, totals = 0, self._totals
            definitions = tool_definition * totals["conversations"]
            return Savings(totals["before"], totals["after"], definitions, totals["expansions"])

    def _remember(self, handled: Handled, event: DistilEvent) -> None:
        if event.handle and event.type == "result":
            self._sources[event.handle] = event.tool, event.kind
            if len(self._sources) > _MOST_HANDLES:
                self._sources.popitem(last=False)
        if self._on_event:
            self._add(event)
            return
        self._waiting.append((handled, event))
        self._waiting_size += _size(handled)
        while self._waiting_size > _MOST_WAITING:
            oldest, rough = self._waiting.popleft()
            self._waiting_size -= _size(oldest)
            self._add(rough)

    def _add(self, event: DistilEvent) -> None:
        if event.type == "expansion":
            self._totals["expansions"] += event.tokens_after + EXPAND_CALL_TOKENS
        else:
            self._totals["before"] += event.tokens_before
            self._totals["after"] += event.tokens_after

    def _exactly(self, handled: Handled) -> DistilEvent:
        return _counted(handled, self._count)

    def _roughly(self, handled: Handled) -> DistilEvent:
        return _counted(handled, lambda text: rough_count(text, self._count))

    def _tell(self, event: DistilEvent) -> None:
        try:
            if self._on_event:
                self._on_event(event)
        except Exception:  # a broken meter must not stop the agent
            import logging  # slow to import, and seldom needed

            logging.getLogger("distil").exception("on_event failed")


def _counted(handled: Handled, count: TokenCounter) -> DistilEvent:
    before = count(handled.before)
    return handled.counted(before, before if handled.rule == "whole" else count(handled.after))


def _size(handled: Handled) -> int:
    return len(handled.before) + len(handled.after) + 200
