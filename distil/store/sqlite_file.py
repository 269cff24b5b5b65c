"""This process's one connection to a store file, shared by threads and closed before a fork."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable
from typing import TypeVar

from distil.errors import StoreError
from distil.store.sqlite_format import FormatError, refuse_newer, stored_format, upgrade
from distil.store.sqlite_open import (
    checkpoint_if_due,
    create_file,
    file_identity,
    open_shared,
    open_unshared,
)

T = TypeVar("T")
W = TypeVar("W")

# SQLite's own wait backs off to 100 ms, which starves the writer that has waited longest.
POLL_SECONDS = 0.002
_LONGEST_WAIT = 15  # in timeouts, while other processes keep committing
_STALLED_WAIT = 0.005  # in timeouts, for a lock that has just outlasted one
_STALLED_FOR = 5  # in timeouts, from the last failure
# Errors are told apart by their text, since they carry no code before Python 3.11.
_BUSY = ("database is locked", "locking protocol")
_NO_INDEX = ("unable to open", "attempt to write a readonly", "disk I/O", "database or disk")


class SQLiteFile:
    """Runs work on the file, waits for other processes, and turns faults into `StoreError`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._owners: set[object] = set()
        self._lock = threading.Lock()  # guards the connection, and is never held while waiting
        self._writers = threading.Lock()  # one thread at a time competes with other processes
        self._connection: sqlite3.Connection | None = None
        self._identity: tuple[int, int] | None = None
        self._pid = 0
        self._stalled_until: dict[bool, float] = {}  # for writes (True) and for reads (False)

    def read(self, work: Callable[[sqlite3.Connection], T], timeout: float) -> T | None:
        """The result of `work`, or None if the store does not exist."""
        return self._run(self._read, work, timeout, False)

    def write(
        self, work: Callable[[sqlite3.Connection], T], timeout: float, sync: bool = True
    ) -> T:
        """The result of `work`, done in one transaction. `sync` flushes it to the disk."""
        # Under gevent, the holder may be asleep in this very thread, and wakes only if we sleep.
        while not self._writers.acquire(timeout=POLL_SECONDS):
            time.sleep(POLL_SECONDS / 20)
        try:
            result: T = self._run(lambda job: self._write(job, sync), work, timeout, True)
        finally:
            self._writers.release()
        return result

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _run(self, attempt: Callable[[W], T], work: W, timeout: float, writing: bool) -> T:
        if self._connection and self._pid != os.getpid():
            raise self._failure("it was open during a fork that bypassed os.fork")
        started = progressed = time.monotonic()
        stalled = started < self._stalled_until.get(writing, 0)
        patience = timeout * _STALLED_WAIT if stalled else timeout
        commits = None
        while True:
            with self._lock:
                try:
                    result = attempt(work)
                except (sqlite3.Error, OSError, ValueError, OverflowError) as error:
                    if not str(error).startswith(_BUSY):
                        self._disconnect()  # the next call meets the file as it then is
                        raise self._failure(error) from error
                else:
                    self._stalled_until.pop(writing, None)
                    return result
                previous, commits = commits, self._commits() or commits
            now = time.monotonic()
            if previous and commits != previous:  # a queue that moves is not a stuck lock
                progressed, patience = now, timeout
            if now - progressed > patience or now - started > timeout * _LONGEST_WAIT:
                self._stalled_until[writing] = now + timeout * _STALLED_FOR
                raise self._failure("it is locked by another process")
            time.sleep(POLL_SECONDS)

    def _read(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        try:
            connection = self._connect(create=False)
        except sqlite3.OperationalError as error:
            unshared = open_unshared(self.path) if str(error).startswith(_NO_INDEX) else None
            if unshared is None:
                raise
            try:
                version = stored_format(unshared)
                if not version:
                    return None
                upgrade(unshared, version)  # refuses an older format, as it cannot write
                return work(unshared)
            finally:
                unshared.close()
        return work(connection) if connection else None

    def _write(self, work: Callable[[sqlite3.Connection], T], sync: bool) -> T:
        connection = self._connect(create=True)
        if connection is None:
            raise FormatError("it was deleted while being created")
        connection.execute(f"PRAGMA synchronous = {'FULL' if sync else 'NORMAL'}")
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            refuse_newer(connection)
            result = work(connection)
        checkpoint_if_due(connection, self.path)
        return result

    def _connect(self, *, create: bool) -> sqlite3.Connection | None:
        identity = file_identity(self.path)
        if self._connection and identity == self._identity:
            return self._connection
        self._disconnect()  # what is written to a deleted file is lost with the process
        if identity is None and create:
            create_file(self.path)
            identity = file_identity(self.path)
        if identity:
            self._identity, self._pid = identity, os.getpid()
            self._connection = open_shared(self.path, create=create)
        return self._connection

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _commits(self) -> tuple[int] | None:
        """A value that changes when another process commits, if it can be read."""
        try:
            rows = self._connection and self._connection.execute("PRAGMA data_version").fetchall()
        except sqlite3.Error:
            return None
        return rows[0] if rows else None

    def _release(self, token: object) -> None:
        self._owners.discard(token)
        # The collector may call this on a thread that holds the lock, so it must not wait.
        if not self._owners and self._lock.acquire(blocking=False):
            try:
                self._disconnect()
            finally:
                self._lock.release()

    def _failure(self, reason: object) -> StoreError:
        return StoreError(f"cannot use the store at {self.path}: {reason}")


_files: dict[str, SQLiteFile] = {}
_files_lock = threading.Lock()
_held_for_fork: list[threading.Lock] = []


def shared_file(path: str, owner: object) -> SQLiteFile:
    """The file at a resolved path. It closes when its last owner is collected, or at exit."""
    token = object()
    with _files_lock:
        file = _files.get(path) or _files.setdefault(path, SQLiteFile(path))
        file._owners.add(token)
    weakref.finalize(owner, file._release, token)
    return file


def _before_fork() -> None:
    # A child inherits SQLite's record of its locks but not the locks. Even a new connection
    # would trust that record, and lose its writes when the parent deletes the log.
    _files_lock.acquire()
    _held_for_fork.append(_files_lock)
    for file in _files.values():
        file._lock.acquire()
        _held_for_fork.append(file._lock)
        file._disconnect()


def _after_fork() -> None:
    for _ in range(len(_held_for_fork)):  # counted first: the next fork refills the list
        _held_for_fork.pop().release()


def _after_fork_in_child() -> None:
    for file in _files.values():
        file._writers = threading.Lock()  # its holder was another thread
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child
    )
