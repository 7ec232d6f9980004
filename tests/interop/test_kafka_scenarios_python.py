"""kafka-python's producer, which is idempotent by default, its consumer and its admin client."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from threading import Event

import pytest
from kafka import (
    KafkaAdminClient,
    KafkaConsumer,
    KafkaProducer,
    OffsetAndMetadata,
    TopicPartition,
    errors,
)
from kafka.admin import ConfigResource

from amqp_pika import numbered
from broker import PATIENCE_SECONDS, wait_until
from kafka_confluent import bootstrap
from kafka_records import CODECS, Record, now_ms, values
from kafka_socket import only, unique

pytest_plugins = ["kafka_fixtures"]


@pytest.fixture
def topic(kafka_topic):
    return kafka_topic


@pytest.fixture
def connect(kafka_address):
    """`connect(kind, *topics, **settings)` returns a client of that class."""
    with ExitStack() as cleanup:

        def make(kind, *topics, **settings):
            client = kind(*topics, bootstrap_servers=bootstrap(kafka_address), **settings)
            return cleanup.enter_context(closing(client))

        yield make


@pytest.fixture
def assigned(connect):
    def assign(topic, **settings):
        consumer = connect(KafkaConsumer, **{"auto_offset_reset": "earliest"} | settings)
        consumer.assign([TopicPartition(topic, 0)])
        return consumer

    return assign


def take(consumer, count):
    records = []

    def poll():
        for found in consumer.poll(100, count - len(records)).values():
            records.extend(found)
        return len(records) == count

    wait_until(poll, f"{count} records")
    return records


def stored(futures):
    return [future.get(PATIENCE_SECONDS) for future in list(futures)]


def test_a_record_keeps_its_key_value_headers_and_time(topic, connect, assigned):
    producer, now = connect(KafkaProducer), now_ms()
    sent = [
        (b"v", b"k", [("a", b"1"), ("a", b"2"), ("empty", b"")], now),
        (None, b"tombstone", [], now - 5000),
        (b"", None, [], now + 5000),
    ]
    reports = stored(producer.send(topic, *it[:3], timestamp_ms=it[3]) for it in sent)
    assert [it.offset for it in reports] == [0, 1, 2]
    found = take(assigned(topic), 3)
    assert [(it.value, it.key, it.headers, it.timestamp) for it in found] == sent


@pytest.mark.parametrize(
    "settings",
    [{"compression_type": codec} for codec in CODECS]
    + [{"acks": acks, "enable_idempotence": False} for acks in (0, 1)],
    ids=lambda it: "{}={}".format(*next(iter(it.items()))),
)
def test_a_producers_settings_change_nothing_that_is_read(kafka, topic, connect, settings):
    producer, sent = connect(KafkaProducer, **settings), [it * 50 for it in numbered(200)]
    stored(producer.send(topic, value) for value in sent)
    wait_until(lambda: kafka.watermarks(topic) == (0, 200), "all records")
    assert values(kafka.read(topic)) == sent


def test_a_producer_creates_its_topic(connect):
    producer, topic = connect(KafkaProducer), unique("t")
    assert [it.offset for it in stored(producer.send(topic, b"x") for _ in range(2))] == [0, 1]
    assert producer.partitions_for(topic) == {0}


def test_a_record_above_max_message_bytes_is_refused(kafka, connect):
    topic, producer = kafka.create(configs={"max.message.bytes": 1000}), connect(KafkaProducer)
    stored([producer.send(topic, b"before")])
    with pytest.raises(errors.MessageSizeTooLargeError):
        stored([producer.send(topic, b"x" * 2000)])
    assert values(kafka.read(topic)) == [b"before"]


def test_offsets_are_found_by_place_and_by_time(kafka, topic, connect):
    consumer, partition, now = connect(KafkaConsumer), TopicPartition(topic, 0), now_ms()
    kafka.append(topic, *(Record(b"x", timestamp=now + shift) for shift in (-900, 500, -300)))
    assert consumer.beginning_offsets([partition]) == {partition: 0}
    assert consumer.end_offsets([partition]) == {partition: 3}
    assert consumer.offsets_for_times({partition: now - 300})[partition][:2] == (1, now + 500)
    assert consumer.offsets_for_times({partition: now + 501}) == {partition: None}


def test_a_seek_lands_inside_a_batch_or_out_of_range(kafka, topic, assigned):
    kafka.append(topic, *numbered(10))
    consumer, partition = assigned(topic, auto_offset_reset="none"), TopicPartition(topic, 0)
    consumer.seek(partition, 7)
    assert values(take(consumer, 3)) == [b"7", b"8", b"9"]
    consumer.seek(partition, 11)
    with pytest.raises(errors.OffsetOutOfRangeError):
        take(consumer, 1)


def test_a_group_goes_on_from_its_commit(kafka, topic, kafka_group, connect):
    kafka.append(topic, *numbered(5))
    first = connect(KafkaConsumer, topic, group_id=kafka_group, auto_offset_reset="earliest")
    assert values(take(first, 2)) == [b"0", b"1"]
    first.close()
    second = connect(KafkaConsumer, topic, group_id=kafka_group)
    assert values(take(second, 3)) == [b"2", b"3", b"4"]
    partition = TopicPartition(topic, 0)
    second.commit({partition: OffsetAndMetadata(1, "back", -1)})
    assert second.committed(partition, metadata=True)[:2] == (1, "back")


def test_members_share_the_partitions_and_take_over(kafka, kafka_group):
    topic, shares, stops = kafka.create(partitions=4), [set(), set()], [Event(), Event()]
    settings = {"bootstrap_servers": bootstrap(kafka.address), "heartbeat_interval_ms": 100}

    def run(number):
        with closing(KafkaConsumer(topic, group_id=kafka_group, **settings)) as consumer:
            # It loses a join that ends between two polls, so joins are made few and polls long.
            consumer.partitions_for_topic(topic)
            while not stops[number].is_set():
                consumer.poll(500)
                shares[number] = {it.partition for it in consumer.assignment()}

    with ThreadPoolExecutor() as threads, ExitStack() as cleanup:
        for stop in stops:
            cleanup.callback(stop.set)
        members = [threads.submit(run, number) for number in range(2)]
        wait_until(lambda: sorted(map(sorted, shares)) == [[0, 1], [2, 3]], "even shares")
        stops[1].set()
        wait_until(lambda: shares[0] == {0, 1, 2, 3}, "the rest")
    assert [member.result() for member in members] == [None, None]


def test_topics_are_administered(kafka, connect):
    admin, topic = connect(KafkaAdminClient), unique("t")
    wanted = {topic: {"num_partitions": 2, "configs": {"retention.ms": "86400000"}}}
    admin.create_topics(wanted)
    with pytest.raises(errors.TopicAlreadyExistsError):
        admin.create_topics(wanted)
    admin.create_partitions({topic: 3})
    kafka.wait_for_partitions(topic, 3)
    assert topic in admin.list_topics()
    assert len(only(admin.describe_topics([topic]))["partitions"]) == 3
    configs = admin.describe_configs([ConfigResource("topic", topic)])["topic"][topic]
    assert configs["retention.ms"]["value"] == "86400000"
    kafka.append(topic, b"a", b"b")
    admin.delete_records({TopicPartition(topic, 0): 1})
    assert kafka.watermarks(topic) == (1, 2)
    admin.delete_topics([topic])
    with pytest.raises(errors.UnknownTopicOrPartitionError):
        admin.delete_topics([topic])


def test_groups_are_administered(kafka, topic, kafka_group, connect):
    admin = connect(KafkaAdminClient)
    kafka.append(topic, b"a")
    consumer = connect(KafkaConsumer, topic, group_id=kafka_group, auto_offset_reset="earliest")
    take(consumer, 1)
    group = admin.describe_groups([kafka_group])[kafka_group]
    assert (group["group_state"], len(group["members"])) == ("Stable", 1)
    assert kafka_group in [it["group_id"] for it in admin.list_groups()]
    consumer.close()
    assert admin.list_group_offsets(kafka_group)[kafka_group][TopicPartition(topic, 0)].offset == 1
    admin.delete_groups([kafka_group])
    assert kafka.committed(kafka_group, topic).committed_offset == -1
