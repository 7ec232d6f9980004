"""What the tests of RabbitMQ's `x-` arguments share."""

import pika

from amqp_pika import drain, wait_for_ready

QUORUM = {"x-queue-type": "quorum"}
TO_DEAD = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"}


def declare(channel, queue, arguments=None):
    channel.queue_declare(queue, durable=True, arguments=arguments)


def declare_with_dead(channel, queue, arguments=None):
    """Declares `queue`, and the queue `dead` for its dead letters."""
    declare(channel, "dead")
    declare(channel, queue, TO_DEAD | (arguments or {}))


def send(channel, key, *messages, exchange="", **properties):
    for body in messages:
        channel.basic_publish(exchange, key, body, pika.BasicProperties(**properties))


def collect(channel, queue, count):
    """Waits until `queue` holds `count` messages, and takes them."""
    wait_for_ready(channel, queue, count)
    return drain(channel, queue)


def deaths(delivery):
    """The queue, reason and count of each entry of `x-death`."""
    history = delivery.properties.headers["x-death"]
    return [(death["queue"], death["reason"], death["count"]) for death in history]
