"""The workloads of the C++ SDK, beside BabelQueue's published Python SDK."""

import json
import subprocess
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from broker import Broker
from comparisons import median_rate
from load import Run, run_generator
from outcome import Bar, Row, median_of, ratio_row
from rabbitmq_broker import RabbitMQ
from rig import Rig
from workspace import KOINE, ROOT, BenchError, say

URN = "urn:babel:orders:created"
ORDER = {"order_id": 1042, "amount": 99.9, "currency": "USD"}
# More than either worker takes in a second, so that the queue lasts for the run.
BACKLOG_PER_SECOND = 100_000


@cache
def load_programs() -> dict[str, list[str | Path]]:
    script = "source scripts/lib/presets.sh && set_up_test && build_preset release --target $0"
    if subprocess.call(["bash", "-c", script, "koine_sdk_load"], cwd=ROOT) != 0:
        raise BenchError("could not build the SDK's load program")
    return {
        "C++": [ROOT / "build/release/koine_sdk_load"],
        "Python": [ROOT / "build/venv/bin/python", Path(__file__).with_name("sdk_load.py")],
    }


def output_of(command: list[str | Path], stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BenchError(done.stderr.strip())
    return done.stdout


@dataclass(frozen=True)
class Codec:
    name: str
    title: str
    bar: Bar

    def measure(self, rig: Rig) -> list[Row]:
        meta = {"id": "f1e2d3c4-b5a6-4789-90ab-cdef01234567", "queue": "orders", "lang": "php"}
        job = {"job": URN, "trace_id": "7b3f9c2a-e41d-4f88-9b2a-1c0d5e6f7a8b", "data": ORDER}
        more = {"meta": {**meta, "schema_version": 1, "created_at": 1749132727000}, "attempts": 0}
        body = json.dumps({**job, **more}, separators=(",", ":"))
        return [self._compare(rig, verb, body) for verb in ("encode", "decode")]

    def _compare(self, rig: Rig, verb: str, body: str) -> Row:
        rates: dict[str, list[float]] = {side: [] for side in load_programs()}
        for _ in range(rig.repeats):
            for side, program in load_programs().items():
                report = json.loads(output_of([*program, verb, str(rig.seconds), body]))
                rates[side].append(report["messages_per_second"])
                say(f"{self.name} {verb}: {side}: {rates[side][-1]:,.0f} a second")
        ours, theirs = (median_of(side, "/s") for side in rates.values())
        return ratio_row(f"{self.title}: {verb} {len(body)} B", self.bar, ours, theirs)


@dataclass(frozen=True)
class WorkerOnRabbitMq:
    """One handler that does nothing. The client is what is measured, so it may be the limit."""

    name: str
    title: str
    bar: Bar

    def measure(self, rig: Rig) -> list[Row]:
        if rig.rabbitmq is None:
            return [ratio_row(self.title, self.bar, None, None)]
        runs: dict[str, list[Run]] = {side: [] for side in load_programs()}
        for _ in range(rig.repeats):
            with rig.started(partial(RabbitMQ, rig.rabbitmq)) as broker:
                lines = f"{json.dumps(ORDER)}\n" * round(BACKLOG_PER_SECOND * rig.seconds)
                output_of([KOINE, "send", broker.url, "--queue=orders", f"--urn={URN}"], lines)
                # Python goes first, as it leaves nearly all for the other.
                for side in reversed(runs):
                    runs[side].append(self._work(rig, broker, side))
        ours, theirs = map(median_rate, runs.values())
        return [ratio_row(self.title, self.bar, ours, theirs)]

    def _work(self, rig: Rig, broker: Broker, side: str) -> Run:
        command = [*load_programs()[side], "work", str(rig.seconds), broker.url, "orders"]
        run = run_generator(broker, f"{self.name}, {side}", command)
        say(f"{run.label}: {run.rate:,.0f} jobs/s for {run.seconds:.1f} s")
        rig.runs.append(run)
        return run
