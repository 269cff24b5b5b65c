"""The module-level functions: the methods of one default `Distiller`."""

from __future__ import annotations

from functools import lru_cache, wraps
from typing import TYPE_CHECKING, Callable, TypeVar

from distil.distiller import Distiller
from distil.store.settings import configured_location, open_store
from distil.threads import in_thread

if TYPE_CHECKING:
    from typing import Concatenate, ParamSpec

    _Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@lru_cache(maxsize=1)
def _distiller_at(location: str) -> Distiller:
    return Distiller(store=open_store(location))


def default_distiller() -> Distiller:
    return _distiller_at(configured_location())


def _on_default(
    method: Callable[Concatenate[Distiller, _Arguments], _Result],
) -> Callable[_Arguments, _Result]:
    # Wrapping the method as bound gives `help` a signature without `self`.
    @wraps(method.__get__(Distiller))
    def function(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        return method(default_distiller(), *arguments, **options)

    function.__module__, function.__qualname__ = __name__, method.__name__
    return function


digest = _on_default(Distiller.digest)
expand = _on_default(Distiller.expand)
digest_messages = _on_default(Distiller.digest_messages)
inspect_skeleton = _on_default(Distiller.inspect_skeleton)
view_file = _on_default(Distiller.view_file)
build_prompt = _on_default(Distiller.build_prompt)
tools = _on_default(Distiller.tools)
call_tool = _on_default(Distiller.call_tool)
check_call = _on_default(Distiller.check_call)
restore = _on_default(Distiller.restore)
remember = _on_default(Distiller.remember)
adigest = in_thread(digest)
aexpand = in_thread(expand)
adigest_messages = in_thread(digest_messages)
acall_tool = in_thread(call_tool)
