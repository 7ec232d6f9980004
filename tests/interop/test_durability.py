"""What is still there after `kill -9` or a clean stop, and what is not."""

import random

import pika
import pytest
from pika.spec import Basic, Queue

from amqp_pika import (
    Consumer,
    bodies,
    closes_channel,
    drain,
    fill,
    get,
    has_exchange,
    has_queue,
    numbered,
)
from amqp_raw import method, publish
from broker import wait_until

MIB = 2**20


@pytest.fixture(params=["stop", "kill"])
def restart(request, broker, connect_pika):
    """`restart()` ends the broker in each way, starts it again and returns a new channel."""

    def end_and_start():
        getattr(broker, request.param)()
        broker.start()
        return connect_pika().channel()

    return end_and_start


class Load:
    """Publishes and consumes at once, and remembers what the broker has promised and shown."""

    WINDOW = 500

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.published = []
        self.confirmed = set()
        self.delivered = set()
        self.acked = set()

    def run_until_killed(self, broker, publisher, consumer):
        first = len(self.published)
        last_tag = 0
        consumer.call(1, Basic.Qos(prefetch_count=50), Basic.QosOk)
        consumer.call(1, Basic.Consume(queue="orders"), Basic.ConsumeOk)
        for _ in range(self.random.randint(10, 60)):
            publisher.send(b"".join(self._next() for _ in range(self.random.randint(1, 200))))
            while len(self.published) - first - last_tag > self.WINDOW:
                last_tag = publisher.expect(Basic.Ack).delivery_tag
            self._consume_one(consumer)
        broker.kill()
        while (confirm := publisher.read_method()) is not None:
            assert isinstance(confirm, Basic.Ack)
            last_tag = confirm.delivery_tag
        self.confirmed.update(range(first, first + last_tag))

    def check(self, deliver, body):
        """Returns the number of a delivered message."""
        number = int.from_bytes(body[:4])
        assert body == self.published[number]
        assert deliver.redelivered or number not in self.delivered
        self.delivered.add(number)
        return number

    def _next(self):
        size = 200_000 if self.random.random() < 0.002 else self.random.randint(0, 2000)
        self.published.append(len(self.published).to_bytes(4) + self.random.randbytes(size))
        return publish("orders", self.published[-1])

    def _consume_one(self, consumer):
        deliver, body = consumer.read_delivery()
        number = self.check(deliver, body)
        if self.random.random() < 0.7:
            consumer.send(method(1, Basic.Ack(deliver.delivery_tag)))
            self.acked.add(number)


@pytest.mark.parametrize("seed", [1, 2])
def test_f1_kills_under_load_lose_nothing_confirmed_and_invent_nothing(
    broker, channel, connect_raw_amqp, seed
):
    fill(channel, "orders", [])
    load = Load(seed)
    for _ in range(6):
        load.run_until_killed(
            broker, connect_raw_amqp().open(confirms=True), connect_raw_amqp().open()
        )
        broker.start()

    reader = connect_raw_amqp().open()
    declared = reader.call(1, Queue.Declare(queue="orders", passive=True), Queue.DeclareOk)
    reader.call(1, Basic.Consume(queue="orders", no_ack=True), Basic.ConsumeOk)
    left = [load.check(*reader.read_delivery()) for _ in range(declared.message_count)]
    assert left == sorted(set(left))
    assert len(load.confirmed) > 5000
    assert load.confirmed - load.acked - set(left) == set()


def test_a_message_survives_whole_whatever_its_delivery_mode(channel, restart):
    fill(channel, "orders", [])
    channel.queue_bind("orders", "amq.topic", "#")
    channel.confirm_delivery()
    sent = [
        (pika.BasicProperties(delivery_mode=1, headers={"attempt": 1}), b""),
        (pika.BasicProperties(delivery_mode=2), random.Random(1).randbytes(16 * MIB)),
    ]
    for properties, body in sent:
        channel.basic_publish("amq.topic", "eu.paris", body, properties)

    kept = drain(restart(), "orders")
    assert [(it.properties, it.body) for it in kept] == sent
    assert {(it.method.exchange, it.method.routing_key) for it in kept} == {
        ("amq.topic", "eu.paris")
    }


def test_messages_in_flight_return_flagged(channel, restart):
    fill(channel, "orders", numbered(3))
    Consumer(channel, "orders").take(3)
    again = drain(restart(), "orders")
    assert [(it.body, it.redelivered) for it in again] == [(body, True) for body in numbered(3)]


def test_a_clean_stop_flags_only_what_was_delivered(broker, channel, connect_pika):
    fill(channel, "orders", numbered(5))
    channel.basic_qos(prefetch_count=2)
    Consumer(channel, "orders").take(2)
    broker.restart()
    again = drain(connect_pika().channel(), "orders")
    assert [it.redelivered for it in again] == [True, True, False, False, False]


def test_what_was_settled_before_a_clean_close_stays_settled(channel, restart):
    fill(channel, "orders", numbered(5))
    get(channel, "orders")
    channel.basic_ack(get(channel, "orders").tag)
    channel.basic_reject(get(channel, "orders").tag, requeue=False)
    channel.connection.close()
    assert bodies(drain(restart(), "orders")) == [b"0", b"3", b"4"]


@pytest.mark.parametrize("take", [get, lambda *it, **options: Consumer(*it, **options).take(1)])
def test_what_was_auto_acked_before_a_clean_close_stays_settled(channel, restart, take):
    fill(channel, "orders", [b"hello"])
    take(channel, "orders", auto_ack=True)
    channel.connection.close()
    assert drain(restart(), "orders") == []


def test_a_commit_stays_done_and_an_open_transaction_does_not(channel, restart):
    fill(channel, "from", [b"committed", b"open"])
    fill(channel, "to", [])
    channel.tx_select()
    for commit in (channel.tx_commit, channel.basic_qos):
        job = get(channel, "from")
        channel.basic_ack(job.tag)
        channel.basic_publish("", "to", job.body)
        commit()

    after = restart()
    assert [bodies(drain(after, queue)) for queue in ("from", "to")] == [[b"open"], [b"committed"]]


def test_durable_topology_survives(channel, restart):
    channel.exchange_declare("front", "topic", durable=True, arguments={"alternate-exchange": "x"})
    channel.exchange_declare("x", "headers", durable=True, internal=True)
    channel.exchange_bind("front", "amq.fanout")
    fill(channel, "europe", [])
    fill(channel, "urgent", [], auto_delete=True)
    channel.queue_bind("europe", "front", "eu.*")
    channel.queue_bind("urgent", "x", arguments={"urgent": True})

    after = restart()
    after.queue_declare("urgent", durable=True, auto_delete=True)
    for key, urgent in [("eu.paris", True), ("us.boston", True), ("us.austin", False)]:
        after.basic_publish(
            "amq.fanout", key, key, pika.BasicProperties(headers={"urgent": urgent})
        )
    assert bodies(drain(after, "europe")) == [b"eu.paris"]
    assert bodies(drain(after, "urgent")) == [b"us.boston"]
    refusal = "ACCESS_REFUSED - cannot publish to internal exchange 'x' in vhost '/'"
    with closes_channel(after, 403, refusal):
        after.basic_publish("x", "", b"")


def test_transient_topology_does_not(channel, restart):
    channel.exchange_declare("x", "fanout")
    channel.queue_declare("transient")
    channel.queue_declare("exclusive", durable=True, exclusive=True)
    fill(channel, "orders", [])
    channel.queue_bind("orders", "x")
    channel.basic_publish("", "transient", b"lost")
    channel.queue_declare("orders", durable=True)

    after = restart()
    assert not has_exchange(after.connection, "x")
    assert not has_queue(after.connection, "transient")
    assert not has_queue(after.connection, "exclusive")
    after.exchange_declare("x", "fanout")
    after.basic_publish("x", "", b"unrouted")
    assert drain(after, "orders") == []


def test_what_was_removed_stays_removed(channel, restart):
    channel.exchange_declare("x", durable=True)
    fill(channel, "deleted", [b"hello"])
    fill(channel, "purged", [b"hello"])
    channel.queue_bind("purged", "amq.fanout", "")
    channel.exchange_delete("x")
    channel.queue_delete("deleted")
    channel.queue_purge("purged")
    channel.queue_unbind("purged", "amq.fanout", "")

    after = restart()
    assert not has_exchange(after.connection, "x")
    assert not has_queue(after.connection, "deleted")
    after.basic_publish("amq.fanout", "", b"unrouted")
    assert drain(after, "purged") == []


def disk_use(directory):
    try:
        return sum(path.stat().st_size for path in directory.rglob("*"))
    except FileNotFoundError:
        # The broker renamed a file meanwhile.
        return disk_use(directory)


def test_f21_segments_are_freed_although_each_holds_a_live_message(
    broker, channel, connect_pika, connect_raw_amqp
):
    fill(channel, "bulk", [])
    fill(channel, "kept", [])
    publisher = connect_raw_amqp().open(confirms=True)
    bulk = publish("bulk", bytes(4 * MIB))
    for body in numbered(64):
        publisher.send(bulk + publish("kept", body))
    publisher.read_confirms(128)
    assert disk_use(broker.data_dir) > 256 * MIB

    channel.queue_purge("bulk")
    wait_until(lambda: disk_use(broker.data_dir) < 180 * MIB, "the disk to be freed")
    broker.kill()
    broker.start()
    assert bodies(drain(connect_pika().channel(), "kept")) == numbered(64)
