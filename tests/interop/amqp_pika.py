"""What the tests with pika say again and again."""

from contextlib import contextmanager
from typing import NamedTuple

import pika
import pytest
from pika.exceptions import ChannelClosedByBroker, ConnectionClosedByBroker

from broker import wait_until


class Delivery(NamedTuple):
    method: pika.spec.Basic.Deliver | pika.spec.Basic.GetOk
    properties: pika.BasicProperties
    body: bytes

    @property
    def tag(self):
        return self.method.delivery_tag

    @property
    def redelivered(self):
        return self.method.redelivered


class Consumer:
    """Collects what `basic.consume` brings. `options` are those of pika's `basic_consume`."""

    def __init__(self, channel, queue, **options):
        self._connection = channel.connection
        self._arrived = []
        self.tag = channel.basic_consume(
            queue, lambda _, *delivery: self._arrived.append(Delivery(*delivery)), **options
        )

    def take(self, count):
        """Waits for the next `count` deliveries."""
        run_until(self._connection, lambda: len(self._arrived) >= count, f"{count} deliveries")
        taken, self._arrived = self._arrived[:count], self._arrived[count:]
        return taken


def run_until(connection, predicate, what):
    """Lets pika read and call back until `predicate` holds."""

    def step():
        connection.process_data_events(0)
        return predicate()

    return wait_until(step, what)


def bodies(deliveries):
    return [delivery.body for delivery in deliveries]


def numbered(count):
    return [b"%d" % number for number in range(count)]


def fill(channel, queue, messages, **flags):
    """Declares a durable queue and returns once it holds `messages`."""
    channel.queue_declare(queue, durable=True, **flags)
    for body in messages:
        channel.basic_publish("", queue, body)
    wait_for_ready(channel, queue, len(messages))


def bound_queue(channel, exchange, key="", arguments=None):
    """The name of a new exclusive queue with one binding."""
    queue = channel.queue_declare("", exclusive=True).method.queue
    channel.queue_bind(queue, exchange, key, arguments)
    return queue


def get(channel, queue, auto_ack=False):
    """The next message, which must be there."""
    delivery = Delivery(*channel.basic_get(queue, auto_ack))
    assert delivery.method is not None, f"{queue} is empty"
    return delivery


def drain(channel, queue):
    """Takes every ready message off the queue."""
    return [get(channel, queue, auto_ack=True) for _ in range(ready_count(channel, queue))]


def ready_count(channel, queue):
    return channel.queue_declare(queue, passive=True).method.message_count


def wait_for_ready(channel, queue, count):
    wait_until(lambda: ready_count(channel, queue) == count, f"{count} ready messages in {queue}")


def has_queue(connection, queue):
    return _is_found(connection, lambda channel: channel.queue_declare(queue, passive=True))


def has_exchange(connection, name):
    return _is_found(connection, lambda channel: channel.exchange_declare(name, passive=True))


def _is_found(connection, declare):
    channel = connection.channel()
    try:
        declare(channel)
    except ChannelClosedByBroker as error:
        return error.reply_code != 404
    channel.close()
    return True


def closes_channel(channel, code, text):
    """Expects the block's requests to end `channel` with exactly this reply."""
    return _refused(channel, ChannelClosedByBroker, code, text)


def closes_connection(channel, code, text):
    """Expects the block's requests to end the connection of `channel` with exactly this reply."""
    return _refused(channel, ConnectionClosedByBroker, code, text)


@contextmanager
def _refused(channel, error, code, text):
    with pytest.raises(error) as refusal:  # noqa: PT012
        yield
        # Some requests have no reply, so their refusal shows only at the next one that has.
        channel.basic_qos()
    assert (refusal.value.reply_code, refusal.value.reply_text) == (code, text)
