"""Messages and queues that expire."""

import time

import pytest

from amqp_dialect import QUORUM, collect, deaths, declare, declare_with_dead, send
from amqp_pika import Consumer, bodies, drain, get, has_queue, ready_count, wait_for_ready
from broker import wait_until

LONG = 600_000


def outlast_an_unused_queue(channel, milliseconds):
    """Returns once the broker has expired a queue that was made now."""
    declare(channel, "clock", {"x-expires": milliseconds})
    channel.queue_bind("clock", "amq.fanout")
    probe = channel.connection.channel()
    returned = []
    probe.add_on_return_callback(lambda *message: returned.append(message))

    # Looking for it by name would count as a use.
    def is_gone():
        probe.basic_publish("amq.fanout", "", b"", mandatory=True)
        probe.connection.process_data_events(0)
        return returned

    wait_until(is_gone)


@pytest.mark.parametrize(
    ("arguments", "expiration"),
    [
        ({"x-message-ttl": 100}, None),
        ({}, "100"),
        ({"x-message-ttl": LONG}, "100"),
        ({"x-message-ttl": 100}, str(LONG)),
        (QUORUM | {"x-message-ttl": 100}, None),
    ],
)
def test_the_shorter_time_to_live_ends_a_message(channel, arguments, expiration):
    declare_with_dead(channel, "q", arguments)
    sent_at = time.time()
    send(channel, "q", b"m", expiration=expiration)
    (dead,) = collect(channel, "dead", 1)
    assert time.time() - sent_at >= 0.099
    assert deaths(dead) == [("q", "expired", 1)]
    assert dead.properties.expiration is None
    assert dead.properties.headers["x-death"][0].get("original-expiration") == expiration
    assert ready_count(channel, "q") == 0


def test_an_expired_message_behind_a_live_one_is_never_delivered(channel):
    declare(channel, "q")
    send(channel, "q", b"first")
    send(channel, "q", b"expired", expiration="0")
    send(channel, "q", b"last")
    assert bodies([get(channel, "q"), get(channel, "q")]) == [b"first", b"last"]


def test_a_time_to_live_of_0_reaches_only_a_waiting_consumer(channel):
    declare_with_dead(channel, "q", {"x-message-ttl": 0})
    send(channel, "q", b"unheard")
    assert bodies(collect(channel, "dead", 1)) == [b"unheard"]
    consumer = Consumer(channel, "q", auto_ack=True)
    send(channel, "q", *[b"heard"] * 500)
    assert bodies(consumer.take(500)) == [b"heard"] * 500


def test_a_held_message_expires_only_when_it_comes_back(channel):
    declare_with_dead(channel, "q", {"x-message-ttl": 0})
    channel.basic_qos(prefetch_count=1)
    consumer = Consumer(channel, "q")
    send(channel, "q", b"held", b"waiting")
    (held,) = consumer.take(1)
    assert bodies(collect(channel, "dead", 1)) == [b"waiting"]
    channel.basic_cancel(consumer.tag)
    channel.basic_nack(held.tag)
    assert bodies(collect(channel, "dead", 1)) == [b"held"]


def test_messages_expire_after_a_restart(confirmed, restart):
    declare_with_dead(confirmed, "own")
    declare_with_dead(confirmed, "ruled", {"x-message-ttl": 300})
    send(confirmed, "own", b"own", expiration="300")
    send(confirmed, "own", b"lasting", expiration=str(LONG))
    send(confirmed, "ruled", b"ruled")
    channel = restart()
    assert sorted(bodies(collect(channel, "dead", 2))) == [b"own", b"ruled"]
    assert bodies(drain(channel, "own")) == [b"lasting"]


def test_a_queue_expires_once_its_consumer_has_left(channel):
    declare_with_dead(channel, "q", {"x-expires": 300})
    consumer = Consumer(channel, "q")
    outlast_an_unused_queue(channel, 350)
    channel.basic_cancel(consumer.tag)
    send(channel, "q", b"m")
    wait_for_ready(channel, "q", 1)
    outlast_an_unused_queue(channel, 350)
    assert not has_queue(channel.connection, "q")
    assert ready_count(channel, "dead") == 0


def test_a_get_renews_a_queue(channel):
    declare(channel, "q", {"x-expires": 600})
    for _ in range(7):
        outlast_an_unused_queue(channel, 100)
        channel.basic_get("q")
    assert has_queue(channel.connection, "q")


def test_a_queue_expires_after_a_restart(channel, restart):
    declare(channel, "q", {"x-expires": 300})
    channel = restart()
    outlast_an_unused_queue(channel, 350)
    assert not has_queue(channel.connection, "q")
