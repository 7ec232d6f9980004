"""Runs differential.py, which needs pika and a RabbitMQ of its own, and counts its verdicts."""

import re
import sys

from broker import KOINE, Broker
from installing import HERE, ROOT, WORK, ConformanceError, call, installing, is_installed
from suite import Suite, Tally, output_of

SEEDS = 20
HOME = WORK / "differential"
PYTHON = HOME / "venv/bin/python"
PREFIX_FILE = HOME / "rabbitmq-prefix"

# The benchmark's modules have names that clash with the harness's, so they get their own process.
FETCH_RABBITMQ = "import rabbitmq_install; print(rabbitmq_install.fetch().erlang.parents[1])"
VERDICT = re.compile(r"^(PASS|FAIL) (\S+)$", re.MULTILINE)


def install() -> None:
    if is_installed(HOME):
        return
    with installing(HOME):
        call(sys.executable, "-m", "venv", HOME / "venv")
        call(PYTHON, "-m", "pip", "install", "-c", ROOT / "tests/interop/requirements.txt", "pika")
        PREFIX_FILE.write_text(call(PYTHON, "-c", FETCH_RABBITMQ, cwd=ROOT / "bench").strip())


def run(broker: Broker) -> Tally:
    options = [f"--rabbitmq={PREFIX_FILE.read_text()}", f"--koine={KOINE}", f"--seeds={SEEDS}"]
    output, _ = output_of([PYTHON, HERE / "differential.py", *options], broker.directory)
    tally = Tally()
    for verdict, name in VERDICT.findall(output):
        (tally.passed if verdict == "PASS" else tally.failed).append(name)
    if len(tally.passed) + len(tally.failed) != 1 + SEEDS:
        raise ConformanceError(f"it did not finish: see {broker.directory / 'suite.err'}")
    return tally


SUITE = Suite(
    "differential",
    f"Koine beside RabbitMQ 4: a sweep of arguments, and {SEEDS} random sequences",
    bar=1 + SEEDS,
    install=install,
    run=run,
)
