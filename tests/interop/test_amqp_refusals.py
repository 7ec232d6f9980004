"""Reply codes and texts, which are RabbitMQ's to the letter because applications match on them."""

import pytest
from pika import BasicProperties
from pika.spec import Basic, Channel, Connection, Queue

from amqp_pika import Consumer, closes_channel, closes_connection, fill, get
from amqp_raw import header, method

Q = "queue 'q' in vhost '/'"
X = "exchange 'x' in vhost '/'"
NO_QUEUE = "no queue 'nope' in vhost '/'"
NO_EXCHANGE = "no exchange 'nope' in vhost '/'"
DEFAULT_EXCHANGE = "operation not permitted on the default exchange"


def inequivalent(name, subject, received, current):
    return f"inequivalent arg '{name}' for {subject}: received {received} but current is {current}"


def publish_with(**properties):
    return lambda it: it.basic_publish("", "q", b"", BasicProperties(**properties))


NOT_FOUND = [
    (NO_QUEUE, lambda it: it.queue_declare("nope", passive=True)),
    (NO_QUEUE, lambda it: it.queue_bind("nope", "x")),
    (NO_QUEUE, lambda it: it.queue_purge("nope")),
    (NO_QUEUE, lambda it: it.basic_get("nope")),
    (NO_QUEUE, lambda it: Consumer(it, "nope")),
    (NO_EXCHANGE, lambda it: it.exchange_declare("nope", passive=True)),
    (NO_EXCHANGE, lambda it: it.queue_bind("q", "nope")),
    (NO_EXCHANGE, lambda it: it.exchange_bind("x", "nope")),
    (NO_EXCHANGE, lambda it: it.exchange_bind("nope", "x")),
    (NO_EXCHANGE, lambda it: it.basic_publish("nope", "", b"body")),
    (NO_EXCHANGE, lambda it: (it.tx_select(), it.basic_publish("nope", "", b"body"))),
    ("no previously declared queue", lambda it: it.basic_get("")),
]

ACCESS_REFUSED = [
    ("queue name 'amq.x' contains reserved prefix 'amq.*'", lambda it: it.queue_declare("amq.x")),
    (
        "exchange name 'amq.x' contains reserved prefix 'amq.*'",
        lambda it: it.exchange_declare("amq.x"),
    ),
    (DEFAULT_EXCHANGE, lambda it: it.exchange_declare("")),
    (DEFAULT_EXCHANGE, lambda it: it.exchange_delete("")),
    (DEFAULT_EXCHANGE, lambda it: it.exchange_bind("x", "")),
    (DEFAULT_EXCHANGE, lambda it: it.queue_bind("q", "")),
    (DEFAULT_EXCHANGE, lambda it: it.queue_unbind("q", "")),
    (
        "deletion of system exchange 'amq.topic' in vhost '/' not allowed",
        lambda it: it.exchange_delete("amq.topic"),
    ),
    (
        "cannot publish to internal exchange 'inner' in vhost '/'",
        lambda it: (it.exchange_declare("inner", internal=True), it.basic_publish("inner", "", "")),
    ),
    (f"{Q} in exclusive use", lambda it: (Consumer(it, "q"), Consumer(it, "q", exclusive=True))),
    (f"{Q} in exclusive use", lambda it: (Consumer(it, "q", exclusive=True), Consumer(it, "q"))),
]

PRECONDITION_FAILED = [
    (inequivalent("durable", Q, "'false'", "'true'"), lambda it: it.queue_declare("q")),
    (
        inequivalent("auto_delete", Q, "'true'", "'false'"),
        lambda it: it.queue_declare("q", durable=True, auto_delete=True),
    ),
    (inequivalent("type", X, "'topic'", "'direct'"), lambda it: it.exchange_declare("x", "topic")),
    (
        inequivalent("durable", X, "'true'", "'false'"),
        lambda it: it.exchange_declare("x", durable=True),
    ),
    (
        inequivalent("internal", X, "'true'", "'false'"),
        lambda it: it.exchange_declare("x", internal=True),
    ),
    (
        inequivalent("alternate-exchange", X, "the value 'y' of type 'longstr'", "none"),
        lambda it: it.exchange_declare("x", arguments={"alternate-exchange": "y"}),
    ),
    ("unknown exchange type 'zz'", lambda it: it.exchange_declare("y", "zz")),
    (
        "user_id property set to 'bob' but authenticated user was 'guest'",
        publish_with(user_id="bob"),
    ),
    (
        'invalid message: {unacceptable_type_in_header,"CC",longstr}',
        publish_with(headers={"CC": "q"}),
    ),
    (
        "message size 16777217 is larger than configured max size 16777216",
        lambda it: it.basic_publish("", "q", bytes(16 * 2**20 + 1)),
    ),
    ("unknown delivery tag 9", lambda it: it.basic_ack(9)),
    ("unknown delivery tag 9", lambda it: (get(it, "q"), it.basic_nack(9, multiple=True))),
    ("unknown delivery tag 9", lambda it: (it.tx_select(), it.basic_reject(9))),
    ("unknown delivery tag 1", lambda it: (get(it, "q"), it.basic_ack(1), it.basic_ack(1))),
    ("unknown delivery tag 1", lambda it: (get(it, "q", auto_ack=True), it.basic_ack(1))),
    (f"{Q} in use", lambda it: (Consumer(it, "q"), it.queue_delete("q", if_unused=True))),
    (f"{Q} not empty", lambda it: it.queue_delete("q", if_empty=True)),
    (f"{X} in use", lambda it: (it.queue_bind("q", "x"), it.exchange_delete("x", if_unused=True))),
    ("channel is not transactional", lambda it: it.tx_commit()),
    ("channel is not transactional", lambda it: it.tx_rollback()),
    ("cannot switch from tx to confirm mode", lambda it: (it.tx_select(), it.confirm_delivery())),
    ("cannot switch from confirm to tx mode", lambda it: (it.confirm_delivery(), it.tx_select())),
]


def cases(code, name, rows):
    return [pytest.param(code, f"{name} - {text}", act, id=text[:40]) for text, act in rows]


@pytest.mark.parametrize(
    ("code", "text", "act"),
    cases(404, "NOT_FOUND", NOT_FOUND)
    + cases(403, "ACCESS_REFUSED", ACCESS_REFUSED)
    + cases(406, "PRECONDITION_FAILED", PRECONDITION_FAILED),
)
def test_the_channel_is_closed(channel, code, text, act):
    fill(channel, "q", [b"hello"])
    channel.exchange_declare("x")
    offender = channel.connection.channel()
    with closes_channel(offender, code, text):
        act(offender)


@pytest.mark.parametrize(
    ("code", "text", "act"),
    cases(
        540,
        "NOT_IMPLEMENTED",
        [
            ("requeue=false", lambda it: it.basic_recover(requeue=False)),
            ("active=false", lambda it: it.flow(False)),
            ("prefetch_size!=0 (50)", lambda it: it.basic_qos(prefetch_size=50)),
        ],
    ),
)
def test_the_connection_is_closed(channel, code, text, act):
    with closes_connection(channel, code, text):
        act(channel)


def test_an_immediate_publish_is_not_implemented(connect_raw_amqp):
    client = connect_raw_amqp().open()
    client.send(method(1, Basic.Publish(immediate=True)) + header(1, 0))
    assert client.read_method() == Connection.Close(540, "NOT_IMPLEMENTED - immediate=true", 60, 40)


def test_a_consumer_tag_cannot_be_used_twice(channel, connect_raw_amqp):
    fill(channel, "q", [])
    client = connect_raw_amqp().open()
    consume = Basic.Consume(queue="q", consumer_tag="worker")
    client.call(1, consume, Basic.ConsumeOk)
    assert client.call(1, consume, Connection.Close) == Connection.Close(
        530, "NOT_ALLOWED - attempt to reuse consumer tag 'worker'", 60, 20
    )


def test_a_no_wait_request_is_still_refused(connect_raw_amqp):
    client = connect_raw_amqp().open()
    close = client.call(1, Queue.Declare(queue="nope", passive=True, nowait=True), Channel.Close)
    assert close == Channel.Close(404, f"NOT_FOUND - {NO_QUEUE}", 50, 10)


def test_a_long_text_is_cut_between_characters(channel):
    with closes_channel(channel, 404, "NOT_FOUND - no queue 'x" + "é" * 114 + "..."):
        channel.basic_get("x" + "é" * 127)
