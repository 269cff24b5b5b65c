"""The default store: one SQLite file."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from distil.errors import StoreError, UsageError
from distil.store.arguments import DEFAULT_TIMEOUT, checked_timeout, escape, url_scheme
from distil.store.blobs import unpack
from distil.store.protocol import Entry
from distil.store.sqlite_file import POLL_SECONDS, shared_file
from distil.store.write_once import add_packed

# Long jobs go in batches, so that they never keep other callers waiting.
BATCH_ROWS = 500
BATCH_PAGES = 2000
_RENEWAL_WAIT = 0.1  # in timeouts; the next use tries again

_STILL_LOGGED = "deleted, but their bytes stay in {}-wal until another program stops reading it"
_SELECT = "SELECT value FROM entries WHERE namespace = ? AND key = ?"
_INSERT = "INSERT OR IGNORE INTO entries (namespace, key, used, value) VALUES (?, ?, ?, ?)"
_TOUCH = "UPDATE entries SET used = :now WHERE namespace = :space AND key = :key AND used < :now"
_USED = "SELECT key, used FROM entries WHERE namespace = ? AND key IN ({})"
_RENEW = "UPDATE entries SET used = max(used, ?) WHERE namespace = ? AND key = ?"
_DELETE = "DELETE FROM entries WHERE namespace = ? AND key = ?"
_LIST = "SELECT key, length(value), used FROM entries WHERE namespace = ? AND key >= ? ORDER BY key"
# The plus keeps SQLite off the index: rows in file order share pages.
_OLD = "FROM entries WHERE +namespace = ? AND used < ? AND rowid > ?"


class SQLiteStore:
    """Keeps originals in a file that threads and processes can share. It opens on first use.

    `timeout` is how many seconds a call waits for a lock whose holder makes no progress.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, namespace: str = "", timeout: float = DEFAULT_TIMEOUT
    ) -> None:
        name = os.fspath(path)
        if not name or "\0" in name or url_scheme(name) is not None:
            raise UsageError("SQLiteStore takes the path of a file; for a URL use RedisStore")
        self._space = escape(namespace)
        self._timeout = checked_timeout(timeout)
        self._file = shared_file(os.path.realpath(os.path.expanduser(name)), self)

    def __repr__(self) -> str:
        return f"<SQLiteStore {self.location}>"

    @property
    def location(self) -> str:
        return f"{self._file.path}#{self._space}"

    def in_namespace(self, namespace: str) -> SQLiteStore:
        return SQLiteStore(self._file.path, namespace=namespace, timeout=self._timeout)

    def add(self, entries: Mapping[str, bytes], *, sync: bool = True) -> set[str]:
        return add_packed(entries, lambda blobs: self._write(blobs, sync))

    def get(self, key: str) -> bytes | None:
        rows = self._rows(_SELECT, self._space, key)
        return unpack(key, rows[0][0]) if rows else None

    def renew(self, keys: Collection[str]) -> set[str]:
        listed, now, space = list(keys), int(time.time()), self._space
        used: dict[str, int] = {}
        for start in range(0, len(listed), BATCH_ROWS):
            batch = listed[start : start + BATCH_ROWS]
            used.update(self._rows(_USED.format(",".join("?" * len(batch))), space, *batch))
        stale = [key for key, when in used.items() if when < now]

        def pruned_meanwhile(db: sqlite3.Connection) -> set[str]:
            return {key for key in stale if not db.execute(_RENEW, (now, space, key)).rowcount}

        missing = set(listed) - used.keys()
        with suppress(StoreError):  # a store that can only be read still serves
            if stale:
                wait = self._timeout * _RENEWAL_WAIT
                missing |= self._file.write(pruned_meanwhile, wait, sync=False)
        return missing

    def entries(self) -> Iterator[Entry]:
        first = ""
        while True:
            rows = self._rows(f"{_LIST} LIMIT {BATCH_ROWS + 1}", self._space, first)
            yield from map(Entry._make, rows[:BATCH_ROWS])
            if len(rows) <= BATCH_ROWS:
                return
            first = rows[-1][0]

    def prune(self, before: float) -> int:
        deleted = after = 0
        select = f"SELECT rowid {_OLD} ORDER BY rowid LIMIT {BATCH_ROWS}"
        while rows := self._rows(select, self._space, before, after):
            deleted += self._delete(before, after, rows[-1][0])
            after = rows[-1][0]
            time.sleep(POLL_SECONDS)  # lets a waiting writer in
        self._shrink()
        return deleted

    def delete(self, keys: Collection[str]) -> int:
        def erase(db: sqlite3.Connection) -> int:
            db.execute("PRAGMA secure_delete = ON").fetchall()
            return db.executemany(_DELETE, [(self._space, key) for key in batch]).rowcount

        listed, deleted = list(keys), 0
        for start in range(0, len(listed), BATCH_ROWS):
            batch = listed[start : start + BATCH_ROWS]
            deleted += self._file.write(erase, self._timeout)
        if not self._shrink():
            raise StoreError(_STILL_LOGGED.format(self._file.path))
        return deleted

    def problems(self) -> list[str]:
        found = self._rows("PRAGMA integrity_check(20)")
        return [f"the file is damaged: {' '.join(row.split())}" for (row,) in found if row != "ok"]

    def close(self) -> None:
        """Release the file now rather than at collection or exit. A later call opens it again."""
        self._file.close()

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._file.read(lambda db: db.execute(query, values).fetchall(), self._timeout) or []

    def _write(self, blobs: dict[str, bytes], sync: bool) -> dict[str, bytes]:
        def insert(db: sqlite3.Connection) -> dict[str, bytes]:
            now, different = int(time.time()), {}
            for key, blob in blobs.items():
                if db.execute(_INSERT, (self._space, key, now, blob)).rowcount:
                    continue
                [(stored,)] = db.execute(_SELECT, (self._space, key)).fetchall()
                if stored == blob:
                    db.execute(_TOUCH, {"now": now, "space": self._space, "key": key})
                else:
                    different[key] = stored
            return different

        return self._file.write(insert, self._timeout, sync)

    def _delete(self, before: float, after: int, last: int) -> int:
        # The age is tested again, since an entry may have been used since it was selected.
        query, values = f"DELETE {_OLD} AND rowid <= ?", (self._space, before, after, last)
        return self._file.write(lambda db: db.execute(query, values).rowcount, self._timeout)

    def _shrink(self) -> bool:
        """Give free pages back to the file system. False if the log could not be emptied."""

        def release(db: sqlite3.Connection) -> None:
            # Python versions differ in how far they step this pragma, so ask for one page a time.
            for _ in range(min(free, BATCH_PAGES)):
                db.execute("PRAGMA incremental_vacuum(1)").close()

        for (free,) in self._rows("PRAGMA freelist_count"):
            for _ in range(0, free, BATCH_PAGES):
                self._file.write(release, self._timeout)
                time.sleep(POLL_SECONDS)
        # The file shrinks at a checkpoint. If readers stay in the way, a later one does it.
        for _ in range(250):
            if not any(busy for busy, _, _ in self._rows("PRAGMA wal_checkpoint(TRUNCATE)")):
                return True
            time.sleep(POLL_SECONDS)
        return False
