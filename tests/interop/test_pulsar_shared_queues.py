"""A Pulsar topic is a queue, which the other doors read and write too."""

import random
from datetime import timedelta

import pika
import pulsar
import pytest
from pulsar import CompressionType, ConsumerType

import kafka_confluent
from amqp_pika import bodies, drain, fill, get, numbered, ready_count
from pulsar_clients import BATCHING, NAMESPACE, Topic, admin, data, read_to_end, take, take_one
from pulsar_websocket import payloads

pytest_plugins = ["pulsar_fixtures", "kafka_fixtures"]


@pytest.fixture
def topic(broker, connect_pulsar):
    return Topic(broker, connect_pulsar(broker), "orders")


def test_another_namespace_is_part_of_the_queues_name(topic, confirmed):
    other = Topic(topic.server, topic.client, "orders", "shop/eu")
    topic.send([b"default"])
    other.send([b"other"])
    assert bodies(drain(confirmed, "orders")) == [b"default"]
    assert bodies(drain(confirmed, "shop/eu/orders")) == [b"other"]
    for it in (topic, other):
        assert admin(topic.server, "GET", it.path.rpartition("/")[0]) == [it.url]


def test_an_id_is_the_partition_and_the_offset(topic, kafka_producer):
    topic.partition(3)
    consumer = topic.subscribe()
    records = [{"value": b"%d %d" % (n % 3, n // 3), "partition": n % 3} for n in range(6)]
    kafka_confluent.send(kafka_producer(topic.server.address("kafka")), "orders", records)
    for message in take(consumer, 6):
        at = message.message_id()
        assert message.data() == b"%d %d" % (at.ledger_id() % 10_000, at.entry_id())
        assert message.topic_name() == f"{topic.url}-partition-{at.ledger_id() % 10_000}"


@pytest.mark.parametrize("codec", ["none", "gzip", "snappy", "lz4", "zstd"])
def test_each_record_of_a_kafka_batch_is_a_pulsar_message(topic, kafka_producer, codec):
    settings = {"compression.type": codec, "linger.ms": 1000}
    records = [
        {"value": body * 100, "key": body, "headers": {"n": body}, "timestamp": 1000 + int(body)}
        for body in numbered(20)
    ]
    producer = kafka_producer(topic.server.address("kafka"), settings)
    kafka_confluent.send(producer, "orders", records)
    messages = take(topic.subscribe(), 20)
    assert [(it.data(), it.partition_key(), it.properties()) for it in messages] == [
        (b"%d" % n * 100, str(n), {"n": str(n)}) for n in range(20)
    ]
    assert all(message.publish_timestamp() and message.producer_name() for message in messages)


def test_a_null_value_stays_null_between_kafka_and_pulsar(topic, kafka_producer, kafka_consumer):
    address = topic.server.address("kafka")
    kafka_confluent.send(kafka_producer(address), "orders", [{"value": None}, b""])
    topic.send([None, b""])
    assert [it.has_null_value() for it in take(topic.subscribe(), 4)] == [True, False] * 2
    consumer = kafka_consumer(address, settings=kafka_confluent.FROM_START | kafka_confluent.QUICK)
    consumer.subscribe(["orders"])
    assert kafka_confluent.payloads(kafka_confluent.take(consumer, 4)) == [None, b""] * 2


def test_a_worker_gets_batches_and_chunks_as_plain_messages(topic, confirmed):
    large = random.Random(1).randbytes(6 << 20)
    topic.send(numbered(3), compression_type=CompressionType.ZSTD, **BATCHING)
    topic.send([large], compression_type=CompressionType.LZ4, chunking_enabled=True)
    assert bodies(drain(confirmed, "orders")) == [*numbered(3), large]


def test_a_body_above_pulsars_frame_limit_still_arrives(topic, confirmed):
    large = random.Random(2).randbytes(11 << 20)
    fill(confirmed, "orders", [large, b"after"])
    consumer = topic.subscribe(ConsumerType.Shared)
    messages = take(consumer, 2)
    assert data(messages) == [large, b"after"]
    for message in messages:
        consumer.acknowledge(message)
    topic.wait_for(msgBacklog=0)


def test_a_subscription_and_the_workers_each_see_every_message(topic, confirmed):
    confirmed.queue_declare("orders", durable=True)
    consumer = topic.subscribe()
    topic.send(numbered(2))
    consumer.acknowledge_cumulative(take(consumer, 2)[1])
    topic.wait_for(msgBacklog=0)
    assert ready_count(confirmed, "orders") == 2
    consumer.close()
    topic.send([b"2"])
    assert bodies(drain(confirmed, "orders")) == numbered(3)
    confirmed.queue_purge("orders")
    assert topic.rest(topic.subscribe()) == [b"2"]


def test_a_reader_passes_over_what_the_workers_have_freed(topic, confirmed):
    fill(confirmed, "orders", numbered(5))
    for delivery in [get(confirmed, "orders") for _ in range(4)][:2]:
        confirmed.basic_ack(delivery.tag)
    assert ready_count(confirmed, "orders") == 1
    assert data(read_to_end(topic.reader())) == numbered(5)[2:]


def test_no_door_sees_a_delayed_message_early(topic, confirmed):
    producer = topic.producer()
    producer.send(b"tomorrow", deliver_after=timedelta(days=1))
    producer.send(b"now")
    assert bodies(drain(confirmed, "orders")) == [b"now"]


def test_a_pulsar_producer_makes_a_transient_queue_durable(topic, channel, connect_pika):
    channel.queue_declare("orders")
    topic.send([b"kept"])
    topic.server.kill()
    topic.server.start()
    assert bodies(drain(connect_pika().channel(), "orders")) == [b"kept"]


def test_an_exclusive_queue_is_closed_to_pulsar_consumers(topic, channel):
    channel.queue_declare("orders", exclusive=True)
    with pytest.raises((pulsar.NotAllowedError, pulsar.ConsumerBusy)):
        topic.subscribe()


def test_clients_carry_on_when_another_door_deletes_the_queue(topic, confirmed):
    consumer, producer = topic.subscribe(), topic.producer()
    producer.send(b"before")
    assert take_one(consumer).data() == b"before"
    confirmed.queue_delete("orders")
    producer.send(b"after")
    assert take_one(consumer).data() == b"after"


def test_websockets_reach_the_same_queue(topic, confirmed, json_socket):
    confirmed.queue_declare("orders", durable=True)
    consumer = json_socket(topic, "consumer")
    properties = pika.BasicProperties(type="mail", headers={"n": 7, "message-key": "k"})
    confirmed.basic_publish("", "orders", b"\xff", properties)
    message = consumer.read()
    assert (payloads([message]), message["key"]) == ([b"\xff"], "k")
    assert message["properties"] == {"type": "mail", "n": "7"}
    confirmed.queue_purge("orders")
    json_socket(topic, "producer").send(b"\xfe", key="k", properties={"type": "mail"})
    delivery = get(confirmed, "orders")
    assert (delivery.body, delivery.properties.type) == (b"\xfe", "mail")
    assert delivery.properties.headers["message-key"] == "k"
    assert admin(topic.server, "GET", f"persistent/{NAMESPACE}") == [topic.url]
