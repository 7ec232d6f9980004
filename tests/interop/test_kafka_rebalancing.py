"""A group of processes under a steady load, while its members and the broker come and go."""

import json
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from broker import PATIENCE_SECONDS, wait_until
from kafka_confluent import bootstrap
from kafka_records import values

pytest_plugins = ["kafka_fixtures"]

TOPIC, PARTITIONS = "orders", 6


class Workers:
    """Runs kafka_worker.py, and follows the diary. A record's value is its due offset."""

    def __init__(self, address, diary):
        diary.touch()
        self._arguments = [Path(__file__).with_name("kafka_worker.py"), bootstrap(address), TOPIC]
        self._diary = diary.open("rb", buffering=0)
        self._unfinished = b""
        self._processes, self._shares, self._positions = {}, {}, {}
        self.taken = Counter()
        # For each partition, the first offset that nobody has read.
        self.reached = [0] * PARTITIONS

    def close(self):
        for name in list(self._processes):
            self.kill(name)
        self._diary.close()

    def start(self, name):
        command = [sys.executable, *self._arguments, name, self._diary.name]
        self._processes[name] = subprocess.Popen(command)

    def stop(self, name):
        self._processes[name].terminate()
        assert self._processes[name].wait(PATIENCE_SECONDS) == 0
        del self._processes[name]

    def kill(self, name):
        with self._processes.pop(name) as process:
            process.kill()

    def follow(self):
        *lines, self._unfinished = (self._unfinished + self._diary.read()).split(b"\n")
        for name, event, *details in map(json.loads, lines):
            if event == "share":
                self._shares[name], self._positions[name] = set(details[0]), {}
            else:
                self._check(name, *details)

    def _check(self, name, partition, offset, value):
        assert value == offset, f"partition {partition} is out of order"
        assert offset <= self.reached[partition], f"{name} skipped in partition {partition}"
        assert self._positions[name].get(partition, offset) == offset, f"{name} lost its place"
        self._positions[name][partition] = offset + 1
        self.reached[partition] = max(self.reached[partition], offset + 1)
        self.taken[name] += 1

    def forget_shares(self):
        self.follow()
        self._shares.clear()

    def are_sharing(self):
        """Each has an equal share, and has read from all of it."""
        shares = {name: self._shares.get(name, set()) for name in self._processes}
        return len(set().union(*shares.values())) == PARTITIONS and all(
            len(share) == PARTITIONS // len(shares) and share == self._positions[name].keys()
            for name, share in shares.items()
        )


class Load:
    def __init__(self, producer):
        self._producer = producer
        self.rounds = 0
        self.wrong = []

    def send_round(self):
        for partition in range(PARTITIONS):
            value = b"%d" % self.rounds
            self._producer.produce(TOPIC, value, partition=partition, on_delivery=self._on_delivery)
        self.rounds += 1
        self._producer.poll(0)

    def finish(self):
        assert self._producer.flush(PATIENCE_SECONDS) == 0
        assert self.wrong == []

    def _on_delivery(self, error, record):
        if error or record.offset() != int(record.value()):
            self.wrong.append((error, record.partition(), record.offset(), record.value()))


@pytest.fixture
def workers(broker, kafka_door, tmp_path):
    kafka_door.create(TOPIC, PARTITIONS)
    with closing(Workers(broker.address("kafka"), tmp_path / "diary")) as group:
        yield group


def test_no_record_is_lost_or_reordered_when_members_or_the_broker_die(
    broker, workers, kafka_producer, kafka_socket
):
    settings = {"enable.idempotence": True, "reconnect.backoff.max.ms": 200}
    load = Load(kafka_producer(broker.address("kafka"), settings))

    def load_until(predicate, what):
        def step():
            load.send_round()
            workers.follow()
            return predicate()

        wait_until(step, what)

    for name in "abc":
        workers.start(name)
        load_until(workers.are_sharing, f"{name} to get its share")
    workers.stop("a")
    load_until(workers.are_sharing, "the share of one that left to be taken over")
    assert workers.taken.total() == sum(workers.reached), "an orderly handover repeated records"

    workers.start("d")
    load_until(workers.are_sharing, "d to get its share")
    workers.kill("b")
    load_until(workers.are_sharing, "the share of one that was killed to be taken over")

    broker.keep_ports()
    load.send_round()
    broker.kill()
    load.send_round()
    broker.start()
    workers.forget_shares()
    workers.start("e")
    load_until(workers.are_sharing, "the group to form again")

    load.finish()
    ends = [load.rounds] * PARTITIONS
    wait_until(lambda: workers.follow() or workers.reached == ends, "the last records")
    for name in "cde":
        workers.stop(name)
    client = kafka_socket(broker.address("kafka"))
    for partition in range(PARTITIONS):
        assert values(client.read(TOPIC, partition)) == [b"%d" % n for n in range(load.rounds)]
        assert client.committed("workers", TOPIC, partition).committed_offset == load.rounds
