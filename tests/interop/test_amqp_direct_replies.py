"""Requests that are answered through `amq.rabbitmq.reply-to`."""

import pytest
from pika.exceptions import UnroutableError

from amqp_dialect import collect, declare, send
from amqp_pika import Consumer, bodies, closes_channel, has_queue

REPLY_TO = "amq.rabbitmq.reply-to"


def ask(requester, server):
    """Returns the requester's consumer, and the address that the server is given."""
    declare(server, "requests")
    replies = Consumer(requester, REPLY_TO, auto_ack=True)
    send(requester, "requests", b"question", reply_to=REPLY_TO)
    return replies, collect(server, "requests", 1)[0].properties.reply_to


def test_each_channel_gets_its_own_answers(channel, connect_pika):
    connection = connect_pika()
    asked = [ask(connection.channel(), channel) for _ in range(2)]
    for _, address in asked:
        assert address.startswith(f"{REPLY_TO}.")
        send(channel, address, address.encode())
    for replies, address in asked:
        assert bodies(replies.take(1)) == [address.encode()]


def test_the_address_ends_with_its_consumer(confirmed, connect_pika):
    requester = connect_pika().channel()
    replies, address = ask(requester, confirmed)
    assert has_queue(confirmed.connection, address)
    requester.basic_cancel(replies.tag)
    assert not has_queue(confirmed.connection, address)
    with pytest.raises(UnroutableError):
        confirmed.basic_publish("", address, b"late", mandatory=True)


def test_no_address_survives_a_restart(channel, restart):
    _, address = ask(channel, channel)
    assert not has_queue(restart().connection, address)


def test_asking_needs_a_consumer(channel):
    with closes_channel(channel, 406, "PRECONDITION_FAILED - fast reply consumer does not exist"):
        send(channel, "requests", b"question", reply_to=REPLY_TO)


def test_the_consumer_cannot_acknowledge(channel):
    with closes_channel(channel, 406, "PRECONDITION_FAILED - reply consumer cannot acknowledge"):
        Consumer(channel, REPLY_TO)


def test_a_channel_has_one_such_consumer(channel):
    Consumer(channel, REPLY_TO, auto_ack=True)
    with closes_channel(channel, 406, "PRECONDITION_FAILED - reply consumer already set"):
        Consumer(channel, REPLY_TO, auto_ack=True)
