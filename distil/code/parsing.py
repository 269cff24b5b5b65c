"""Have the worker outline a text, within an allowance of time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Optional

from distil.code.languages import Language
from distil.code.outline import Outline, Symbol
from distil.code.outlining import Parsed, timed_outline
from distil.errors import LimitError, WorkerError
from distil.worker import Job

_Arguments = tuple[str, str, bool, bool]
# Parses that began before anything asked for them.
Begun = dict[_Arguments, Job[tuple[Optional[Parsed], float]]]
_as_symbol = partial(tuple.__new__, Symbol)  # twice as quick as `Symbol._make`


def _seconds_for(size: int) -> float:
    return 1.2 + size / 2_600_000


@contextmanager
def head_start(text: str, language: Language | None, *, detail: bool) -> Iterator[Begun]:
    """Parse what is likely to be code while the caller makes sure of it."""
    begun: Begun = {}
    with suppress(WorkerError):  # it is met again if the parse is needed
        if language:
            arguments = text, language.name, detail, True
            begun[arguments] = Job(_seconds_for(len(text)), timed_outline, *arguments)
    try:
        yield begun
        _discard(begun)
    finally:
        for job in begun.values():
            job.stop()


def _discard(begun: Begun) -> None:
    """To wait for a parse is quicker than to start another worker."""
    while begun:
        with suppress(WorkerError), begun.popitem()[1] as job:
            job.result()


class Parsing:
    """The parses of one result, which share one allowance of CPU time."""

    def __init__(
        self,
        size: int,
        grammars: bool = True,
        meanwhile: Callable[[], None] | None = None,
        begun: Begun | None = None,
    ) -> None:
        self._seconds = _seconds_for(size)
        self._grammars = grammars
        self._meanwhile = meanwhile  # work to do while the worker parses
        self._begun = begun or {}

    def outline(self, text: str, language: Language, detail: bool = False) -> Outline | None:
        """None if the text is not that language. `detail` serves the names level."""
        try:
            found = self._parsed((text, language.name, detail, self._grammars))
        except WorkerError as error:
            raise LimitError(f"the {language.name} parser was stopped: {error}") from error
        if found is None:
            return None
        symbols, regions, parser = found
        if len(symbols) + len(regions) > 20_000 + len(text) / 50:
            raise LimitError("over the limit of one definition or comment in 50 characters")
        return Outline(list(map(_as_symbol, symbols)), regions, language.name, parser)

    def _parsed(self, arguments: _Arguments) -> Parsed | None:
        if self._seconds <= 0:
            raise WorkerError("it used up its time on other parts of the text")
        begun = self._begun.pop(arguments, None) if self._begun else None
        _discard(self._begun)
        with begun or Job(self._seconds, timed_outline, *arguments) as job:
            if self._meanwhile:
                self._meanwhile()
            found, used = job.result()
        self._seconds -= used
        return found
