"""A Redis server of our own, on loopback."""

from __future__ import annotations

import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

HANG = 60.0  # seconds after which something is taken to have hung
DURABLE = ("--appendonly", "yes", "--appendfsync", "always")


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + HANG
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for held in sockets:
            held.bind(("127.0.0.1", 0))
        return [held.getsockname()[1] for held in sockets]


class Server:
    def __init__(self, folder: Path, *options: str, cluster: bool = False) -> None:
        self.port, self.bus = free_ports(2)
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self._command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port)]
        self._command += ["--dir", str(folder), "--save", "", *options]
        if cluster:
            self._command += ["--cluster-enabled", "yes", "--cluster-port", str(self.bus)]
            self._command += ["--cluster-announce-ip", "127.0.0.1"]

    def __enter__(self) -> Server:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_until(self._answers)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def send(self, command: str) -> bytes:
        with socket.create_connection(("127.0.0.1", self.port), HANG) as connection:
            connection.sendall(command.encode() + b"\r\n")
            return connection.recv(1 << 16)

    def _answers(self) -> bool:
        assert self.process.poll() is None, "redis-server did not start"
        with suppress(OSError):
            return self.send("PING").startswith((b"+PONG", b"-NOAUTH"))
        return False
