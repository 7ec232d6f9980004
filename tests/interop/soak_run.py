"""One broker, every door busy and clients being killed. It reports in lines of JSON."""

import argparse
import gc
import json
import os
import random
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from broker import Broker, wait_until
from door_clients import DOORS
from operator_api import Api
from service_bus_config import emulator_config, entity
from soak_clients import BULK, BULK_RATE, BULK_SIZE, Clients, clear_bulk, make_queues, queue_of
from soak_consumers import LEASE_SECONDS
from soak_crowd import Crowd, fork
from soak_judging import (
    Sample,
    Verdict,
    judge_crossing,
    judge_flatness,
    judge_idle,
    judge_messages,
    judge_work,
)
from soak_ledger import read_ledgers
from sqs_clients import Boto3, endpoint_of

# Unlike `retention`, `keep_for` frees only what every group has settled.
CONFIG = f"""
definitions = "Config.json"
[policies.logs]
pattern = '^({queue_of("Kafka")}|{queue_of("Pulsar")})$'
keep_for = "5s"
"""
DRAIN_PATIENCE_SECONDS = 60
BULK_SHARE_MIN = 0.25


def report(line):
    print(json.dumps(line), flush=True)


def configured_broker(directory):
    broker = Broker(directory, config=CONFIG)
    bus = entity(queue_of("ServiceBus"), LockDuration=f"PT{LEASE_SECONDS}S")
    (directory / "Config.json").write_text(emulator_config([bus]))
    return broker


def descriptors_of(broker):
    """What each one leads to."""
    targets = []
    for link in Path(f"/proc/{broker.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            targets.append(os.readlink(link))
    return targets


def take_sample(broker, seconds):
    disk = 0
    for path in broker.data_dir.rglob("*"):
        # Segments are renamed and removed meanwhile.
        with suppress(FileNotFoundError):
            disk += path.stat().st_blocks * 512
    return Sample(round(seconds, 1), broker.rss, len(descriptors_of(broker)), disk)


def kill_at_random(broker, crowd, names, seconds, seed):
    """Each victim stays dead until the next kill. Gives the samples, which are also saved."""
    chance = random.Random(seed)
    samples, began, due = [], time.monotonic(), 0
    with (broker.directory / "samples.csv").open("w", buffering=1) as file:
        print(*Sample._fields, sep=",", file=file)
        crowd.revive(names)
        while (due := due + chance.uniform(0.5, 1.5)) < seconds:
            time.sleep(max(0, began + due - time.monotonic()))
            samples.append(take_sample(broker, time.monotonic() - began))
            print(*samples[-1], sep=",", file=file)
            crowd.revive(names)
            crowd.kill([chance.choice(names)])
    return samples


def drain(broker, crowd, consumers):
    """Goes on for as long as the backlog shrinks."""
    api = Api(broker)
    least, deadline = float("inf"), None
    while True:
        crowd.revive(consumers)
        depths = {name: it["ready"] + it["in_flight"] for name, it in api.queues().items()}
        left = {name: depth for name, depth in depths.items() if depth}
        if (total := sum(left.values())) < least:
            least, deadline = total, time.monotonic() + DRAIN_PATIENCE_SECONDS
        if not left or time.monotonic() > deadline:
            return Verdict("every queue drained", not left, left)
        time.sleep(0.5)


def count_descriptors(broker):
    """The journal's come and go with its segments, so they are counted apart."""
    targets = descriptors_of(broker)
    journal = sum(it.startswith(str(broker.data_dir)) for it in targets)
    return {"journal": journal, "other": len(targets) - journal}


def await_idle(broker, idle):
    with suppress(AssertionError):
        wait_until(lambda: judge_idle(idle, count_descriptors(broker)).holds)
    return judge_idle(idle, count_descriptors(broker))


def judge_bulk(broker, crowd, seconds):
    count = Api(broker).queue(BULK)["counts"]["published"]
    holds = count >= BULK_SHARE_MIN * BULK_RATE * seconds and crowd.finished[BULK] > 0
    figures = {"bytes": count * BULK_SIZE, "whole_rounds": crowd.finished[BULK]}
    return Verdict(f"{BULK}: busy", holds, figures)


def judge_ledgers(ledgers, names, seconds):
    by_client = read_ledgers(ledgers)
    for name in names:
        if name != BULK:
            yield judge_work(name, by_client[name], seconds)
    events = [event for name in names if name != "poller" for event in by_client[name]]
    report({"totals": Counter(event.kind for event in events)})
    yield from judge_messages(events)
    yield judge_crossing({queue_of(door): door for door in DOORS}, events)


def soak(broker, seconds, seed):
    """Gives each verdict as it is reached."""
    idle = count_descriptors(broker)
    logs, ledgers = broker.directory / "clients", broker.directory / "ledgers"
    logs.mkdir()
    ledgers.mkdir()
    # boto3 reads its descriptions for its first client, and each fork inherits them.
    Boto3(endpoint_of(broker))
    # Or each fork's collector would touch, and so copy, all that was imported.
    gc.freeze()
    maker = fork(logs / "queues.log", make_queues, broker)
    maker.join()
    assert maker.exitcode == 0, f"the queues were not made: see {logs / 'queues.log'}"

    clients = Clients(broker, ledgers, seed)
    names = list(clients.roles)
    with closing(Crowd(clients.roles, logs)) as crowd:
        samples = kill_at_random(broker, crowd, names, seconds, seed)
        report({"kills": crowd.killed.total()})
        yield from judge_flatness(samples, seconds)
        crowd.kill(clients.publishers)
        clear_bulk(broker)
        yield drain(broker, crowd, clients.consumers)
    yield Verdict("no client failed", not crowd.failed, crowd.failed)
    yield await_idle(broker, idle)
    yield judge_bulk(broker, crowd, seconds)
    yield from judge_ledgers(ledgers, names, seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="a new one, for the data, logs and samples")
    parser.add_argument("--seconds", type=int, default=1200)
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 32))
    options = parser.parse_args()

    report({"seed": options.seed, "seconds": options.seconds})
    all_hold = True
    with closing(configured_broker(options.directory.resolve())) as broker:
        broker.start()
        before = os.times()
        for verdict in soak(broker, options.seconds, options.seed):
            report(verdict._asdict())
            all_hold &= verdict.holds
    # The broker and the clients have ended, so their time is among the children's.
    *cpu, elapsed = (now - then for now, then in zip(os.times(), before, strict=True))
    report({"cores": round(sum(cpu) / elapsed, 2)})
    return 0 if all_hold else 1


if __name__ == "__main__":
    raise SystemExit(main())
