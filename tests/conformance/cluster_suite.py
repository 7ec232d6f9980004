"""Random faults in a cluster under traffic, and the checker's verdict on what clients were told."""

import json
import os

import scenarios
from broker import KOINE, Broker
from installing import ROOT, say
from suite import Suite, Tally, output_of

FAULT_COUNT = 100
CHECK_COUNT = 7
SECONDS_MAX = 3600


def run(broker: Broker) -> Tally:
    command = [ROOT / "build/venv/bin/python", ROOT / "tests/interop/fault_run.py"]
    command += [broker.directory, f"--faults={FAULT_COUNT}"]
    if seed := os.environ.get("FAULT_SEED"):
        command.append(f"--seed={seed}")
    output, status = output_of(command, broker.directory, {"KOINE": str(KOINE)}, SECONDS_MAX)
    tally = Tally()
    for line in map(json.loads, output.splitlines()):
        if "fault" in line:
            tally.passed.append(f"progress after {line['fault']}")
        elif "breach" in line:
            (tally.failed if line["count"] else tally.passed).append(f"never: {line['breach']}")
        else:
            say(json.dumps(line))
    if status != 0 and not tally.failed:
        tally.failed.append(f"the run, with status {status}")
    return tally


SUITE = Suite(
    "cluster-faults",
    f"Three brokers on PostgreSQL: progress after {FAULT_COUNT} random faults, and "
    f"{CHECK_COUNT} checks of the history",
    FAULT_COUNT + CHECK_COUNT,
    scenarios.install,
    run,
)
