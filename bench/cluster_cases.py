"""The workloads of three brokers on PostgreSQL with a synchronous standby."""

import os
import signal
import socket
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from broker import LOOPBACK, Broker
from comparisons import SETTLE_SECONDS, median_rate
from koine_broker import Koine
from load import ANSWER_SECONDS_MAX, Run
from outcome import Bar, Row, Verdict, absolute_row, median_of, ratio_row
from postgres_pair import PostgresPair
from rabbitmq_broker import RabbitMQ
from rig import Rig
from workspace import WORK, BenchError, say

BROKER_COUNT = 3
QUEUE = "backlog"


def _is_owner(broker: Broker) -> bool:
    with (
        suppress(OSError, HTTPException),
        closing(HTTPConnection(LOOPBACK, broker.http_port, ANSWER_SECONDS_MAX)) as connection,
    ):
        connection.request("GET", "/ready?vhost=%2F")
        return connection.getresponse().status == 200
    return False


def _confirms(broker: Broker) -> bool:
    """Through the Redis door, whose whole exchange is one line each way."""
    address = LOOPBACK, broker.redis_port
    with suppress(OSError), socket.create_connection(address, ANSWER_SECONDS_MAX) as client:
        client.sendall(f"RPUSH {QUEUE} next\r\n".encode())
        return client.recv(1) == b":"
    return False


def _await(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + ANSWER_SECONDS_MAX
    while not condition():
        if time.monotonic() > deadline:
            raise BenchError(f"waited {ANSWER_SECONDS_MAX} s for {what}")
        time.sleep(0.002)


@contextmanager
def _cluster(rig: Rig) -> Iterator[tuple[PostgresPair, Sequence[Broker]]]:
    """The first of the brokers is the owner."""
    with ExitStack() as cleanup:
        directory = cleanup.enter_context(tempfile.TemporaryDirectory(dir=WORK, prefix="run-"))
        database = PostgresPair(Path(directory) / "postgres")
        cleanup.callback(database.stop)
        database.start()
        make = partial(Koine, journal=database.url)
        brokers = [cleanup.enter_context(rig.started(make)) for _ in range(BROKER_COUNT)]
        time.sleep(SETTLE_SECONDS)
        _await(lambda: any(map(_is_owner, brokers)), "an owner")
        yield database, sorted(brokers, key=_is_owner, reverse=True)


@dataclass(frozen=True)
class OnPostgres:
    """A client of the owner, and then of a broker that relays, against one RabbitMQ."""

    name: str
    title: str
    arguments: str
    bar: Bar

    def measure(self, rig: Rig) -> list[Row]:
        direct: list[Run] = []
        relayed: list[Run] = []
        theirs: list[Run] = []
        percents: list[float] = []
        for _ in range(rig.repeats):
            with _cluster(rig) as (database, brokers):
                before = database.cpu_seconds()
                direct.append(rig.timed_load(brokers[0], self.name, self.arguments))
                percents.append(100 * (database.cpu_seconds() - before) / direct[-1].seconds)
                relayed.append(rig.timed_load(brokers[1], f"{self.name}, relayed", self.arguments))
            if rig.rabbitmq is not None:
                with rig.started(partial(RabbitMQ, rig.rabbitmq)) as broker:
                    theirs.append(rig.timed_load(broker, self.name, self.arguments))
        reference, shown = median_rate(theirs), Verdict.NOT_JUDGED
        cpu = median_of(percents, "% of a core")
        return [
            ratio_row(self.title, self.bar, median_rate(direct), reference, direct + theirs),
            Row(
                f"{self.title}: through another broker",
                shown,
                None,
                median_rate(relayed),
                reference,
            ),
            Row(f"{self.title}: CPU of primary and standby", shown, None, cpu),
        ]


@dataclass(frozen=True)
class Takeover:
    """From a signal to the owner of a backlog, to a confirm for a client of another broker."""

    name: str
    title: str
    ending: signal.Signals
    backlog: str
    count: int
    bar: Bar

    def measure(self, rig: Rig) -> list[Row]:
        count = rig.scaled(self.count)
        times = [self._milliseconds(rig, count) for _ in range(rig.repeats)]
        return [absolute_row(f"{self.title}, {count:,} queued", self.bar, median_of(times, "ms"))]

    def _milliseconds(self, rig: Rig, count: int) -> float:
        with _cluster(rig) as (_, (owner, other, _)):
            fill = f"{self.backlog} --queue {QUEUE} --count {count} --publish-only"
            rig.load(owner, f"{self.name}, fill", fill)
            if not _is_owner(owner):
                raise BenchError("the host changed its owner while it was filled")
            began = time.monotonic()
            os.kill(owner.pid, self.ending)
            # Until then, the confirm could be its own.
            _await(lambda: not _is_owner(owner), "the owner to end")
            _await(lambda: _confirms(other), "a confirm")
            milliseconds = 1000 * (time.monotonic() - began)
        say(f"  the next confirm came {milliseconds:,.0f} ms after {self.ending.name}")
        return milliseconds
