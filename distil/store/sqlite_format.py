"""The layout of a store file, and the steps between its versions."""

from __future__ import annotations

import sqlite3

APPLICATION_ID = 0x6473746C  # "dstl"
# The statements of step N take a store from format N to N + 1. A released step never changes.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE entries (namespace TEXT NOT NULL, key TEXT NOT NULL, used INTEGER NOT NULL,"
        " value BLOB NOT NULL, UNIQUE (namespace, key))",
    ),
)


class FormatError(sqlite3.DatabaseError):
    """The file is not one that this version may use."""


def stored_format(connection: sqlite3.Connection) -> int:
    """The file's format, or 0 for a blank file. A foreign or newer file is refused."""
    # One statement, so that a creation in another process is seen whole or not at all.
    application, version, objects = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (application or version or objects):
        return 0
    if application != APPLICATION_ID or version < 1:
        raise FormatError("it is a database of another program, not a distil store")
    return _known(version)


def refuse_newer(connection: sqlite3.Connection) -> None:
    """Notice an upgrade that another process made after this one opened the file."""
    _known(connection.execute("PRAGMA user_version").fetchone()[0])


def upgrade(connection: sqlite3.Connection, version: int) -> None:
    """Bring the file from the format last seen to the current one, wholly or not at all."""
    if version == len(MIGRATIONS):
        return
    if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
        # A journal left by a crash here would look like another program's unfinished work.
        connection.execute("PRAGMA journal_mode = MEMORY").fetchall()
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
        if connection.execute("PRAGMA journal_mode = WAL").fetchone()[0] != "wal":
            raise FormatError("its file system does not support write-ahead logging")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Another process may have gone first.
        for step in MIGRATIONS[stored_format(connection) :]:
            for statement in step:
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _known(version: int) -> int:
    if version > len(MIGRATIONS):
        raise FormatError(
            f"its format {version} is newer than this distil's {len(MIGRATIONS)}; upgrade distil"
        )
    return version
