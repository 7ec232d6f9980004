"""Traffic through a row of faults. As a program, it reports in lines of JSON."""

import argparse
import json
import random
import time
from contextlib import closing
from pathlib import Path

from fault_rig import FAULTS, HOSTS, fault_rig
from history import Breach, Kind, check
from recorded_traffic import Traffic

FINDINGS_SHOWN = 10


def run(rig, faults, seed, report=print):
    """Gives the checker's findings. Fails unless every client makes progress after each fault."""
    chance = random.Random(seed)
    with closing(Traffic(rig.cluster.brokers, HOSTS, rig.history, seed)) as traffic:
        traffic.await_progress()
        for fault in faults:
            host = chance.choice(HOSTS)
            began = time.monotonic()
            rig.history.add(Kind.FAULT, host, fault.__name__.encode())
            fault(rig, host)
            rig.await_health()
            traffic.await_progress()
            seconds = round(time.monotonic() - began, 1)
            report({"fault": fault.__name__, "host": host, "seconds": seconds})
        rig.kill_all()
        traffic.await_progress()
        traffic.drain()
    return check(rig.history.events)


def assert_promises_hold(directory, faults):
    with fault_rig(directory) as rig:
        try:
            findings = run(rig, faults, seed=1)
        finally:
            print(rig.history.totals(), rig.cluster.logs())
    assert not findings, findings[:FINDINGS_SHOWN]
    assert rig.history.totals()[Kind.REFUSED] > 0, "no refusal was there to check"
    assert any(event.offset for event in rig.history.events), "no offset was there to check"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="for the brokers' logs and the history")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 32))
    options = parser.parse_args()

    def report(line):
        print(json.dumps(line), flush=True)

    report({"seed": options.seed})
    faults = random.Random(options.seed).choices(FAULTS, k=options.faults)
    with fault_rig(options.directory.absolute()) as rig:
        findings = run(rig, faults, options.seed, report)
    for breach in Breach:
        found = [f"{it.message} in {it.queue}" for it in findings if it.breach == breach]
        report({"breach": breach, "count": len(found), "first": found[:FINDINGS_SHOWN]})
    report({"totals": rig.history.totals()})
    return 1 if findings else 0


if __name__ == "__main__":
    raise SystemExit(main())
