"""Reports each result of a conversation once, though any worker may replay its history."""

from __future__ import annotations

from contextlib import suppress

from distil.accounts import tallies
from distil.accounts.accounts import Accounts
from distil.accounts.event import Handled
from distil.errors import StoreError
from distil.store.protocol import Store, renew


class Unreported:
    """A request's tally is kept under the key of its last result."""

    def __init__(self) -> None:
        self._results: list[tuple[str, Handled]] = []
        self._answered = 0  # how many of them the model has replied to
        self._has_reported = False

    def __len__(self) -> int:
        return len(self._results)

    def add(self, key: str, handled: Handled) -> None:
        self._results.append((tallies.PREFIX + key, handled))

    def mark_answered(self) -> None:
        self._answered = len(self._results)

    def go_back(self, count: int) -> None:
        del self._results[count:]
        self._answered = min(self._answered, count)

    def report(self, accounts: Accounts, store: Store) -> None:
        results, start = self._results, min(self._answered, self._tallied(store))
        self._results, self._answered = [], 0
        if new := [handled for _, handled in results[start:]]:
            tally = accounts.note(new, opens_conversation=not (start or self._has_reported))
            tallies.keep(store, tally, results[-1][0])
        self._has_reported |= bool(results)

    def _tallied(self, store: Store) -> int:
        keys = [key for key, _ in self._results]
        with suppress(StoreError):
            missing = renew(store, keys) if self._answered else set(keys)
            return max((n for n, key in enumerate(keys, 1) if key not in missing), default=0)
        return 0
