"""Clients that stop reading, or stop altogether."""

import pytest
from pika.spec import Basic, Channel, Connection, Queue

from amqp_pika import Consumer, bodies, fill, numbered, ready_count
from amqp_raw import BODY, FRAME_MAX, FRAME_OVERHEAD, HEARTBEAT, frame, header, method, publish

MIB = 2**20


def test_f23_a_consumer_that_stops_reading_costs_bounded_memory(broker, channel, connect_raw_amqp):
    fill(channel, "orders", [])
    stuck = connect_raw_amqp().open()
    stuck.call(1, Basic.Consume(queue="orders", no_ack=True), Basic.ConsumeOk)
    memory_before = broker.rss

    count, filler = 3072, bytes(64 * 1024)
    publisher = connect_raw_amqp().open(confirms=True)
    for number in range(count):
        publisher.send(publish("orders", number.to_bytes(4) + filler))
    publisher.read_confirms(count)
    assert broker.rss - memory_before < 80 * MIB
    assert ready_count(channel, "orders") > 0.9 * count

    fill(channel, "other", numbered(100))
    assert bodies(Consumer(channel, "other").take(100)) == numbered(100)

    for number in range(count):
        assert stuck.read_delivery()[1] == number.to_bytes(4) + filler
    assert broker.rss - memory_before < 80 * MIB


@pytest.mark.parametrize(
    "requests",
    [
        method(1, Queue.Declare(queue="q" * 200, passive=True)),
        method(1, Basic.Get(queue="q" * 200)) + method(1, Basic.Recover(requeue=True)),
        method(1, Basic.Publish(mandatory=True)) + header(1, 999) + frame(BODY, 1, bytes(999)),
    ],
    ids=["declares", "gets", "returns"],
)
def test_a_flood_of_requests_whose_answers_go_unread_costs_bounded_memory(
    broker, channel, connect_raw_amqp, requests
):
    fill(channel, "q" * 200, [bytes(MIB)])
    memory_before = broker.rss
    assert connect_raw_amqp().open().flood(requests * 100, 256 * MIB) < 64 * MIB
    assert broker.rss - memory_before < 32 * MIB
    fill(channel, "other", [b"still served"])


def test_unfinished_messages_on_many_channels_are_limited(connect_raw_amqp):
    client = connect_raw_amqp().open()
    nearly_all = 16 * MIB // FRAME_MAX
    for number in range(2, 11):
        client.call(number, Channel.Open(), Channel.OpenOk)
        client.send(method(number, Basic.Publish()) + header(number, 16 * MIB))
        client.send(frame(BODY, number, bytes(FRAME_MAX - FRAME_OVERHEAD)) * nearly_all)
    assert client.expect(Connection.Close).reply_code == 506


@pytest.mark.parametrize(
    ("size", "requests"),
    [
        (1, [Basic.Consume(queue="orders")]),
        (16 * MIB, [Basic.Consume(queue="orders")]),
        (16 * MIB, [Basic.Get(queue="orders")] * 2),
    ],
    ids=["idle", "with a full socket", "with a request waiting for its full socket"],
)
def test_f26_a_half_open_consumer_is_dropped_and_its_message_redelivered(
    broker, channel, connect_raw_amqp, size, requests
):
    fill(channel, "orders", [bytes(size)])
    silent = connect_raw_amqp().open(heartbeat=1)
    silent.send(b"".join(method(1, request) for request in requests))
    silent.read_method()

    [again] = Consumer(channel, "orders").take(1)
    assert (len(again.body), again.redelivered) == (size, True)
    assert "missed its heartbeats" in broker.log


def test_a_client_that_reads_slowly_is_not_taken_for_dead(channel, connect_raw_amqp):
    fill(channel, "orders", [bytes(16 * MIB), b"second"])
    slow = connect_raw_amqp().open(heartbeat=1)
    slow.send(method(1, Basic.Get(queue="orders")) * 2)
    slow.expect(Basic.GetOk)
    # The second get waits for the first to leave, and these heartbeats wait unread behind it.
    # Another connection's heartbeats set the pace, past the two seconds of silence allowed.
    metronome = connect_raw_amqp().open(heartbeat=1)
    for _ in range(5):
        assert metronome.read_frame() == HEARTBEAT
        assert all(slow.read_frame() for _ in range(14))
        for client in (slow, metronome):
            client.send(HEARTBEAT)
    while slow.read_frame()[0] == BODY:
        pass
    assert slow.read_content()[1] == b"second"
