"""The kinds of workload that measure Koine alone: deep backlogs, crowds and disk use."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import usage
from broker import Broker
from comparisons import median_rate
from load import Run
from outcome import Bar, Figure, Row, absolute_row, at_most, median_of, ratio_row
from rig import Rig

# Freeing the disk may lag the last acknowledgement by this long.
COMPACTION_SECONDS = 3


def _peak_mib(broker: Broker) -> float:
    return usage.peak_resident_bytes(broker.pid) / usage.MIB


@dataclass(frozen=True)
class Recovery:
    peak_mib: float
    ready_ms: float
    drain: Run


@dataclass(frozen=True)
class Backlog:
    """Fills queues, kills the broker, starts it again and drains them: deep, and less deep."""

    name: str
    title: str
    arguments: str
    deep_count: int
    shallow_count: int
    memory: Bar
    ready: Bar
    drain: Bar

    def measure(self, rig: Rig) -> list[Row]:
        deep_count, shallow_count = rig.scaled(self.deep_count), rig.scaled(self.shallow_count)
        hot = [self._run_hot(rig) for _ in range(rig.repeats)]
        deep = [self._recover(rig, deep_count) for _ in range(rig.repeats)]
        shallow = [self._recover(rig, shallow_count) for _ in range(rig.repeats)]

        linear = at_most(deep_count / shallow_count)
        growth = f"{self.title}: {deep_count:,} against {shallow_count:,}"
        return [
            *self._rows(deep_count, deep, hot),
            *self._rows(shallow_count, shallow, hot),
            ratio_row(f"{growth}, peak memory", linear, self._peak(deep), self._peak(shallow)),
            ratio_row(f"{growth}, time to ready", linear, self._ready(deep), self._ready(shallow)),
        ]

    def _run_hot(self, rig: Rig) -> Run:
        with rig.started() as broker:
            return rig.timed_load(broker, f"{self.name}, hot", self.arguments)

    def _recover(self, rig: Rig, count: int) -> Recovery:
        backlog = f"{self.arguments} --queue backlog --count {count}"
        with rig.started() as broker:
            rig.load(broker, f"{self.name}, fill {count:,}", f"{backlog} --publish-only")
            filling_mib = _peak_mib(broker)
            broker.kill()
            broker.start()
            drain = rig.load(broker, f"{self.name}, drain {count:,}", f"{backlog} --consume-only")
            return Recovery(max(filling_mib, _peak_mib(broker)), 1000 * broker.ready_seconds, drain)

    def _rows(self, count: int, recoveries: Sequence[Recovery], hot: Sequence[Run]) -> list[Row]:
        title = f"{self.title}: {count:,} queued"
        drains = [recovery.drain for recovery in recoveries]
        return [
            absolute_row(f"{title}, peak memory", self.memory, self._peak(recoveries)),
            absolute_row(f"{title}, ready after kill -9", self.ready, self._ready(recoveries)),
            ratio_row(
                f"{title}, drain against hot rate",
                self.drain,
                median_rate(drains),
                median_rate(hot),
                [*drains, *hot],
            ),
        ]

    @staticmethod
    def _peak(recoveries: Sequence[Recovery]) -> Figure | None:
        return median_of((recovery.peak_mib for recovery in recoveries), "MiB")

    @staticmethod
    def _ready(recoveries: Sequence[Recovery]) -> Figure | None:
        return median_of((recovery.ready_ms for recovery in recoveries), "ms")


@dataclass(frozen=True)
class Crowd:
    """One busy queue, alone and then among idle queues and connections."""

    name: str
    title: str
    arguments: str
    queues: int
    connections: int
    memory: Bar
    rate_kept: Bar

    def measure(self, rig: Rig) -> list[Row]:
        queues, connections = rig.scaled(self.queues), rig.scaled(self.connections)
        crowd = f"{self.arguments} --idle-queues {queues} --idle-connections {connections}"
        alone: list[Run] = []
        crowded: list[Run] = []
        peaks_mib: list[float] = []
        for _ in range(rig.repeats):
            with rig.started() as broker:
                alone.append(rig.timed_load(broker, f"{self.name}, alone", self.arguments))
            with rig.started() as broker:
                crowded.append(rig.timed_load(broker, self.name, crowd))
                peaks_mib.append(_peak_mib(broker))

        title = f"{self.title}: {queues:,} idle queues and {connections:,} idle connections"
        return [
            absolute_row(f"{title}, peak memory", self.memory, median_of(peaks_mib, "MiB")),
            ratio_row(
                f"{title}, rate against none",
                self.rate_kept,
                median_rate(crowded),
                median_rate(alone),
                crowded + alone,
            ),
        ]


@dataclass(frozen=True)
class RateKept:
    """How much of its rate a load keeps when something is added to it."""

    name: str
    title: str
    arguments: str
    addition: str
    bar: Bar

    def measure(self, rig: Rig) -> list[Row]:
        plain: list[Run] = []
        burdened: list[Run] = []
        for _ in range(rig.repeats):
            with rig.started() as broker:
                plain.append(rig.timed_load(broker, f"{self.name}, without", self.arguments))
            with rig.started() as broker:
                arguments = f"{self.arguments} {self.addition}"
                burdened.append(rig.timed_load(broker, self.name, arguments))
        rates = median_rate(burdened), median_rate(plain)
        return [ratio_row(self.title, self.bar, *rates, burdened + plain)]


@dataclass(frozen=True)
class Stragglers:
    """Much traffic through one queue, while another keeps a few messages from all through it."""

    name: str
    title: str
    size: int
    total_bytes: int
    keep_every: int
    disk: Bar

    def measure(self, rig: Rig) -> list[Row]:
        count = max(self.keep_every, rig.scaled(self.total_bytes // self.size))
        sizes_mib = [self._final_size_mib(rig, count) for _ in range(rig.repeats)]
        passed = Figure(count * self.size / usage.GIB, "GiB")
        title = f"{self.title}: {passed} passed, 1 in {self.keep_every:,} kept, data directory"
        return [absolute_row(title, self.disk, median_of(sizes_mib, "MiB"))]

    def _final_size_mib(self, rig: Rig, count: int) -> float:
        traffic = f"--queue busy --count {count} --keep-every {self.keep_every}"
        kept = f"--queue busy.kept --count {count // self.keep_every} --consume-only"
        with rig.started() as broker:
            rig.load(broker, self.name, f"--size {self.size} {traffic}")
            time.sleep(COMPACTION_SECONDS)
            size_mib = usage.disk_bytes(broker.data_directory) / usage.MIB
            # A small directory counts only if the kept messages are still in it.
            rig.load(broker, f"{self.name}, read the kept", f"--size {self.size} {kept}")
            return size_mib
