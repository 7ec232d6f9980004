"""What `x-queue-type=quorum` changes for a client."""

import pytest

from amqp_dialect import QUORUM, collect, deaths, declare, declare_with_dead, send
from amqp_pika import Consumer, bodies, closes_connection, drain, get


def count_of(delivery):
    return (delivery.properties.headers or {}).get("x-delivery-count")


@pytest.mark.parametrize(("limit", "deliveries"), [(0, 1), (3, 4), (None, 21)])
def test_a_limit_allows_one_delivery_more_than_it_says(channel, limit, deliveries):
    declare_with_dead(channel, "q", QUORUM | ({} if limit is None else {"x-delivery-limit": limit}))
    consumer = Consumer(channel, "q")
    send(channel, "q", b"m")
    for earlier in range(deliveries):
        (delivery,) = consumer.take(1)
        assert (count_of(delivery), delivery.redelivered) == (earlier or None, earlier > 0)
        channel.basic_nack(delivery.tag)
    assert deaths(collect(channel, "dead", 1)[0]) == [("q", "delivery_limit", 1)]


def test_a_negative_limit_is_none(channel):
    declare(channel, "q", QUORUM | {"x-delivery-limit": -1})
    send(channel, "q", b"m")
    for _ in range(30):
        channel.basic_nack(get(channel, "q").tag)
    assert count_of(get(channel, "q")) == 30


def test_a_closed_channel_counts_against_what_it_held(channel):
    declare_with_dead(channel, "q", QUORUM | {"x-delivery-limit": 1})
    send(channel, "q", b"m")
    channel.basic_qos()
    for _ in range(2):
        with channel.connection.channel() as crashing:
            get(crashing, "q")
    assert deaths(collect(channel, "dead", 1)[0]) == [("q", "delivery_limit", 1)]


def test_a_classic_queue_shows_no_count(channel):
    declare(channel, "q")
    send(channel, "q", b"m")
    channel.basic_nack(get(channel, "q").tag)
    assert get(channel, "q").properties.headers is None


def test_high_priority_has_two_turns_in_three(channel):
    declare(channel, "q", QUORUM)
    send(channel, "q", *[b"n"] * 4, priority=4)
    send(channel, "q", *[b"H"] * 5, priority=5)
    assert b"".join(bodies(drain(channel, "q"))) == b"HHnHHnHnn"


def test_the_third_turn_goes_to_the_older_message(channel):
    declare(channel, "q", QUORUM)
    send(channel, "q", *[b"H"] * 4, priority=5)
    send(channel, "q", b"n")
    assert b"".join(bodies(drain(channel, "q"))) == b"HHHHn"


def test_a_returned_message_goes_first_and_takes_no_turn(channel):
    declare(channel, "q", QUORUM)
    send(channel, "q", b"r", b"n")
    held = get(channel, "q")
    send(channel, "q", *[b"H"] * 3, priority=5)
    channel.basic_nack(held.tag)
    assert b"".join(bodies(drain(channel, "q"))) == b"rHnHH"


@pytest.mark.parametrize("flag", ["if_unused", "if_empty"])
def test_a_conditional_delete_is_refused(channel, flag):
    declare(channel, "q", QUORUM)
    text = (
        "NOT_IMPLEMENTED - cannot delete queue 'q' in vhost '/'. queue.delete operations with "
        f"{flag.replace('_', '-')} flag set are not supported by quorum queues"
    )
    with closes_connection(channel, 540, text):
        channel.queue_delete("q", **{flag: True})


def test_global_prefetch_is_refused(channel):
    declare(channel, "q", QUORUM)
    channel.basic_qos(prefetch_count=1, global_qos=True)
    text = "NOT_IMPLEMENTED - queue 'q' in vhost '/' does not support global qos"
    with closes_connection(channel, 540, text):
        Consumer(channel, "q")
