"""Pulsar's WebSocket API: its producer, consumer and reader."""

import time
from base64 import b64decode, b64encode
from datetime import datetime

import pytest
import websocket
from pulsar import CompressionType, MessageId

from amqp_pika import numbered
from broker import wait_until
from pulsar_clients import BATCHING, NAMESPACE, data, position, pulsar_differs, take, take_one
from pulsar_websocket import open_websocket, payloads

pytest_plugins = ["pulsar_fixtures"]

SHARED = {"subscriptionType": "Shared"}
# The default is a minute.
QUICK_NACKS = {"negativeAckRedeliveryDelay": 10}
PROPERTIES = {"job": "mail", "empty": "", 'größe "\\': "✓\n🙂"}


def id_of(answer):
    return MessageId.deserialize(b64decode(answer["messageId"]))


def test_a_produced_message_reaches_a_binary_consumer(topic, json_socket):
    consumer = topic.subscribe()
    producer = json_socket(topic, "producer", producerName="till")
    receipt = producer.send(bytes(range(256)), properties=PROPERTIES, key="k", context="é-1")
    assert receipt["context"] == "é-1"
    message = take_one(consumer)
    assert (message.data(), message.properties()) == (bytes(range(256)), PROPERTIES)
    assert (message.partition_key(), message.producer_name()) == ("k", "till")
    assert position(message.message_id())[:2] == position(id_of(receipt))[:2]


def test_a_consumer_gets_what_a_binary_producer_sent(topic, json_socket):
    consumer = json_socket(topic, "consumer")
    before = time.time()
    [sent] = topic.send([(bytes(range(256)), {"properties": PROPERTIES, "partition_key": "k"})])
    message = consumer.read()
    assert payloads([message]) == [bytes(range(256))]
    assert (message["properties"], message["key"]) == (PROPERTIES, "k")
    assert message["redeliveryCount"] == 0
    assert position(id_of(message))[:2] == position(sent)[:2]
    assert (
        before - 0.001 <= datetime.fromisoformat(message["publishTime"]).timestamp() <= time.time()
    )


def test_bodies_of_every_frame_length_cross(topic, json_socket):
    consumer, producer = json_socket(topic, "consumer"), json_socket(topic, "producer")
    bodies = [b"\xff" * size for size in (0, 1, 200, 70_000, 700_000)]
    for body in bodies:
        producer.send(body)
    messages = consumer.take(len(bodies))
    assert payloads(messages) == bodies
    assert [(it["properties"], it.get("key")) for it in messages] == [({}, None)] * len(bodies)


def test_a_compressed_batch_arrives_as_plain_messages(topic, json_socket):
    consumer = json_socket(topic, "consumer")
    topic.send(numbered(5), compression_type=CompressionType.ZSTD, **BATCHING)
    assert payloads(consumer.take(5)) == numbered(5)


def test_receipts_come_in_the_order_of_sending(topic, json_socket):
    consumer, producer = topic.subscribe(), json_socket(topic, "producer")
    for number, body in enumerate(numbered(200)):
        producer.write(payload=b64encode(body).decode(), context=str(number))
    receipts = [(it["result"], it["context"]) for it in producer.take(200)]
    assert receipts == [("ok", str(number)) for number in range(200)]
    assert data(take(consumer, 200)) == numbered(200)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("{", "send-error:3"),
        ("[]", "send-error:3"),
        ('{"payload": "", "properties": 7}', "send-error:3"),
        ('{"payload": "not base64!"}', "send-error:7"),
        ("{}", "send-error:7"),
    ],
)
def test_a_bad_message_is_answered_and_the_producer_goes_on(topic, json_socket, text, result):
    consumer, producer = topic.subscribe(), json_socket(topic, "producer")
    producer.socket.send(text)
    answer = producer.read()
    assert answer["result"] == result
    assert answer["errorMsg"]
    producer.send(b"good")
    assert take_one(consumer).data() == b"good"


def test_a_delayed_message_lets_later_ones_pass(topic, json_socket):
    consumer, producer = json_socket(topic, "consumer", **SHARED), json_socket(topic, "producer")
    producer.send(b"tomorrow", deliverAfterMs=86_400_000)
    producer.send(b"next year", deliverAt=int(time.time() + 365 * 86_400) * 1000)
    producer.send(b"now")
    assert payloads(consumer.take(1)) == [b"now"]


def test_a_partitioned_topic_is_written_and_read_whole(topic, json_socket):
    topic.partition(3)
    consumer, producer = json_socket(topic, "consumer"), json_socket(topic, "producer")
    for number, body in enumerate(numbered(24)):
        producer.send(body, key=f"k{number % 8}")
    messages = consumer.take(24)
    for key in range(8):
        assert payloads(it for it in messages if it["key"] == f"k{key}") == numbered(24)[key::8]
    for message in messages:
        consumer.ack(message)
    wait_until(
        lambda: topic.admin("GET", "/partitioned-stats")["subscriptions"]["s"]["msgBacklog"] == 0
    )


def test_a_key_goes_to_the_partition_that_a_binary_producer_picks(topic, json_socket):
    topic.partition(5)
    consumer, producer = topic.subscribe(), json_socket(topic, "producer")
    keys = [f"key-{number}" for number in range(10)]
    for key in keys:
        producer.send(b"", key=key)
    # Pulsar's own WebSocket producer is a Java client, whose default hash is String.hashCode.
    hashes = {key: sum(ord(c) * 31**n for n, c in enumerate(key[::-1])) % 2**31 for key in keys}
    found = {message.partition_key(): message.topic_name() for message in take(consumer, 10)}
    assert found == {key: f"{topic.url}-partition-{hashes[key] % 5}" for key in keys}


def test_a_new_subscription_starts_after_the_last_message(topic, json_socket):
    topic.send([b"old"])
    consumer = json_socket(topic, "consumer")
    topic.send([b"new"])
    assert payloads(consumer.take(1)) == [b"new"]


@pytest.mark.parametrize("kind", ["Exclusive", "Failover", "Shared", "Key_Shared"])
def test_only_what_was_not_acknowledged_comes_again(topic, json_socket, kind):
    consumer = json_socket(topic, "consumer", subscriptionType=kind, consumerName="worker")
    topic.send(numbered(4))
    for message in consumer.take(4)[1::2]:
        consumer.ack(message)
    topic.wait_for(msgBacklog=2, type=kind)
    assert [it["consumerName"] for it in topic.subscription()["consumers"]] == ["worker"]
    consumer.close()
    topic.wait_for(consumers=[])
    again = json_socket(topic, "consumer", subscriptionType=kind).take(2)
    assert payloads(again) == [b"0", b"2"]
    assert [message["redeliveryCount"] for message in again] == [0, 0]


def test_an_exclusive_subscription_takes_one_consumer(topic, json_socket):
    first = json_socket(topic, "consumer")
    with pytest.raises(websocket.WebSocketBadStatusException) as refusal:
        json_socket(topic, "consumer")
    assert refusal.value.status_code == 409
    topic.send([b"job"])
    assert payloads(first.take(1)) == [b"job"]


def test_a_dropped_socket_gives_its_messages_to_a_binary_consumer(topic, json_socket):
    consumer = json_socket(topic, "consumer")
    topic.send(numbered(2))
    consumer.take(2)
    consumer.socket.shutdown()
    topic.wait_for(consumers=[])
    assert topic.rest(topic.subscribe()) == numbered(2)


@pytest.mark.parametrize(("kind", "expected"), [("Shared", [0, 1, 2]), ("Exclusive", [0, 0, 0])])
def test_negative_acknowledgements_count_where_consumers_share(topic, json_socket, kind, expected):
    consumer = json_socket(topic, "consumer", subscriptionType=kind, **QUICK_NACKS)
    topic.send([b"job"])
    messages = [consumer.read()]
    for _ in range(2):
        consumer.nack(messages[-1])
        messages.append(consumer.read())
    assert payloads(messages) == [b"job"] * 3
    assert [message["redeliveryCount"] for message in messages] == expected


@pulsar_differs("it rounds the time down, by up to 256 ms")
def test_the_broker_waits_out_the_delay_of_a_negative_acknowledgement(topic, json_socket):
    consumer = json_socket(topic, "consumer", negativeAckRedeliveryDelay=300, **SHARED)
    topic.send([b"job"])
    message = consumer.read()
    start = time.monotonic()
    consumer.nack(message)
    assert consumer.read()["messageId"] == message["messageId"]
    assert time.monotonic() - start > 0.29


def test_by_default_a_refused_message_stays_away_while_others_pass(topic, json_socket):
    consumer = json_socket(topic, "consumer", **SHARED)
    topic.send([b"refused"])
    consumer.nack(consumer.read())
    assert consumer.is_quiet()
    topic.send([b"next"])
    assert payloads(consumer.take(1)) == [b"next"]
    assert topic.subscription()["msgBacklog"] == 2


def test_a_message_that_is_not_acknowledged_in_time_comes_again(topic, json_socket):
    # Pulsar takes no shorter time.
    consumer = json_socket(topic, "consumer", ackTimeoutMillis=1000, **SHARED)
    start = time.monotonic()
    topic.send([b"done", b"slow"])
    consumer.ack(consumer.take(2)[0])
    again = consumer.read()
    assert time.monotonic() - start > 0.99
    assert (payloads([again]), again["redeliveryCount"]) == ([b"slow"], 1)
    consumer.ack(again)
    topic.wait_for(msgBacklog=0)


@pytest.mark.parametrize("suffix", ["-s-DLQ", "-named"])
def test_a_message_that_keeps_failing_is_moved(topic, json_socket, suffix):
    dead = topic.beside(suffix)
    letters = dead.subscribe()
    query = {"deadLetterTopic": dead.url} if suffix == "-named" else {}
    consumer = json_socket(topic, "consumer", maxRedeliverCount=2, **query, **SHARED, **QUICK_NACKS)
    topic.send([(b"poison", {"properties": {"job": "mail"}, "partition_key": "k"})])
    for count in range(3):
        message = consumer.read()
        assert message["redeliveryCount"] == count
        consumer.nack(message)
    letter = take_one(letters)
    assert (letter.data(), letter.partition_key()) == (b"poison", "k")
    assert letter.properties()["job"] == "mail"
    topic.wait_for(msgBacklog=0)
    assert consumer.is_quiet()


def test_no_more_is_unacknowledged_than_the_receiver_queue_holds(topic, json_socket):
    consumer = json_socket(topic, "consumer", receiverQueueSize=3, **SHARED)
    topic.send(numbered(6))
    held = consumer.take(3)
    assert consumer.is_quiet()
    consumer.ack(held[1])
    assert payloads(consumer.take(1)) == [b"3"]
    assert consumer.is_quiet()


def test_in_pull_mode_only_permits_bring_messages(topic, json_socket):
    consumer = json_socket(topic, "consumer", pullMode="true")
    topic.send(numbered(6))
    assert consumer.is_quiet()
    for expected in (numbered(2), numbered(5)[2:]):
        consumer.write(type="permit", permitMessages=len(expected))
        messages = consumer.take(len(expected))
        assert payloads(messages) == expected
        for message in messages:
            consumer.ack(message)
        assert consumer.is_quiet()


def test_the_lower_priority_level_is_served_first(topic, json_socket):
    spare = json_socket(topic, "consumer", priorityLevel=1, **SHARED)
    preferred = json_socket(topic, "consumer", priorityLevel=0, **SHARED)
    wait_until(lambda: all(it["availablePermits"] for it in topic.subscription()["consumers"]))
    topic.send(numbered(6))
    assert payloads(preferred.take(6)) == numbered(6)
    assert spare.is_quiet()


@pytest.mark.parametrize("text", ["{", '{"messageId": "not base64!"}'])
def test_a_consumer_that_talks_nonsense_settles_nothing(topic, json_socket, text):
    consumer = json_socket(topic, "consumer")
    topic.send([b"job"])
    consumer.read()
    consumer.socket.send(text)
    consumer.close()
    topic.wait_for(consumers=[])
    assert topic.rest(topic.subscribe()) == [b"job"]


@pytest.mark.parametrize(("start", "first"), [("earliest", 0), ("latest", 3), (None, 3), (1, 2)])
def test_a_reader_starts_where_it_asks(topic, json_socket, start, first):
    producer = json_socket(topic, "producer")
    receipts = [producer.send(body) for body in numbered(3)]
    start = receipts[start]["messageId"] if isinstance(start, int) else start
    reader = json_socket(topic, "reader", **({"messageId": start} if start else {}))
    producer.send(b"3")
    assert payloads(reader.take(4 - first)) == numbered(4)[first:]
    assert reader.is_quiet()


def test_a_readers_acknowledgements_only_refill_its_window(topic, json_socket):
    topic.subscribe().close()
    topic.send(numbered(4))
    reader = json_socket(topic, "reader", messageId="earliest", receiverQueueSize=2)
    held = reader.take(2)
    assert reader.is_quiet()
    for message in held:
        reader.ack(message)
    assert payloads(reader.take(2)) == [b"2", b"3"]
    reader.close()
    wait_until(lambda: topic.admin("GET", "/subscriptions") == ["s"], "the reader to be forgotten")
    assert topic.subscription()["msgBacklog"] == 4


@pytest.mark.parametrize(
    ("role", "query"),
    [
        ("consumer", {"subscriptionType": "Sometimes"}),
        ("consumer", {"receiverQueueSize": "many"}),
        pytest.param("reader", {"messageId": "!"}, marks=pulsar_differs("it answers 500")),
    ],
    ids=str,
)
def test_a_bad_option_is_refused(topic, json_socket, role, query):
    with pytest.raises(websocket.WebSocketBadStatusException) as refusal:
        json_socket(topic, role, **query)
    assert refusal.value.status_code == 400


@pulsar_differs("it answers 500")
@pytest.mark.parametrize(
    "path",
    ["producer/persistent/public", f"consumer/persistent/{NAMESPACE}/t", "dancer/persistent/a/b/c"],
)
def test_a_path_that_names_too_little_is_refused(pulsar_server, path):
    with pytest.raises(websocket.WebSocketBadStatusException) as refusal:
        open_websocket(pulsar_server, "pulsar_http", f"/ws/v2/{path}")
    assert refusal.value.status_code in {400, 404}
