"""The keys of Kafka and Pulsar, and the headers that stand for properties, at the other doors."""

from contextlib import closing

import pika
import pytest

from amqp_pika import get
from door_clients import DOORS, QUEUE, Kafka, Pulsar

KEY = "customer é-7"
LOGS = [Kafka, Pulsar]
OTHERS = [door for door in DOORS.values() if door.has_headers and door not in LOGS]
PROPERTIES = {
    "content-type": "text/plain",
    "content-encoding": "identity",
    "correlation-id": "c-1",
    "reply-to": "replies",
    "type": "mail",
    "message-id": "m-1",
    "app-id": "shop",
}
IN_PIKA = {name.replace("-", "_"): value for name, value in PROPERTIES.items()}


def key_of(client):
    """Of the message that it took last."""
    if isinstance(client, Pulsar):
        return client.last.partition_key() or None
    return client.last.key() and client.last.key().decode()


@pytest.mark.parametrize("other", OTHERS)
@pytest.mark.parametrize("log", LOGS)
def test_a_key_is_the_header_message_key_and_back(broker, log, other):
    with closing(log(broker)) as keyed, closing(other(broker)) as plain:
        keyed.send(b"first", {}, KEY)
        keyed.send(b"no key", {})
        plain.send(b"back", {"message-key": KEY})
        keyed.listen()
        assert [(keyed.take()[1].get("message-key"), key_of(keyed)) for _ in range(3)] == [
            (None, KEY),
            (None, None),
            (None, KEY),
        ]
    with closing(other(broker)) as plain:
        plain.listen()
        assert [plain.take()[1].get("message-key") for _ in range(2)] == [KEY, None]


@pytest.mark.parametrize(("entering", "leaving"), [LOGS, LOGS[::-1]])
def test_a_key_crosses_between_kafka_and_pulsar(broker, entering, leaving):
    with closing(entering(broker)) as sender, closing(leaving(broker)) as receiver:
        sender.send(b"keyed", PROPERTIES, KEY)
        receiver.listen()
        assert (receiver.take(), key_of(receiver)) == ((b"keyed", PROPERTIES), KEY)


def test_a_key_that_is_not_text_reaches_pulsar_in_base64(broker):
    with closing(Kafka(broker)) as sender, closing(Pulsar(broker)) as receiver:
        sender.send(b"keyed", {}, b"\xff\0")
        receiver.listen()
        assert (receiver.take(), key_of(receiver)) == ((b"keyed", {}), "/wA=")


@pytest.mark.parametrize("log", LOGS)
def test_some_headers_are_properties_and_back(broker, confirmed, log):
    with closing(log(broker)) as client:
        client.send(b"there", PROPERTIES)
        confirmed.basic_publish("", QUEUE, b"back", pika.BasicProperties(**IN_PIKA))
        client.listen()
        assert [client.take() for _ in range(2)] == [(b"there", PROPERTIES), (b"back", PROPERTIES)]
    properties = get(confirmed, QUEUE).properties
    assert {name: getattr(properties, name) for name in IN_PIKA} == IN_PIKA
