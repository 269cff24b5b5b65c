"""`distil store delete` and `prune --max-size`."""

import os
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from long_runs import run
from samples import chat, command, module

import distil
from distil.store.settings import open_store


@pytest.fixture(params=["sqlite", "redis"])
def location(request, tmp_path):
    return request.getfixturevalue("server").url if request.param == "redis" else tmp_path / "s.db"


def test_delete_takes_an_original_and_all_that_shows_it(location):
    distiller = distil.Distiller(store=open_store(location))
    history = chat(("Read", {"file_path": "a.py"}, module(120, "private"))) + run()[1:]
    handle = distiller.digest_messages(history[:3])[2]["content"][8:20]
    distiller.digest_messages(history, window=6000)
    other = distiller.digest(module(40))
    assert command("store", "delete", handle, "--store", location).returncode == 0
    store = distiller.store
    assert not [entry for entry in store.entries() if b"private_" in store.get(entry.key)]
    assert distiller.expand(other.handle) == module(40)
    assert command("store", "delete", handle, "--store", location).returncode == 1


def test_deleted_bytes_leave_the_file(tmp_path):
    store, value = distil.SQLiteStore(tmp_path / "s.db"), os.urandom(600)
    store.add({"gone": value, "kept": b"kept"})

    def is_on_disk():
        """From another process, since closing the file here would drop the store's locks."""
        return value[:200] in subprocess.check_output(["cat", *tmp_path.glob("s.db*")])

    assert is_on_disk() and store.delete(["gone"]) == 1 and not is_on_disk()


def test_a_reader_that_keeps_deleted_bytes_alive_is_reported(tmp_path):
    store = distil.SQLiteStore(tmp_path / "s.db")
    store.add({"gone": b"value"})
    with closing(sqlite3.connect(tmp_path / "s.db", isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM entries").fetchall()
        with pytest.raises(distil.StoreError, match="bytes stay"):
            store.delete(["gone"])


def test_prune_to_a_size_keeps_the_most_recently_used(location, monkeypatch):
    store = open_store(location)
    for age, key in enumerate("dcba"):
        monkeypatch.setattr(time, "time", lambda age=age: 1000 - age)
        store.add({key: os.urandom(1000)})
    monkeypatch.undo()
    store.renew(["a"])
    store.add({"too large": os.urandom(9000)})
    command("store", "prune", "--max-size", "2.5k", "--store", location, check=True)
    assert sorted(entry.key for entry in store.entries()) == ["a", "d"]
    assert command("store", "prune", "--max-size", "lots", "--store", location).returncode == 2
