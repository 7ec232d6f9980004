"""What a Pulsar producer sends, and who may be a topic's producer."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pulsar
import pytest
from pulsar import CompressionType, ConsumerType, ProducerAccessMode

from amqp_pika import numbered
from broker import PATIENCE_SECONDS
from pulsar_clients import (
    BATCHING,
    Topic,
    data,
    name_of,
    position,
    pulsar_differs,
    send_all,
    take,
    take_one,
)

pytest_plugins = ["pulsar_fixtures"]

MIB = 1 << 20
CODECS = [CompressionType.LZ4, CompressionType.ZLib, CompressionType.ZSTD, CompressionType.SNAPPY]


def described(number):
    return {
        "properties": {"n": str(number), "empty": "", "größe": "✓"},
        "partition_key": f"key-{number}",
        "ordering_key": f"order-{number}",
        "event_timestamp": 1000 + number,
    }


def description_of(message):
    return {name: getattr(message, name)() for name in described(0)}


def test_a_message_arrives_as_it_was_sent(topic):
    consumer = topic.client.subscribe(topic.name, "s")
    producer = topic.client.create_producer(topic.name, producer_name="till")
    before = time.time_ns() // 10**6
    sent = producer.send(b"\0\xff", **described(1))
    message = take_one(consumer)
    assert (message.data(), description_of(message)) == (b"\0\xff", described(1))
    assert (message.producer_name(), message.topic_name()) == ("till", topic.url)
    assert before <= message.publish_timestamp() <= time.time() * 1000
    assert position(message.message_id()) == position(sent)
    assert message.redelivery_count() == 0


def test_bodies_of_every_size_keep_their_order(topic):
    bodies = [random.Random(size).randbytes(size) for size in (0, 1, 5 * MIB - 1024, 70_000)]
    ids = topic.send(bodies)
    assert [at.entry_id() for at in ids] == [0, 1, 2, 3]
    assert data(take(topic.subscribe(), len(bodies))) == bodies


@pytest.mark.parametrize("options", [{}, BATCHING], ids=["alone", "batched"])
def test_a_null_value_is_not_an_empty_one(topic, options):
    topic.send([None, b""], **options)
    assert [message.has_null_value() for message in take(topic.subscribe(), 2)] == [True, False]


@pytest.mark.parametrize("codec", [CompressionType.NONE, *CODECS], ids=name_of)
@pytest.mark.parametrize("options", [{}, BATCHING], ids=["alone", "batched"])
def test_each_message_keeps_what_is_its_own(topic, options, codec):
    # No body is empty, since this client cannot inflate that with zlib.
    sent = [(b"%d " % number * 50 * number, described(number)) for number in range(1, 20)]
    topic.send(sent, compression_type=codec, **options)
    received = take(topic.subscribe(), len(sent))
    assert [(message.data(), description_of(message)) for message in received] == sent


def test_a_batch_of_one_is_a_message(topic):
    topic.send([b"only"], **BATCHING)
    assert topic.rest(topic.subscribe()) == [b"only"]


@pulsar_differs("a batch is one entry there")
def test_each_member_of_a_batch_is_an_entry(topic):
    ids = topic.send(numbered(3), **BATCHING) + topic.send(numbered(2), **BATCHING)
    assert [at.entry_id() + at.batch_index() for at in ids] == [0, 1, 2, 3, 4]
    assert [it.message_id().entry_id() for it in take(topic.subscribe(), 5)] == [0, 1, 2, 3, 4]


def test_more_than_a_receive_queue_flows_in_order(topic):
    consumer = topic.subscribe()
    topic.send(numbered(3000), batching_enabled=True, block_if_queue_full=True)
    assert data(take(consumer, 3000)) == numbered(3000)


def test_the_client_learns_how_large_a_message_may_be(topic):
    producer = topic.producer()
    with pytest.raises(pulsar.MessageTooBig):
        producer.send(bytes(5 * MIB + 1))
    producer.send(b"small")
    assert topic.rest(topic.subscribe()) == [b"small"]


@pytest.mark.parametrize(
    ("kind", "codec"),
    [(ConsumerType.Exclusive, CompressionType.NONE), (ConsumerType.Shared, CompressionType.LZ4)],
    ids=name_of,
)
def test_a_large_message_travels_in_chunks(topic, kind, codec):
    large = random.Random(1).randbytes(11 * MIB)
    consumer = topic.subscribe(kind)
    sent = [b"before", (large, described(1)), b"after"]
    topic.send(sent, chunking_enabled=True, compression_type=codec)
    received = take(consumer, 3)
    assert data(received) == [b"before", large, b"after"]
    assert description_of(received[1]) == described(1)
    for message in received:
        consumer.acknowledge(message)
    topic.wait_for(msgBacklog=0)


def test_a_chunked_message_that_was_not_acknowledged_comes_again(topic):
    large = random.Random(2).randbytes(6 * MIB)
    consumer = topic.subscribe(ConsumerType.Shared)
    topic.send([large], chunking_enabled=True)
    assert take_one(consumer).data() == large
    consumer.close()
    assert topic.rest(topic.subscribe(ConsumerType.Shared)) == [large]


def test_topics_are_looked_up_over_http(topic, connect_pulsar):
    topic.partition(2)
    over_http = Topic(topic.server, connect_pulsar(topic.server, "pulsar_http"), topic.name)
    consumer = over_http.subscribe()
    over_http.send(numbered(4))
    assert sorted(data(take(consumer, 4))) == numbered(4)


def test_a_plain_topic_is_its_only_partition(topic):
    topic.send([b"made"])
    assert topic.client.get_topic_partitions(topic.name) == [topic.url]


def test_a_partitioned_topic_keeps_each_key_in_one_partition_and_in_order(topic):
    topic.partition(3)
    partitions = [f"{topic.url}-partition-{index}" for index in range(3)]
    assert topic.client.get_topic_partitions(topic.name) == partitions
    consumer = topic.subscribe()
    topic.send([(b"%d" % number, {"partition_key": f"k{number % 12}"}) for number in range(60)])
    received = take(consumer, 60)
    assert {message.topic_name() for message in received} == set(partitions)
    for key in range(12):
        own = [message for message in received if message.partition_key() == f"k{key}"]
        assert data(own) == numbered(60)[key::12]
        assert len({message.topic_name() for message in own}) == 1


def test_a_partition_is_a_topic_of_its_own(topic):
    topic.partition(3)
    partitions = [topic.beside(f"-partition-{index}") for index in range(3)]
    consumers = [partition.subscribe() for partition in partitions]
    topic.send(numbered(6), message_router=lambda message, count: int(message.data()) % count)
    for index, (partition, consumer) in enumerate(zip(partitions, consumers, strict=True)):
        assert partition.rest(consumer) == numbered(6)[index::3]


def test_acknowledging_in_one_partition_leaves_the_others(topic):
    topic.partition(2)
    first, second = (topic.beside(f"-partition-{index}") for index in range(2))
    consumers = [first.subscribe(), second.subscribe()]
    first.send(numbered(3))
    second.send(numbered(3))
    consumers[0].acknowledge_cumulative(take(consumers[0], 3)[1])
    first.wait_for(msgBacklog=1)
    for consumer in consumers:
        consumer.close()
    assert first.rest(first.subscribe()) == [b"2"]
    assert second.rest(second.subscribe()) == numbered(3)


def test_producers_are_given_names_that_differ(topic):
    names = {producer.producer_name() for producer in [topic.producer(), topic.producer()]}
    assert len(names - {""}) == 2


def test_a_name_is_one_producers_at_a_time(topic):
    first = topic.producer(producer_name="till")
    with pytest.raises(pulsar.ProducerBusy):
        topic.producer(producer_name="till")
    first.close()
    topic.send([b"second"], producer_name="till")
    assert take_one(topic.subscribe()).producer_name() == "till"


def test_an_exclusive_producer_is_alone(topic):
    shared = topic.producer()
    with pytest.raises(pulsar.ProducerFenced):
        topic.producer(access_mode=ProducerAccessMode.Exclusive)
    shared.close()
    exclusive = topic.producer(access_mode=ProducerAccessMode.Exclusive)
    with pytest.raises(pulsar.ProducerBusy):
        topic.producer()
    with pytest.raises(pulsar.ProducerFenced):
        topic.producer(access_mode=ProducerAccessMode.Exclusive)
    exclusive.close()
    topic.send([b"free again"])


def test_a_producer_can_wait_for_its_turn(topic):
    first = topic.producer(access_mode=ProducerAccessMode.Exclusive)
    with ThreadPoolExecutor() as threads:
        second = threads.submit(
            topic.send, [b"second"], access_mode=ProducerAccessMode.WaitForExclusive
        )
        for body in numbered(20):
            first.send(body)
        first.close()
        second.result(PATIENCE_SECONDS)
    assert topic.rest(topic.subscribe()) == [*numbered(20), b"second"]


def test_a_producer_can_fence_the_one_before_it(topic, connect_pulsar):
    elsewhere = Topic(topic.server, connect_pulsar(topic.server), topic.name)
    old = elsewhere.producer(access_mode=ProducerAccessMode.Exclusive)
    old.send(b"old")
    new = topic.producer(access_mode=ProducerAccessMode.ExclusiveWithFencing)
    with pytest.raises(pulsar.ProducerFenced):
        old.send(b"fenced")
    send_all(new, [b"new"])
    assert data(take(topic.subscribe(), 2)) == [b"old", b"new"]


@pulsar_differs("it has non-persistent topics")
def test_a_non_persistent_topic_is_refused(topic):
    with pytest.raises((pulsar.NotAllowedError, pulsar.InvalidTopicName)):
        topic.client.create_producer(f"non-{topic.url}")
