"""How a store is chosen."""

import os
import subprocess
import sys

import platformdirs
import pytest

from distil.errors import UsageError
from distil.store.settings import data_directory, open_store
from distil.store.sqlite import SQLiteStore


def test_an_argument_beats_the_variable_which_beats_the_default(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.setenv("DISTIL_STORE", "")
    assert open_store().location == os.path.join(data_directory(), "store.db#")
    monkeypatch.setenv("DISTIL_STORE", "~/a:b.db")
    assert open_store(namespace="n").location == f"{tmp_path}/a:b.db#n"
    assert open_store(tmp_path / "c.db").location == f"{tmp_path}/c.db#"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("base", ["", " ", "/data"])
def test_the_data_directory_is_the_platform_s(monkeypatch, base):
    monkeypatch.setenv("XDG_DATA_HOME", base)
    assert data_directory() == platformdirs.user_data_dir("distil", appauthor=False)


@pytest.mark.parametrize("opener", [open_store, SQLiteStore])
@pytest.mark.parametrize(
    "start", ["postgres://", "sqlite:///", "redis+sentinel://", "redis:/", " redis://", "://"]
)
def test_another_url_is_never_a_file_name(opener, start):
    with pytest.raises(UsageError, match="URL") as caught:
        opener(start + ":hunter2@127.0.0.1/0")
    assert "hunter2" not in str(caught.value)


def test_using_a_file_imports_nothing_slow(tmp_path):
    code = (
        "import sys; from distil.store.settings import open_store;"
        "open_store(sys.argv[1]).add({'key': b''}); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", code, str(tmp_path / "store.db")],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert not {"logging", "pathlib", "platformdirs", "redis", "urllib"} & set(done.stdout.split())
