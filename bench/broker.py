"""What the benchmark needs of any broker: to start it on loopback, time that, and stop it."""

import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import usage
from child import Child
from workspace import BenchError

LOOPBACK = "127.0.0.1"
START_SECONDS_MAX = 120
PROTOCOL_HEADER = b"AMQP\x00\x00\x09\x01"
FRAME_HEADER_SIZE = 7
CONNECTION_START = b"\x00\x0a\x00\x0a"


def free_ports(count: int) -> list[int]:
    # All are held at once, so that they differ.
    with ExitStack() as held:
        listeners = [held.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


class Broker(ABC):
    """Keeps all its files in `directory`. It may be started again on the same data."""

    name: str

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.data_directory = directory / "data"
        self.port = 0
        self.redis_port = 0
        self.sqs_port = 0
        self.kafka_port = 0
        self.http_port = 0
        self.listeners: dict[str, int] = {}
        self.pid = 0
        self.ready_seconds = 0.0
        self._children: list[Child] = []

    @property
    def url(self) -> str:
        return f"amqp://guest:guest@{LOOPBACK}:{self.port}/"

    @property
    def amqp10_url(self) -> str:
        return self.url.replace("amqp", "amqp10", 1)

    @property
    def sqs_url(self) -> str:
        return f"http://{LOOPBACK}:{self.sqs_port}"

    @property
    def bootstrap(self) -> str:
        return f"{LOOPBACK}:{self.kafka_port}"

    def url_of(self, scheme: str, listener: str) -> str:
        """For a broker that names its listeners, as Koine does."""
        return f"{scheme}://{LOOPBACK}:{self.listeners[listener]}"

    def start(self) -> None:
        """Returns once a client has received connection.start."""
        started = time.monotonic()
        self._launch()
        self._wait_until(self._greets)
        self.ready_seconds = time.monotonic() - started
        self.pid = usage.largest_in_group(self._children[-1].group)

    def check_alive(self) -> None:
        for child in self._children:
            child.check_alive()

    def stop(self) -> None:
        try:
            while self._children:
                self._children[-1].stop()
                self._children.pop()
        finally:
            self.kill()

    def kill(self) -> None:
        """As `kill -9` does."""
        while self._children:
            self._children.pop().kill()

    @abstractmethod
    def _launch(self) -> None:
        """Sets the ports that it has and fills `_children`, with the server itself last."""

    def _wait_until(self, condition: Callable[[], bool]) -> None:
        started = time.monotonic()
        while not condition():
            self.check_alive()
            waited = time.monotonic() - started
            if waited > START_SECONDS_MAX:
                raise BenchError(f"{self.name} was not ready after {START_SECONDS_MAX} s")
            # Often enough to time a quick start, and seldom enough not to slow a long one.
            time.sleep(max(0.001, waited / 100))

    def _greets(self) -> bool:
        try:
            with socket.create_connection((LOOPBACK, self.port), START_SECONDS_MAX) as client:
                client.sendall(PROTOCOL_HEADER)
                with client.makefile("rb") as stream:
                    reply = stream.read(FRAME_HEADER_SIZE + len(CONNECTION_START))
        except OSError:
            return False
        return reply[FRAME_HEADER_SIZE:] == CONNECTION_START
