"""Under gevent and eventlet, patched after distil was imported, as `gunicorn --preload` does."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from samples import ROOT

SCRIPT = """
import sqlite3, sys, distil
from samples import module
distiller = distil.Distiller(store=distil.SQLiteStore(sys.argv[1]))
assert distiller.digest(module(name="first")).handle
{patch}
import time
def digest(n):
    return distiller.digest(module(name=f"n{{n}}")).kind
lock = sqlite3.connect(sys.argv[1], isolation_level=None)
lock.execute("BEGIN IMMEDIATE")
jobs = [spawn(digest, n) for n in range(4)]
time.sleep(0.3)
lock.close()
distil.worker._stop_idle()
print(*(result(job) for job in jobs), in_pool(digest, 9))
"""
PATCHES = {
    "gevent": "from gevent import monkey, spawn, get_hub; monkey.patch_all()\n"
    "result, in_pool = lambda job: job.get(), lambda f, n: get_hub().threadpool.apply(f, (n,))",
    "eventlet": "from eventlet import monkey_patch, spawn, tpool; monkey_patch()\n"
    "result, in_pool = lambda job: job.wait(), tpool.execute",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("library", PATCHES)
def test_waiting_writers_and_thread_pools_get_skeletons(library, tmp_path):
    if subprocess.run([sys.executable, "-c", f"import {library}"], capture_output=True).returncode:
        pytest.skip(f"needs {library}")
    words = [sys.executable, "-c", SCRIPT.format(patch=PATCHES[library]), tmp_path / "s.db"]
    done = subprocess.run(words, capture_output=True, text=True, timeout=60, cwd=ROOT / "tests")
    assert done.stdout.split() == ["code"] * 5, done.stderr


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_while_another_thread_digests_does_not_hang_the_child(distiller):
    is_held = threading.Event()

    def hold():
        with distiller._pool._lock:
            is_held.set()
            time.sleep(0.2)

    threading.Thread(target=hold).start()
    is_held.wait()
    if (child := os.fork()) == 0:
        signal.alarm(20)
        os._exit(len(distiller.digest_messages([{"role": "user", "content": "Hello."}])))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 1
