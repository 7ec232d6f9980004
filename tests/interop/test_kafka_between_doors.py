"""A topic is a queue: records are jobs for AMQP workers, and AMQP messages are records."""

import pika
import pulsar
import pytest

from amqp_pika import Consumer, bodies, drain, get, numbered, ready_count, wait_for_ready
from broker import PATIENCE_SECONDS, wait_until
from kafka_confluent import FROM_START, QUICK, payloads, send, take, take_to_end
from kafka_records import Record, batch, now_ms, records_of, values
from kafka_socket import FOREVER_MS, Code, Member, fetch_request, fetched, only

pytest_plugins = ["kafka_fixtures", "pulsar_fixtures"]

PROPERTIES = {
    "content-type": "application/json",
    "correlation-id": "c-1",
    "reply-to": "answers",
    "type": "order.placed",
    "message-id": "m-1",
    "app-id": "shop",
}


@pytest.fixture
def producer(broker, kafka_producer):
    return kafka_producer(broker.address("kafka"))


@pytest.fixture
def subscribed(broker, kafka_consumer):
    def subscribe(topic, settings=None):
        settings = FROM_START | QUICK | (settings or {})
        consumer = kafka_consumer(broker.address("kafka"), settings=settings)
        consumer.subscribe([topic])
        return consumer

    return subscribe


@pytest.fixture
def jobs(confirmed):
    """A queue that AMQP made."""
    return confirmed.queue_declare("jobs", durable=True).method.queue


def publish(channel, queue, body, **properties):
    channel.basic_publish("", queue, body, pika.BasicProperties(**properties))


def test_a_record_is_a_job_for_a_waiting_worker(channel, jobs, producer):
    worker, now = Consumer(channel, jobs), now_ms()
    headers = [*PROPERTIES.items(), ("trace", "t-1"), ("raw", b"\xff\0")]
    send(producer, jobs, [{"key": "k-1", "value": b"\0\xff", "headers": headers, "timestamp": now}])
    [job] = worker.take(1)
    assert job.body == b"\0\xff"
    found = {name: getattr(job.properties, name.replace("-", "_")) for name in PROPERTIES}
    assert found == PROPERTIES
    expected = {"message-key": "k-1", "trace": "t-1", "raw": b"\xff\0"}
    assert expected.items() <= job.properties.headers.items()
    assert job.properties.timestamp == now // 1000


def test_an_amqp_message_is_a_record(confirmed, jobs, subscribed):
    properties = {name.replace("-", "_"): value for name, value in PROPERTIES.items()}
    headers = {"message-key": "k-1", "trace": "t-1", "raw": b"\xff\0", "count": 42, "void": None}
    publish(confirmed, jobs, b"\0\xff", headers=headers, timestamp=1_700_000_000, **properties)
    [record] = take(subscribed(jobs), 1)
    assert (record.offset(), record.key(), record.value()) == (0, b"k-1", b"\0\xff")
    expected = {name: value.encode() for name, value in PROPERTIES.items()}
    expected |= {"trace": b"t-1", "raw": b"\xff\0", "count": b"42", "void": None}
    assert sorted(record.headers()) == sorted(expected.items())
    assert record.timestamp()[1] == 1_700_000_000_000


def test_a_bare_message_has_no_key_or_header_and_the_time_it_came(confirmed, jobs, kafka_door):
    before = now_ms()
    publish(confirmed, jobs, b"")
    record = only(kafka_door.read(jobs))
    assert (record.key, record.value, record.headers) == (None, b"", ())
    assert before - 1000 <= record.timestamp <= now_ms() + 1000
    assert kafka_door.list_offset(jobs, record.timestamp).offset == 0


@pytest.mark.parametrize("key", [b"text", b"", b"\xff\0", b"long" * 1000], ids=len)
def test_a_worker_that_passes_a_job_on_passes_its_key_on(confirmed, jobs, kafka_door, key):
    kafka_door.append(jobs, Record(b"job", key))
    job = get(confirmed, jobs)
    confirmed.basic_publish("", kafka_door.create("done"), job.body, job.properties)
    record = only(kafka_door.read("done"))
    assert (record.key, record.value, record.headers) == (key, b"job", ())


def test_what_amqp_cannot_carry_does_not_cost_the_record(channel, jobs, kafka_door):
    headers = ((b"n" * 300, b"1"), (b"twice", b"1"), (b"twice", b"2"), (b"type", b"t" * 300))
    sent = Record(None, None, (*headers, (b"\xff", b"1"), (b"void", None)), now_ms(), 0)
    kafka_door.append(jobs, sent)
    job = get(channel, jobs)
    assert (job.body, job.properties.type) == (b"", None)
    assert {"twice": "2", "void": None}.items() <= job.properties.headers.items()
    assert kafka_door.read(jobs) == [sent]


def test_a_worker_that_comes_late_gets_every_partition_from_its_start(channel, kafka_door):
    topic = kafka_door.create(partitions=3)
    sent = [[b"%d %d" % (partition, n) for n in range(20)] for partition in range(3)]
    for partition, share in enumerate(sent):
        kafka_door.append(topic, *share, partition=partition)
    kafka_door.commit("readers", topic, 20)
    channel.queue_declare(topic, durable=True)
    found = bodies(Consumer(channel, topic).take(60))
    assert [[it for it in found if it in share] for share in sent] == sent


def test_a_group_reads_what_workers_have_acknowledged(channel, kafka_door, producer, subscribed):
    send(producer, "events", numbered(10))
    channel.basic_ack(Consumer(channel, "events").take(10)[-1].tag, multiple=True)
    assert ready_count(channel, "events") == 0
    assert payloads(take(subscribed("events"), 10)) == numbered(10)
    assert kafka_door.watermarks("events") == (0, 10)


def test_workers_and_groups_keep_their_own_places_across_a_restart(
    broker, channel, kafka_door, kafka_socket, restart
):
    topic = kafka_door.create()
    kafka_door.append(topic, *numbered(5))
    for _ in range(2):
        get(channel, topic, auto_ack=True)
    assert kafka_door.commit("readers", topic, 4) == Code.NONE
    kafka_door.close()
    assert bodies(drain(restart(), topic)) == numbered(5)[2:]
    client = kafka_socket(broker.address("kafka"))
    assert client.committed("readers", topic).committed_offset == 4
    assert values(client.read(topic)) == numbered(5)


def test_on_a_queue_that_amqp_made_a_group_holds_what_it_has_not_committed(
    confirmed, jobs, kafka_door
):
    member = Member(kafka_door, "readers", jobs).settle_alone()
    for body in numbered(4):
        publish(confirmed, jobs, body)
    drain(confirmed, jobs)
    assert values(kafka_door.read(jobs)) == numbered(4)
    assert member.commit(jobs, 3) == Code.NONE
    wait_until(lambda: kafka_door.watermarks(jobs) == (3, 4), "what all have settled to go")


def test_a_group_that_never_committed_holds_nothing_once_it_is_empty(confirmed, jobs, kafka_door):
    member = Member(kafka_door, "readers", jobs).settle_alone()
    publish(confirmed, jobs, b"a")
    drain(confirmed, jobs)
    assert kafka_door.watermarks(jobs) == (0, 1)
    assert member.leave() == Code.NONE
    wait_until(lambda: kafka_door.watermarks(jobs) == (1, 1), "the record to go")


def test_a_consumer_reaches_the_end_over_what_workers_have_freed(confirmed, jobs, subscribed):
    for body in numbered(6):
        publish(confirmed, jobs, body)
    tags = [get(confirmed, jobs).tag for _ in range(6)]
    for number in (1, 2, 4, 5):
        confirmed.basic_ack(tags[number])
    confirmed.basic_qos()
    records, end = take_to_end(subscribed(jobs, {"enable.partition.eof": True}))
    assert all(it.value() == b"%d" % it.offset() for it in records)
    assert {0, 3} <= {it.offset() for it in records}
    assert end == 6


def test_amqp_messages_go_to_partitions_by_key(confirmed, kafka_door):
    topic = kafka_door.create(partitions=4)
    for number in range(60):
        publish(confirmed, topic, b"%d" % number, headers={"message-key": f"k{number % 20}"})
    keys = [{it.key for it in kafka_door.read(topic, partition)} for partition in range(4)]
    assert sum(map(len, keys)) == 20
    assert all(keys)


def test_an_amqp_publish_ends_a_long_poll(confirmed, jobs, kafka_door):
    kafka_door.send("Fetch", **fetch_request(jobs, max_wait_ms=FOREVER_MS))
    publish(confirmed, jobs, b"a")
    assert values(records_of(fetched(kafka_door.receive()))) == [b"a"]


def test_a_record_makes_a_transient_queue_durable(channel, kafka_door, restart):
    channel.queue_declare("scratch")
    kafka_door.append("scratch", b"kept")
    kafka_door.close()
    assert bodies(drain(restart(), "scratch")) == [b"kept"]


def test_a_queue_that_rejects_a_batch_takes_none_of_it(channel, kafka_door):
    arguments = {"x-max-length": 3, "x-overflow": "reject-publish"}
    channel.queue_declare("short", durable=True, arguments=arguments)
    kafka_door.append("short", b"a", b"b")
    assert kafka_door.produce("short", batch(b"c", b"d")).error_code != Code.NONE
    assert bodies(drain(channel, "short")) == [b"a", b"b"]


def test_an_exclusive_queue_is_closed_to_a_fetch(confirmed, kafka_door):
    confirmed.queue_declare("private", exclusive=True)
    publish(confirmed, "private", b"a")
    result = kafka_door.fetch("private")
    assert result.error_code != Code.NONE
    assert result.records == b""


def test_deleted_records_are_no_longer_jobs(channel, jobs, kafka_door):
    kafka_door.append(jobs, *numbered(3))
    assert kafka_door.delete_records(jobs, 2).low_watermark == 2
    wait_for_ready(channel, jobs, 1)
    assert bodies(drain(channel, jobs)) == [b"2"]


def test_each_record_of_a_compressed_batch_is_a_pulsar_message(broker, kafka_door, connect_pulsar):
    topic = kafka_door.create()
    sent = [Record(b"%d" % n, b"k%d" % n, ((b"trace", b"t%d" % n),)) for n in range(5)]
    kafka_door.append(topic, *sent, codec="lz4")
    start = pulsar.InitialPosition.Earliest
    consumer = connect_pulsar(broker).subscribe(topic, "readers", initial_position=start)
    found = [consumer.receive(int(1000 * PATIENCE_SECONDS)) for _ in sent]
    assert [(it.data(), it.partition_key(), it.properties()["trace"]) for it in found] == [
        (b"%d" % n, f"k{n}", f"t{n}") for n in range(5)
    ]
