"""The `x-delayed-message` exchange."""

import random
import time

import pytest

from amqp_dialect import collect, declare, send
from amqp_pika import Consumer, bodies, closes_channel, drain, ready_count


@pytest.fixture
def channel(channel):
    """With the exchange `later`, which routes the key `q` to the queue `q`."""
    arguments = {"x-delayed-type": "direct"}
    channel.exchange_declare("later", "x-delayed-message", durable=True, arguments=arguments)
    declare(channel, "q")
    channel.queue_bind("q", "later", "q")
    return channel


def send_later(channel, delay, key="q"):
    """The body is the earliest time at which it may arrive."""
    due = time.time() + delay / 1000
    send(channel, key, repr(due).encode(), exchange="later", headers={"x-delay": delay})


def test_no_message_is_early(channel):
    margins = []
    channel.basic_consume("q", lambda *each: margins.append(time.time() - float(each[-1])), True)
    for delay in random.Random(1).choices(range(1, 400), k=300):
        send_later(channel, delay)
    while len(margins) < 300:
        channel.connection.process_data_events(None)
    assert min(margins) >= 0


def test_a_long_delay_holds_up_no_shorter_one(channel):
    for delay in (2**32 - 1, 600_000, 20):
        send_later(channel, delay)
    assert collect(channel, "q", 1)[0].properties.headers == {"x-delay": 20}


@pytest.mark.parametrize("headers", [None, {"x-delay": 0}, {"x-delay": -5}, {"x-delay": "soon"}])
def test_a_message_without_a_delay_is_routed_at_once(channel, headers):
    send(channel, "q", b"m", exchange="later", headers=headers)
    assert bodies(drain(channel, "q")) == [b"m"]


def test_the_bindings_are_those_of_the_time_that_it_falls_due(channel):
    send_later(channel, 500, key="bound later")
    channel.queue_bind("q", "later", "bound later")
    (arrived,) = collect(channel, "q", 1)
    assert (arrived.method.exchange, arrived.method.routing_key) == ("later", "bound later")


def test_waiting_messages_survive_restarts_and_come_once(confirmed, restart):
    for delay in (600_000, 500, 1, 450, 400):
        send_later(confirmed, delay)
    channel = restart()
    consumer = Consumer(channel, "q")
    for _ in range(4):
        (arrived,) = consumer.take(1)
        assert time.time() >= float(arrived.body)
    declare(channel, "a declaration is answered after a sync")
    assert ready_count(restart(), "q") == 4


def test_the_exchange_needs_a_routing_type(channel):
    text = (
        "PRECONDITION_FAILED - invalid arg 'x-delayed-type' for exchange 'x' in vhost '/': "
        "must be an existing exchange type"
    )
    with closes_channel(channel, 406, text):
        channel.exchange_declare("x", "x-delayed-message")
