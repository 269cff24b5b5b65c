"""What is particular to the Redis store."""

import logging
import signal
import sys
import threading
import time
import traceback
from contextlib import closing

import pytest
from store_servers import HANG, Server, wait_until

from distil.errors import CorruptEntryError, MissingExtraError, StoreError, UsageError
from distil.store.redis import RedisStore
from distil.store.settings import open_store

SECRET = "hunter2"


@pytest.fixture
def own_server(redis, tmp_path):
    with Server(tmp_path) as server:
        yield server


def assert_discreet(error):
    assert error.__cause__ is None and error.__context__ is None
    assert SECRET not in "".join(traceback.format_exception(type(error), error, None))


def works(store):
    try:
        return store.add({"key": b"value"}) == set()
    except StoreError:
        return False


def test_a_missing_package_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "redis", None)
    with pytest.raises(MissingExtraError, match=r"\[redis\]"):
        open_store("redis://127.0.0.1:1")


def test_wrong_clients_are_refused(redis):
    import redis.asyncio

    for client in (None, b"redis://", "store.db", redis.asyncio.Redis(host="127.0.0.1", port=1)):
        with pytest.raises(UsageError):
            RedisStore(client)


def test_urls_choose_the_store_and_name_it(redis):
    for url, location in {
        f"REDIS://user:{SECRET}@127.0.0.1:1/3": "redis://127.0.0.1:1/3#a%3Ab",
        f"rediss://[::1]:1?password={SECRET}": "rediss://[::1]:1/0#a%3Ab",
        f"unix://:{SECRET}@/nowhere/r.sock?db=2": "unix:///nowhere/r.sock?db=2#a%3Ab",
    }.items():
        store = open_store(url, namespace="a:b")
        assert (store.location, repr(store)) == (location, f"<RedisStore {location}>")


@pytest.mark.parametrize(
    "rest", [":{}/x@127.0.0.1", "{}:1#x@127.0.0.1", ":{}?x@127.0.0.1", "user:{}", ":[{}@127.0.0.1"]
)
def test_a_malformed_url_does_not_show_its_password(redis, rest):
    with pytest.raises(UsageError, match="malformed") as caught:
        RedisStore("redis://" + rest.format(SECRET))
    assert_discreet(caught.value)


@pytest.mark.parametrize(
    "options",
    [
        ["--requirepass", "another"],
        # Such a server quotes the arguments of the login in its error.
        ["--rename-command", "AUTH", "", "--rename-command", "HELLO", ""],
    ],
)
def test_a_failed_login_does_not_show_the_password(redis, tmp_path, caplog, options):
    caplog.set_level(logging.DEBUG)
    with Server(tmp_path, *options) as server, pytest.raises(StoreError) as caught:
        RedisStore(f"redis://:{SECRET * 30}@127.0.0.1:{server.port}").get("key")
    assert_discreet(caught.value)
    assert SECRET not in caplog.text


def test_a_unix_socket_with_a_password(redis, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("s")  # a socket path must be short
    with Server(tmp_path, "--unixsocket", "s", "--requirepass", "p/@"):
        assert works(open_store(f"unix://:p%2F%40@{tmp_path}/s"))


def test_a_down_server_is_not_tried_again_at_once(own_server):
    store = RedisStore(own_server.url.replace("//", f"//:{SECRET}@"), timeout=HANG)
    own_server.kill()
    with pytest.raises(StoreError, match="ConnectionError") as caught:
        store.add({"key": b""})
    assert_discreet(caught.value)
    with pytest.raises(StoreError, match="not tried again"):
        store.in_namespace("other").get("key")


@pytest.mark.parametrize("given_client", [False, True])
def test_a_frozen_server_times_out_and_is_used_again_later(redis, own_server, given_client):
    with closing(redis.Redis("127.0.0.1", own_server.port, socket_timeout=None)) as client:
        store = RedisStore(client if given_client else own_server.url, timeout=0.1)
        wait_until(lambda: works(store))
        own_server.process.send_signal(signal.SIGSTOP)
        with pytest.raises(StoreError, match="no answer|Timeout"):
            store.get("key")
        own_server.process.send_signal(signal.SIGCONT)
        wait_until(lambda: works(store))


def test_calls_that_never_return_do_not_pile_up(redis, server, monkeypatch):
    monkeypatch.setattr("distil.store.redis_link.MOST_ABANDONED", 2)
    thaw, calls = threading.Event(), []
    monkeypatch.setattr(redis.Redis, "execute_command", lambda *_, **__: calls.append(thaw.wait()))
    store, threads = RedisStore(server.url, timeout=0.001), set(threading.enumerate())
    for _ in range(5):
        pytest.raises(StoreError, store.get, "key")
        time.sleep(0.003)
    assert len(set(threading.enumerate()) - threads) == 2
    thaw.set()


def test_a_dropped_connection_goes_unnoticed(server):
    store = RedisStore(server.url)
    store.add({"key": b"value"})
    server.send("CLIENT KILL TYPE normal")
    assert store.get("key") == b"value"


def test_a_full_server_refuses_writes_and_still_reads_and_prunes(own_server):
    store = RedisStore(own_server.url)
    store.add({"key": b"value"})
    own_server.send("CONFIG SET maxmemory 1")
    with pytest.raises(StoreError, match="maxmemory") as caught:
        store.add({"new": b"value"})
    assert "EVAL" not in str(caught.value)
    assert store.get("key") == b"value"
    assert store.prune(float("inf")) == 1


def test_entries_never_expire_and_an_edited_one_is_an_error(server):
    store = RedisStore(server.url, namespace="a")
    store.add({"key": b"value"})
    assert server.send("TTL distil:a:key") == b":-1\r\n"
    server.send("HSET distil:a:key value junk")
    assert store.add({"key": b"value"}) == {"key"}
    with pytest.raises(CorruptEntryError):
        store.get("key")


def test_problems_reports_eviction_and_no_persistence(own_server):
    store = RedisStore(own_server.url)
    for setting, expected in [
        ("maxmemory-policy allkeys-lru", ["persistence"]),
        ("maxmemory 1gb", ["evict", "persistence"]),
        ('save "3600 1"', ["evict"]),
        ("maxmemory-policy volatile-lru", []),
    ]:
        assert own_server.send(f"CONFIG SET {setting}") == b"+OK\r\n"
        problems = store.problems()
        assert len(problems) == len(expected)
        assert all(word in problem for word, problem in zip(expected, problems))


def test_problems_works_where_config_is_disabled(own_server):
    own_server.send("ACL SETUSER default -config")
    assert "persistence" in RedisStore(own_server.url).problems()[0]


def test_a_database_is_named_by_number(redis):
    with pytest.raises(UsageError, match="by number"):
        RedisStore("redis://127.0.0.1/one")


def test_entries_are_listed_after_a_failover(redis, tmp_path_factory):
    old, new = (
        Server(tmp_path_factory.mktemp("node"), "--repl-diskless-sync-delay", "0", cluster=True)
        for _ in range(2)
    )
    with old, new:
        old.send("CLUSTER ADDSLOTSRANGE 0 16383")
        new.send(f"CLUSTER MEET 127.0.0.1 {old.port} {old.bus}")
        name = old.send("CLUSTER MYID").split()[1].decode()
        wait_until(lambda: new.send(f"CLUSTER REPLICATE {name}").startswith(b"+OK"))
        wait_until(lambda: b"cluster_state:ok" in old.send("CLUSTER INFO"))
        wait_until(lambda: str(new.port).encode() in old.send("CLUSTER SLOTS"))
        store = RedisStore(redis.RedisCluster("127.0.0.1", old.port), timeout=30)
        store.add({"key": b"value"})
        wait_until(lambda: new.send("DBSIZE").startswith(b":1"))
        old.kill()
        new.send("CLUSTER FAILOVER TAKEOVER")
        wait_until(lambda: b"role:master" in new.send("INFO replication"))
        assert [entry.key for entry in store.entries()] == ["key"]
