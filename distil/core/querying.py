"""Has the worker answer a query about stored results."""

from __future__ import annotations

from contextlib import suppress

from distil import worker
from distil.core.archive import Archive
from distil.data.query_text import Query
from distil.errors import QueryError, UnknownHandleError, WorkerError
from distil.patterns import regex
from distil.unwrap.document import NOTICE, unwrap

LONGEST_QUERY = 100_000  # characters
_CUT = regex(r"(?i)truncated|clipped|omitted|elided")
_MOST_RESULTS = 16
_SECONDS, _CHARACTERS_A_SECOND = 3, 1e6


def query(archive: Archive, handle: str, sql: str) -> tuple[str, list[str]]:
    """The answer as CSV, and notes on it. The table `t` is that of the handle."""
    from distil.data.query import answer  # It imports sqlite3, which a memory store does not.

    if len(sql) > LONGEST_QUERY:
        raise QueryError(f"the query is over {LONGEST_QUERY:,} characters")
    originals = {handle: archive.original(handle)}
    for other in Query(sql).handles[:_MOST_RESULTS]:
        with suppress(UnknownHandleError):  # SQLite then says that there is no such table.
            originals[other] = originals.get(other) or archive.original(other)
    texts, cuts = {}, []
    for name, original in originals.items():
        archive.renew(name)
        document = unwrap(original)
        texts[name] = [section.text for section in document.content]
        notices = (section.text for section in document.sections if section.part == NOTICE)
        if any(_CUT.search(notice) for notice in notices):
            cuts.append(f"{name} was cut short by its tool, so rows are missing")
    seconds = _SECONDS + sum(len(each.text) for each in originals.values()) / _CHARACTERS_A_SECOND
    try:
        succeeded, text, notes = worker.run(seconds, answer, sql, handle, texts)
    except WorkerError as error:
        raise QueryError(f"the query was stopped ({error}): ask for less") from error
    if not succeeded:
        raise QueryError(text)
    return text, [notes[0], *cuts, *notes[1:]]
