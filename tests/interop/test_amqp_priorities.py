"""Which message goes first, and to which consumer."""

import random

from amqp_dialect import declare, send
from amqp_pika import Consumer, bodies, closes_channel, drain, get, numbered

SINGLE_ACTIVE = {"x-single-active-consumer": True}


def test_higher_priorities_go_first_and_equals_in_order_after_a_restart(confirmed, restart):
    declare(confirmed, "q", {"x-max-priority": 5})
    priorities = random.Random(1).choices([None, 0, 1, 3, 5, 6, 255], k=30)
    sent = dict(zip(numbered(30), priorities, strict=True))
    for body, priority in sent.items():
        send(confirmed, "q", body, priority=priority)
    arrived = [(each.body, each.properties.priority) for each in drain(restart(), "q")]
    assert arrived == sorted(sent.items(), key=lambda item: -min(item[1] or 0, 5))


def test_a_plain_queue_ignores_priority(channel):
    declare(channel, "q")
    for priority, body in enumerate(numbered(7)):
        send(channel, "q", body, priority=priority)
    assert bodies(drain(channel, "q")) == numbered(7)


def test_a_requeued_message_waits_behind_a_higher_priority(channel):
    declare(channel, "q", {"x-max-priority": 2})
    send(channel, "q", b"low", b"later")
    held = get(channel, "q")
    send(channel, "q", b"high", priority=2)
    channel.basic_nack(held.tag)
    assert bodies(drain(channel, "q")) == [b"high", b"low", b"later"]


def test_lower_consumers_get_only_what_higher_ones_have_no_room_for(channel):
    declare(channel, "q")
    channel.basic_qos(prefetch_count=2)
    low, usual, high = (
        Consumer(channel, "q", arguments=arguments)
        for arguments in ({"x-priority": -1}, None, {"x-priority": 7})
    )
    send(channel, "q", *numbered(5))
    first = high.take(2)
    assert bodies(first + usual.take(2) + low.take(1)) == numbered(5)
    channel.basic_ack(first[0].tag)
    send(channel, "q", b"next")
    assert bodies(high.take(1)) == [b"next"]


def test_the_next_single_active_consumer_takes_over_with_what_was_held(channel, restart):
    declare(channel, "q", SINGLE_ACTIVE)
    channel = restart()
    leaving = channel.connection.channel()
    first, second, third = (Consumer(each, "q") for each in (leaving, channel, channel))
    send(channel, "q", *numbered(4))
    assert bodies(first.take(4)) == numbered(4)
    leaving.close()
    assert bodies(second.take(4)) == numbered(4)
    channel.basic_cancel(second.tag)
    send(channel, "q", b"last")
    assert bodies(third.take(1)) == [b"last"]


def test_a_single_active_queue_takes_no_exclusive_consumer(channel):
    declare(channel, "q", SINGLE_ACTIVE)
    with closes_channel(channel, 403, "ACCESS_REFUSED - queue 'q' in vhost '/' in exclusive use"):
        Consumer(channel, "q", exclusive=True)
