"""Kafka's jars, and a real Kafka. The benchmark's modules provide both, in their own process."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from installing import ROOT, ConformanceError, call

BENCH = ROOT / "bench"
# Kafka waits 3 s before a group's first generation, and makes 50 partitions for commits.
QUICK_GROUPS = ("group.initial.rebalance.delay.ms=0", "offsets.topic.num.partitions=1")


def _evaluate(expression: str) -> str | list[str]:
    program = f"import json, kafka_install; print(json.dumps(kafka_install.{expression}))"
    return json.loads(call(sys.executable, "-c", program, cwd=BENCH))


VERSION = _evaluate("VERSION")


@cache
def java() -> tuple[str, ...]:
    """The start of a command for a short-lived client. The first call fetches the jars."""
    return (*_evaluate("java_with_kafka()"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


@contextmanager
def real_kafka(*arguments: str) -> Iterator[str]:
    """Gives its address."""
    command = [sys.executable, BENCH / "kafka_serve.py", *QUICK_GROUPS, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            if not (address := server.stdout.readline().strip()):
                raise ConformanceError("Kafka did not start")
            yield address
        finally:
            server.terminate()
