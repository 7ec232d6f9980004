"""The workloads that measure what an operator's looking costs everybody else."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from threading import Event
from time import monotonic
from typing import Any
from urllib.parse import quote

from broker import LOOPBACK, Broker
from comparisons import compare, median_p99
from load import ANSWER_SECONDS_MAX, Run
from outcome import Bar, Figure, Row, Verdict, absolute_row, median_of
from rig import Rig
from workspace import BenchError

Ask = Callable[[str], Any]
"""Gives the answer to a GET of that path under /api/v1."""

# Twice as often as the console.
POLL_SECONDS = 1


@contextmanager
def meanwhile(broker: Broker, work: Callable[[Ask], None], pause: float) -> Iterator[None]:
    """Does `work` again and again. Fails if it does."""
    is_over = Event()

    def repeat() -> None:
        with closing(HTTPConnection(LOOPBACK, broker.http_port, ANSWER_SECONDS_MAX)) as connection:

            def ask(path: str) -> Any:
                connection.request("GET", f"/api/v1/{path}")
                response = connection.getresponse()
                answer = json.load(response)
                # The load's queue comes and goes.
                if response.status not in (200, 404):
                    raise BenchError(f"{path}: {answer['reason']}")
                return answer

            work(ask)
            while not is_over.wait(pause):
                work(ask)

    with ThreadPoolExecutor(1) as pool:
        repeating = pool.submit(repeat)
        try:
            yield
        finally:
            is_over.set()
        repeating.result()


def poll_as_the_console(ask: Ask) -> None:
    """Asks what its overview and a queue's page ask, both at once."""
    ask("overview")
    ask("flow")
    for queue in ask("queues")["queues"]:
        for part in ("", "/why", "/messages"):
            ask(f"queues/{queue['url_name']}{part}")


@dataclass(frozen=True)
class Watched:
    """A comparison with RabbitMQ, while the console's requests are made of Koine."""

    name: str
    title: str
    arguments: str
    bar: Bar

    def measure(self, rig: Rig) -> list[Row]:
        def load(broker: Broker) -> Run:
            if not broker.http_port:
                return rig.timed_load(broker, self.name, self.arguments)
            with meanwhile(broker, poll_as_the_console, POLL_SECONDS):
                return rig.timed_load(broker, self.name, self.arguments)

        return compare(rig, self.title, self.bar, load)


@dataclass(frozen=True)
class Search:
    """Paced traffic on one queue: alone, and while another's backlog is searched without pause."""

    name: str
    title: str
    backlog: str
    count: int
    traffic: str
    added: Bar

    def measure(self, rig: Rig) -> list[Row]:
        count = rig.scaled(self.count)
        alone: list[Run] = []
        beside: list[Run] = []
        seconds: list[float] = []

        def search(ask: Ask) -> None:
            began = monotonic()
            page = ask(f"queues/backlog/messages?search={quote('no such text')}")
            seconds.append(monotonic() - began)
            if page.get("scanned") != count or page["messages"]:
                raise BenchError(f"a search of {count:,} messages answered {page}")

        for _ in range(rig.repeats):
            with rig.started() as broker:
                fill = f"{self.backlog} --queue backlog --count {count} --publish-only"
                rig.load(broker, f"{self.name}, fill", fill)
                alone.append(rig.timed_load(broker, f"{self.name}, alone", self.traffic))
                with meanwhile(broker, search, pause=0):
                    beside.append(rig.timed_load(broker, f"{self.name}, searched", self.traffic))

        slowed, usual = median_p99(beside), median_p99(alone)
        added = Figure(slowed.value - usual.value, "ms") if slowed and usual else None
        title = f"{self.title}: {count:,} messages"
        return [
            Row(f"{title}, p99 of other traffic", Verdict.NOT_JUDGED, None, slowed, usual),
            absolute_row(f"{title}, added to that p99", self.added, added),
            Row(f"{title}, one search", Verdict.NOT_JUDGED, None, median_of(seconds, "s")),
        ]
