"""For threaded programs: the async twin of a call that may block, and locks that survive a fork."""

from __future__ import annotations

import os
import threading
from functools import wraps
from typing import TYPE_CHECKING, Any, Callable, TypeVar
from weakref import WeakSet

if TYPE_CHECKING:
    from collections.abc import Coroutine
    from typing import ParamSpec

    _Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def in_thread(
    call: Callable[_Arguments, _Result],
) -> Callable[_Arguments, Coroutine[Any, Any, _Result]]:
    @wraps(call)
    async def twin(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        import asyncio  # slow to import, and loaded already if this runs

        return await asyncio.to_thread(call, *arguments, **options)

    twin.__name__ = f"a{call.__name__}"
    twin.__doc__ = f"`{call.__name__}` in a thread, so that it does not block the event loop."
    return twin


_locks: WeakSet[threading.RLock] = WeakSet()
_registering = threading.RLock()
_held_for_fork: list[threading.RLock] = []


def fork_safe_lock() -> threading.RLock:
    """A lock for short work. A fork waits for it, since the child lacks the thread that has it."""
    lock = threading.RLock()
    with _registering:
        _locks.add(lock)
    return lock


def _before_fork() -> None:
    _registering.acquire()
    _held_for_fork.extend(_locks)
    for lock in _held_for_fork:
        lock.acquire()


def _after_fork() -> None:
    while _held_for_fork:
        _held_for_fork.pop().release()
    _registering.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
