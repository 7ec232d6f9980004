"""Declaring queues, and the ways in which they end."""

import re

import pytest
from pika.spec import Basic, Exchange, Queue

from amqp_pika import Consumer, bodies, closes_channel, drain, fill, get, has_queue, numbered
from amqp_raw import method
from broker import wait_until

LOCKED = (
    "RESOURCE_LOCKED - cannot obtain exclusive access to locked queue 'mine' in vhost '/'. It "
    "could be originally declared on another connection or the exclusive property value does not "
    "match that of the original declaration."
)


def test_a_redeclare_counts_ready_messages_and_consumers(channel):
    fill(channel, "orders", numbered(3))
    channel.basic_qos(prefetch_count=1)
    Consumer(channel, "orders").take(1)
    declared = channel.queue_declare("orders", durable=True, arguments={"x-unknown": 1}).method
    assert (declared.queue, declared.message_count, declared.consumer_count) == ("orders", 2, 1)


def test_the_server_names_a_queue(channel):
    names = {channel.queue_declare("", exclusive=True).method.queue for _ in range(20)}
    assert len(names) == 20
    assert all(re.fullmatch(r"amq\.gen-[\w-]{22}", name) for name in names)


def test_an_empty_name_means_the_last_queue_declared(channel):
    channel.queue_declare("orders", durable=True)
    channel.queue_bind("", "amq.direct", "")
    channel.basic_publish("amq.direct", "orders", b"hello")
    assert get(channel, "").body == b"hello"


@pytest.mark.parametrize("name", ["x" * 255, "zamówienia 注文", "../a/b", "a.*.#"])
def test_any_short_string_is_a_name(channel, name):
    fill(channel, name, [b"hello"])
    assert get(channel, name).method.routing_key == name


def test_a_celery_worker_may_declare_a_transient_shared_queue(channel, connect_pika):
    name = "celery@host.celery.pidbox"
    channel.exchange_declare("celery.pidbox", "fanout")
    channel.queue_declare(name, durable=False, exclusive=False, auto_delete=True)
    channel.queue_bind(name, "celery.pidbox")
    worker = Consumer(channel, name, auto_ack=True)
    connect_pika().channel().basic_publish("celery.pidbox", "", b"ping")
    assert bodies(worker.take(1)) == [b"ping"]


@pytest.mark.parametrize(
    "use",
    [
        pytest.param(lambda it: it.queue_declare("mine", exclusive=True), id="declare"),
        pytest.param(lambda it: it.queue_declare("mine", durable=True), id="inequivalent"),
        pytest.param(lambda it: it.queue_declare("mine", passive=True), id="passive"),
        pytest.param(lambda it: it.queue_bind("mine", "amq.direct"), id="bind"),
        pytest.param(lambda it: it.queue_purge("mine"), id="purge"),
        pytest.param(lambda it: it.queue_delete("mine"), id="delete"),
        pytest.param(lambda it: it.basic_get("mine"), id="get"),
        pytest.param(lambda it: Consumer(it, "mine"), id="consume"),
    ],
)
def test_an_exclusive_queue_is_locked_to_other_connections(channel, connect_pika, use):
    channel.queue_declare("mine", exclusive=True)
    other = connect_pika().channel()
    with closes_channel(other, 405, LOCKED):
        use(other)


def test_an_exclusive_queue_cannot_be_redeclared_as_shared(channel):
    channel.queue_declare("mine", exclusive=True)
    with closes_channel(channel, 405, LOCKED):
        channel.queue_declare("mine")


def test_an_exclusive_queue_belongs_to_its_connection_and_takes_anyones_messages(connect_pika):
    owner, other = connect_pika(), connect_pika()
    with owner.channel() as first:
        first.queue_declare("mine", exclusive=True)
    other.channel().basic_publish("", "mine", b"reply")
    assert bodies(Consumer(owner.channel(), "mine").take(1)) == [b"reply"]
    owner.close()
    assert not has_queue(other, "mine")


def test_an_exclusive_queue_goes_with_a_lost_connection(connect_pika, connect_raw_amqp):
    owner, other = connect_raw_amqp().open(), connect_pika()
    owner.call(1, Queue.Declare(queue="mine", exclusive=True), Queue.DeclareOk)
    assert has_queue(other, "mine")
    owner.close()
    wait_until(lambda: not has_queue(other, "mine"), "the queue to go")


def test_an_auto_delete_queue_goes_with_its_last_consumer(channel):
    fill(channel, "brief", [b"hello"], auto_delete=True)
    get(channel, "brief", auto_ack=True)
    first, second = Consumer(channel, "brief"), Consumer(channel, "brief")
    channel.basic_cancel(first.tag)
    assert has_queue(channel.connection, "brief")
    channel.basic_cancel(second.tag)
    assert not has_queue(channel.connection, "brief")


def test_a_purge_spares_what_is_unacknowledged(channel):
    fill(channel, "orders", numbered(4))
    held, returned = get(channel, "orders"), get(channel, "orders")
    channel.basic_reject(returned.tag)
    assert channel.queue_purge("orders").method.message_count == 3
    channel.basic_reject(held.tag)
    assert bodies(drain(channel, "orders")) == [b"0"]


def test_a_deleted_queue_leaves_nothing_to_the_next_of_its_name(channel):
    fill(channel, "orders", numbered(4))
    channel.queue_bind("orders", "amq.fanout")
    acked, requeued = get(channel, "orders"), get(channel, "orders")
    assert channel.queue_delete("orders").method.message_count == 2

    fill(channel, "orders", [b"new"])
    channel.basic_publish("amq.fanout", "", b"unbound")
    channel.basic_ack(acked.tag)
    channel.basic_reject(requeued.tag)
    assert bodies(drain(channel, "orders")) == [b"new"]


def test_no_wait_requests_take_effect_unanswered(connect_raw_amqp):
    client = connect_raw_amqp().open()
    for request in [
        Exchange.Declare(exchange="x", nowait=True),
        Exchange.Bind(destination="x", source="amq.direct", nowait=True),
        Exchange.Unbind(destination="x", source="amq.direct", nowait=True),
        Queue.Declare(queue="gone", nowait=True),
        Queue.Delete(queue="gone", nowait=True),
        Queue.Declare(queue="orders", nowait=True),
        Queue.Bind(queue="orders", exchange="x", nowait=True),
        Queue.Purge(queue="orders", nowait=True),
        Basic.Consume(queue="orders", consumer_tag="stays", nowait=True),
        Basic.Consume(queue="orders", consumer_tag="leaves", nowait=True),
        Basic.Cancel("leaves", nowait=True),
        Exchange.Delete(exchange="x", nowait=True),
    ]:
        client.send(method(1, request))
    declared = client.call(1, Queue.Declare(queue="orders", passive=True), Queue.DeclareOk)
    assert declared.consumer_count == 1
