"""Node's amqplib, alone and across from pika and stomp.py."""

import base64
import json
import queue
import random
import subprocess
from pathlib import Path

import pika
import pytest
import stomp

from amqp_pika import fill, get, ready_count
from broker import PATIENCE_SECONDS

BINARY = bytes(range(256)) + random.Random(1).randbytes(300_000)
HEADERS = {
    "text": "zażółć",
    "flag": True,
    "small": -7,
    "large": 2**40,
    "void": None,
    "bytes": b"\0\xff",
    "array": [1, "two", None],
    "table": {"inner": "value"},
}
# Each as amqplib names it, as pika does, and its value.
PROPERTIES = [
    ("contentType", "content_type", "application/octet-stream"),
    ("contentEncoding", "content_encoding", "identity"),
    ("headers", "headers", HEADERS),
    ("deliveryMode", "delivery_mode", 2),
    ("priority", "priority", 3),
    ("correlationId", "correlation_id", "c-1"),
    ("replyTo", "reply_to", "replies"),
    ("expiration", "expiration", "600000"),
    ("messageId", "message_id", "m-1"),
    ("timestamp", "timestamp", 1_700_000_000),
    ("type", "type", "order"),
    ("userId", "user_id", "guest"),
    ("appId", "app_id", "shop"),
]
NODE_MESSAGE = {"body": BINARY, "properties": {name: value for name, _, value in PROPERTIES}}
PIKA_PROPERTIES = pika.BasicProperties(**{name: value for _, name, value in PROPERTIES})


class AmqplibError(Exception):
    pass


@pytest.fixture
def amqplib(broker):
    """`amqplib(action, **arguments)` runs an action of amqplib_client.js on the queue `orders`."""

    def run(action, query="", declare=True, **arguments):
        url = "amqp://{}:{}{}".format(*broker.address("amqp"), query)
        request = {"url": url, "action": action, "queue": "orders", "declare": declare, **arguments}
        output = subprocess.check_output(
            ["node", Path(__file__).with_name("amqplib_client.js")],
            input=json.dumps(request, default=lambda it: {"$bytes": base64.b64encode(it).decode()}),
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )
        answer = json.loads(
            output, object_hook=lambda it: base64.b64decode(it["$bytes"]) if "$bytes" in it else it
        )
        if "error" in answer:
            raise AmqplibError(answer["error"])
        return answer["result"]

    return run


@pytest.fixture
def stomp_connection(broker):
    connection = stomp.Connection12([broker.address("stomp")], auto_decode=False)
    connection.connect("guest", "guest", wait=True)
    yield connection
    connection.disconnect()


def test_confirmed_messages_survive_a_kill_and_arrive_in_order(broker, amqplib, connect_pika):
    messages = [
        {"body": bytes(number), "properties": {"headers": {"number": number, "half": 0.5}}}
        for number in range(1000)
    ]
    assert amqplib("publish", messages=messages) == []
    broker.kill()
    broker.start()
    assert amqplib("consume", count=1000) == messages
    assert ready_count(connect_pika().channel(), "orders") == 0


def test_an_unroutable_message_comes_back(amqplib):
    assert amqplib("publish", declare=False, messages=[NODE_MESSAGE]) == [NODE_MESSAGE]


def test_from_amqplib_to_pika(amqplib, channel):
    amqplib("publish", messages=[NODE_MESSAGE])
    delivery = get(channel, "orders")
    assert (delivery.properties, delivery.body) == (PIKA_PROPERTIES, BINARY)


@pytest.mark.parametrize("query", ["", "?frameMax=4096"])
def test_from_pika_to_amqplib(amqplib, channel, query):
    fill(channel, "orders", [])
    channel.basic_publish("", "orders", BINARY, PIKA_PROPERTIES)
    assert amqplib("consume", query, count=1) == [NODE_MESSAGE]


def test_headers_too_large_for_its_frames_give_a_clear_error(amqplib):
    message = {"body": b"", "properties": {"headers": {"stack-trace": "x" * 5000}}}
    amqplib("publish", messages=[message])
    with pytest.raises(AmqplibError, match=r"406.*frame_max is 4096"):
        amqplib("consume", "?frameMax=4096", count=1)
    assert amqplib("consume", count=1) == [message]


def test_from_amqplib_to_stomp(amqplib, stomp_connection):
    amqplib("publish", messages=[NODE_MESSAGE])
    arrived = queue.Queue()
    listener = stomp.ConnectionListener()
    listener.on_message = arrived.put
    stomp_connection.set_listener("test", listener)
    stomp_connection.subscribe("/queue/orders", id="s")

    message = arrived.get(timeout=PATIENCE_SECONDS)
    assert message.body == BINARY
    assert message.headers.items() >= {
        ("content-type", "application/octet-stream"),
        ("correlation-id", "c-1"),
        ("persistent", "true"),
        ("text", "zażółć"),
        ("flag", "true"),
        ("large", "1099511627776"),
    }


def test_from_stomp_to_amqplib(amqplib, stomp_connection):
    headers = {"correlation-id": "c-1", "persistent": "true", "text": "zażółć: a\nb"}
    stomp_connection.send("/queue/orders", BINARY, "image/png", headers)
    properties = {
        "contentType": "image/png",
        "correlationId": "c-1",
        "deliveryMode": 2,
        "headers": {"text": "zażółć: a\nb"},
    }
    assert amqplib("consume", count=1) == [{"body": BINARY, "properties": properties}]
