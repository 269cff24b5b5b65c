"""Reports each result once, though workers replay its history and harnesses trim it."""

from __future__ import annotations

from contextlib import suppress

from distil.accounts import tallies
from distil.accounts.accounts import Accounts
from distil.accounts.event import Handled
from distil.errors import StoreError
from distil.store.protocol import Store, renew


class PendingEvents:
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

    def report(self, accounts: Accounts, store: Store, without_us: str | None = None) -> None:
        """`without_us` is what the model would have had, where that is not the original."""
        if not self._results:
            return
        keys, results = [key for key, _ in self._results], [each for _, each in self._results]
        if without_us is not None:
            results = [each.instead_of(without_us) for each in results]
        unseen = min(self._answered, accounts.count_seen(keys))
        untold = max(unseen, min(self._answered, self._tallied(keys, store)))
        opens = not (unseen or self._has_reported)
        self._results, self._answered, self._has_reported = [], 0, True
        accounts.add_up(results[unseen:untold], opens_conversation=opens)
        if results[untold:]:
            tallies.keep(store, accounts.note(results[untold:]), keys[-1])

    def _tallied(self, keys: list[str], store: Store) -> int:
        with suppress(StoreError):
            missing = renew(store, keys) if self._answered else set(keys)
            return max((n for n, key in enumerate(keys, 1) if key not in missing), default=0)
        return 0
