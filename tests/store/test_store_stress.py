"""The stress scenarios, small and seeded."""

import pytest

pytest.importorskip("resource", reason="the scenarios need POSIX")

import store_scenarios as scenarios  # noqa: E402


def test_eight_processes_of_eight_threads_create_one_store(tmp_path):
    scenarios.crowd(tmp_path / "new" / "store.db", processes=8, threads=8, writes=4)


def test_kills(tmp_path):
    scenarios.kills(tmp_path, count=4, seed=1)


def test_fork(tmp_path):
    scenarios.fork(tmp_path / "store.db", children=2, writes=5)


def test_fork_with_redis(server):
    scenarios.fork(server.url, children=2, writes=5)


def test_full_disk(tmp_path):
    scenarios.full_disk(tmp_path, limit=200_000)


def test_read_only_folder():
    scenarios.read_only_folder(count=5)


def test_corrupt_file(tmp_path):
    counts = scenarios.corrupt_file(tmp_path, count=40, rounds=8, seed=1)
    assert counts["exact"] and counts["clear_error"]


def test_prune_during_reads(tmp_path):
    scenarios.prune_during_reads(tmp_path, count=600, seed=1)


def test_redis_restart(redis, tmp_path):
    scenarios.redis_restart(tmp_path, restarts=1, writes=10)
