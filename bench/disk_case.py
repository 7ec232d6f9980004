"""Koine's durable rate beside that of a loop which only writes and syncs batches of its size."""

import mmap
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from broker import LOOPBACK, Broker
from outcome import Row, Verdict, median_of
from rig import Rig
from usage import MIB
from workspace import say

BLOCK_SIZE = 4096
FILE_SIZE = 256 * MIB


def mean_batch_size(broker: Broker) -> int:
    connection = HTTPConnection(LOOPBACK, broker.http_port)
    connection.request("GET", "/metrics")
    metrics = connection.getresponse().read().decode()
    connection.close()
    totals = dict(re.findall(r"^koine_(commit\w+)_total\S* (\S+)$", metrics, re.MULTILINE))
    return round(float(totals["committed_bytes"]) / float(totals["commits"]))


def write_and_sync(path: Path, flags: int, batch_size: int, seconds: float) -> float:
    """Bytes a second, round and round a file that has been written once, as Koine's have."""
    file = os.open(path, os.O_WRONLY | os.O_CREAT | flags)
    # Direct writes need whole blocks of aligned memory, which a mapping is.
    with mmap.mmap(-1, -(-batch_size // BLOCK_SIZE) * BLOCK_SIZE) as batch:
        batch.write(os.urandom(len(batch)))
        places = range(0, FILE_SIZE, len(batch))
        for place in places:
            os.pwrite(file, batch, place)
        os.fsync(file)
        count, started = 0, time.monotonic()
        while (elapsed := time.monotonic() - started) < seconds:
            os.pwrite(file, batch, places[count % len(places)])
            os.fdatasync(file)
            count += 1
    os.close(file)
    path.unlink()
    return count * batch_size / elapsed


@dataclass(frozen=True)
class Pair:
    batch_size: int
    koine: float
    cached: float
    direct: float


@dataclass(frozen=True)
class BesideBareLoop:
    """It has no bar: it shows how much of the rate that the disk allows is reached."""

    name: str
    title: str
    arguments: str
    size: int

    def measure(self, rig: Rig) -> list[Row]:
        pairs = [self._run_both(rig) for _ in range(rig.repeats)]
        batch = median_of((pair.batch_size / 1024 for pair in pairs), "KiB")

        def row(way: str, rate_of: Callable[[Pair], float]) -> Row:
            return Row(
                f"{self.title}, against a bare loop that writes {batch} {way}",
                Verdict.NOT_JUDGED,
                figure=median_of((pair.koine for pair in pairs), "msg/s"),
                reference=median_of(map(rate_of, pairs), "msg/s"),
            )

        return [
            row("through the page cache", lambda pair: pair.cached),
            row("past it", lambda pair: pair.direct),
        ]

    def _run_both(self, rig: Rig) -> Pair:
        with rig.started() as broker:
            run = rig.timed_load(broker, self.name, f"{self.arguments} --size {self.size}")
            batch_size = mean_batch_size(broker)
            broker.stop()
            say(f"{self.name}: writing and syncing {batch_size:,} bytes at a time")
            cached, direct = (
                write_and_sync(broker.directory / "bare", flags, batch_size, rig.seconds)
                for flags in (0, os.O_DIRECT)
            )
        return Pair(batch_size, run.rate, cached / self.size, direct / self.size)
