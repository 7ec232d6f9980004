"""stomp.py on every version, alone and across from pika."""

import pika
import pytest

from broker import PATIENCE_SECONDS
from stomp_python import CONNECTIONS, PASSWORD, StompClient

BINARY = bytes(range(256))


@pytest.fixture
def broker(start_broker):
    return start_broker("--user", f"ann:{PASSWORD}")


@pytest.fixture(params=CONNECTIONS)
def client(request, broker):
    client = StompClient(broker, request.param)
    yield client
    client.connection.disconnect()


@pytest.fixture
def channel(broker):
    credentials = pika.PlainCredentials("ann", PASSWORD)
    parameters = pika.ConnectionParameters(*broker.address("amqp"), credentials=credentials)
    with pika.BlockingConnection(parameters) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        yield channel


def get(channel, name):
    deliveries = channel.consume(name, auto_ack=True, inactivity_timeout=PATIENCE_SECONDS)
    _, properties, body = next(deliveries)
    channel.cancel()
    return properties, body


def test_headers_and_body_come_back_as_they_were_sent(client):
    headers = {"path": "C:\\dir", "name": "Zoë"}
    if client.version != "1.0":
        headers["lines"] = "a\nb"
    client.ask("send", "/queue/q", BINARY, headers=dict(headers))
    client.ask("subscribe", "/queue/q", id="s")
    message = client.take()
    assert message.body == BINARY
    assert headers.items() <= message.headers.items()


def test_acknowledged_messages_are_gone(client):
    for body in (b"plain", b"in a transaction", b"left"):
        client.ask("send", "q", body)
    client.ask("subscribe", "q", id="s", ack="client-individual")
    plain, transacted, _ = client.take(), client.take(), client.take()
    client.ack(plain)
    transaction = client.connection.begin()
    client.ack(transacted, transaction=transaction)
    client.ask("commit", transaction)
    client.ask("unsubscribe", id="s")
    client.ask("subscribe", "q", id="again")
    again = client.take()
    assert (again.body, again.headers["redelivered"]) == (b"left", "true")


SHARED_PROPERTIES = {
    "content_type": "application/octet-stream",
    "content_encoding": "identity",
    "correlation_id": "c-1",
    "message_id": "m-1",
    "delivery_mode": 2,
    "priority": 4,
    "expiration": "600000",
    "timestamp": 1700000000,
    "type": "order",
    "user_id": "ann",
    "app_id": "shop",
}
SHARED_HEADERS = {
    "content-type": "application/octet-stream",
    "content-encoding": "identity",
    "correlation-id": "c-1",
    "amqp-message-id": "m-1",
    "persistent": "true",
    "priority": "4",
    "expiration": "600000",
    "timestamp": "1700000000",
    "type": "order",
    "user-id": "ann",
    "app-id": "shop",
}


def test_from_amqp_to_stomp(client, channel):
    channel.queue_declare("q", durable=True)
    headers = {"text": "a:b", "count": 3, "flag": True, "list": [1], "subscription": "forged"}
    properties = pika.BasicProperties(headers=headers, **SHARED_PROPERTIES)
    channel.basic_publish("", "q", BINARY, properties)
    client.ask("subscribe", "/queue/q", id="s")
    message = client.take()
    assert message.body == BINARY
    expected = {**SHARED_HEADERS, "text": "a:b", "count": "3", "flag": "true", "subscription": "s"}
    assert expected.items() <= message.headers.items()
    assert "list" not in message.headers


def test_from_stomp_to_amqp(client, channel):
    headers = {**SHARED_HEADERS, "reply-to": "/queue/r", "text": "a:b"}
    client.ask("send", "/queue/q", BINARY, headers=headers)
    channel.queue_declare("q")
    properties, body = get(channel, "q")
    assert body == BINARY
    assert {name: getattr(properties, name) for name in SHARED_PROPERTIES} == SHARED_PROPERTIES
    assert (properties.reply_to, properties.headers) == ("r", {"text": "a:b"})


def test_a_stomp_service_answers_an_amqp_requester(client, channel):
    client.ask("subscribe", "rpc", id="s")
    replies = channel.queue_declare("", exclusive=True).method.queue
    channel.basic_publish("", "rpc", b"question", pika.BasicProperties(reply_to=replies))
    client.ask("send", client.take().headers["reply-to"], b"answer")
    assert get(channel, replies)[1] == b"answer"


def test_an_amqp_service_answers_a_stomp_requester(client, channel):
    client.ask("send", "rpc", b"question", headers={"reply-to": "/temp-queue/answers"})
    channel.basic_publish("", get(channel, "rpc")[0].reply_to, b"answer")
    assert client.take().body == b"answer"


def test_a_headers_exchange_routes_by_stomp_headers(client, channel):
    channel.exchange_declare("colours", "headers")
    channel.queue_declare("red")
    channel.queue_bind("red", "colours", arguments={"colour": "red"})
    for colour in ("blue", "red"):
        client.ask("send", "/exchange/colours", colour, headers={"colour": colour})
    assert get(channel, "red")[1] == b"red"


def test_a_routing_key_cannot_add_a_header(client, channel):
    client.ask("subscribe", "/topic/#", id="s")
    channel.basic_publish("amq.topic", "key\ninjected:yes", b"body")
    message = client.take()
    assert (message.body, message.headers.get("injected")) == (b"body", None)
    assert message.headers["destination"].startswith("/topic/")


def test_a_subscriber_is_told_when_its_queue_is_deleted(broker, stomp_socket, channel):
    subscriber = stomp_socket(broker)
    subscriber.connect({"login": "ann", "passcode": PASSWORD})
    subscriber.subscribe("q")
    channel.queue_delete("q")
    assert "deleted" in subscriber.error()["message"]
