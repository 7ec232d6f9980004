"""Where the Pulsar door could lose, hide or repeat a message: partitions, ids and other doors."""

import queue
import subprocess
from datetime import timedelta

import pulsar
import pytest
from pulsar import CompressionType, ConsumerType, InitialPosition
from websocket import ABNF

import test_disk_faults
from amqp_pika import fill, get, has_queue, numbered, wait_for_ready
from broker import PATIENCE_SECONDS, wait_until
from kafka_socket import Code
from pulsar_clients import (
    BATCHING,
    Topic,
    ask_http,
    data,
    name_of,
    read_to_end,
    send_all,
    take,
    take_one,
)
from pulsar_socket import Command, Error, send_frame
from redis_socket import OK, Marked

pytest_plugins = ["kafka_fixtures", "pulsar_fixtures"]

MIB = 1 << 20
LEDGERS_PER_QUEUE = 10_000
UNSUBSCRIBE = 12
CONSUMER_BUSY, SERVICE_NOT_READY = 5, 6
EXCLUSIVE, SHARED, FAILOVER = 0, 1, 2
# Fields of a message's metadata.
CHUNK_OF, CHUNK_COUNT, TOTAL_SIZE, CHUNK_NUMBER = 26, 27, 28, 29


@pytest.fixture
def orders(broker, connect_pulsar):
    """A `Topic` at `broker`, which the other doors' fixtures reach too."""
    return Topic(broker, connect_pulsar(broker), "orders")


@pytest.fixture
def connect_raw(pulsar_socket):
    """`connect_raw(server)` returns a `PulsarSocket` that has connected."""

    def connect(server):
        raw = pulsar_socket(server)
        raw.connect()
        return raw

    return connect


def part(topic, number):
    return topic.beside(f"-partition-{number}")


def subscription(topic, kind=EXCLUSIVE, consumer=1, is_durable=True):
    return {1: topic.url, 2: "s", 3: kind, 4: consumer, 5: consumer, 8: int(is_durable)}


def make_again(topic):
    topic.admin("DELETE", "?force=true")
    topic.admin("PUT")


def test_chunked_messages_with_one_uuid_in_two_partitions_are_two(topic, connect_raw):
    topic.partition(2)
    for number, half in enumerate([b"a", b"b"]):
        raw = connect_raw(topic.server)
        raw.create_producer(part(topic, number))
        for index in range(2):
            chunk = {CHUNK_OF: "raw-1-0", CHUNK_COUNT: 2, TOTAL_SIZE: 2, CHUNK_NUMBER: index}
            raw.socket.sendall(send_frame(0, half, chunk))
        raw.expect(Command.SEND_RECEIPT)
    assert [data(read_to_end(part(topic, n).reader())) for n in range(2)] == [[b"aa"], [b"bb"]]


def test_a_ledger_id_names_the_queue_and_the_partition(topic):
    def ledger_of(topic):
        return divmod(topic.send([b"a"])[0].ledger_id(), LEDGERS_PER_QUEUE)

    topic.partition(3)
    ledgers = [ledger_of(part(topic, number)) for number in range(3)]
    queue_id = ledgers[0][0]
    assert ledgers == [(queue_id, number) for number in range(3)]
    assert ledger_of(topic.beside("-other"))[0] != queue_id


@pytest.mark.parametrize("ack_type", [0, 1], ids=["individual", "cumulative"])
def test_an_id_from_a_deleted_topic_settles_nothing_in_its_successor(topic, connect_raw, ack_type):
    [old] = topic.send([b"old"])
    make_again(topic)
    [new] = topic.send([b"new"])
    assert old.entry_id() == new.entry_id()
    raw = connect_raw(topic.server)
    raw.subscribe(topic)
    raw.write(Command.FLOW, {1: 1, 2: 1})
    raw.expect(Command.MESSAGE)
    for at, backlog in [(old, 1), (new, 0)]:
        ack = {1: 1, 2: ack_type, 3: {1: at.ledger_id(), 2: at.entry_id()}, 8: 7}
        raw.ask(Command.ACK, ack, Command.ACK_RESPONSE)
        assert topic.subscription()["msgBacklog"] == backlog


def test_a_reader_with_an_id_from_a_deleted_topic_starts_at_the_earliest(topic):
    old = topic.send(numbered(3))[-1]
    make_again(topic)
    topic.send(numbered(5))
    assert data(take(topic.reader(old), 5)) == numbered(5)


def test_a_client_does_not_take_a_new_topics_messages_for_acknowledged(topic):
    consumer = topic.subscribe()
    topic.send([b"old"] * 5)
    consumer.acknowledge_cumulative(take(consumer, 5)[-1])
    topic.wait_for(msgBacklog=0)
    topic.admin("DELETE", "?force=true")
    topic.send(numbered(8))
    assert topic.rest(consumer) == numbered(8)


def test_a_refused_send_fails_once_and_those_behind_it_are_stored_once(topic):
    producer, results = topic.producer(compression_type=CompressionType.LZ4), queue.Queue()
    for body in [bytes(18 * MIB), *numbered(3)]:
        producer.send_async(body, lambda result, _: results.put(result))
    expected = [pulsar.Result.ChecksumError] + [pulsar.Result.Ok] * 3
    assert [results.get(timeout=PATIENCE_SECONDS) for _ in expected] == expected
    assert data(read_to_end(topic.reader())) == numbered(3)


def test_other_clients_are_told_that_such_a_send_is_not_allowed(topic, connect_raw):
    raw = connect_raw(topic.server)
    raw.create_producer(topic)
    raw.socket.sendall(send_frame(0, b"b", {CHUNK_OF: "raw-1-0", CHUNK_COUNT: 2, CHUNK_NUMBER: 1}))
    assert raw.expect(Command.SEND_ERROR).fields[3] == Error.NOT_ALLOWED


def test_each_partition_of_a_subscription_starts_where_its_first_consumer_asks(topic):
    topic.partition(2)
    first, second = part(topic, 0), part(topic, 1)
    for partition in (first, second):
        partition.send([b"old"])
    assert first.rest(first.subscribe(initial_position=InitialPosition.Latest)) == []
    assert second.rest(second.subscribe()) == [b"old"]


@pytest.mark.parametrize("maker", ["admin", "consumer"])
def test_unsubscribing_from_one_partition_leaves_the_backlog_of_the_others(topic, maker):
    topic.partition(2)
    first, second = part(topic, 0), part(topic, 1)
    if maker == "admin":
        topic.admin("PUT", "/subscription/s")
    else:
        topic.subscribe().close()
    second.send([b"waiting"])
    first.subscribe().unsubscribe()
    consumer = second.subscribe(initial_position=InitialPosition.Latest)
    assert second.rest(consumer) == [b"waiting"]
    consumer.unsubscribe()
    assert topic.admin("GET", "/subscriptions") == []


def test_a_delayed_message_keeps_its_partition(orders):
    orders.partition(3)
    chosen = part(orders, 2)
    consumer = chosen.subscribe(ConsumerType.Shared)
    messages = [*numbered(3), *((key.encode(), {"partition_key": key}) for key in "abc")]
    send_all(chosen.producer(), messages, deliver_after=timedelta(milliseconds=100))
    assert sorted(data(take(consumer, 6))) == [*numbered(3), b"a", b"b", b"c"]


def test_unsubscribing_may_be_the_end_of_an_auto_delete_queue(
    orders, channel, kafka_door, connect_raw
):
    fill(channel, "orders", [], auto_delete=True)
    assert kafka_door.grow("orders", 2) == Code.NONE
    raw = connect_raw(orders.server)
    raw.subscribe(part(orders, 0))
    raw.ask(UNSUBSCRIBE, {1: 1, 2: 2}, Command.SUCCESS)
    assert not has_queue(channel.connection, "orders")


@pytest.mark.parametrize("kind", [ConsumerType.Shared, ConsumerType.KeyShared], ids=name_of)
def test_a_priority_queue_serves_only_consumers_that_share(orders, channel, kind):
    fill(channel, "orders", [b"job"], arguments={"x-max-priority": 5})
    for ordered in (ConsumerType.Exclusive, ConsumerType.Failover):
        with pytest.raises(pulsar.NotAllowedError):
            orders.subscribe(ordered)
    with pytest.raises(pulsar.NotAllowedError):
        orders.reader()
    assert take_one(orders.subscribe(kind)).data() == b"job"


def test_a_partitioned_topic_is_not_read_in_order_as_one(topic, connect_raw):
    topic.partition(2)
    raw = connect_raw(topic.server)
    for kind, is_durable in [(EXCLUSIVE, True), (FAILOVER, True), (EXCLUSIVE, False)]:
        wish = subscription(topic, kind, is_durable=is_durable)
        assert raw.ask(Command.SUBSCRIBE, wish, Command.ERROR)[2] == Error.NOT_ALLOWED
    assert topic.admin("GET", "/subscriptions") == []


def test_an_exclusive_consumer_is_closed_once_its_topic_has_partitions(
    orders, kafka_door, connect_raw
):
    raw = connect_raw(orders.server)
    raw.subscribe(orders)
    raw.write(Command.FLOW, {1: 1, 2: 10})
    assert kafka_door.grow("orders", 2) == Code.NONE
    for partition in range(2):
        kafka_door.append("orders", b"%d" % partition, partition=partition)
    raw.expect(Command.CLOSE_CONSUMER)
    consumer = orders.subscribe(initial_position=InitialPosition.Latest)
    assert sorted(data(take(consumer, 2))) == numbered(2)


def test_a_failover_subscription_takes_a_bounded_number_of_consumers(topic, connect_raw):
    raw = connect_raw(topic.server)
    for consumer in range(257):
        raw.write(Command.SUBSCRIBE, subscription(topic, FAILOVER, consumer))
    refusal = next(it for it in iter(raw.read, None) if it.command == Command.ERROR)
    assert (refusal.fields[1], refusal.fields[2]) == (256, CONSUMER_BUSY)


def test_a_reader_does_not_wait_for_last_messages_that_workers_have_freed(orders, channel):
    fill(channel, "orders", numbered(3))
    for delivery in [get(channel, "orders") for _ in range(3)][1:]:
        channel.basic_ack(delivery.tag)
    wait_for_ready(channel, "orders", 0)
    reader = orders.reader()
    assert take_one(reader).data() == b"0"
    assert not reader.has_message_available()


def test_a_streams_message_comes_again_to_a_non_durable_consumer(broker, channel, connect_raw):
    channel.queue_declare("orders", durable=True, arguments={"x-queue-type": "stream"})
    raw = connect_raw(broker)
    wish = subscription(Topic(broker, None, "orders"), SHARED, is_durable=False)
    raw.ask(Command.SUBSCRIBE, wish, Command.SUCCESS)
    raw.write(Command.FLOW, {1: 1, 2: 10})
    channel.basic_publish("", "orders", b"again")
    assert raw.expect(Command.MESSAGE).payload == b"again"
    raw.write(Command.REDELIVER, {1: 1})
    assert raw.expect(Command.MESSAGE).payload == b"again"


def test_a_reader_that_starts_in_an_encrypted_batch_skips_no_later_one(topic, tmp_path):
    for command in ("genrsa -out private.pem 1024", "rsa -in private.pem -pubout -out public.pem"):
        subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    keys = pulsar.CryptoKeyReader(str(tmp_path / "public.pem"), str(tmp_path / "private.pem"))
    batching = {**BATCHING, "batching_max_messages": 5}
    topic.send(numbered(25), encryption_key="key", crypto_key_reader=keys, **batching)
    start = take(topic.reader(crypto_key_reader=keys), 4)[-1].message_id()
    assert take_one(topic.reader(start, crypto_key_reader=keys)).data() == b"4"


def test_a_full_disk_stops_a_producer_but_not_the_consumer_beside_it(
    start_broker, faults, connect_raw, redis_socket
):
    broker = start_broker()
    raw, topic = connect_raw(broker), Topic(broker, None)
    raw.create_producer(topic)
    stored = raw.send(0, b"stored")
    raw.subscribe(topic)
    redis = redis_socket(broker)
    test_disk_faults.fill_disk_over_redis(redis, faults)
    # That leaves room for what is small.
    for size in (1 << bits for bits in range(19, -1, -1)):
        wait_until(lambda size=size: isinstance(redis("RPUSH", "filler", bytes(size)), Marked))

    raw.socket.sendall(send_frame(1, b"refused"))
    raw.expect(Command.CLOSE_PRODUCER)
    producer = {1: topic.url, 2: 1, 3: 2}
    assert raw.ask(Command.PRODUCER, producer, Command.ERROR)[2] == SERVICE_NOT_READY
    raw.write(Command.FLOW, {1: 1, 2: 10})
    assert raw.expect(Command.MESSAGE).payload == b"stored"
    raw.ask(Command.ACK, {1: 1, 2: 0, 3: stored, 8: 3}, Command.ACK_RESPONSE)
    assert topic.subscription()["msgBacklog"] == 0

    def reopens():
        raw.write(Command.PRODUCER, producer)
        return raw.read().command == Command.PRODUCER_SUCCESS

    (faults / "full").unlink()
    wait_until(reopens, "the producer to open")


def test_a_link_on_another_site_does_not_reach_a_redis_list(broker, redis):
    redis("RPUSH", "private", "element")
    path = f"/admin/v2/{Topic(broker, None, 'private').path}/partitions"
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    assert ask_http(broker, "GET", path, headers=link)[0] == 403
    # A list that another door has used is a queue, which this would not replace.
    assert redis("SET", "private", "text") == OK


def test_a_websocket_consumer_can_unsubscribe(topic, json_socket):
    consumer = json_socket(topic, "consumer")
    assert topic.admin("GET", "/subscriptions") == ["s"]
    consumer.write(type="unsubscribe")
    assert consumer.socket.recv_data() == (ABNF.OPCODE_CLOSE, (1000).to_bytes(2))
    assert topic.admin("GET", "/subscriptions") == []


def test_a_websocket_producer_is_closed_once_its_topic_has_gone(topic, json_socket):
    producer = json_socket(topic, "producer")
    make_again(topic)
    producer.write(payload="")
    assert producer.read()["result"] != "ok"
    assert producer.socket.recv_data()[0] == ABNF.OPCODE_CLOSE
