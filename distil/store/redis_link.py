"""Calls to a Redis server that end in bounded time, and whose errors hold no password."""

from __future__ import annotations

import threading
import time
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from distil.errors import MissingExtraError, StoreError, UsageError
from distil.store.arguments import REDIS_SCHEMES, url_scheme

T = TypeVar("T")

PAUSE_TIMEOUTS = 2  # how long calls fail at once after the server did not answer
MOST_ABANDONED = 32  # threads left in a client that has no timeout of its own


class RedisLink:
    """One client and what is known of its server's health, shared by all namespaces."""

    def __init__(self, url_or_client: object, timeout: float) -> None:
        if isinstance(url_or_client, str):
            self.client = _client_for(url_or_client, timeout)
            weakref.finalize(self, self.client.close)
        else:
            self.client = _checked_client(url_or_client)
        settings = self.client.get_connection_kwargs()
        self.address = _address(self.client, settings)
        self._password = settings.get("password")
        self._timeout = timeout
        self._pause = (0.0, "")  # until when, and why
        self._abandoned: list[threading.Thread] = []

    def servers(self) -> list[Any]:
        """A client for each server that holds keys."""
        client = self.client
        if not hasattr(client, "get_primaries"):
            return [client]
        connect = getattr(client, "get_redis_connection", None) or client.get_valkey_connection

        def primaries() -> list[Any]:
            client.nodes_manager.initialize()  # its map of the nodes may be from before a failover
            return [connect(node) for node in client.get_primaries()]

        return self.call(primaries)

    def call(self, work: Callable[[], T]) -> T:
        """The result of `work`, which must be harmless if it finishes after we give up."""
        until, reason = self._pause
        if time.monotonic() < until or self._too_many_abandoned():
            raise self._failure(f"{reason} (not tried again yet)")
        results: list[T] = []
        faults: list[tuple[str, bool]] = []

        def attempt() -> None:
            try:
                results.append(work())
            except Exception as error:  # the clients share no base class for their errors
                # Only text leaves here: the error and its chain may hold the password.
                faults.append((self._describe(error), is_refusal(error)))

        self._wait_for(attempt)
        if results:
            return results[0]
        reason, answered = faults[0] if faults else (f"no answer in {self._timeout:g} s", False)
        if not answered:
            self._pause = (time.monotonic() + PAUSE_TIMEOUTS * self._timeout, reason)
        raise self._failure(reason)

    def _wait_for(self, attempt: Callable[[], None]) -> None:
        # Socket timeouts do not bound a name lookup, or the retries of a client handed to us.
        thread = threading.Thread(target=attempt, name="distil-redis", daemon=True)
        try:
            thread.start()
        except RuntimeError:  # no thread can start at exit
            attempt()
            return
        thread.join(self._timeout)
        if thread.is_alive():
            self._abandoned = [*filter(threading.Thread.is_alive, self._abandoned), thread]

    def _too_many_abandoned(self) -> bool:
        return sum(thread.is_alive() for thread in self._abandoned) >= MOST_ABANDONED

    def _describe(self, error: Exception) -> str:
        # A server that does not know a login command quotes its arguments, perhaps cut short.
        text = str(error).partition(", with args beginning")[0]
        # A pipeline's error quotes the command, and so the user's data.
        text = text.rpartition("of pipeline caused error: ")[2]
        if password := self._password:
            secret = password.decode(errors="replace") if isinstance(password, bytes) else password
            text = text.replace(str(secret), "***")
        return f"{type(error).__name__}: {text}"

    def _failure(self, reason: str) -> StoreError:
        return StoreError(f"cannot use the store at {self.address}: {reason}")


def is_refusal(error: Exception) -> bool:
    """Whether the server answered, and turned one command down."""
    return any(kind.__name__ == "ResponseError" for kind in type(error).__mro__)


def _client_for(url: str, timeout: float) -> Any:
    if url_scheme(url) not in REDIS_SCHEMES:
        raise UsageError("a Redis URL starts with redis://, rediss:// or unix://")
    try:
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry
    except ImportError:
        raise MissingExtraError("redis") from None
    scheme, _, rest = url.partition("://")
    database = rest.rpartition("@")[2].partition("?")[0].partition("/")[2].strip("/")
    if database and not database.isdecimal() and scheme.lower() != "unix":
        raise UsageError("a Redis URL names its database by number, as in redis://host/1")
    # Such a character ends the host early, and part of the password would be shown as the host.
    if not set(rest.rpartition("@")[0]) & set("/?#") or rest.startswith("/"):
        try:
            return redis.Redis.from_url(
                f"{scheme.lower()}://{rest}",
                socket_timeout=timeout,
                socket_connect_timeout=timeout,
                max_connections=1 << 20,
                # Once, for a pooled connection that the server has dropped.
                retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
            )
        except (ValueError, TypeError, redis.RedisError):
            pass  # reported below, where this error, which may quote the URL, is not chained
    raise UsageError(
        "the Redis URL is malformed: check its port and options, "
        "and percent-encode any of / ? # @ [ ] in its password"
    )


def _checked_client(client: object) -> Any:
    if not hasattr(client, "get_connection_kwargs") or hasattr(client, "__aenter__"):
        kind = f"{type(client).__module__}.{type(client).__name__}"
        raise UsageError(f"RedisStore takes a URL or a synchronous Redis client, not {kind}")
    return client


def _address(client: Any, settings: dict[str, Any]) -> str:
    if hasattr(client, "get_primaries"):
        return f"redis://{min((node.name for node in client.get_nodes()), default='cluster')}/0"
    if settings.get("path"):
        return f"unix://{settings['path']}?db={settings.get('db', 0)}"
    pool = client.connection_pool
    scheme = "rediss" if "SSL" in pool.connection_class.__name__ else "redis"
    host = settings.get("host") or getattr(pool, "service_name", "localhost")
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}:{settings.get('port', 6379)}/{settings.get('db', 0)}"
