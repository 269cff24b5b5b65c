"""Opening a store file without harming one that turns out not to be ours."""

from __future__ import annotations

import os
import sqlite3
import stat
from contextlib import closing, suppress

from distil.store.sqlite_format import FormatError, stored_format, upgrade

_LOG_BYTES = 4 << 20  # past this the log is copied into the file, and shrinks back


def file_identity(path: str) -> tuple[int, int] | None:
    """What tells this file from a later one of the same name, or None if there is no file."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise FormatError("it is not a regular file")
    if status.st_size == 1:  # SQLite would take it for an empty file and write over it
        raise FormatError("file is not a database")
    return status.st_dev, status.st_ino


def create_file(path: str) -> None:
    """Make an empty private file. SQLite gives its log and index the same permissions."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    # Closing any descriptor drops this process's locks on a file, so none may be connected.
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def open_shared(path: str, *, create: bool) -> sqlite3.Connection | None:
    """A connection at the current format, or None if the file is blank and may stay so."""
    if os.path.exists(path + "-wal") or os.path.exists(path + "-journal"):
        # A connection that can write would fold these into the file, even one that we refuse.
        probe = _connect(path, "mode=ro")
        try:
            stored_format(probe)
        finally:
            probe.close()
    connection = _connect(path, "mode=rw")
    try:
        version = stored_format(connection)
        if not (version or create):
            connection.close()
            return None
        if not version and os.stat(path).st_mode & 0o077:
            os.chmod(path, 0o600)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute(
            "PRAGMA fullfsync = ON"
        )  # on macOS, a plain sync stops at the drive's cache
        connection.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
        connection.execute("PRAGMA wal_autocheckpoint = 0")
        upgrade(connection, version)
    except BaseException:
        connection.close()
        raise
    return connection


def checkpoint_if_due(connection: sqlite3.Connection, path: str) -> None:
    """With the write lock held, unlike SQLite's own checkpoints.

    Up to SQLite 3.51.2, a write that restarts the log just as a checkpoint begins can be lost.
    """
    with suppress(sqlite3.Error, OSError):  # the next write tries again
        if os.path.getsize(path + "-wal") > _LOG_BYTES:
            with closing(_connect(path, "mode=rw")) as holder:
                holder.execute("BEGIN IMMEDIATE")
                connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def open_unshared(path: str) -> sqlite3.Connection | None:
    """A connection for one read where the log's index cannot be made, or None if none is safe.

    That is the case in a read-only folder and on a full disk. It takes no locks.
    """
    if not (os.path.exists(path + "-wal") and os.path.getsize(path + "-wal")):
        return None if os.path.exists(path + "-journal") else _connect(path, "immutable=1")
    if os.name != "posix" or os.access(os.path.dirname(path), os.W_OK):
        return None  # closing a connection without locks could delete a log that is in use
    connection = _connect(path, "mode=ro&vfs=unix-none")
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the index in memory
    return connection


def _connect(path: str, options: str) -> sqlite3.Connection:
    name = path.replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    return sqlite3.connect(
        f"file:{name}?{options}", uri=True, timeout=0, isolation_level=None, check_same_thread=False
    )
