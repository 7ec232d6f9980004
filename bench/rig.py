"""The settings of one benchmark, the brokers that it may start, and a record of its runs."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from broker import Broker
from koine_broker import Koine
from load import Run, run_load
from rabbitmq_broker import RabbitMQ
from rabbitmq_install import Installation
from workspace import WORK, say

FULL_SECONDS = 10
FULL_REPEATS = 3

Measured = TypeVar("Measured")


@dataclass
class Rig:
    rabbitmq: Installation | None
    seconds: float
    repeats: int
    scale: float
    is_koine_only: bool
    runs: list[Run] = field(default_factory=list)

    @property
    def is_shortened(self) -> bool:
        return self.seconds < FULL_SECONDS or self.repeats < FULL_REPEATS or self.scale < 1

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    @contextmanager
    def started(self, make_broker: Callable[[Path], Broker] = Koine) -> Iterator[Broker]:
        """A new broker with no data, so that no run pays for the one before."""
        with tempfile.TemporaryDirectory(dir=WORK, prefix="run-") as directory:
            broker = make_broker(Path(directory))
            try:
                broker.start()
                yield broker
            finally:
                broker.stop()

    def in_turn(
        self, measure: Callable[[Broker], Measured]
    ) -> tuple[list[Measured], list[Measured]]:
        """Koine's results and RabbitMQ's. They alternate, so a slow spell falls on both."""
        koine: list[Measured] = []
        rabbitmq: list[Measured] = []
        for _ in range(self.repeats):
            with self.started() as broker:
                koine.append(measure(broker))
            if self.rabbitmq is not None:
                with self.started(partial(RabbitMQ, self.rabbitmq)) as broker:
                    rabbitmq.append(measure(broker))
        return koine, rabbitmq

    def load(self, broker: Broker, label: str, arguments: str, url: str | None = None) -> Run:
        """`url` is for another door than AMQP."""
        say(f"{label}: {broker.name}, process {broker.pid}: koine bench {arguments}")
        run = run_load(broker, url or broker.url, label, arguments.split())
        say(f"  {run.rate:,.0f} msg/s for {run.seconds:.1f} s")
        self.runs.append(run)
        return run

    def timed_load(self, broker: Broker, label: str, arguments: str, url: str | None = None) -> Run:
        return self.load(broker, label, f"{arguments} --seconds {self.seconds:g}".strip(), url)
