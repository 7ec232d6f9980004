"""Produce, Fetch and ListOffsets, request by request."""

import random
import time

import pytest

from broker import wait_until
from kafka_records import (
    COMPRESSORS,
    LOG_APPEND_TIME,
    Record,
    batch,
    now_ms,
    parse_batches,
    records_of,
    values,
)
from kafka_socket import (
    FOREVER_MS,
    PATIENCE_MS,
    Code,
    fetch_request,
    fetched,
    only,
    produce_request,
    unique,
)

pytest_plugins = ["kafka_fixtures"]

MINUTE, DAY = 60_000, 86_400_000


@pytest.fixture
def topic(kafka_topic):
    return kafka_topic


@pytest.fixture
def other(kafka, kafka_socket):
    return kafka_socket(kafka.address)


@pytest.fixture
def send_numbered(kafka, topic):
    """Sends a batch as one idempotent producer, and returns the error and the first offset."""
    producer_id = kafka.new_producer_id()

    def send(sequence, count=1, epoch=0):
        records = batch(*[b"x"] * count, producer=(producer_id, epoch, sequence))
        result = kafka.produce(topic, records)
        return result.error_code, result.base_offset

    return send


@pytest.mark.parametrize("codec", COMPRESSORS)
def test_every_part_of_a_record_comes_back(kafka, topic, codec):
    now = now_ms()
    headers = ((b"a", b"1"), (b"a", b"2"), (b"null", None), (b"", b""), ("é".encode(), b"\xff"))
    sent = [
        Record(b"value", b"key", headers, now, 0),
        Record(None, None, (), now - DAY, 1),
        Record(b"", b"", (), now + MINUTE, 2),
        # More than one block of xerial's framing and of LZ4's.
        Record(bytes(range(256)) * 300, b"\0\xff", (), now, 3),
    ]
    assert kafka.append(topic, *sent, codec=codec) == 0
    assert kafka.read(topic) == sent


def test_a_header_named_as_other_doors_name_the_key_stays_a_header(kafka, topic):
    headers = ((b"message-key", b"header"), (b"content-type", b"\xff"))
    sent = [Record(b"a", key, headers, now_ms(), n) for n, key in enumerate([None, b"key"])]
    kafka.append(topic, *sent)
    assert kafka.read(topic) == sent


def test_a_record_may_have_no_timestamp(kafka, topic):
    kafka.append(topic, Record(b"a", timestamp=-1))
    assert only(kafka.read(topic)).timestamp == -1


def test_log_append_time_replaces_the_producers_time(kafka):
    topic = kafka.create(configs={"message.timestamp.type": "LogAppendTime"})
    before = now_ms()
    result = kafka.produce(topic, batch(Record(b"a", timestamp=5), Record(b"b", timestamp=9)))
    assert before - 1000 <= result.log_append_time_ms <= now_ms() + 1000
    stored = parse_batches(kafka.fetch(topic).records)
    assert all(it.attributes & LOG_APPEND_TIME for it in stored)
    assert [it.timestamp for it in kafka.read(topic)] == [result.log_append_time_ms] * 2
    assert kafka.list_offset(topic, result.log_append_time_ms).offset == 0


def test_one_request_writes_to_many_partitions_and_each_has_its_own_result(kafka):
    topic, missing = kafka.create(partitions=2), unique("t")
    kafka.append(topic, b"first", partition=1)
    parts = [{"index": n, "records": batch(b"%d" % n)} for n in range(3)]
    data = [{"name": topic, "partition_data": parts}, {"name": missing, "partition_data": parts}]
    response = kafka.ask("Produce", acks=-1, timeout_ms=PATIENCE_MS, topic_data=data)
    assert {
        (found.name, it.index): (it.error_code, it.base_offset)
        for found in response.responses
        for it in found.partition_responses
    } == {(topic, 0): (0, 0), (topic, 1): (0, 1)} | dict.fromkeys(
        [(topic, 2), (missing, 0), (missing, 1), (missing, 2)],
        (Code.UNKNOWN_TOPIC_OR_PARTITION, -1),
    )
    assert values(kafka.read(topic, 1)) == [b"first", b"1"]


def test_acks_0_gets_no_response(kafka, topic):
    kafka.send("Produce", **produce_request(topic, batch(b"a"), acks=0))
    assert kafka.append(topic, b"b") == 1


def test_a_failure_with_acks_0_closes_the_connection(kafka, topic):
    kafka.send("Produce", **produce_request(topic, batch(b"a"), partition=1, acks=0))
    assert kafka.is_closed()


def test_acks_2_is_refused(kafka, topic):
    assert kafka.produce(topic, batch(b"a"), acks=2).error_code == Code.INVALID_REQUIRED_ACKS
    assert kafka.watermarks(topic) == (0, 0)


def test_a_batch_with_a_bad_checksum_is_refused_whole(kafka, topic):
    damaged = batch(b"good", b"value").replace(b"value", b"valve")
    assert kafka.produce(topic, damaged).error_code == Code.CORRUPT_MESSAGE
    assert kafka.append(topic, b"next") == 0


def test_max_message_bytes_limits_a_batch_as_it_was_sent(kafka):
    fits = batch(b"x" * 900)
    topic = kafka.create(configs={"max.message.bytes": len(fits)})
    for too_large in (batch(b"x" * 901), batch(b"x" * 500, b"x" * 500)):
        assert kafka.produce(topic, too_large).error_code == Code.MESSAGE_TOO_LARGE
    assert kafka.produce(topic, fits).base_offset == 0
    assert kafka.append(topic, b"x" * 50_000, codec="gzip") == 1


def test_a_repeat_of_any_of_the_last_five_batches_gets_its_first_offset(
    kafka, topic, send_numbered
):
    for _ in range(2):
        assert [send_numbered(2 * n, 2) for n in range(5)] == [(0, 2 * n) for n in range(5)]
    assert send_numbered(10) == (Code.NONE, 10)
    assert send_numbered(0, 2) == (Code.OUT_OF_ORDER_SEQUENCE_NUMBER, -1)
    assert kafka.watermarks(topic) == (0, 11)


def test_a_gap_or_an_overlap_in_the_sequence_is_refused(send_numbered):
    send_numbered(0, 3)
    for sequence, count in [(4, 1), (2, 2), (0, 2)]:
        assert send_numbered(sequence, count) == (Code.OUT_OF_ORDER_SEQUENCE_NUMBER, -1)
    assert send_numbered(3) == (Code.NONE, 3)


def test_a_new_epoch_starts_at_zero_and_fences_the_old_one(send_numbered):
    send_numbered(0)
    assert send_numbered(1, epoch=1) == (Code.OUT_OF_ORDER_SEQUENCE_NUMBER, -1)
    assert send_numbered(0, epoch=1) == (Code.NONE, 1)
    assert send_numbered(1, epoch=0) == (Code.INVALID_PRODUCER_EPOCH, -1)


def test_an_unknown_producer_starts_anywhere_and_its_sequence_wraps(kafka, topic, send_numbered):
    kafka.append(topic, b"first")
    assert send_numbered(2**31 - 2, 3) == (Code.NONE, 1)
    assert send_numbered(1) == (Code.NONE, 4)
    assert send_numbered(2**31 - 2, 3) == (Code.NONE, 1)


def test_sequences_are_kept_for_each_producer_and_partition_not_connection(kafka, other):
    topic = kafka.create(partitions=2)
    producers = [kafka.new_producer_id() for _ in range(2)]
    for client in (kafka, other):
        assert [
            client.append(topic, b"x", partition=partition, producer=(producer, 0, 0))
            for producer in producers
            for partition in range(2)
        ] == [0, 0, 1, 1]


def test_producer_ids_and_commits_take_no_offsets(kafka, kafka_group, topic, send_numbered):
    assert kafka.commit(kafka_group, topic, 0) == Code.NONE
    assert send_numbered(0) == (Code.NONE, 0)
    assert kafka.commit(kafka_group, topic, 1) == Code.NONE
    assert send_numbered(1) == (Code.NONE, 1)
    assert [it.offset for it in kafka.read(topic)] == [0, 1]


def test_a_fetch_inside_a_batch_skips_nothing(kafka, topic):
    sent = [b"%d" % n for n in range(10)]
    kafka.append(topic, *sent[:5], codec="lz4")
    kafka.append(topic, *sent[5:])
    for offset in range(10):
        # Kafka sends the whole batch, and the client drops its start.
        found = [it for it in records_of(kafka.fetch(topic, offset)) if it.offset >= offset]
        assert values(found) == sent[offset:]


@pytest.mark.parametrize("limit", ["max_bytes", "partition_max_bytes"])
def test_the_first_record_comes_even_if_it_is_above_the_limit(kafka, topic, limit):
    for value in (b"a" * 5000, b"b" * 5000):
        kafka.append(topic, value)
    assert values(records_of(kafka.fetch(topic, **{limit: 100}))) == [b"a" * 5000]


def test_max_bytes_is_shared_by_the_partitions_in_the_order_asked(kafka):
    topic = kafka.create(partitions=3)
    for partition in range(3):
        kafka.append(topic, b"x" * 1000, partition=partition)
    wanted = [{"partition": n, "partition_max_bytes": 10_000} for n in (2, 0, 1)]
    response = kafka.ask("Fetch", max_bytes=2500, topics=[{"topic": topic, "partitions": wanted}])
    parts = only(response.responses).partitions
    found = [(it.partition_index, it.high_watermark, len(records_of(it))) for it in parts]
    assert found == [(2, 1, 1), (0, 1, 1), (1, 1, 0)]


@pytest.mark.parametrize(("session", "epoch"), [(-1, -1), (7, -1), (7, 0)])
def test_a_full_fetch_is_served_whatever_session_it_names(kafka, topic, session, epoch):
    kafka.append(topic, b"a")
    result = kafka.fetch(topic, session_id=session, session_epoch=epoch)
    assert values(records_of(result)) == [b"a"]


def test_a_fetch_at_the_end_waits_out_its_time(kafka, topic):
    start = time.monotonic()
    result = kafka.fetch(topic, max_wait_ms=300)
    assert time.monotonic() - start >= 0.28
    assert (result.error_code, result.records) == (Code.NONE, b"")


def test_a_fetch_waits_for_min_bytes(kafka, other, topic):
    kafka.send("Fetch", **fetch_request(topic, min_bytes=3000, max_wait_ms=FOREVER_MS))
    for _ in range(2):
        other.append(topic, b"x" * 1000)
    assert not kafka.has_input()
    other.append(topic, b"x" * 1000)
    assert len(records_of(fetched(kafka.receive()))) == 3


def test_a_fetch_short_of_min_bytes_gets_what_there_is_in_the_end(kafka, topic):
    kafka.append(topic, b"a")
    assert values(records_of(kafka.fetch(topic, min_bytes=3000, max_wait_ms=50))) == [b"a"]


def test_a_fetch_for_no_bytes_does_not_wait(kafka, topic):
    assert kafka.fetch(topic, min_bytes=0, max_wait_ms=FOREVER_MS).records == b""


def test_responses_keep_their_order_behind_a_parked_fetch(kafka, other, topic):
    second_topic = kafka.create()
    kafka.send("Fetch", **fetch_request(topic, max_wait_ms=FOREVER_MS))
    kafka.send("Produce", **produce_request(second_topic, batch(b"behind")))
    kafka.send("ApiVersions", 0)
    other.watermarks(topic)
    assert not kafka.has_input()
    other.append(topic, b"awaited")
    assert values(records_of(fetched(kafka.receive()))) == [b"awaited"]
    assert only(kafka.receive().responses).name == second_topic
    assert kafka.receive().api_keys


def test_many_requests_in_flight_are_applied_and_answered_in_order(kafka, topic):
    for number in range(100):
        kafka.send("Produce", **produce_request(topic, batch(b"%d" % number)))
        kafka.send("Metadata")
    for number in range(100):
        assert only(only(kafka.receive().responses).partition_responses).base_offset == number
        assert kafka.receive().brokers


def test_deleting_a_topic_ends_a_parked_fetch(kafka, other, topic):
    kafka.send("Fetch", **fetch_request(topic, max_wait_ms=FOREVER_MS))
    assert other.delete(topic) == Code.NONE
    not_leader = 6
    assert fetched(kafka.receive()).error_code in (Code.UNKNOWN_TOPIC_OR_PARTITION, not_leader)


@pytest.mark.parametrize("offset", [-5, 0, 4, 2**63 - 1])
def test_a_fetch_outside_the_log_is_refused_at_once(kafka, topic, offset):
    kafka.append(topic, b"a", b"b", b"c")
    kafka.delete_records(topic, 1)
    result = kafka.fetch(topic, offset, max_wait_ms=FOREVER_MS)
    assert (result.error_code, result.records) == (Code.OFFSET_OUT_OF_RANGE, b"")


def test_delete_records_moves_the_start_only_forwards_and_within_the_log(kafka, topic):
    kafka.append(topic, b"a", b"b", b"c")
    assert kafka.delete_records(topic, 4).error_code == Code.OFFSET_OUT_OF_RANGE
    assert [kafka.delete_records(topic, at).low_watermark for at in (2, 1)] == [2, 2]
    assert kafka.list_offset(topic, 0).offset == 2
    assert kafka.delete_records(topic, -1).low_watermark == 3
    assert kafka.watermarks(topic) == (3, 3)
    result = kafka.produce(topic, batch(b"d"))
    assert (result.base_offset, result.log_start_offset) == (3, 3)


def test_an_empty_partition_has_no_offset_for_a_time(kafka, topic):
    found = kafka.list_offset(topic, 0)
    assert (found.error_code, found.offset, found.timestamp) == (Code.NONE, -1, -1)


@pytest.mark.parametrize("batch_size", [1, 7, 300])
def test_a_time_finds_the_first_record_at_or_after_it_in_any_order(kafka, batch_size):
    topic = kafka.create(configs={"retention.ms": -1})
    now, chance = now_ms(), random.Random(batch_size)
    # They rise from a year ago to some minutes ahead, and each strays by up to a week.
    times = [now - 365 * DAY + n * DAY * 6 // 5 - chance.randrange(7 * DAY) for n in range(300)]
    times[280] = now + 10 * MINUTE
    records = [Record(b"x", timestamp=at) for at in times]
    for start in range(0, 300, batch_size):
        kafka.append(topic, *records[start : start + batch_size])
    for asked in [0, now, times[280] + 1, *times[::10], *(at + 1 for at in times[5::10])]:
        expected = next(((n, at) for n, at in enumerate(times) if at >= asked), (-1, -1))
        found = kafka.list_offset(topic, asked)
        assert (found.offset, found.timestamp) == expected


def test_a_topic_made_again_starts_from_nothing(kafka, kafka_group, topic, send_numbered):
    send_numbered(0, 3)
    kafka.commit(kafka_group, topic, 3)
    assert kafka.delete(topic) == Code.NONE
    wait_until(lambda: kafka.committed(kafka_group, topic).committed_offset == -1, "no commit")
    kafka.create(topic)
    assert kafka.watermarks(topic) == (0, 0)
    assert send_numbered(0, 3) == (Code.NONE, 0)
    assert kafka.watermarks(topic) == (0, 3)


def test_metadata_creates_a_topic_only_if_the_request_allows_it(kafka):
    topic = unique("t")
    assert kafka.metadata(topic).error_code == Code.UNKNOWN_TOPIC_OR_PARTITION
    assert kafka.fetch(topic).error_code == Code.UNKNOWN_TOPIC_OR_PARTITION
    assert topic not in kafka.topic_names()
    kafka.metadata(topic, create=True)
    kafka.wait_for_partitions(topic, 1)
    assert len(kafka.metadata(topic).partitions) == 1


@pytest.mark.parametrize(
    "name", ["", ".", "..", "a b", "a/b", "é", "x" * 250], ids=lambda it: it[:9]
)
def test_an_illegal_topic_name_is_refused(kafka, name):
    assert kafka.metadata(name, create=True).error_code == Code.INVALID_TOPIC
    assert kafka.try_create(name).error_code == Code.INVALID_TOPIC


def test_a_topic_named_twice_is_not_created(kafka):
    once, twice = unique("t"), unique("t")
    wanted = [{"name": it, "num_partitions": 1, "replication_factor": 1} for it in (twice, once)]
    results = kafka.ask("CreateTopics", topics=[*wanted, wanted[0]]).topics
    assert {(it.name, it.error_code) for it in results} == {
        (once, 0),
        (twice, Code.INVALID_REQUEST),
    }
    kafka.wait_for_partitions(once, 1)
    assert twice not in kafka.topic_names()


def test_a_topic_name_may_have_249_characters(kafka):
    assert kafka.append(kafka.create(unique("Az09._").ljust(249, "x")), b"a") == 0
