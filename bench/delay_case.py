"""The workload that measures how punctually Koine routes delayed messages."""

import random
import time
from contextlib import closing
from dataclasses import dataclass

import usage
from broker import Broker
from delay_client import DelayClient
from load import Run
from outcome import Bar, Figure, Row, absolute_row, at_most
from rig import Rig
from workspace import BenchError, say

NANOSECONDS = 10**9
# A batch is confirmed before the next is made, so none waits long between its clock and the broker.
BATCH = 2000
# The first message falls due after the time that publishing takes at this rate, and a second.
PUBLISH_RATE_MIN = 50_000


@dataclass(frozen=True)
class Punctuality:
    early: int
    latest_ms: float
    run: Run


@dataclass(frozen=True)
class Delays:
    """Publishes all in a random order, then reads them as they fall due at an even pace."""

    name: str
    title: str
    count: int
    seconds: float
    lateness: Bar

    def measure(self, rig: Rig) -> list[Row]:
        count, seconds = rig.scaled(self.count), self.seconds * min(1, rig.scale)
        results = []
        for seed in range(rig.repeats):
            with rig.started() as broker, closing(DelayClient(broker.port)) as client:
                say(f"{self.name}: {broker.name}, process {broker.pid}: {count:,} messages")
                due_times = self._publish(client, count, seconds, seed)
                results.append(self._receive(broker, client, due_times, seconds))
        runs = [result.run for result in results]
        rig.runs += runs

        title = f"{self.title}: {count:,} due over {seconds:g} s"
        early = Figure(sum(result.early for result in results), "messages")
        latest = Figure(max(result.latest_ms for result in results), "ms")
        verdict = self.lateness.judge(latest, runs)
        return [
            absolute_row(f"{title}, early in all runs", at_most(0, "messages"), early),
            Row(f"{title}, latest of all runs", verdict, self.lateness, latest),
        ]

    @staticmethod
    def _publish(client: DelayClient, count: int, seconds: float, seed: int) -> range:
        places = random.Random(seed).sample(range(count), count)
        first = time.time_ns() + round((1 + count / PUBLISH_RATE_MIN) * NANOSECONDS)
        gap = round(seconds * NANOSECONDS / count)
        due_times = range(first, first + count * gap, gap)
        for start in range(0, count, BATCH):
            client.publish([due_times[place] for place in places[start : start + BATCH]])
        if time.time_ns() > first:
            raise BenchError(f"publishing was slower than {PUBLISH_RATE_MIN:,} msg/s")
        return due_times

    def _receive(
        self, broker: Broker, client: DelayClient, due_times: range, seconds: float
    ) -> Punctuality:
        broker_cpu, client_cpu = usage.cpu_seconds(broker.pid), time.process_time()
        seen = bytearray(len(due_times))
        lateness = []
        for due, arrived in client.arrivals(len(due_times)):
            if due not in due_times or seen[place := due_times.index(due)]:
                raise BenchError("a delayed message came twice or damaged")
            seen[place] = True
            lateness.append(arrived - due)
        client_cores = (time.process_time() - client_cpu) / seconds
        lateness.sort()
        run = Run(
            label=self.name,
            broker=broker.name,
            seconds=seconds,
            rate=len(due_times) / seconds,
            delivery_p99_ms=lateness[len(lateness) * 99 // 100] / 1e6,
            broker_cores=(usage.cpu_seconds(broker.pid) - broker_cpu) / seconds,
            client_cores=client_cores,
        )
        return Punctuality(sum(late < 0 for late in lateness), lateness[-1] / 1e6, run)
