"""Run a function in a reusable child process, under limits of CPU time and memory.

Grammars can crash or take quadratic memory, and a regular expression from a model can backtrack
for ever. Nothing inside a process can stop either.
"""

from __future__ import annotations

import atexit
import marshal
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import IO, TYPE_CHECKING, Any, Generic, TypeVar, cast

from distil.errors import WorkerError

if TYPE_CHECKING:
    import subprocess

MEMORY_LIMIT = 1 << 30
MOST_IDLE = 8
_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from distil.worker import serve; serve()"
_Result = TypeVar("_Result")

# By process id: a forked child must not talk to its parent's workers.
_idle: dict[int, list[subprocess.Popen[bytes]]] = {}

# In the worker: what is slow to free. It goes once the answer is on its way.
freed_later: list[object] = []


class Job(Generic[_Result]):
    """A call of a module-level function whose arguments and result are plain built-in values.

    It runs while the caller does other work. Use it in a `with` statement.
    """

    def __init__(
        self, seconds: float, function: Callable[..., _Result], *arguments: object
    ) -> None:
        self._seconds = seconds
        self._idle = _idle.setdefault(os.getpid(), [])
        self._process: subprocess.Popen[bytes] | None = _take(self._idle)
        assert self._process.stdin
        try:
            _send(self._process.stdin, (seconds, function.__module__, function.__name__, arguments))
        except BaseException as error:
            self.stop()
            if not isinstance(error, OSError):  # which `result` reports
                raise

    def __enter__(self) -> Job[_Result]:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def stop(self) -> None:
        """A worker whose answer was not taken would give it to the next caller."""
        process, self._process = self._process, None
        if process:
            _stop(process)

    def result(self) -> _Result:
        failure = f"it crashed or passed its limit of {self._seconds:.1f} CPU seconds or 1 GB"
        if self._process and self._process.stdout:
            with suppress(OSError, EOFError):
                failure, result = _receive(self._process.stdout)
        if failure:
            raise WorkerError(failure)
        if self._process and len(self._idle) < MOST_IDLE:
            process, self._process = self._process, None
            self._idle.append(process)
        return cast(_Result, result)


def run(seconds: float, function: Callable[..., _Result], *arguments: object) -> _Result:
    with Job(seconds, function, *arguments) as job:
        return job.result()


def _take(idle: list[subprocess.Popen[bytes]]) -> subprocess.Popen[bytes]:
    while True:
        try:
            process = idle.pop()
        except IndexError:
            return _start()
        if process.poll() is None:
            return process
        _stop(process)


@cache
def unpatched_subprocess() -> Any:
    """Our own copy of the module. Those of gevent and eventlet fail in their thread pools."""
    from importlib.util import find_spec, module_from_spec

    spec = find_spec("subprocess")
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    native = {name: getattr(sys.modules[os.name], name) for name in ("close", "read", "waitpid")}
    vars(module)["os"] = SimpleNamespace(**{**vars(os), **native})
    return module


def _start() -> subprocess.Popen[bytes]:
    if not sys.executable or getattr(sys, "frozen", False):
        raise WorkerError("there is no Python interpreter to start it with")
    # Relative entries would let a file in the agent's working folder pose as a module.
    paths = [path for path in sys.path if os.path.isabs(path)]
    paths.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    atexit.unregister(_stop_idle)
    atexit.register(_stop_idle)
    module = unpatched_subprocess()
    try:
        process: subprocess.Popen[bytes] = module.Popen(
            [sys.executable, "-I", "-S", "-c", _BOOT, *paths],
            stdin=module.PIPE,
            stdout=module.PIPE,
            stderr=module.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise WorkerError(f"it could not start: {error}") from error
    return process


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    for pipe in (process.stdin, process.stdout):
        cast(Any, pipe).raw.close()  # skips the flush, which a dead reader would refuse


def _stop_idle() -> None:
    for process in _idle.pop(os.getpid(), []):
        _stop(process)


def _send(pipe: IO[bytes], value: Any) -> None:
    data = marshal.dumps(value)
    pipe.write(len(data).to_bytes(8, "big") + data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    return marshal.loads(pipe.read(int.from_bytes(pipe.read(8), "big")))


def serve() -> None:
    """The child's loop. It ends when the parent closes the pipe."""
    import gc

    gc.set_threshold(100_000)  # outlines are many small tuples with no cycles
    set_deadline = _install_limits()
    while True:
        seconds, module, name, arguments = _receive(sys.stdin.buffer)
        reply: tuple[str | None, object]
        try:
            __import__(module)
            set_deadline(seconds)
            reply = (None, getattr(sys.modules[module], name)(*arguments))
        except Exception as error:
            reply = (f"{type(error).__name__}: {error}", None)
        set_deadline(0)
        _send(sys.stdout.buffer, reply)
        freed_later.clear()


def _install_limits() -> Callable[[float], object]:
    """Cap memory, and return a way to set a deadline that also stops native code."""
    if sys.platform == "win32":
        import faulthandler

        return lambda seconds: faulthandler.dump_traceback_later(seconds or 1e6, exit=True)
    import resource
    import signal

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError, OSError):  # a lower cap is in force, or macOS refuses
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    # CPU time, not the clock: a busy machine must not change what a text's view is.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
    return lambda seconds: signal.setitimer(signal.ITIMER_PROF, seconds)
