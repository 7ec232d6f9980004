"""The workload of the Kafka door, which librdkafka drives through kafka_load.c."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from broker import Broker
from comparisons import median_rate
from fetching import require_packages
from kafka_broker import Kafka
from koine_broker import Koine
from load import Run, run_generator
from outcome import Bar, Row, Verdict, ratio_row
from rig import Rig
from workspace import WORK, BenchError, say

# Each load's name, and the program's verb. The last shows what a second reader gains from caches.
LOADS = {"produce": "produce", "consume": "consume", "consume again": "consume"}
# Gives Kafka's JVM the time to compile what it runs. Koine gets the same load.
WARM_UP_SHARE = 0.5

FlushingKafka = partial(Kafka, settings=["log.flush.interval.messages=1"], remark="flushing")
DefaultKafka = partial(Kafka, remark="by default")


@cache
def load_program() -> Path:
    require_packages("gcc", "librdkafka-dev")
    program, source = WORK / "kafka_load", Path(__file__).with_name("kafka_load.c")
    options = ["-std=gnu2x", "-O2", "-Wall", "-Wextra"]
    if subprocess.call(["gcc", *options, "-o", program, source, "-lrdkafka"]) != 0:
        raise BenchError(f"could not compile {source}")
    return program


@dataclass(frozen=True)
class ProduceAndConsume:
    """Fills one partition and reads it. The bars are against a Kafka that syncs, as Koine does."""

    name: str
    title: str
    size: int
    produce: Bar
    consume: Bar

    def measure(self, rig: Rig) -> list[Row]:
        makers: list[Callable[[Path], Broker]] = [Koine, FlushingKafka, DefaultKafka]
        sides: list[list[dict[str, Run]]] = [[] for _ in makers]
        for _ in range(rig.repeats):
            for make, side in zip(makers[:1] if rig.is_koine_only else makers, sides, strict=False):
                with rig.started(make) as broker:
                    side.append(self._run(rig, broker))
        rows = []
        for load, bar in zip(LOADS, (self.produce, self.consume, self.consume), strict=True):
            ours, flushing, default = ([runs[load] for runs in side] for side in sides)
            title, rate = f"{load.capitalize()}, {self.title}, against Kafka", median_rate(ours)
            rows += [
                ratio_row(f"{title} flushing", bar, rate, median_rate(flushing), ours + flushing),
                Row(f"{title} by default", Verdict.NOT_JUDGED, None, rate, median_rate(default)),
            ]
        return rows

    def _run(self, rig: Rig, broker: Broker) -> dict[str, Run]:
        for load in ("produce", "consume"):
            self._load(broker, load, "warm-up", WARM_UP_SHARE * rig.seconds)
        runs = {load: self._load(broker, load, "measured", rig.seconds) for load in LOADS}
        for run in runs.values():
            say(f"{run.label}: {run.broker}: {run.rate:,.0f} msg/s for {run.seconds:.1f} s")
            rig.runs.append(run)
        return runs

    def _load(self, broker: Broker, load: str, topic: str, seconds: float) -> Run:
        arguments = [LOADS[load], broker.bootstrap, topic, str(self.size), str(seconds)]
        return run_generator(broker, f"{self.name} {load}", [load_program(), *arguments])
