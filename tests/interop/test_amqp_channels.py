"""Channels share a connection and nothing else."""

from pika.spec import Basic, Channel, Connection, Queue

from amqp_pika import Consumer, bodies, closes_channel, drain, fill, get, numbered
from amqp_raw import BODY, frame, header, method, publish


def test_an_error_closes_only_its_own_channel(channel):
    fill(channel, "orders", [b"held"])
    held = get(channel, "orders")
    other = channel.connection.channel()
    with closes_channel(other, 404, "NOT_FOUND - no queue 'nope' in vhost '/'"):
        other.queue_declare("nope", passive=True)

    channel.basic_ack(held.tag)
    assert drain(channel, "orders") == []
    assert channel.connection.channel(other.channel_number).is_open


def test_each_channel_counts_its_own_delivery_tags(channel):
    fill(channel, "orders", numbered(3))
    other = channel.connection.channel()
    assert [get(it, "orders").tag for it in (channel, other, channel)] == [1, 1, 2]
    with closes_channel(other, 406, "PRECONDITION_FAILED - unknown delivery tag 2"):
        other.basic_ack(2)


def test_closing_a_channel_requeues_what_it_holds(channel):
    fill(channel, "orders", numbered(3))
    other = channel.connection.channel()
    taken = Consumer(other, "orders").take(3)
    other.basic_ack(taken[1].tag)
    other.close()

    again = Consumer(channel, "orders").take(2)
    assert [(it.body, it.redelivered) for it in again] == [(b"0", True), (b"2", True)]


def test_content_of_two_channels_may_interleave(channel, connect_raw_amqp):
    fill(channel, "orders", [])
    client = connect_raw_amqp().open()
    client.call(2, Channel.Open(), Channel.OpenOk)
    for number in (1, 2):
        client.send(method(number, Basic.Publish(routing_key="orders")) + header(number, 4))
    for number, piece in [(1, b"aa"), (2, b"bb"), (2, b"BB"), (1, b"AA")]:
        client.send(frame(BODY, number, piece))
    assert sorted(bodies(Consumer(channel, "orders").take(2))) == [b"aaAA", b"bbBB"]


def test_all_2047_channels_open_and_no_more(connect_raw_amqp):
    client = connect_raw_amqp().open()
    client.send(b"".join(method(number, Channel.Open()) for number in range(2, 2048)))
    for _ in range(2, 2048):
        client.expect(Channel.OpenOk)
    assert client.call(2048, Channel.Open(), Connection.Close).reply_code == 530


def test_a_closing_channel_ignores_what_was_already_sent(channel, connect_raw_amqp):
    fill(channel, "orders", [])
    client = connect_raw_amqp().open()
    client.send(method(1, Queue.Declare(queue="nope", passive=True)) + publish("orders", b"late"))
    close = client.expect(Channel.Close)
    assert (close.reply_code, close.class_id, close.method_id) == (404, 50, 10)

    client.send(method(1, Channel.CloseOk()))
    client.call(1, Channel.Open(), Channel.OpenOk)
    assert drain(channel, "orders") == []


def test_closes_that_cross_are_both_answered(connect_raw_amqp):
    client = connect_raw_amqp().open()
    client.call(1, Basic.Ack(9), Channel.Close)
    client.call(1, Channel.Close(200, "bye", 0, 0), Channel.CloseOk)
    client.send(method(1, Channel.CloseOk()))
    client.call(1, Channel.Open(), Channel.OpenOk)


def test_flow_may_be_turned_on(channel):
    assert channel.flow(True) is True
