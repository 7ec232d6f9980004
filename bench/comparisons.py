"""The kinds of workload that measure Koine beside RabbitMQ."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import usage
from broker import Broker
from load import Run
from outcome import Bar, Figure, Row, absolute_row, median_of, ratio_row
from rig import Rig
from workspace import say

# Lets a broker finish what it does just after it starts.
SETTLE_SECONDS = 2


def median_rate(runs: Sequence[Run]) -> Figure | None:
    return median_of((run.rate for run in runs), "msg/s")


def median_p99(runs: Sequence[Run]) -> Figure | None:
    return median_of((run.delivery_p99_ms for run in runs if run.delivery_p99_ms), "ms")


def compare(
    rig: Rig,
    title: str,
    bar: Bar,
    load: Callable[[Broker], Run],
    figure: Callable[[Sequence[Run]], Figure | None] = median_rate,
) -> list[Row]:
    """Puts the load on Koine and on RabbitMQ in turn, and judges the ratio."""
    ours, theirs = rig.in_turn(load)
    return [ratio_row(title, bar, figure(ours), figure(theirs), ours + theirs)]


@dataclass(frozen=True)
class SideBySide:
    """The same `koine bench` arguments for both brokers; the bar is on the ratio."""

    name: str
    title: str
    arguments: str
    bar: Bar
    figure: Callable[[Sequence[Run]], Figure | None] = median_rate

    def measure(self, rig: Rig) -> list[Row]:
        def load(broker: Broker) -> Run:
            return rig.timed_load(broker, self.name, self.arguments)

        return compare(rig, self.title, self.bar, load, self.figure)


@dataclass(frozen=True)
class OverAmqp10:
    """Both brokers over AMQP 1.0."""

    name: str
    title: str
    arguments: str
    bar: Bar

    def measure(self, rig: Rig) -> list[Row]:
        def load(broker: Broker) -> Run:
            return rig.timed_load(broker, self.name, self.arguments, broker.amqp10_url)

        return compare(rig, self.title, self.bar, load)


@dataclass(frozen=True)
class OverSqs:
    """Koine's rate over SQS, against RabbitMQ's over AMQP."""

    name: str
    title: str
    sqs_arguments: str
    amqp_arguments: str
    bar: Bar

    def measure(self, rig: Rig) -> list[Row]:
        def load(broker: Broker) -> Run:
            if broker.sqs_port:
                return rig.timed_load(broker, self.name, self.sqs_arguments, broker.sqs_url)
            return rig.timed_load(broker, self.name, self.amqp_arguments)

        return compare(rig, self.title, self.bar, load)


@dataclass(frozen=True)
class Idle:
    ready_ms: float
    resident_mib: float


@dataclass(frozen=True)
class Start:
    """From the start of the process to connection.start, and the memory held before any use."""

    name: str
    title: str
    ready: Bar
    memory: Bar

    def measure(self, rig: Rig) -> list[Row]:
        both = rig.in_turn(self._observe)
        ready = [median_of((idle.ready_ms for idle in side), "ms") for side in both]
        memory = [median_of((idle.resident_mib for idle in side), "MiB") for side in both]
        return [
            absolute_row(f"{self.title}: time to ready", self.ready, *ready),
            absolute_row(f"{self.title}: idle memory", self.memory, *memory),
        ]

    def _observe(self, broker: Broker) -> Idle:
        say(f"{self.name}: {broker.name} was ready in {broker.ready_seconds:.3f} s")
        time.sleep(SETTLE_SECONDS)
        broker.check_alive()
        return Idle(1000 * broker.ready_seconds, usage.resident_bytes(broker.pid) / usage.MIB)
