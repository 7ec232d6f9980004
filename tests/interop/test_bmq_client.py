"""Bloomberg's Python client, unmodified, against the BlazingMQ door."""

import blazingmq
import pika
import pytest
from blazingmq import PropertyType, QueueOptions, session_events

from amqp_pika import get, numbered, wait_for_ready
from bmq_python import BmqClient

PRIORITY = "bmq://bmq.test.persistent.priority/q"
FAN_OUT = "bmq://bmq.test.persistent.fanout/q"
BROADCAST = "bmq://bmq.test.mem.broadcast/q"

EVERY_TYPE = {
    "flag": (True, PropertyType.BOOL),
    "char": (b"c", PropertyType.CHAR),
    "short": (-300, PropertyType.SHORT),
    "int": (70_000, PropertyType.INT32),
    "long": (2**40, PropertyType.INT64),
    "text": ("héllo", PropertyType.STRING),
    "bytes": (b"\0\xff", PropertyType.BINARY),
}
VALUES = {name: value for name, (value, _) in EVERY_TYPE.items()}
TYPES = {name: kind for name, (_, kind) in EVERY_TYPE.items()}


@pytest.fixture
def client(broker):
    """`client(**options)` returns a `BmqClient` of `broker`."""
    clients = []

    def connect(**options):
        clients.append(BmqClient(broker, **options))
        return clients[-1]

    yield connect
    for connected in clients:
        connected.session.stop()


@pytest.mark.parametrize("compression", list(blazingmq.CompressionAlgorithmType))
@pytest.mark.parametrize(
    ("uri", "query"), [(PRIORITY, ""), (FAN_OUT, "?id=foo"), (BROADCAST, "")], ids=str
)
def test_properties_and_payload_arrive_as_they_were_posted(client, uri, query, compression):
    reader = client().read(uri + query)
    writer = client(message_compression_algorithm=compression).write(uri)
    body = b"payload " * 100_000
    guids = writer.post(uri, body, b"short", properties=VALUES, property_type_overrides=TYPES)
    guids += writer.post(uri, body)

    messages = reader.take(3)
    assert [message.guid for message in messages] == guids
    assert [message.data for message in messages] == [body, b"short", body]
    assert [message.properties for message in messages] == [VALUES, VALUES, {}]
    assert messages[0].property_types == TYPES
    for message in messages:
        reader.session.confirm(message)
    reader.session.close_queue(uri + query)
    writer.session.close_queue(uri)


def test_what_is_not_confirmed_comes_again_in_order(client):
    guids = client().write(PRIORITY).post(PRIORITY, *numbered(200))
    first = client().read(PRIORITY)
    for message in first.take(200)[::2]:
        first.session.confirm(message)
    first.session.close_queue(PRIORITY)
    assert [message.guid for message in client().read(PRIORITY).take(100)] == guids[1::2]


def test_readers_take_turns_and_the_highest_priority_takes_all(client):
    first, second = client().read(PRIORITY), client().read(PRIORITY)
    writer = client().write(PRIORITY)
    writer.post(PRIORITY, b"alice", b"bob", b"charlie")
    assert (first.bodies(2), second.bodies()) == ([b"alice", b"charlie"], [b"bob"])

    second.session.configure_queue(PRIORITY, QueueOptions(consumer_priority=1))
    writer.post(PRIORITY, *numbered(3))
    assert second.bodies(3) == numbered(3)


def test_a_message_is_confirmed_after_its_subscription_was_replaced(client):
    reader = client().read(PRIORITY, max_unconfirmed_messages=0)
    client().write(PRIORITY).post(PRIORITY, b"one", b"two")
    reader.session.configure_queue(PRIORITY, QueueOptions(max_unconfirmed_messages=1))
    [one] = reader.take()
    reader.session.configure_queue(PRIORITY, QueueOptions(max_unconfirmed_messages=0))
    reader.session.confirm(one)
    reader.session.stop()
    assert client().read(PRIORITY).bodies() == [b"two"]


def test_each_app_gets_every_message_even_on_one_session(client):
    writer = client().write(FAN_OUT)
    writer.post(FAN_OUT, b"one", b"two")
    both = client().read(FAN_OUT + "?id=foo").read(FAN_OUT + "?id=bar")
    messages = {(message.queue_uri[-3:], message.data): message for message in both.take(4)}
    both.session.confirm(messages["foo", b"one"])
    both.session.confirm(messages["bar", b"two"])
    both.session.close_queue(FAN_OUT + "?id=foo")
    both.session.close_queue(FAN_OUT + "?id=bar")

    assert client().read(FAN_OUT + "?id=foo").bodies() == [b"two"]
    assert client().read(FAN_OUT + "?id=bar").bodies() == [b"one"]
    assert client().read(FAN_OUT + "?id=baz").bodies(2) == [b"one", b"two"]


def test_a_broadcast_reaches_those_who_listen_at_that_moment(client):
    writer = client().write(BROADCAST)
    writer.post(BROADCAST, b"unheard")
    eager = client().read(BROADCAST, max_unconfirmed_messages=1)
    paused = client().read(BROADCAST, max_unconfirmed_messages=0)
    writer.post(BROADCAST, b"one")
    paused.session.configure_queue(BROADCAST, QueueOptions(max_unconfirmed_messages=1))
    writer.post(BROADCAST, b"two", b"three")
    assert eager.bodies(3) == [b"one", b"two", b"three"]
    assert paused.bodies(2) == [b"two", b"three"]


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_sessions_carry_on_after_a_restart(broker, client, ending):
    broker.keep_ports()
    writer = client().write(PRIORITY).write(FAN_OUT).write(BROADCAST)
    worker, app = client().read(PRIORITY), client().read(FAN_OUT + "?id=foo")
    listener = client().read(BROADCAST)
    guids = writer.post(PRIORITY, b"before") + writer.post(FAN_OUT, b"before")
    assert worker.bodies() == app.bodies() == [b"before"]

    getattr(broker, ending)()
    broker.start()
    for each in (writer, worker, app, listener):
        each.await_event(session_events.StateRestored)

    assert [message.guid for message in worker.take() + app.take()] == guids
    for uri in (PRIORITY, FAN_OUT, BROADCAST):
        writer.post(uri, b"after")
    assert worker.bodies() == app.bodies() == listener.bodies() == [b"after"]
    assert client().read(FAN_OUT + "?id=bar").bodies(2) == [b"before", b"after"]


def test_a_refused_open_says_why(client):
    session = client().session
    with pytest.raises(blazingmq.Error, match="domain 'nowhere' is not configured"):
        session.open_queue("bmq://nowhere/q", write=True)
    with pytest.raises(blazingmq.Error, match=r"must add \?id=APP"):
        session.open_queue(FAN_OUT, read=True)
    with pytest.raises(blazingmq.Error, match="only a queue of a fan-out domain"):
        session.open_queue(PRIORITY + "?id=foo", read=True)


def test_a_message_crosses_to_amqp_and_stomp(client, channel, stomp_client):
    uri = "bmq://koine/orders"
    writer = client(message_compression_algorithm=blazingmq.CompressionAlgorithmType.ZLIB)
    properties = {"x": 7, "ok": True, "content_type": "text/plain"}
    guids = writer.write(uri).post(uri, b"a" * 5000, b"b" * 5000, properties=properties)

    wait_for_ready(channel, "orders", 2)
    delivery = get(channel, "orders", auto_ack=True)
    assert delivery.body == b"a" * 5000
    assert delivery.properties.headers == properties
    assert delivery.properties.content_type == "text/plain"
    assert delivery.properties.message_id == guids[0].hex().upper()

    subscriber = stomp_client()
    subscriber.subscribe("/queue/orders")
    frame = subscriber.take()
    assert (frame.body, frame["x"], frame["ok"]) == (b"b" * 5000, "7", "true")


def test_messages_cross_from_amqp_and_stomp_and_keep_their_guids(
    broker, client, confirmed, stomp_client
):
    uri = "bmq://koine/orders"
    confirmed.queue_declare("orders", durable=True)
    headers = {"x": 7, "empty": "", "nested": {"left": "out"}}
    confirmed.basic_publish("", "orders", b"amqp", pika.BasicProperties(headers=headers, type="t"))
    confirmed.basic_publish("", "orders", b"")
    confirmed.basic_publish("", "orders", b"", pika.BasicProperties(headers={"x": 1}))
    stomp_client().send("/queue/orders", b"stomp", headers={"x": "8"})

    reader = client().read(uri)
    messages = reader.take(4)
    assert [(message.data, message.properties) for message in messages] == [
        (b"amqp", {"x": 7, "empty": "", "type": "t"}),
        (b"", {}),
        (b"", {"x": 1}),
        (b"stomp", {"x": "8"}),
    ]
    reader.session.confirm(messages[0])
    reader.session.stop()
    broker.kill()
    broker.start()
    again = client().read(uri).take(3)
    assert [message.guid for message in again] == [message.guid for message in messages[1:]]
