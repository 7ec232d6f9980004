"""Runs kafka-tools' verifiable producer and consumers through rebalances, and judges their JSON."""

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import kafka_peer
from broker import wait_until
from installing import call
from suite import Tally

PARTITIONS = 6
RECORDS_PER_SECOND = 200
# Each member must get this many records between one change of the group and the next.
RECORDS_PER_STAGE = 100
PATIENCE_SECONDS = 90
TOOLS = "org.apache.kafka.tools"
ASSIGNORS = ("RangeAssignor", "CooperativeStickyAssignor")

# A partition, an offset in it, and the value there.
Record = tuple[int, int, int]


@dataclass(frozen=True)
class Tool:
    process: subprocess.Popen[bytes]
    output: Path

    def events(self, *names: str) -> list[dict]:
        # What follows the last newline is still being written.
        lines = self.output.read_text().split("\n")[:-1]
        return [event for event in map(json.loads, lines) if event["name"] in names]

    def records(self) -> list[Record]:
        events = self.events("producer_send_success", "record_data")
        return [(it["partition"], it["offset"], int(it["value"])) for it in events]

    def committed(self) -> dict[int, int]:
        commits = [event for event in self.events("offsets_committed") if event["success"]]
        return {it["partition"]: it["offset"] for event in commits for it in event["offsets"]}

    def owned(self) -> set[int]:
        owned: set[int] = set()
        for event in self.events("partitions_assigned", "partitions_revoked"):
            named = {it["partition"] for it in event["partitions"]}
            owned = owned | named if event["name"] == "partitions_assigned" else owned - named
        return owned

    def stop(self) -> None:
        self.process.terminate()
        wait_until(lambda: self.process.poll() is not None, "a tool to end", PATIENCE_SECONDS)


@contextmanager
def running(output: Path, tool: str, *options: str) -> Iterator[Tool]:
    command = [*kafka_peer.java(), f"{TOOLS}.{tool}", *options]
    with (
        output.open("w") as events,
        output.with_suffix(".err").open("w") as errors,
        subprocess.Popen(command, stdout=events, stderr=errors) as process,
    ):
        try:
            yield Tool(process, output)
        finally:
            process.kill()


def await_sharing(*members: Tool) -> None:
    """Returns once the members have equal shares, and each has gone on reading."""

    def is_shared() -> bool:
        shares = [member.owned() for member in members]
        is_even = all(len(share) == PARTITIONS // len(members) for share in shares)
        return is_even and len(set().union(*shares)) == PARTITIONS

    wait_until(is_shared, f"{len(members)} members to share the topic", PATIENCE_SECONDS)
    goals = [(member, len(member.records()) + RECORDS_PER_STAGE) for member in members]
    wait_until(
        lambda: all(len(member.records()) >= goal for member, goal in goals),
        "every member to read on",
        PATIENCE_SECONDS,
    )


def rebalance_under_load(bootstrap: str, assignor: str, directory: Path) -> list[Tool]:
    """A second consumer joins the first, which then leaves. Returns the producer and those two."""
    topic = ["--bootstrap-server", bootstrap, "--topic", assignor]
    creation = ["--create", "--partitions", str(PARTITIONS)]
    call(*kafka_peer.java(), f"{TOOLS}.TopicCommand", *topic, *creation)
    strategy = f"org.apache.kafka.clients.consumer.{assignor}"
    member = ["--group-id", assignor, "--assignment-strategy", strategy, "--verbose"]
    pace = ["--throughput", str(RECORDS_PER_SECOND), "--repeating-keys", "60"]
    with ExitStack() as tools:

        def start(name: str, tool: str, options: list[str]) -> Tool:
            output = directory / f"{assignor}-{name}.json"
            return tools.enter_context(running(output, tool, *topic, *options))

        producer = start("producer", "VerifiableProducer", pace)
        first = start("first", "VerifiableConsumer", member)
        await_sharing(first)
        second = start("second", "VerifiableConsumer", member)
        await_sharing(first, second)
        first.stop()
        await_sharing(second)
        producer.stop()
        acked = set(producer.records())
        # A record that never comes is for the verdicts to report.
        with suppress(AssertionError):
            wait_until(lambda: acked <= {*first.records(), *second.records()})
        second.stop()
    return [producer, first, second]


def by_partition(records: list[Record]) -> dict[int, list[Record]]:
    partitions = defaultdict(list)
    for record in records:
        partitions[record[0]].append(record)
    return partitions


def verdicts(producer: Tool, first: Tool, second: Tool) -> dict[str, bool]:
    acked = producer.records()
    logs = by_partition(acked)
    read = [by_partition(consumer.records()) for consumer in (first, second)]
    handed_over = first.committed()
    return {
        "every record is acked": (
            [it["sent"] for it in producer.events("tool_data")] == [len(acked)]
        ),
        "offsets follow the order of sending, without gaps": all(
            [it[1] for it in sorted(log, key=lambda it: it[2])] == list(range(len(log)))
            for log in logs.values()
        ),
        "every acked record is consumed": {*first.records(), *second.records()} == set(acked),
        # One whose commit a rebalance refused does come again.
        "no committed record comes again": all(
            offset >= handed_over.get(partition, 0) for partition, offset, _ in second.records()
        ),
        "each consumer reads a partition in order": all(
            records == sorted(set(records))
            for partitions in read
            for records in partitions.values()
        ),
        "the commits reach the end": (
            handed_over | second.committed()
            == {partition: len(log) for partition, log in logs.items()}
        ),
    }


def run(bootstrap: str, directory: Path) -> Tally:
    tally = Tally()
    for assignor in ASSIGNORS:
        for title, holds in verdicts(*rebalance_under_load(bootstrap, assignor, directory)).items():
            (tally.passed if holds else tally.failed).append(f"{assignor}: {title}")
    return tally
