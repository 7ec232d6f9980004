"""confluent-kafka's producer, consumer and admin client."""

import zlib
from functools import partial

import pytest
from confluent_kafka import (
    OFFSET_BEGINNING,
    OFFSET_END,
    OFFSET_INVALID,
    TIMESTAMP_CREATE_TIME,
    TIMESTAMP_LOG_APPEND_TIME,
    ConsumerGroupState,
    ConsumerGroupTopicPartitions,
    KafkaError,
    KafkaException,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, ConfigResource, NewPartitions, NewTopic

from amqp_pika import numbered
from broker import PATIENCE_SECONDS, wait_until
from kafka_confluent import (
    FROM_START,
    QUICK,
    bootstrap,
    deliver,
    next_event,
    payloads,
    poll_until,
    send,
    share_of,
    take,
    take_to_end,
    wait_for_even_shares,
)
from kafka_records import CODECS, Record, now_ms, values
from kafka_socket import only, unique

pytest_plugins = ["kafka_fixtures"]


@pytest.fixture
def topic(kafka_topic):
    return kafka_topic


@pytest.fixture
def new_producer(kafka_address, kafka_producer):
    return partial(kafka_producer, kafka_address)


@pytest.fixture
def new_consumer(kafka_address, kafka_consumer, kafka_group):
    return partial(kafka_consumer, kafka_address, kafka_group)


@pytest.fixture
def subscribed(new_consumer):
    def subscribe(topic, settings=None, **callbacks):
        consumer = new_consumer(settings)
        consumer.subscribe([topic], **callbacks)
        return consumer

    return subscribe


@pytest.fixture
def assigned(new_consumer):
    def assign(topic, offset=OFFSET_BEGINNING, settings=None):
        consumer = new_consumer(settings)
        consumer.assign([TopicPartition(topic, 0, offset)])
        return consumer

    return assign


@pytest.fixture(scope="module")
def admin(kafka_address):
    with AdminClient({"bootstrap.servers": bootstrap(kafka_address)}) as client:
        yield client


def outcome(futures):
    return only(futures.values()).result(PATIENCE_SECONDS)


def refusal(futures):
    with pytest.raises(KafkaException) as raised:
        outcome(futures)
    return raised.value.args[0].name()


def test_a_record_keeps_its_key_value_headers_and_time(topic, new_producer, assigned):
    now = now_ms()
    headers = [("a", b"1"), ("a", b"2"), ("null", None), ("empty", b"")]
    sent = [
        {"key": b"k", "value": b"v", "headers": headers, "timestamp": now},
        {"key": None, "value": None, "timestamp": now - 5000},
        {"key": b"", "value": b"", "timestamp": now + 5000},
    ]
    assert [it.offset() for it in send(new_producer(), topic, sent)] == [0, 1, 2]
    found = take(assigned(topic), 3)
    assert [(it.offset(), it.key(), it.value(), it.headers(), it.timestamp()) for it in found] == [
        (n, it["key"], it["value"], it.get("headers"), (TIMESTAMP_CREATE_TIME, it["timestamp"]))
        for n, it in enumerate(sent)
    ]


def test_keys_choose_partitions_and_each_keeps_its_order(kafka, new_producer, subscribed):
    topic = kafka.create(partitions=6)
    sent = [{"key": b"key-%d" % (n % 50), "value": b"%d" % n} for n in range(3000)]
    send(new_producer(), topic, sent)
    found = take(subscribed(topic, FROM_START), len(sent))
    for partition in range(6):
        expected = [it["value"] for it in sent if zlib.crc32(it["key"]) % 6 == partition]
        share = [(it.offset(), it.value()) for it in found if it.partition() == partition]
        assert share == list(enumerate(expected))


@pytest.mark.parametrize(
    "settings",
    [{"compression.type": codec} for codec in CODECS]
    + [{"acks": acks} for acks in ("0", "1", "all")]
    + [{"enable.idempotence": True, "batch.num.messages": 10}],
    ids=lambda it: "{}={}".format(*next(iter(it.items()))),
)
def test_a_producers_settings_change_nothing_that_is_read(kafka, topic, new_producer, settings):
    sent = [value * 50 for value in numbered(300)]
    send(new_producer(settings), topic, sent)
    wait_until(lambda: kafka.watermarks(topic) == (0, 300), "all records")
    assert values(kafka.read(topic)) == sent


def test_log_append_time_reaches_producer_and_consumer(kafka, new_producer, assigned):
    topic = kafka.create(configs={"message.timestamp.type": "LogAppendTime"})
    before = now_ms()
    [report] = send(new_producer(), topic, [{"value": b"a", "timestamp": 1000}])
    kind, stamp = only(take(assigned(topic), 1)).timestamp()
    assert (kind, stamp) == report.timestamp()
    assert kind == TIMESTAMP_LOG_APPEND_TIME
    assert before - 1000 <= stamp <= now_ms() + 1000


def test_a_record_above_max_message_bytes_fails_alone(kafka, new_producer):
    topic, producer = kafka.create(configs={"max.message.bytes": 1000}), new_producer()
    [report] = deliver(producer, topic, [b"x" * 2000])
    assert report.error().code() == KafkaError.MSG_SIZE_TOO_LARGE
    assert only(send(producer, topic, [b"small"])).offset() == 0


def test_a_producer_creates_its_topic_and_a_consumer_does_not(kafka, new_producer, subscribed):
    topic = unique("t")
    assert next_event(subscribed(topic)).error().code() == KafkaError.UNKNOWN_TOPIC_OR_PART
    assert topic not in kafka.topic_names()
    assert [it.offset() for it in send(new_producer(), topic, [b"a", b"b"])] == [0, 1]


def test_a_record_ends_a_long_poll(kafka, topic, assigned):
    kafka.append(topic, b"old")
    # That is longer than the test waits.
    consumer = assigned(topic, settings={"fetch.wait.max.ms": 50_000})
    take(consumer, 1)
    kafka.append(topic, b"new")
    assert payloads(take(consumer, 1)) == [b"new"]


def test_watermarks_and_offsets_by_time(kafka, topic, new_consumer):
    consumer, now = new_consumer(), now_ms()
    assert consumer.get_watermark_offsets(TopicPartition(topic, 0), PATIENCE_SECONDS) == (0, 0)
    kafka.append(topic, *(Record(b"x", timestamp=now + shift) for shift in (-900, 500, -300, 700)))
    assert consumer.get_watermark_offsets(TopicPartition(topic, 0), PATIENCE_SECONDS) == (0, 4)
    asked = [TopicPartition(topic, 0, now + shift) for shift in (-1000, -300, 501, 701)]
    found = [only(consumer.offsets_for_times([it], PATIENCE_SECONDS)).offset for it in asked]
    assert found == [0, 1, 3, OFFSET_END]


def test_an_offset_out_of_range_is_reset_or_reported(kafka, topic, assigned):
    kafka.append(topic, b"a", b"b")
    strict = assigned(topic, 10, {"auto.offset.reset": "error"})
    lenient = assigned(topic, 10, FROM_START)
    assert "out of range" in next_event(strict).error().str()
    assert payloads(take(lenient, 2)) == [b"a", b"b"]


def test_a_group_goes_on_from_its_commit(kafka, topic, subscribed):
    kafka.append(topic, *numbered(5))
    first = subscribed(topic, FROM_START)
    assert payloads(take(first, 2)) == [b"0", b"1"]
    first.close()
    assert payloads(take(subscribed(topic), 3)) == [b"2", b"3", b"4"]


def test_a_new_group_starts_at_the_end(kafka, topic, subscribed):
    kafka.append(topic, b"old")
    consumer = subscribed(topic, {"enable.partition.eof": True})
    assert take_to_end(consumer) == ([], 1)
    kafka.append(topic, b"new")
    assert payloads(take(consumer, 1)) == [b"new"]


def test_a_consumer_outside_any_group_commits_with_metadata_and_backwards(
    kafka, topic, new_consumer
):
    kafka.append(topic, *numbered(5))
    consumer, partition = new_consumer(), TopicPartition(topic, 0)
    assert only(consumer.committed([partition], PATIENCE_SECONDS)).offset == OFFSET_INVALID
    for offset, note in [(5, "all"), (3, "again")]:
        consumer.commit(offsets=[TopicPartition(topic, 0, offset, note)], asynchronous=False)
        found = only(consumer.committed([partition], PATIENCE_SECONDS))
        assert (found.offset, found.metadata) == (offset, note)
    consumer.assign([partition])
    assert payloads(take(consumer, 2)) == [b"3", b"4"]


def test_members_with_default_settings_share_the_partitions(kafka, subscribed):
    topic = kafka.create(partitions=4)
    consumers = [subscribed(topic, FROM_START) for _ in range(2)]
    wait_for_even_shares(consumers, 4)
    for partition in range(4):
        kafka.append(topic, b"x", partition=partition)
    for consumer in consumers:
        assert {it.partition() for it in take(consumer, 2)} == share_of(consumer)


def test_a_cooperative_rebalance_moves_only_what_it_must(kafka, subscribed):
    topic, revoked = kafka.create(partitions=6), []
    settings = QUICK | {"partition.assignment.strategy": "cooperative-sticky"}
    first = subscribed(topic, settings, on_revoke=lambda _, gone: revoked.extend(gone))
    wait_for_even_shares([first], 6)
    second = subscribed(topic, settings)
    wait_for_even_shares([first, second], 6)
    assert sorted(it.partition for it in revoked) == sorted(share_of(second))
    second.close()
    wait_for_even_shares([first], 6)
    assert len(revoked) == 3


def test_a_static_member_comes_back_to_its_partitions_unnoticed(kafka, subscribed):
    topic, revoked = kafka.create(partitions=4), []
    settings = [QUICK | {"group.instance.id": name} for name in ("stays", "restarts")]
    stays = subscribed(topic, settings[0], on_revoke=lambda _, gone: revoked.extend(gone))
    wait_for_even_shares([stays], 4)
    restarts = subscribed(topic, settings[1])
    wait_for_even_shares([stays, restarts], 4)
    share = share_of(restarts)
    revoked.clear()
    restarts.close()
    again = subscribed(topic, settings[1])
    poll_until([stays, again], lambda: share_of(again), "the old share")
    assert (share_of(again), revoked) == (share, [])


def test_a_pattern_subscribes_to_the_topics_that_match(kafka, subscribed):
    prefix = unique("t")
    topics = {kafka.create(f"{prefix}-{end}") for end in "ab"}
    for topic in topics:
        kafka.append(topic, b"x")
    assert {it.topic() for it in take(subscribed(f"^{prefix}-.*", FROM_START), 2)} == topics


def test_a_group_is_described_listed_moved_and_deleted(
    kafka, admin, topic, kafka_group, subscribed
):
    def offsets(*partitions):
        return [ConsumerGroupTopicPartitions(kafka_group, list(partitions) or None)]

    kafka.append(topic, b"a", b"b")
    consumer = subscribed(topic, FROM_START | {"client.id": "reader"})
    take(consumer, 2)
    group = outcome(admin.describe_consumer_groups([kafka_group]))
    assert (group.state, group.partition_assignor) == (ConsumerGroupState.STABLE, "range")
    assert only(group.members).client_id == "reader"
    assert only(group.members).assignment.topic_partitions == [TopicPartition(topic, 0)]
    listed = admin.list_consumer_groups().result(PATIENCE_SECONDS)
    assert kafka_group in [it.group_id for it in listed.valid]
    assert refusal(admin.delete_consumer_groups([kafka_group])) == "NON_EMPTY_GROUP"

    consumer.close()
    assert only(outcome(admin.list_consumer_group_offsets(offsets())).topic_partitions).offset == 2
    outcome(admin.alter_consumer_group_offsets(offsets(TopicPartition(topic, 0, 1))))
    assert kafka.committed(kafka_group, topic).committed_offset == 1
    outcome(admin.delete_consumer_groups([kafka_group]))
    assert refusal(admin.delete_consumer_groups([kafka_group])) == "GROUP_ID_NOT_FOUND"


def test_a_topic_is_created_grown_and_deleted(kafka, admin):
    topic = unique("t")
    outcome(admin.create_topics([NewTopic(topic, 2)], validate_only=True))
    outcome(admin.create_topics([NewTopic(topic, 2)]))
    assert refusal(admin.create_topics([NewTopic(topic, 2)])) == "TOPIC_ALREADY_EXISTS"
    kafka.wait_for_partitions(topic, 2)
    kafka.append(topic, b"kept", partition=1)

    outcome(admin.create_partitions([NewPartitions(topic, 9)], validate_only=True))
    outcome(admin.create_partitions([NewPartitions(topic, 4)]))
    assert refusal(admin.create_partitions([NewPartitions(topic, 3)])) == "INVALID_PARTITIONS"
    kafka.wait_for_partitions(topic, 4)
    assert len(admin.list_topics(topic, PATIENCE_SECONDS).topics[topic].partitions) == 4
    assert [values(kafka.read(topic, n)) for n in range(4)] == [[], [b"kept"], [], []]

    outcome(admin.delete_topics([topic]))
    assert refusal(admin.delete_topics([topic])) == "UNKNOWN_TOPIC_OR_PART"
    assert refusal(admin.create_partitions([NewPartitions(topic, 5)])) == "UNKNOWN_TOPIC_OR_PART"


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"replication_factor": 3}, "INVALID_REPLICATION_FACTOR"),
        ({"replica_assignment": [[77]]}, "INVALID_REPLICA_ASSIGNMENT"),
        ({"config": {"no.such.setting": "1"}}, "INVALID_CONFIG"),
        ({"config": {"retention.ms": "soon"}}, "INVALID_CONFIG"),
        ({"config": {"message.timestamp.type": "Never"}}, "INVALID_CONFIG"),
    ],
    ids=str,
)
def test_a_wrong_topic_is_not_created(kafka, admin, options, error):
    topic = unique("t")
    assert refusal(admin.create_topics([NewTopic(topic, 1, **options)])) == error
    assert topic not in kafka.topic_names()


def test_a_topics_settings_are_described_with_their_defaults(kafka, admin):
    topic = kafka.create(configs={"retention.bytes": 5_000_000})
    found = outcome(admin.describe_configs([ConfigResource("topic", topic)]))
    expected = {
        "retention.bytes": ("5000000", False),
        "retention.ms": ("604800000", True),
        "cleanup.policy": ("delete", True),
        "max.message.bytes": ("1048588", True),
        "message.timestamp.type": ("CreateTime", True),
    }
    assert {name: (found[name].value, found[name].is_default) for name in expected} == expected


def test_the_brokers_settings_are_described(admin):
    node = admin.list_topics(timeout=PATIENCE_SECONDS).controller_id
    found = outcome(admin.describe_configs([ConfigResource("broker", str(node))]))
    assert found["num.partitions"].value == "1"
    assert found["auto.create.topics.enable"].value == "true"


def test_deleted_records_are_not_read(kafka, admin, topic, assigned):
    kafka.append(topic, *numbered(5))
    assert outcome(admin.delete_records([TopicPartition(topic, 0, 3)])).low_watermark == 3
    assert payloads(take(assigned(topic), 2)) == [b"3", b"4"]
