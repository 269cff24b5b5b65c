"""What is particular to the SQLite store."""

import gc
import os
import random
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from distil.errors import CorruptEntryError, StoreError, UsageError
from distil.store import sqlite_file, sqlite_format
from distil.store.sqlite import SQLiteStore


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
def store(path):
    with closing(SQLiteStore(path, timeout=0.05)) as store:
        store.add({"key": b"value"})
        yield store


@pytest.fixture
def other(store, path):
    """Another connection to the store's file."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        yield connection


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def python(code, *arguments):
    command = [sys.executable, "-X", "dev", "-c", code, *map(str, arguments)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def while_waiting(monkeypatch, action):
    """Call `action` in place of each wait for a lock, on a clock that only waiting moves."""
    waits = []

    def sleep(seconds):
        waits.append(seconds)
        action(len(waits))

    clock = SimpleNamespace(sleep=sleep, monotonic=lambda: 1 + sum(waits))
    monkeypatch.setattr(sqlite_file, "time", clock)
    return waits


def assert_refused_and_unchanged(path, message):
    def contents():
        files = path.parent.iterdir()
        return {f.name: (f.read_bytes(), f.stat().st_mode) for f in files if "-shm" not in f.name}

    before, store = contents(), SQLiteStore(path)
    calls = [lambda: store.add({"a": b""}), lambda: store.get("a"), lambda: store.prune(1e18)]
    for call in [*calls, lambda: list(store.entries()), store.problems]:
        with pytest.raises(StoreError, match=message):
            call()
    store.close()
    assert contents() == before


def test_reading_creates_nothing(tmp_path):
    store = SQLiteStore(tmp_path / "folder" / "store.db")
    assert (store.get("key"), list(store.entries()), store.prune(1e18)) == (None, [], 0)
    assert (store.problems(), list(tmp_path.iterdir())) == ([], [])
    python(
        "import sys, distil.store.sqlite as s; s.SQLiteStore(sys.argv[1]).add({'key': b'1'})",
        tmp_path / "folder" / "store.db",
    )
    assert store.get("key") == b"1"


def test_files_are_private_and_writes_durable(tmp_path):
    folder = tmp_path / "odd ?#%41 é"
    with closing(SQLiteStore(folder / "s.db")) as store:
        store.add({"key": b""})
        modes = {file.name: file.stat().st_mode & 0o777 for file in folder.iterdir()}
        assert store._rows("PRAGMA synchronous") == [(2,)]
    assert modes == {"s.db": 0o600, "s.db-wal": 0o600, "s.db-shm": 0o600}
    assert folder.stat().st_mode & 0o777 == 0o700
    assert sql(folder / "s.db", "PRAGMA journal_mode") == [("wal",)]
    assert sql(folder / "s.db", "PRAGMA application_id") == [(0x6473746C,)]


def test_an_empty_file_becomes_a_private_store_at_the_first_write(path):
    path.touch(0o644)
    store = SQLiteStore(path)
    assert (store.get("key"), path.read_bytes()) == (None, b"")
    store.add({"key": b""})
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("content", [b"\n", b"notes\n", b"SQLite format 3\0" + b"x" * 9000])
def test_a_broken_file_is_refused(path, content):
    path.write_bytes(content)
    assert_refused_and_unchanged(path, "not a database")


def test_a_truncated_store_is_refused(store, path):
    store.close()
    path.write_bytes(path.read_bytes()[:5000])
    assert_refused_and_unchanged(path, "malformed")


@pytest.mark.parametrize("mode", ["delete", "wal"])
@pytest.mark.parametrize("end", ["db.commit(); db.close()", "os._exit(0)"])
def test_a_foreign_database_is_refused_even_after_its_program_crashed(path, mode, end):
    python(
        f"import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript('"
        f"PRAGMA journal_mode = {mode}; PRAGMA cache_size = 1; CREATE TABLE entries (x)');"
        f"db.execute('INSERT INTO entries VALUES (zeroblob(200000))'); {end}",
        path,
    )
    assert_refused_and_unchanged(path, "another program|readonly")


def test_a_newer_store_is_refused_even_if_upgraded_while_open(store, path):
    sql(path, "PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="newer"):
        store.add({"new": b""})
    assert_refused_and_unchanged(path, "format 99 is newer")


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_only_a_regular_file_can_be_a_store(path, make):
    make(path)
    with pytest.raises(StoreError, match="not a regular file"):
        SQLiteStore(path).add({"key": b""})


@pytest.mark.parametrize("arguments", [{"path": ""}, {"path": "a\0"}, {"path": "a", "timeout": 0}])
def test_wrong_arguments(arguments):
    with pytest.raises(UsageError):
        SQLiteStore(**arguments)


def test_migrations_run_in_order_and_wholly_or_not_at_all(store, path, monkeypatch):
    store.close()
    released = sqlite_format.MIGRATIONS
    steps = (*released, ("ALTER TABLE entries ADD note",), ("UPDATE entries SET note = 7",))
    monkeypatch.setattr(sqlite_format, "MIGRATIONS", (*steps, ("DROP TABLE missing",)))
    assert_refused_and_unchanged(path, "no such table")
    monkeypatch.setattr(sqlite_format, "MIGRATIONS", steps)
    assert store.get("key") == b"value"
    assert sql(path, "SELECT note FROM entries") == [(7,)]
    assert sql(path, "PRAGMA user_version") == [(len(released) + 2,)]


@pytest.mark.parametrize("junk", ["x'00'", "'text'", "7"])
def test_an_edited_blob_is_an_error_and_is_kept(store, other, junk):
    other.execute(f"UPDATE entries SET value = {junk}")
    assert store.add({"key": b"value"}) == {"key"}
    with pytest.raises(CorruptEntryError):
        store.get("key")


def test_problems_reports_a_damaged_index(store, path):
    store.close()
    path.write_bytes(b"yek".join(path.read_bytes().rsplit(b"key", 1)))
    assert "damaged" in store.problems()[0]


def test_a_held_lock_fails_one_write_slowly_and_the_next_fast(store, other, path, monkeypatch):
    store = SQLiteStore(path)
    store.close()
    other.execute("BEGIN IMMEDIATE")
    waits = while_waiting(monkeypatch, lambda _: store.get("key") == b"value" or pytest.fail())
    for waited in (2, 0):
        before = sum(waits)
        with pytest.raises(StoreError, match="locked by another process"):
            store.add({"new": b""})
        assert sum(waits) - before == pytest.approx(waited, abs=0.05)
    other.execute("ROLLBACK")
    assert store.add({"new": b""}) == set()


@pytest.mark.parametrize(("turns", "succeeds"), [(100, True), (10**9, False)])
def test_a_write_waits_longer_while_others_commit(store, other, monkeypatch, turns, succeeds):
    def take_a_turn(turn):
        other.execute("UPDATE entries SET used = ?", (turn,))
        other.execute("COMMIT")
        if turn < turns:
            other.execute("BEGIN IMMEDIATE")

    other.execute("PRAGMA synchronous = OFF")
    other.execute("BEGIN IMMEDIATE")
    waits = while_waiting(monkeypatch, take_a_turn)
    if succeeds:
        store.add({"new": b""})
    else:
        pytest.raises(StoreError, store.add, {"new": b""})
    assert sum(waits) > 3 * 0.05


def test_compression_happens_outside_the_write_lock(store, other, monkeypatch):
    def unlocked(result):
        return lambda *_: other.executescript("BEGIN IMMEDIATE; ROLLBACK") and result

    monkeypatch.setattr("distil.store.write_once.pack", unlocked(b"blob"))
    monkeypatch.setattr("distil.store.write_once.holds", unlocked(False))
    assert store.add({"new": b"", "key": b""}) == {"key"}


def test_prune_gives_space_back(store, path, monkeypatch):
    monkeypatch.setattr("distil.store.sqlite.BATCH_PAGES", 100)
    tenant = store.in_namespace("tenant")
    tenant.add({str(seed): random.Random(seed).randbytes(50_000) for seed in range(40)})
    assert tenant.prune(time.time() + 1) == 40
    assert sum(file.stat().st_size for file in path.parent.iterdir()) < 100_000
    assert store.get("key") == b"value"


@pytest.mark.parametrize("pattern", ["*", "*.db"])
def test_a_write_never_goes_to_a_deleted_file(store, path, pattern):
    for file in path.parent.glob(pattern):
        file.unlink()
    store.add({"new": b""})
    store.close()
    assert sql(path, "SELECT key FROM entries") == [("new",)]


def test_a_fork_that_bypassed_the_hooks_is_refused(store, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(StoreError, match="fork"):
        patch.setattr(os, "getpid", lambda: -1)
        store.add({"new": b""})


def test_the_file_closes_with_its_last_store(path):
    first = SQLiteStore(path)
    second = first.in_namespace("other")
    thread = threading.Thread(target=first.add, args=[{"key": b""}])
    thread.start()
    thread.join()
    del first
    assert len(list(path.parent.iterdir())) == 3
    del second
    gc.collect(0)
    assert list(path.parent.iterdir()) == [path]


def test_the_log_stays_small(tmp_path):
    store = SQLiteStore(tmp_path / "s.db")
    for number in range(60):
        store.add({str(number): os.urandom(300_000)}, sync=False)
    assert (tmp_path / "s.db-wal").stat().st_size < 5 << 20 < (tmp_path / "s.db").stat().st_size
