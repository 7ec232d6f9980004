"""What a Pulsar client was told is stored, is there after `kill -9`."""

import queue
import random
import time
from datetime import timedelta

import pulsar
import pytest
from pulsar import CompressionType, ConsumerType, InitialPosition
from pulsar.schema import JsonSchema, Record, String, StringSchema

from amqp_pika import numbered
from broker import PATIENCE_SECONDS
from pulsar_clients import BATCHING, MARKER, Topic, data, position, read_to_end, take, take_one
from pulsar_socket import Command, decode

pytest_plugins = ["pulsar_fixtures"]

# A subscription that was lost would be made anew at the end, and get nothing.
EXISTING = {"initial_position": InitialPosition.Latest}


class Order(Record):
    item = String()


@pytest.fixture
def topic(broker, connect_pulsar):
    return Topic(broker, connect_pulsar(broker), "orders")


@pytest.fixture(params=["stop", "kill"])
def restart(request, broker, topic, connect_pulsar):
    """`restart()` gives `topic` a new client, after a clean stop or `kill -9`."""

    def start_again():
        getattr(broker, request.param)()
        # It would go on dialling a port that is no longer the broker's.
        topic.client.shutdown()
        broker.start()
        topic.client = connect_pulsar(broker)

    return start_again


def wait_for_disk(topic):
    """An acknowledgement has no answer, but this receipt comes after all that went before."""
    topic.beside("-other").send([b""])


def everything_about(message):
    names = "data properties partition_key ordering_key event_timestamp publish_timestamp"
    told = [getattr(message, name)() for name in [*names.split(), "producer_name"]]
    return position(message.message_id()), told


def test_messages_keep_their_ids_and_all_that_they_carry(topic, restart):
    own = {
        "properties": {"a": "é"},
        "partition_key": "p",
        "ordering_key": "o",
        "event_timestamp": 5,
    }
    topic.send([(b"alone", own), b""])
    topic.send(
        [(body, own) for body in numbered(3)], compression_type=CompressionType.LZ4, **BATCHING
    )
    before = list(map(everything_about, take(topic.reader(), 5)))
    restart()
    assert list(map(everything_about, read_to_end(topic.reader()))) == before
    assert topic.send([b"next"])[0].entry_id() == 5


def test_a_chunked_message_survives(topic, restart):
    large = random.Random(1).randbytes(6 << 20)
    topic.send([large], chunking_enabled=True)
    restart()
    assert topic.rest(topic.subscribe()) == [large]


def test_each_subscription_goes_on_where_it_was(topic, restart):
    topic.send([b"before any"])
    topic.subscribe(name="idle", **EXISTING).close()
    topic.subscribe(name="ended").unsubscribe()
    single = topic.subscribe(ConsumerType.Shared, "single", **EXISTING)
    cumulative = topic.subscribe(name="cumulative", **EXISTING)
    reader = topic.reader()
    topic.send(numbered(5))
    take(reader, 6)
    for message in take(single, 5)[1::2]:
        single.acknowledge(message)
    cumulative.acknowledge_cumulative(take(cumulative, 5)[2])
    topic.wait_for("single", msgBacklog=3)
    topic.wait_for("cumulative", msgBacklog=2)
    wait_for_disk(topic)
    restart()
    left = {"cumulative": [b"3", b"4"], "idle": numbered(5), "single": [b"0", b"2", b"4"]}
    assert sorted(topic.admin("GET", "/subscriptions")) == list(left)
    topic.send([MARKER])
    for name, bodies in left.items():
        consumer = topic.subscribe(ConsumerType.Shared, name, **EXISTING)
        messages = take(consumer, len(bodies) + 1)
        assert data(messages) == [*bodies, MARKER]
        assert {message.redelivery_count() for message in messages} == {0}


def test_an_answered_acknowledgement_is_on_disk(topic, restart, pulsar_socket):
    topic.send(numbered(2))
    raw = pulsar_socket(topic.server)
    raw.connect()
    raw.subscribe(topic)
    raw.write(Command.FLOW, {1: 1, 2: 1})
    at = raw.expect(Command.MESSAGE).fields[2]
    answer = raw.ask(Command.ACK, {1: 1, 2: 0, 3: at, 8: 7}, Command.ACK_RESPONSE)
    assert (answer[6], answer.get(4)) == (7, None)
    raw.close()
    restart()
    assert topic.rest(topic.subscribe(**EXISTING)) == [b"1"]


def test_a_seek_is_kept(topic, restart):
    consumer = topic.subscribe(start_message_id_inclusive=True)
    ids = topic.send(numbered(4))
    consumer.acknowledge_cumulative(take(consumer, 4)[3])
    topic.wait_for(msgBacklog=0)
    consumer.seek(ids[2])
    restart()
    assert topic.rest(topic.subscribe(**EXISTING)) == [b"2", b"3"]


def test_partitions_are_kept_with_what_each_holds(topic, restart):
    topic.partition(3)
    topic.subscribe().close()
    topic.send(numbered(6), message_router=lambda message, count: int(message.data()) % count)
    restart()
    assert len(topic.client.get_topic_partitions(topic.name)) == 3
    for index in range(3):
        partition = topic.beside(f"-partition-{index}")
        assert partition.rest(partition.subscribe(**EXISTING)) == numbered(6)[index::3]


def test_a_topic_of_one_partition_stays_partitioned(topic, restart):
    topic.partition(1)
    restart()
    assert topic.client.get_topic_partitions(topic.name) == [f"{topic.url}-partition-0"]


def test_a_schema_is_kept(topic, restart, pulsar_socket):
    topic.send([Order(item="tea")], schema=JsonSchema(Order))
    restart()
    with pytest.raises(pulsar.IncompatibleSchema):
        topic.producer(schema=StringSchema())
    assert take_one(topic.subscribe(schema=JsonSchema(Order))).value() == Order(item="tea")
    raw = pulsar_socket(topic.server)
    raw.connect()
    answer = raw.ask(Command.GET_SCHEMA, {1: 1, 2: topic.url}, Command.GET_SCHEMA_RESPONSE)
    assert b'"item"' in decode(answer[4])[3]


def test_delayed_messages_still_wait_and_still_come(topic, restart):
    topic.subscribe(ConsumerType.Shared).close()
    producer = topic.producer()
    producer.send(b"tomorrow", deliver_after=timedelta(days=1))
    due = time.time_ns() // 10**6 + 400
    producer.send(b"soon", deliver_at=due)
    restart()
    consumer = topic.subscribe(ConsumerType.Shared, **EXISTING)
    assert take_one(consumer).data() == b"soon"
    assert time.time() * 1000 >= due
    assert topic.rest(consumer) == []
    assert topic.subscription()["msgDelayed"] == 1


def test_a_deleted_topic_stays_deleted(topic, restart):
    topic.send(["gone"], schema=StringSchema())
    topic.admin("DELETE")
    restart()
    assert topic.status("GET", "/stats") == 404
    topic.send([Order(item="tea")], schema=JsonSchema(Order))
    assert len(read_to_end(topic.reader())) == 1


def test_clients_that_live_through_a_kill_lose_and_reorder_nothing(broker, topic):
    broker.keep_ports()
    consumer, producer = topic.subscribe(), topic.producer(batching_enabled=True)
    results = queue.Queue()
    for number, body in enumerate(numbered(900)):
        producer.send_async(body, lambda result, _: results.put(result))
        if number == 300:
            producer.flush()
        if number == 600:
            broker.kill()
    broker.start()
    assert {results.get(timeout=PATIENCE_SECONDS) for _ in range(900)} == {pulsar.Result.Ok}
    # What was stored but not yet confirmed is sent again, and what was delivered comes again.
    assert list(dict.fromkeys(topic.rest(consumer))) == numbered(900)
