"""Makes the async twin of a call that may block."""

from __future__ import annotations

from functools import wraps
from typing import TYPE_CHECKING, Any, Callable, TypeVar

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
