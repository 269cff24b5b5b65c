"""A gate's run: its inputs, and the distiller under test on scratch stores."""

from __future__ import annotations

import copy
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from distil import markers
from distil.distiller import Distiller
from distil.gates.inputs import History, Input, Sample
from distil.gates.report import Report
from distil.gates.transcript import results_of
from distil.store.protocol import Store
from distil.store.sqlite import SQLiteStore

Factory = Callable[[Store], Distiller]


def plain_distiller(store: Store) -> Distiller:
    return Distiller(store=store)


class Pair(NamedTuple):
    """An original, and what the model would be sent for it."""

    name: str
    original: str
    view: str
    failed: bool = False  # by the harness's flag

    @property
    def header(self) -> str:
        return self.view.partition("\n")[0] if self.view != self.original else ""

    @property
    def handle(self) -> str | None:
        header = markers.HEADER.match(self.header)
        return header[1] if header else None

    def quotes(self, marker: str) -> bool:
        """Whether the original itself has it, and not just a longer one that starts alike."""
        return marker in self.original and bool(
            re.search(re.escape(marker) + r"(?![@:-]?\d)", self.original)
        )

    def markers(self) -> Iterator[tuple[int, int, str]]:
        """The span in the view and the handle of each fold."""
        for match, address, _ in markers.read_markers(self.view) if self.handle else ():
            if not self.quotes(match[0]):
                yield *match.span(), f"{self.handle}:{address}"


class Trial:
    def __init__(
        self,
        inputs: Sequence[Input],
        factory: Factory = plain_distiller,
        progress: Callable[[int, int], None] = lambda done, total: None,
        window: int | None = None,
    ) -> None:
        self.inputs = inputs
        self.window = window
        self._factory = factory
        self._progress = progress
        self._folder = tempfile.TemporaryDirectory(prefix="distil-gate-")
        self._stores: list[SQLiteStore] = []

    def __enter__(self) -> Trial:
        return self

    def __exit__(self, *_: object) -> None:
        for store in self._stores:
            store.close()
        self._folder.cleanup()

    def distiller(self, store: str = "main") -> Distiller:
        """A new distiller, on a scratch store that it opens afresh."""
        self._stores.append(SQLiteStore(os.path.join(self._folder.name, f"{store}.db")))
        if len(self._stores) > 16:
            self._stores.pop(0).close()  # it reopens if it is used again
        return self._factory(self._stores[-1])

    def each(self, report: Report) -> Iterator[Input]:
        if all(isinstance(item, Sample) and "\0" in item.text[:2000] for item in self.inputs):
            names = ", ".join(item.name for item in self.inputs[:3])
            report.fail(names or "the inputs", "nothing was checked: there is no text among them")
        for done, item in enumerate(self.inputs, 1):
            yield item
            self._progress(done, len(self.inputs))


@contextmanager
def attempt(report: Report, name: str) -> Iterator[None]:
    """Whatever the distiller under test raises is a failure of that input."""
    try:
        yield
    except Exception as error:
        report.fail(name, f"{type(error).__name__}: {error}")


def pairs_of(distiller: Distiller, item: Input) -> list[Pair]:
    if isinstance(item, Sample):
        return [Pair(item.name, item.text, distiller.digest(item.text, path=item.name).text)]
    return history_pairs(item, distiller.digest_messages(copy.deepcopy(item.messages)))


def history_pairs(history: History, digested: Sequence[object]) -> list[Pair]:
    originals, views = results_of(history.messages), results_of(digested)
    if len(views) != len(originals):
        raise ValueError(f"{len(originals)} tool results became {len(views)}")
    return [
        Pair(f"{history.name}, result {number}", original.text, view.text, original.failed)
        for number, (original, view) in enumerate(zip(originals, views), 1)
    ]
