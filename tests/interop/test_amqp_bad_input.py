"""Frames that no client should send get the protocol's error, and harm nobody else."""

import random
import socket
import struct
from contextlib import closing, suppress

import pytest
from pika.spec import Basic, Channel, Confirm, Connection, Exchange, Queue, Tx

from amqp_pika import Consumer, bodies, drain, fill, get, wait_for_ready
from amqp_raw import (
    BODY,
    FRAME_MAX,
    HEADER,
    HEARTBEAT,
    METHOD,
    PROTOCOL_HEADER,
    RawClient,
    frame,
    header,
    method,
    publish,
    sized,
    start_ok,
    with_headers,
)

PUBLISH = method(1, Basic.Publish(routing_key="orders"))
QOS = method(1, Basic.Qos())


def nested(depth):
    """The fields of a table that has this many levels, its own included."""
    fields = b""
    for _ in range(depth - 1):
        fields = b"\0F" + sized(fields)
    return fields


def declare_with(fields):
    return frame(METHOD, 1, struct.pack(">HHH", 50, 10, 0) + b"\x01q\0" + sized(fields))


BAD_INPUT = {
    "unknown frame type": (501, frame(9, 1, b"")),
    "wrong frame end": (501, QOS[:-1] + b"\0"),
    "second protocol header": (501, PROTOCOL_HEADER),
    "oversized method, header alone": (501, struct.pack(">BHI", METHOD, 1, 2**32 - 1)),
    "oversized body, header alone": (
        501,
        PUBLISH + header(1, 2**20) + struct.pack(">BHI", BODY, 1, FRAME_MAX - 7),
    ),
    "empty method": (501, frame(METHOD, 1, b"")),
    "truncated method": (501, frame(METHOD, 1, QOS[7:-2])),
    "method with a tail": (501, frame(METHOD, 1, QOS[7:-1] + b"\0")),
    "heartbeat on a channel": (501, frame(8, 1, b"")),
    "truncated content header": (501, PUBLISH + frame(HEADER, 1, b"\0\x3c")),
    "missing property": (501, PUBLISH + header(1, 0, b"\x80\0")),
    "unknown type in a table": (501, publish("orders", b"", with_headers(b"\x01a?"))),
    "string beyond its table": (501, declare_with(b"\x01aS\xff\xff\xff\xff")),
    "headers nested too deeply": (501, publish("orders", b"", with_headers(nested(33)))),
    "arguments nested far too deeply": (501, declare_with(nested(5000))),
    "body longer than announced": (501, PUBLISH + header(1, 2) + frame(BODY, 1, b"abc")),
    "unknown method": (503, frame(METHOD, 1, struct.pack(">HH", 60, 999))),
    "method that only a server sends": (503, method(1, Basic.QosOk())),
    "connection method on a channel": (503, method(1, Connection.Open())),
    "channel that is not open": (504, method(2, Basic.Qos())),
    "channel opened twice": (504, method(1, Channel.Open())),
    "channel method on channel 0": (504, method(0, Basic.Qos())),
    "second connection.open": (504, method(0, Connection.Open())),
    "header without a publish": (505, header(1, 0)),
    "body without a header": (505, PUBLISH + frame(BODY, 1, b"a")),
    "method instead of a header": (505, PUBLISH + QOS),
    "method inside a body": (505, PUBLISH + header(1, 2) + frame(BODY, 1, b"a") + QOS),
    "second header": (505, PUBLISH + header(1, 1) + header(1, 1)),
    "header of another class": (505, PUBLISH + header(1, 0, class_id=50)),
    "content on channel 0": (505, frame(BODY, 0, b"a")),
}


@pytest.mark.parametrize(("code", "data"), BAD_INPUT.values(), ids=BAD_INPUT)
def test_a_bad_frame_ends_only_its_own_connection(channel, connect_raw_amqp, code, data):
    fill(channel, "orders", [b"held"])
    offender = connect_raw_amqp().open()
    offender.call(1, Basic.Get(queue="orders"), Basic.GetOk)
    offender.read_content()
    bystander = Consumer(channel, "orders")

    offender.send(data)
    assert offender.expect(Connection.Close).reply_code == code
    offender.send(publish("orders", b"too late") + method(0, Connection.CloseOk()))
    assert offender.read_to_end() == b""

    channel.basic_publish("", "orders", b"still served")
    assert bodies(bystander.take(2)) == [b"held", b"still served"]


@pytest.mark.parametrize(
    ("code", "data"),
    [
        (503, method(0, Connection.TuneOk())),
        (503, method(0, Connection.Open())),
        (504, method(1, Channel.Open())),
        (504, publish("orders", b"")),
    ],
    ids=["tune-ok", "open", "channel.open", "publish"],
)
def test_the_login_cannot_be_skipped(connect_raw_amqp, code, data):
    client = connect_raw_amqp()
    client.greet()
    client.send(data)
    assert client.expect(Connection.Close).reply_code == code


@pytest.mark.parametrize("size", [16 * 2**20 + 1, 2**64 - 1])
def test_an_oversized_message_is_refused_before_its_body(connect_raw_amqp, size):
    client = connect_raw_amqp().open()
    client.send(PUBLISH + header(1, size))
    assert client.expect(Channel.Close).reply_code == 406
    client.call(2, Channel.Open(), Channel.OpenOk)


def test_headers_may_nest_as_deeply_as_the_limit(channel, connect_raw_amqp):
    fill(channel, "orders", [])
    client = connect_raw_amqp().open()
    client.send(publish("orders", b"", with_headers(nested(32))))
    client.call(1, Basic.Get(queue="orders"), Basic.GetOk)
    assert client.read_content()[0] == with_headers(nested(32))


def conversation():
    """The frames of a client that uses most of the protocol, and never waits for an answer."""
    arguments = {"x-match": "any", "kind": ["a", 1, None], "nested": {"flag": True}}
    headers = with_headers(b"\x02CCA" + sized(b"S" + sized(b"key")) + b"\x04kindI\0\0\0\x01")
    return [
        PROTOCOL_HEADER,
        method(0, start_ok()),
        method(0, Connection.TuneOk(10, 4096, 0)),
        method(0, Connection.Open()),
        method(1, Channel.Open()),
        method(1, Confirm.Select()),
        method(1, Exchange.Declare(exchange="x", type="headers", auto_delete=True)),
        method(1, Exchange.Bind(destination="x", source="amq.topic", routing_key="a.#")),
        method(1, Queue.Declare(queue="q", durable=True)),
        method(1, Queue.Bind(queue="q", exchange="x", arguments=arguments)),
        method(1, Basic.Publish(exchange="amq.topic", routing_key="a.b", mandatory=True)),
        header(1, 4, headers),
        frame(BODY, 1, b"bo"),
        HEARTBEAT,
        frame(BODY, 1, b"dy"),
        publish("q", b"second"),
        method(1, Basic.Get(queue="q")),
        method(1, Basic.Nack(1, requeue=True)),
        method(2, Channel.Open()),
        method(2, Tx.Select()),
        method(2, Basic.Qos(prefetch_count=1, global_qos=True)),
        method(2, Basic.Get(queue="q")),
        method(2, Basic.Ack(1)),
        method(2, Tx.Rollback()),
        publish("orders", b"done", channel=2),
        method(2, Tx.Commit()),
        method(2, Basic.Recover(requeue=True)),
        method(1, Basic.Consume(queue="q", consumer_tag="c")),
        method(1, Queue.Purge(queue="q")),
        method(2, Queue.Delete(queue="q")),
        method(1, Basic.Cancel("c")),
        method(1, Channel.Close(200, "", 0, 0)),
        method(0, Connection.Close(200, "", 0, 0)),
    ]


def test_input_may_be_split_at_every_byte(channel, connect_raw_amqp):
    fill(channel, "orders", [])
    client, pacer = connect_raw_amqp(), connect_raw_amqp().open()
    for byte in b"".join(conversation()):
        client.send(bytes([byte]))
        # The broker has taken a turn, and so read the byte, by the time that it answers.
        pacer.call(1, Basic.Qos(), Basic.QosOk)
    assert client.read_to_end().endswith(method(0, Connection.CloseOk()))
    assert bodies(drain(channel, "orders")) == [b"done"]


def mutate(frames, chance):
    """Spares the handshake mostly, so that the damage reaches the rest of the door."""
    for _ in range(chance.randint(1, 3)):
        index = chance.randrange(0 if chance.random() < 0.1 else 5, len(frames))
        chosen = bytearray(frames[index])
        at = chance.randrange(len(chosen))
        match chance.randrange(6):
            case 0:
                chosen[at] ^= 1 << chance.randrange(8)
            case 1:
                chosen[at] = chance.choice([0, 1, 0x7F, 0x80, 0xFF, chance.randrange(256)])
            case 2:
                chosen = frame(chosen[0], 1, chosen[7:at] + chance.randbytes(chance.randrange(8)))
            case 3:
                chosen[1:3] = chance.randrange(3).to_bytes(2)
            case 4:
                chosen += chance.choice(frames)
            case 5:
                chosen = HEARTBEAT
        frames[index] = bytes(chosen)
    return b"".join(frames)


def test_no_mutation_of_a_conversation_harms_the_broker(broker, channel, connect_pika):
    fill(channel, "bystander's", [b"untouched"])
    for seed in range(1000):
        with closing(RawClient(broker.address("amqp"))) as client:
            print("seed", seed)
            client.send(mutate(conversation(), random.Random(seed)))
            # The broker may have hung up first.
            with suppress(OSError):
                client.socket.shutdown(socket.SHUT_WR)
            client.read_to_end()

    wait_for_ready(channel, "bystander's", 1)
    broker.kill()
    broker.start()
    assert get(connect_pika().channel(), "bystander's").body == b"untouched"
