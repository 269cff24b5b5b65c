"""A store that many machines share: Redis, Valkey or a cluster of either."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from distil.store.arguments import DEFAULT_TIMEOUT, checked_timeout, escape
from distil.store.blobs import unpack
from distil.store.protocol import Entry
from distil.store.redis_link import RedisLink, is_refusal
from distil.store.write_once import add_packed

SCAN_KEYS = 500

# An entry is a hash of `value` and `used`. Each script is atomic and touches one key, so a
# cluster can spread a namespace over its nodes.
_ADD = """
local stored = redis.call('HMGET', KEYS[1], 'value', 'used')
if not stored[1] then
  redis.call('HSET', KEYS[1], 'value', ARGV[1], 'used', ARGV[2])
elseif stored[1] ~= ARGV[1] then
  return stored[1]
elseif (tonumber(stored[2]) or 0) < tonumber(ARGV[2]) then
  redis.call('HSET', KEYS[1], 'used', ARGV[2])
end
"""
# A replica or a read-only user cannot write, and still serves.
_RENEW = """
local used = redis.call('HGET', KEYS[1], 'used')
if not used then return 0 end
if (tonumber(used) or 0) < tonumber(ARGV[1]) then redis.pcall('HSET', KEYS[1], 'used', ARGV[1]) end
return 1
"""
_DESCRIBE = """
if redis.call('EXISTS', KEYS[1]) == 0 then return end
return {redis.call('HSTRLEN', KEYS[1], 'value'), tonumber(redis.call('HGET', KEYS[1], 'used')) or 0}
"""
_DELETE = "return redis.call('DEL', KEYS[1])"
_PRUNE = """
if (tonumber(redis.call('HGET', KEYS[1], 'used')) or 0) >= tonumber(ARGV[1]) then return 0 end
return redis.call('DEL', KEYS[1])
"""


class RedisStore:
    """Keeps originals on a server, given its URL or a redis-py or valkey client.

    `timeout` is how many seconds one exchange with the server may take.
    """

    def __init__(
        self, url_or_client: object, *, namespace: str = "", timeout: float = DEFAULT_TIMEOUT
    ) -> None:
        if not isinstance(url_or_client, RedisLink):
            url_or_client = RedisLink(url_or_client, checked_timeout(timeout))
        self._link = url_or_client
        self._space = escape(namespace)
        self._prefix = f"distil:{self._space}:".encode()

    def __repr__(self) -> str:
        return f"<RedisStore {self.location}>"

    @property
    def location(self) -> str:
        return f"{self._link.address}#{self._space}"

    def in_namespace(self, namespace: str) -> RedisStore:
        return RedisStore(self._link, namespace=namespace)

    def add(self, entries: Mapping[str, bytes], *, sync: bool = True) -> set[str]:
        return add_packed(entries, self._write)

    def get(self, key: str) -> bytes | None:
        name, command = self._name(key), self._link.client.execute_command
        blob = self._link.call(lambda: command("HGET", name, "value", keys=[name], NEVER_DECODE=1))
        return None if blob is None else unpack(key, blob)

    def renew(self, keys: Collection[str]) -> set[str]:
        now = int(time.time())
        found = self._each(_RENEW, [(self._name(key), now) for key in keys])
        return {key for key, is_there in zip(keys, found) if not is_there}

    def entries(self) -> Iterator[Entry]:
        seen: set[bytes] = set()  # a scan may return a key twice
        for names in self._scan():
            for name, found in zip(names, self._each(_DESCRIBE, [(name,) for name in names])):
                if found and name not in seen:
                    seen.add(name)
                    yield Entry(name[len(self._prefix) :].decode(errors="replace"), *found)

    def prune(self, before: float) -> int:
        limit = max(0.0, min(float(before), 1e18))  # not every Lua reads "inf"
        return sum(
            sum(self._each(_PRUNE, [(name, limit) for name in names])) for names in self._scan()
        )

    def delete(self, keys: Collection[str]) -> int:
        calls = [(self._name(key),) for key in keys]
        starts = range(0, len(calls), SCAN_KEYS)
        return sum(sum(self._each(_DELETE, calls[at : at + SCAN_KEYS])) for at in starts)

    def problems(self) -> list[str]:
        found = (self._link.call(partial(_risks, server)) for server in self._link.servers())
        return sorted({risk for risks in found for risk in risks})

    def _name(self, key: str) -> bytes:
        return self._prefix + key.encode("utf-8", "surrogatepass")

    def _write(self, blobs: dict[str, bytes]) -> dict[str, bytes]:
        now = int(time.time())
        stored = self._each(_ADD, [(self._name(key), blob, now) for key, blob in blobs.items()])
        return {key: blob for key, blob in zip(blobs, stored) if blob is not None}

    def _each(self, script: str, calls: Sequence[tuple[object, ...]]) -> list[Any]:
        """Run a script once for each key and its arguments, in one round trip."""

        def run() -> list[Any]:
            with self._link.client.pipeline(transaction=False) as pipeline:
                for arguments in calls:
                    # The client may be set to decode replies as text.
                    pipeline.execute_command("EVAL", script, 1, *arguments, NEVER_DECODE=1)
                return list(pipeline.execute())

        return self._link.call(run)

    def _scan(self) -> Iterator[list[bytes]]:
        """The namespace's keys, in batches."""
        for server in self._link.servers():
            scan = partial(server.scan, match=self._prefix + b"*", count=SCAN_KEYS, NEVER_DECODE=1)
            cursor = None
            while cursor != 0:
                cursor, names = self._link.call(partial(scan, cursor or 0))
                if names:
                    yield names


def _risks(server: Any) -> list[str]:
    # INFO, because hosted servers often disable CONFIG.
    info, risks = server.info(), []
    policy = str(info.get("maxmemory_policy", ""))
    # The volatile policies take only keys that expire, and ours never do.
    if policy.startswith("allkeys") and info.get("maxmemory") != 0:
        risks.append(f"the server may evict entries: set maxmemory-policy noeviction, not {policy}")
    if not info.get("aof_enabled") and not _takes_snapshots(server):
        risks.append("the server shows no persistence, so a restart loses all: set appendonly yes")
    return risks


def _takes_snapshots(server: Any) -> bool:
    try:
        return any(server.config_get("save").values())
    except Exception as error:
        if is_refusal(error):
            return False
        raise
