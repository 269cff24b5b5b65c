"""Runs one read-only SQL query over the tables of some results. It is meant for the worker."""

from __future__ import annotations

import csv
import io
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from distil.data.query_sources import Source, sources_of
from distil.data.query_tables import Loaded
from distil.data.query_text import Query
from distil.data.table import MAIN_TABLE
from distil.spans import count_note

LARGEST_ANSWER = 64_000_000  # characters
_MOST_DESCRIBED = 12  # tables
_RECURSIVE = 33  # SQLITE_RECURSIVE, which the module lacks in some builds
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, _RECURSIVE)
_REFUSED = "only one SELECT is allowed: a query cannot write, attach or read a file"
_FILE_FUNCTIONS = ("load_extension", "fts3_tokenizer")


class _Refusal(Exception):
    """The query cannot be answered. Its message is for the model."""


def answer(sql: str, own: str, results: dict[str, list[str]]) -> tuple[bool, str, list[str]]:
    """Whether it succeeded; the rows as CSV, or else the error; and notes on how to read them.

    `results` has the texts of each handle, and the largest table of the `own` one is `t`.
    """
    query = Query(sql)
    sources = [
        source
        for handle, texts in results.items()
        for source in sources_of(texts, [MAIN_TABLE, handle] if handle == own else [handle])
    ]
    loaded = [Loaded(source, name, query) for source, name in _named_in(query, sources)]
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            text, count = _run(database, query, loaded)
    except (sqlite3.Error, sqlite3.Warning, ValueError, _Refusal) as error:
        is_refused = "authoriz" in str(error) or "one statement" in str(error)
        described = [source.description for source in sources[:_MOST_DESCRIBED]]
        return False, f"{_REFUSED if is_refused else error}. Tables: {'; '.join(described)}", []
    notes = [note for each in loaded for note in each.notes()]
    used = [each.source for each in loaded]
    unused = [source.name for source in sources if source not in used and not source.is_part]
    notes += [f"other tables: {', '.join(unused[:_MOST_DESCRIBED])}"] if unused and loaded else []
    return True, text, [count_note(count, "row"), *notes]


def _named_in(query: Query, sources: Sequence[Source]) -> Iterator[tuple[Source, str]]:
    """A key such as `items` names a table only where no other has it."""
    for name in query.names:
        having = [source for source in sources if source.answers_to(name)]
        if len(having) == 1 or (having and name.startswith(f"{MAIN_TABLE}_")):
            yield having[0], name


def _run(database: sqlite3.Connection, query: Query, loaded: list[Loaded]) -> tuple[str, int]:
    if not query.is_select:
        raise _Refusal(_REFUSED)
    if objection := next(filter(None, (each.objection() for each in loaded)), None):
        raise _Refusal(objection)
    database.execute("pragma temp_store = memory")
    for each in loaded:
        each.fill(database)
    database.commit()
    _open_json_functions(database)
    database.create_function("regexp", 2, _matches, deterministic=True)
    database.set_authorizer(_authorize)
    columns = [column for each in loaded for column in each.columns]
    cursor = database.execute(query.spelled_for_sqlite(columns, [each.name for each in loaded]))
    names = [column[0].replace("`", "") for column in cursor.description]
    return _as_csv(names, cursor)


def _open_json_functions(database: sqlite3.Connection) -> None:
    """Some versions of SQLite declare them on first use, which the authorizer would refuse."""
    for function in ("json_each", "json_tree"):
        database.execute(f"select * from {function}('[]')")


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    is_harmless = action == sqlite3.SQLITE_FUNCTION and second not in _FILE_FUNCTIONS
    return sqlite3.SQLITE_OK if is_harmless or action in _ALLOWED else sqlite3.SQLITE_DENY


def _matches(pattern: str, value: object) -> bool | None:
    return None if value is None else re.search(pattern, str(value)) is not None


def _as_csv(names: list[str], rows: Iterable[Sequence[object]]) -> tuple[str, int]:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(names)
    count = 0
    for row in rows:
        writer.writerow(map(_spelled, row))
        count += 1
        if out.tell() > LARGEST_ANSWER:
            raise _Refusal(f"the answer is over {LARGEST_ANSWER:,} characters: add a LIMIT")
    return out.getvalue(), count


def _spelled(value: object) -> object:
    """Fifteen digits leave out what only the binary form of a sum has added."""
    if isinstance(value, float):
        return f"{value:.15g}"
    return "NULL" if value is None else value.hex() if isinstance(value, bytes) else value
