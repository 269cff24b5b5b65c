"""Stores and servers for the store tests."""

from __future__ import annotations

import importlib
import importlib.util
import os
import shutil
from contextlib import closing

import pytest
from store_servers import DURABLE, Server, wait_until

from distil.store.memory import MemoryStore
from distil.store.redis import RedisStore
from distil.store.sqlite import SQLiteStore

CLIENTS = {
    "redis": ("redis", "Redis", {}),
    "redis-text": ("redis", "Redis", {"decode_responses": True}),
    "valkey": ("valkey", "Valkey", {}),
    "redis-cluster": ("redis", "RedisCluster", {}),
    "valkey-cluster-text": ("valkey", "ValkeyCluster", {"decode_responses": True}),
}


def lacking(what):
    if os.environ.get("CI") and importlib.util.find_spec("redis"):
        pytest.fail(f"{what} must be installed in CI")
    pytest.skip(f"{what} is not installed")


def package(name):
    if not importlib.util.find_spec(name):
        lacking(f"the {name} package")
    return importlib.import_module(name)


@pytest.fixture(scope="session")
def redis():
    """The redis package, once it is known that a server can be started too."""
    if not shutil.which("redis-server"):
        lacking("redis-server")
    return package("redis")


@pytest.fixture(scope="session")
def shared_server(redis, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("redis"), *DURABLE) as server:
        yield server


@pytest.fixture(scope="session")
def shared_cluster(redis, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("cluster"), *DURABLE, cluster=True) as server:
        server.send("CLUSTER ADDSLOTSRANGE 0 16383")
        wait_until(lambda: b"cluster_state:ok" in server.send("CLUSTER INFO"))
        yield server


@pytest.fixture
def server(shared_server):
    shared_server.send("FLUSHALL")
    return shared_server


@pytest.fixture(params=["memory", "sqlite", "redis-url", *CLIENTS])
def any_store(request, tmp_path):
    if request.param == "memory":
        yield MemoryStore()
    elif request.param == "sqlite":
        with closing(SQLiteStore(tmp_path / "store.db")) as store:
            yield store
    elif request.param == "redis-url":
        yield RedisStore(request.getfixturevalue("server").url, timeout=30)
    else:
        module, kind, options = CLIENTS[request.param]
        connect = getattr(package(module), kind)
        node = request.getfixturevalue("shared_cluster" if "Cluster" in kind else "shared_server")
        node.send("FLUSHALL")
        with closing(connect(host="127.0.0.1", port=node.port, **options)) as client:
            yield RedisStore(client, timeout=30)
