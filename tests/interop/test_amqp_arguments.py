"""Arguments that are refused, and declarations that differ. The texts are RabbitMQ 4.2's."""

import pytest

from amqp_dialect import QUORUM, declare, send
from amqp_pika import Consumer, closes_channel, has_queue

Q = "queue 'q' in vhost '/'"
STREAM = {"x-queue-type": "stream"}

INVALID = [
    ({}, "x-message-ttl", -1, ": {value_negative,-1}"),
    ({}, "x-message-ttl", 315_360_000_001, ": {value_too_large,315360000001}"),
    ({}, "x-expires", 0, ": {value_zero,0}"),
    ({}, "x-max-length", "5", ': "expected integer, got longstr"'),
    ({}, "x-max-priority", 256, ": {max_value_exceeded,256}"),
    ({}, "x-overflow", "spill", ": invalid_overflow"),
    ({}, "x-dead-letter-routing-key", "k", ": routing_key_but_no_dlx_defined"),
    ({}, "x-single-active-consumer", 1, ": {unacceptable_type,signedint}"),
    ({}, "x-queue-mode", "idle", ": \"unsupported queue mode 'idle'\""),
    ({}, "x-queue-version", 3, ": \"unsupported queue version '3'\""),
    ({}, "x-queue-leader-locator", "far", ": invalid_queue_locator_arg"),
    ({}, "x-max-age", "never", " of queue type rabbit_classic_queue"),
    (QUORUM, "x-max-priority", 5, " of queue type rabbit_quorum_queue"),
    (QUORUM, "x-dead-letter-strategy", "twice", ": invalid_dlx_strategy"),
    (QUORUM, "x-quorum-initial-group-size", 0, ": {value_zero,0}"),
    (STREAM, "x-message-ttl", 5, " of queue type rabbit_stream_queue"),
    (STREAM, "x-max-age", "5x", ": invalid_max_age"),
]


def refused(channel, text):
    return closes_channel(channel, 406, f"PRECONDITION_FAILED - {text}")


def test_an_invalid_argument_makes_no_queue(connect_pika):
    connection = connect_pika()
    for kind, name, value, why in INVALID:
        channel = connection.channel()
        with refused(channel, f"invalid arg '{name}' for {Q}{why}"):
            declare(channel, "q", kind | {name: value})
    assert not has_queue(connection, "q")


def test_an_exchange_is_named_by_a_string(channel):
    connection = channel.connection
    with refused(channel, f"invalid type 'bool' for arg 'x-dead-letter-exchange' in {Q}"):
        declare(channel, "q", {"x-dead-letter-exchange": True})
    channel = connection.channel()
    text = "invalid type 'bool' for arg 'alternate-exchange' in exchange 'x' in vhost '/'"
    with refused(channel, text):
        channel.exchange_declare("x", arguments={"alternate-exchange": True})


def test_a_second_declaration_is_compared_and_not_validated(channel, restart):
    declare(channel, "q", {"x-message-ttl": 5})
    connection = restart().connection
    declare(connection.channel(), "q", {"x-message-ttl": 5, "x-delivery-limit": 1, "x-other": 1})
    for name, arguments, received, current in [
        ("x-message-ttl", {"x-message-ttl": -1}, "'-1'", "'5'"),
        ("x-message-ttl", {}, "none", "the value '5' of type 'signedint'"),
        ("x-queue-type", {"x-message-ttl": 5} | QUORUM, "'quorum'", "'classic'"),
    ]:
        channel = connection.channel()
        text = f"inequivalent arg '{name}' for {Q}: received {received} but current is {current}"
        with refused(channel, text):
            declare(channel, "q", arguments)


@pytest.mark.parametrize(
    ("kind", "name"), [("classic", "x-stream-offset"), ("stream", "x-priority")]
)
def test_a_consumer_argument_needs_its_type_of_queue(channel, kind, name):
    declare(channel, "q", {"x-queue-type": kind})
    channel.basic_qos(prefetch_count=1)
    with refused(channel, f"invalid arg '{name}' for {Q} of queue type rabbit_{kind}_queue"):
        Consumer(channel, "q", arguments={name: 1})


@pytest.mark.parametrize(
    ("mode", "why"),
    [
        ("some", 'value <<"some">>; expected all, any, all-with-x, or any-with-x'),
        (1, "type signedint (value 1); expected longstr"),
    ],
)
def test_a_headers_binding_needs_a_known_mode(channel, mode, why):
    declare(channel, "q")
    with refused(channel, f"Invalid x-match field {why}"):
        channel.queue_bind("q", "amq.headers", arguments={"x-match": mode})


def test_a_missing_exchange_is_reported_before_a_bad_property(channel):
    with closes_channel(channel, 404, "NOT_FOUND - no exchange 'x' in vhost '/'"):
        send(channel, "q", b"m", exchange="x", expiration="soon")
