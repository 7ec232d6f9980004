"""The workloads of the Redis door, which redis-benchmark drives."""

import resource
import subprocess
import time
from dataclasses import dataclass

import usage
from broker import LOOPBACK, Broker
from load import Run
from outcome import Bar, Row, median_of, ratio_row
from redis_broker import Redis, ask, fetch_redis
from rig import Rig
from workspace import BenchError, say

# The key that redis-benchmark's own tests use.
KEY = "mylist"


@dataclass
class Total:
    """What several runs of redis-benchmark took together."""

    broker: Broker
    count: int = 0
    seconds: float = 0
    broker_cpu: float = 0
    client_cpu: float = 0

    def add(self, count: int, *arguments: str) -> None:
        options = ["-h", LOOPBACK, "-p", str(self.broker.redis_port), "-n", str(count), "-q"]
        command = [str(fetch_redis().benchmark), *options, "-c", "10", "-P", "100", *arguments]
        broker_cpu, client_cpu = usage.cpu_seconds(self.broker.pid), _children_cpu()
        started = time.monotonic()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.seconds += time.monotonic() - started
        self.broker.check_alive()
        if done.returncode != 0:
            raise BenchError(f"{self.broker.name}: {done.stderr.strip()}")
        self.count += count
        self.broker_cpu += usage.cpu_seconds(self.broker.pid) - broker_cpu
        self.client_cpu += _children_cpu() - client_cpu

    def record(self, rig: Rig, label: str) -> Run:
        rate, seconds = self.count / self.seconds, self.seconds
        say(f"{label}: {self.broker.name}: {rate:,.0f} a second for {seconds:.1f} s")
        cores = self.broker_cpu / seconds, self.client_cpu / seconds
        rig.runs.append(Run(label, self.broker.name, seconds, rate, None, *cores))
        return rig.runs[-1]


def _children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _length(broker: Broker) -> int:
    return int(ask(broker.redis_port, f"LLEN {KEY}")[0].removeprefix(":"))


def _row(title: str, bar: Bar, runs: list[Run], references: list[Run]) -> Row:
    figure, reference = (median_of((run.rate for run in it), "/s") for it in (runs, references))
    return ratio_row(title, bar, figure, reference, runs + references)


@dataclass(frozen=True)
class PushAndPop:
    """Fills a list and drains it, in rounds that fit Redis's memory, each for a run's time."""

    name: str
    title: str
    size: int
    round_count: int
    push: Bar
    pop: Bar

    def measure(self, rig: Rig) -> list[Row]:
        ours: list[tuple[Run, Run]] = []
        theirs: list[tuple[Run, Run]] = []
        for _ in range(rig.repeats):
            with rig.started() as broker:
                ours.append(self._run(rig, broker))
            if not rig.is_koine_only:
                with rig.started(Redis) as broker:
                    theirs.append(self._run(rig, broker))
        return [
            _row(f"{verb}, {self.title}", bar, [it[i] for it in ours], [it[i] for it in theirs])
            for i, (verb, bar) in enumerate((("RPUSH", self.push), ("LPOP", self.pop)))
        ]

    def _run(self, rig: Rig, broker: Broker) -> tuple[Run, Run]:
        pushes, pops = Total(broker), Total(broker)
        while min(pushes.seconds, pops.seconds) < rig.seconds:
            pushes.add(self.round_count, "-t", "rpush", "-d", str(self.size))
            filled = _length(broker)
            pops.add(self.round_count, "-t", "lpop")
            if filled - _length(broker) < self.round_count:
                raise BenchError(f"{broker.name}: some pops found the list empty")
        return pushes.record(rig, f"{self.name} RPUSH"), pops.record(rig, f"{self.name} LPOP")


@dataclass(frozen=True)
class RemoveNearEnds:
    """A script pushes an element and five more at one end, and takes them out with LREM and LTRIM.

    A scan of the list would make that a thousand times slower on the long list than on the short.
    """

    name: str
    title: str
    long: int
    short: int
    rate_kept: Bar

    SCRIPT = """
        local push, count, first, last = unpack(ARGV)
        redis.call(push, KEYS[1], 'wanted', 1, 2, 3, 4, 5)
        assert(redis.call('LREM', KEYS[1], count, 'wanted') == 1)
        redis.call('LTRIM', KEYS[1], first, last)
    """
    ENDS = (("left", "LPUSH 1 5 -1"), ("right", "RPUSH -1 0 -6"))

    def measure(self, rig: Rig) -> list[Row]:
        rows = []
        for end, arguments in self.ENDS:
            long, short = (
                [self._run(rig, length, end, arguments) for _ in range(rig.repeats)]
                for length in (rig.scaled(self.long), self.short)
            )
            rows.append(_row(f"{self.title}: {end}", self.rate_kept, long, short))
        return rows

    def _run(self, rig: Rig, length: int, end: str, arguments: str) -> Run:
        with rig.started() as broker:
            Total(broker).add(length, "-t", "rpush", "-d", "16")
            removals = Total(broker)
            while removals.seconds < rig.seconds:
                removals.add(20_000, "EVAL", self.SCRIPT, "1", KEY, *arguments.split())
            return removals.record(rig, f"{self.name} {end} of {length:,}")
