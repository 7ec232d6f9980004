"""`x-max-length`, `x-max-length-bytes` and each `x-overflow`."""

import pytest
from pika.exceptions import NackError

from amqp_dialect import QUORUM, collect, deaths, declare, declare_with_dead, send
from amqp_pika import Consumer, bodies, drain, get, numbered, ready_count

# Each allows three messages of one byte.
LIMITS = [{"x-max-length": 3}, {"x-max-length-bytes": 3}, QUORUM | {"x-max-length": 3}]
OVERFLOWS = ["drop-head", "reject-publish", "reject-publish-dlx"]


@pytest.mark.parametrize("limit", LIMITS)
def test_the_oldest_messages_make_room(channel, limit):
    declare_with_dead(channel, "q", limit)
    send(channel, "q", *numbered(5))
    assert bodies(drain(channel, "q")) == numbered(5)[2:]
    dropped = collect(channel, "dead", 2)
    assert (bodies(dropped), deaths(dropped[0])) == (numbered(2), [("q", "maxlen", 1)])


@pytest.mark.parametrize("limit", LIMITS)
def test_a_full_queue_refuses_until_a_message_is_taken(confirmed, limit):
    declare_with_dead(confirmed, "q", limit | {"x-overflow": "reject-publish"})
    send(confirmed, "q", *numbered(3))
    with pytest.raises(NackError):
        send(confirmed, "q", b"x")
    get(confirmed, "q")
    send(confirmed, "q", b"3")
    assert bodies(drain(confirmed, "q")) == numbered(4)[1:]
    assert ready_count(confirmed, "dead") == 0


def test_a_refused_message_can_be_dead_lettered(confirmed):
    declare_with_dead(confirmed, "q", {"x-max-length": 1, "x-overflow": "reject-publish-dlx"})
    send(confirmed, "q", b"kept")
    with pytest.raises(NackError):
        send(confirmed, "q", b"refused")
    (dead,) = collect(confirmed, "dead", 1)
    assert (dead.body, deaths(dead)) == (b"refused", [("q", "maxlen", 1)])
    assert bodies(drain(confirmed, "q")) == [b"kept"]


def test_one_refusal_keeps_the_message_from_no_other_queue(confirmed):
    declare(confirmed, "full", {"x-max-length": 0, "x-overflow": "reject-publish"})
    declare(confirmed, "open")
    with pytest.raises(NackError):
        send(confirmed, "full", b"m", headers={"CC": ["open"]})
    assert (ready_count(confirmed, "full"), ready_count(confirmed, "open")) == (0, 1)


@pytest.mark.parametrize("overflow", OVERFLOWS)
def test_a_consumer_with_room_misses_nothing_of_a_burst(broker, channel, connect_pika, overflow):
    declare(channel, "q", {"x-max-length": 2, "x-overflow": overflow})
    consumer = Consumer(connect_pika().channel(), "q", auto_ack=True)
    with broker.paused():
        send(channel, "q", *numbered(600))
    assert bodies(consumer.take(600)) == numbered(600)


def test_the_limit_holds_behind_a_consumer_with_no_room(channel):
    declare(channel, "q", {"x-max-length": 2})
    channel.basic_qos(prefetch_count=1)
    consumer = Consumer(channel, "q")
    send(channel, "q", *numbered(6))
    assert bodies(consumer.take(1)) == [b"0"]
    assert bodies(collect(channel, "q", 2)) == [b"4", b"5"]


@pytest.mark.parametrize("limit", LIMITS[:2])
def test_a_limit_counts_what_a_restart_recovered(confirmed, restart, limit):
    declare(confirmed, "dropping", limit)
    declare(confirmed, "refusing", limit | {"x-overflow": "reject-publish"})
    send(confirmed, "dropping", *numbered(4))
    send(confirmed, "refusing", *numbered(3))
    channel = restart()
    send(channel, "dropping", b"4")
    assert bodies(drain(channel, "dropping")) == numbered(5)[2:]
    with pytest.raises(NackError):
        send(channel, "refusing", b"x")
