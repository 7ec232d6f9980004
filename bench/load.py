"""One run of a load generator, with the CPU that both sides spent on it."""

import json
import subprocess
import time
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import usage
from broker import Broker
from workspace import KOINE, BenchError

SAMPLE_SECONDS = 0.1
# The generator has one thread, so this close to a whole core it may be what limits the rate.
CLIENT_BOUND_CORES = 0.9
# A broker may take long over thousands of declarations, or over deleting them.
ANSWER_SECONDS_MAX = 120

CpuSample = tuple[float, float]
"""The time since the epoch, and the CPU seconds used by then."""


@dataclass(frozen=True)
class Run:
    label: str
    broker: str
    seconds: float
    rate: float
    delivery_p99_ms: float | None
    broker_cores: float
    client_cores: float

    @property
    def client_bound(self) -> bool:
        return self.client_cores >= CLIENT_BOUND_CORES


def run_load(broker: Broker, url: str, label: str, arguments: Sequence[str]) -> Run:
    options = ["--json", "--quiet", f"--timeout={ANSWER_SECONDS_MAX}", *arguments]
    return run_generator(broker, label, [KOINE, "bench", url, *options])


def run_generator(broker: Broker, label: str, command: Sequence[str | Path]) -> Run:
    """The command reports as `koine bench --json` does. It may leave out latency and broker."""
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as client:
        try:
            samples = _sample_cpu(broker.pid, client)
            output, errors = client.communicate()
        finally:
            client.kill()
    broker.check_alive()
    if client.returncode != 0:
        raise BenchError(f"{broker.name}: {errors.strip() or f'status {client.returncode}'}")

    result = json.loads(output)
    seconds = result["seconds"]
    started = result["started_at_unix_ms"] / 1000
    latency = result.get("delivery_latency_ms")
    return Run(
        label=label,
        broker=result.get("broker") or broker.name,
        seconds=seconds,
        rate=result["messages_per_second"],
        delivery_p99_ms=latency["p99"] if latency else None,
        broker_cores=(_cpu_at(samples, started + seconds) - _cpu_at(samples, started)) / seconds,
        client_cores=result["cpu_seconds"] / seconds,
    )


def _sample_cpu(pid: int, client: subprocess.Popen[str]) -> list[CpuSample]:
    """Samples until the client ends, so that its setting up can be left out afterwards."""
    samples: list[CpuSample] = []
    while True:
        ended = client.poll() is not None
        # A broker that has died is reported by the caller, with its log.
        with suppress(OSError):
            samples.append((time.time(), usage.cpu_seconds(pid)))
        if ended:
            return samples
        time.sleep(SAMPLE_SECONDS)


def _cpu_at(samples: Sequence[CpuSample], moment: float) -> float:
    after = bisect_left(samples, moment, key=lambda sample: sample[0])
    if after in (0, len(samples)):
        return samples[min(after, len(samples) - 1)][1]
    (start, cpu_start), (end, cpu_end) = samples[after - 1], samples[after]
    return cpu_start + (cpu_end - cpu_start) * (moment - start) / (end - start)
