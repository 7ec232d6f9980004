"""`x-queue-type=stream`: where a reader starts, and what is kept."""

import time
from datetime import UTC, datetime

import pytest

from amqp_dialect import declare, send
from amqp_pika import Consumer, bodies, closes_channel, closes_connection, numbered, wait_for_ready
from broker import wait_until

STREAM = {"x-queue-type": "stream"}


def read_from(channel, start):
    channel.basic_qos(prefetch_count=100)
    return Consumer(channel, "s", arguments=None if start is None else {"x-stream-offset": start})


def offsets(deliveries):
    return [delivery.properties.headers["x-stream-offset"] for delivery in deliveries]


def oldest_offset(channel):
    with channel.connection.channel() as reader:
        return offsets(read_from(reader, "first").take(1))[0]


@pytest.mark.parametrize(
    ("start", "first"),
    [("first", 0), ("last", 4), ("next", 5), (None, 5), (-1, 0), (3, 3), (7, 7), ("1h", 0)],
)
def test_a_reader_starts_where_it_asks(confirmed, start, first):
    declare(confirmed, "s", STREAM)
    send(confirmed, "s", *numbered(5))
    reader = read_from(confirmed, start)
    send(confirmed, "s", *numbered(8)[5:])
    read = reader.take(8 - first)
    assert (offsets(read), bodies(read)) == (list(range(first, 8)), numbered(8)[first:])


def test_a_timestamp_or_an_interval_leaves_out_what_is_older(confirmed, restart):
    declare(confirmed, "s", STREAM)
    send(confirmed, "s", b"old")
    sent_at = time.time()
    wait_until(lambda: time.time() > sent_at + 1.01, "the message to be a second old")
    channel = restart()
    readers = [read_from(channel, start) for start in (datetime.now(UTC), "1s")]
    send(channel, "s", b"new")
    assert [bodies(reader.take(1)) for reader in readers] == [[b"new"], [b"new"]]


def test_reading_and_restarting_remove_nothing(confirmed, restart):
    declare(confirmed, "s", STREAM)
    send(confirmed, "s", *numbered(3))
    confirmed.basic_ack(read_from(confirmed, "first").take(3)[-1].tag, multiple=True)
    channel = restart()
    send(channel, "s", b"3")
    for reader in [read_from(channel, "first") for _ in range(2)]:
        read = reader.take(4)
        assert (offsets(read), bodies(read)) == ([0, 1, 2, 3], numbered(4))
        assert not any(delivery.redelivered for delivery in read)


@pytest.mark.parametrize("requeue", [True, False])
def test_a_nack_only_gives_credit(confirmed, requeue):
    declare(confirmed, "s", STREAM)
    send(confirmed, "s", *numbered(2))
    confirmed.basic_qos(prefetch_count=1)
    reader = Consumer(confirmed, "s", arguments={"x-stream-offset": "first"})
    confirmed.basic_nack(reader.take(1)[0].tag, requeue=requeue)
    assert bodies(reader.take(1)) == [b"1"]


def test_a_declaration_counts_what_is_kept(confirmed):
    declare(confirmed, "s", STREAM)
    send(confirmed, "s", *numbered(3))
    read_from(confirmed, "first").take(3)
    wait_for_ready(confirmed, "s", 3)


def test_the_size_limit_trims_the_oldest(confirmed, restart):
    declare(confirmed, "s", STREAM | {"x-max-length-bytes": 1000})
    send(confirmed, "s", *[bytes(100)] * 15)
    channel = restart()
    assert oldest_offset(channel) in (5, 6)
    send(channel, "s", *[bytes(100)] * 15)
    assert oldest_offset(channel) in (20, 21)


def test_the_age_limit_trims_the_oldest(confirmed):
    declare(confirmed, "s", STREAM | {"x-max-age": "1s"})
    sent_at = time.time()

    def is_trimmed():
        send(confirmed, "s", b"m")
        return oldest_offset(confirmed) > 0

    wait_until(is_trimmed)
    assert time.time() - sent_at >= 1


def test_a_reader_needs_a_prefetch(channel):
    declare(channel, "s", STREAM)
    text = "consumer prefetch count is not set for stream queue 's' in vhost '/'"
    with closes_channel(channel, 406, f"PRECONDITION_FAILED - {text}"):
        Consumer(channel, "s")


def test_a_reader_must_acknowledge(channel):
    declare(channel, "s", STREAM)
    channel.basic_qos(prefetch_count=1)
    text = "automatic acknowledgement not supported by stream queue 's' in vhost '/'"
    with closes_connection(channel, 540, f"NOT_IMPLEMENTED - {text}"):
        Consumer(channel, "s", auto_ack=True)
