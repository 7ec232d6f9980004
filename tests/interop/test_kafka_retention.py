"""How long a topic keeps its records."""

import time

from amqp_pika import numbered
from broker import wait_until
from kafka_confluent import FROM_START, QUICK, payloads, take
from kafka_records import values
from kafka_socket import Code

pytest_plugins = ["kafka_fixtures"]

KILOBYTES = [value.ljust(1000) for value in numbered(100)]


def wait_for_start(client, topic, lowest, partition=0):
    wait_until(lambda: client.watermarks(topic, partition)[0] >= lowest, f"a start of {lowest}")


def test_records_go_at_their_age_and_not_before(kafka_door):
    topic, sent_at = kafka_door.create(configs={"retention.ms": 400}), time.monotonic()
    kafka_door.append(topic, b"a", b"b")
    wait_for_start(kafka_door, topic, 2)
    assert time.monotonic() - sent_at >= 0.39
    assert kafka_door.fetch(topic, 1).error_code == Code.OFFSET_OUT_OF_RANGE
    assert kafka_door.append(topic, b"c") == 2
    assert values(kafka_door.read(topic)) == [b"c"]


def test_age_outranks_a_group_that_lags(kafka_door):
    topic = kafka_door.create(configs={"retention.ms": 100})
    kafka_door.commit("slow", topic, 0)
    kafka_door.append(topic, b"a", b"b")
    wait_for_start(kafka_door, topic, 2)
    assert kafka_door.committed("slow", topic).committed_offset == 0


def test_records_go_on_ageing_after_a_restart(kafka_door, kafka_restart):
    brief = kafka_door.create(configs={"retention.ms": 300})
    endless = kafka_door.create(configs={"retention.ms": -1})
    for topic in (endless, brief):
        kafka_door.append(topic, b"a")
    client = kafka_restart()
    wait_for_start(client, brief, 1)
    assert values(client.read(endless)) == [b"a"]


def test_each_partition_keeps_its_newest_records_up_to_the_size(kafka_door, kafka_restart):
    topic = kafka_door.create(partitions=2, configs={"retention.bytes": 10_000})
    kafka_door.append(topic, *KILOBYTES[:8], partition=1)
    for at in range(0, 100, 5):
        kafka_door.append(topic, *KILOBYTES[at : at + 5])
    wait_for_start(kafka_door, topic, 90)
    client = kafka_restart()
    wait_for_start(client, topic, 90)
    assert values(client.read(topic)) == KILOBYTES[90:]
    assert values(client.read(topic, 1)) == KILOBYTES[:8]


def test_a_group_that_was_overtaken_starts_at_what_is_left(kafka_door, kafka_consumer):
    topic = kafka_door.create(configs={"retention.bytes": 10_000})
    kafka_door.commit("slow", topic, 0)
    kafka_door.append(topic, *KILOBYTES)
    wait_for_start(kafka_door, topic, 90)
    consumer = kafka_consumer(kafka_door.address, "slow", FROM_START | QUICK)
    consumer.subscribe([topic])
    assert payloads(take(consumer, 10)) == KILOBYTES[90:]


def test_a_lowered_retention_takes_what_is_already_there(kafka_door):
    by_age, by_size = kafka_door.create(), kafka_door.create()
    for topic, change in ((by_age, {"retention.ms": 100}), (by_size, {"retention.bytes": 10_000})):
        kafka_door.append(topic, *KILOBYTES)
        assert kafka_door.change_configs(topic, change).error_code == Code.NONE
    wait_for_start(kafka_door, by_age, 100)
    wait_for_start(kafka_door, by_size, 90)
    assert values(kafka_door.read(by_size)) == KILOBYTES[90:]


def test_a_commit_frees_nothing_within_the_retention(kafka_door, kafka_restart):
    topic = kafka_door.create()
    kafka_door.append(topic, b"a", b"b")
    assert kafka_door.commit("done", topic, 2) == Code.NONE
    assert values(kafka_restart().read(topic)) == [b"a", b"b"]
