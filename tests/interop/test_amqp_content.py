"""Properties, headers and bodies arrive as they were sent."""

import random
import struct
from datetime import UTC, datetime
from decimal import Decimal

import pika
import pytest
from pika.spec import Basic, Channel

from amqp_pika import Consumer, fill, get
from amqp_raw import FRAME_MAX, FRAME_OVERHEAD, method, publish, sized, with_headers

PROPERTIES = {
    "content_type": "application/json",
    "content_encoding": "gzip",
    "headers": {
        "text": "zażółć",
        "bytes": b"\0\xff",
        "flag": True,
        "int": -7,
        "long": 2**40,
        "decimal": Decimal("3.14"),
        "time": datetime(2024, 2, 29, 12, tzinfo=UTC),
        "void": None,
        "array": [None, None, 1, "two", [3]],
        "table": {"inner": {"": "empty name"}},
    },
    "delivery_mode": 2,
    "priority": 9,
    "correlation_id": "c" * 255,
    "reply_to": "replies",
    "expiration": "600000",
    "message_id": "",
    "timestamp": 1_700_000_000,
    "type": "order.created",
    "user_id": "guest",
    "app_id": "shop",
    "cluster_id": "east",
}

# Much of this would change if it were decoded and encoded again.
EVERY_TYPE = b"".join(
    b"\x01%c" % value[0] + value
    for value in [
        b"V",
        b"t\x02",
        b"b\x80",
        b"B\xff",
        b"s\x80\x00",
        b"u\xff\xff",
        b"I\x80\0\0\0",
        b"i\xff\xff\xff\xff",
        b"l\x80\0\0\0\0\0\0\0",
        b"L\0\0\0\0\0\0\0\x01",
        b"f" + struct.pack(">f", float("nan")),
        b"d" + struct.pack(">d", float("-inf")),
        b"D\x02\xff\xff\xff\xff",
        b"T" + b"\xff" * 8,
        b"S" + sized(b"not \xff UTF-8"),
        b"S" + sized(b"a repeated name"),
        b"x" + sized(b"\0"),
        b"A" + sized(b"VV"),
        b"F" + sized(b""),
    ]
)


def test_properties_arrive_together_and_one_by_one(channel):
    fill(channel, "orders", [])
    for chosen in [PROPERTIES, {}, *({name: value} for name, value in PROPERTIES.items())]:
        sent = pika.BasicProperties(**chosen)
        channel.basic_publish("", "orders", b"body", sent)
        assert vars(get(channel, "orders").properties) == vars(sent)


@pytest.mark.parametrize(
    "hidden", [b"", b"\x03BCCA" + sized(b"S" + sized(b"elsewhere"))], ids=["alone", "beside BCC"]
)
def test_headers_of_every_type_arrive_byte_for_byte(channel, connect_raw_amqp, hidden):
    fill(channel, "orders", [])
    client = connect_raw_amqp().open()
    client.send(publish("orders", b"body", with_headers(EVERY_TYPE + hidden + EVERY_TYPE)))
    client.call(1, Basic.Get(queue="orders"), Basic.GetOk)
    assert client.read_content() == (with_headers(EVERY_TYPE * 2), b"body")


@pytest.mark.parametrize(
    "size",
    [0, 1, FRAME_MAX - FRAME_OVERHEAD, FRAME_MAX - FRAME_OVERHEAD + 1, 2**20, 16 * 2**20],
)
def test_a_body_arrives_whole(channel, size):
    body = random.Random(size).randbytes(size)
    fill(channel, "orders", [body])
    got = get(channel, "orders")
    channel.basic_reject(got.tag)
    [consumed] = Consumer(channel, "orders").take(1)
    assert [got.body == body, consumed.body == body] == [True, True]


def test_a_body_is_cut_to_the_consumers_frame_max(channel, connect_raw_amqp):
    body = random.Random(1).randbytes(200_000)
    fill(channel, "orders", [body])
    client = connect_raw_amqp().open(frame_max=4096)
    client.call(1, Basic.Get(queue="orders"), Basic.GetOk)
    assert client.read_content()[1] == body
    assert client.largest_frame == 4096


@pytest.mark.parametrize("no_ack", [False, True])
@pytest.mark.parametrize("take", [Basic.Get, Basic.Consume])
def test_headers_larger_than_frame_max_stay_queued(channel, connect_raw_amqp, take, no_ack):
    fill(channel, "orders", [])
    channel.confirm_delivery()
    headers = {"stack-trace": "x" * 5000}
    channel.basic_publish("", "orders", b"failed job", pika.BasicProperties(headers=headers))

    client = connect_raw_amqp().open(frame_max=4096)
    client.send(method(1, take(queue="orders", no_ack=no_ack)))
    if take is Basic.Consume:
        client.expect(Basic.ConsumeOk)
    close = client.expect(Channel.Close)
    assert close.reply_code == 406
    assert "frame_max is 4096; it stays queued" in close.reply_text
    client.call(2, Channel.Open(), Channel.OpenOk)
    assert client.largest_frame <= 4096

    kept = get(channel, "orders")
    assert (kept.properties.headers, kept.redelivered) == (headers, False)
