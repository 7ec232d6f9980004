"""Every door busy and clients being killed for a long time, and the verdicts on the broker."""

import fcntl
import json
import os
import socket
import struct
import sys

import scenarios
from broker import KOINE, Broker
from installing import ROOT, say
from suite import Suite, Tally, output_of

CHECK_COUNT = 30
SECONDS = 1200
# For making the queues, draining them and judging.
SECONDS_MORE_MAX = 900
SIOCSIFADDR = 0x8916


def add_loopback_address() -> None:
    """BlazingMQ's client resolves with AI_ADDRCONFIG, which fails if 127.0.0.1 is all there is."""
    request = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton("127.0.0.2"))
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFADDR, request)


def run(broker: Broker) -> Tally:
    # Only then is the network the run's own.
    if "--installed" in sys.argv:
        add_loopback_address()
    seconds = int(os.environ.get("SOAK_SECONDS", SECONDS))
    command = [ROOT / "build/venv/bin/python", ROOT / "tests/interop/soak_run.py"]
    command += [broker.directory, f"--seconds={seconds}"]
    if seed := os.environ.get("SOAK_SEED"):
        command.append(f"--seed={seed}")
    seconds_max = seconds + SECONDS_MORE_MAX
    output, status = output_of(command, broker.directory, {"KOINE": str(KOINE)}, seconds_max)
    tally = Tally()
    for line in map(json.loads, output.splitlines()):
        say(json.dumps(line))
        if "claim" in line:
            (tally.passed if line["holds"] else tally.failed).append(line["claim"])
    if status != 0 and not tally.failed:
        tally.failed.append(f"the run, with status {status}")
    return tally


SUITE = Suite(
    "soak",
    "One broker with every door busy and clients being killed: flat use, and no loss",
    CHECK_COUNT,
    scenarios.install,
    run,
)
