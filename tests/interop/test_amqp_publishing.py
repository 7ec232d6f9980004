"""What a publisher hears back: confirms and returns."""

import pika
import pytest
from pika.spec import Basic, Channel, Confirm

from amqp_pika import bodies, drain, fill, ready_count, run_until
from amqp_raw import header, method, publish


def test_a_confirmed_message_is_in_its_queue(channel, connect_pika):
    fill(channel, "orders", [])
    channel.confirm_delivery()
    channel.basic_publish("", "orders", b"hello", mandatory=True)
    assert bodies(drain(connect_pika().channel(), "orders")) == [b"hello"]


def test_each_publish_is_confirmed_once_counting_from_confirm_select(channel, connect_raw_amqp):
    fill(channel, "durable", [])
    channel.queue_declare("transient")
    client = connect_raw_amqp().open()
    client.send(publish("durable", b"not counted"))
    client.call(1, Confirm.Select(), Confirm.SelectOk)
    client.send(b"".join(publish(queue, b"") for queue in ["durable", "transient", "none"] * 200))

    unconfirmed = set(range(1, 601))
    while unconfirmed:
        ack = client.expect(Basic.Ack)
        unconfirmed.remove(ack.delivery_tag)
        if ack.multiple:
            unconfirmed -= set(range(ack.delivery_tag))
    assert (ready_count(channel, "durable"), ready_count(channel, "transient")) == (201, 200)


def test_each_channel_counts_its_own_publishes(connect_raw_amqp):
    client = connect_raw_amqp().open(confirms=True)
    client.call(2, Channel.Open(), Channel.OpenOk)
    client.call(2, Confirm.Select(), Confirm.SelectOk)
    for number, tag in [(1, 1), (1, 2), (2, 1), (1, 3)]:
        client.send(publish("none", b"", channel=number))
        assert client.read_frame() == method(number, Basic.Ack(tag))


def test_an_unroutable_mandatory_message_comes_back_whole(channel):
    returned = []
    channel.add_on_return_callback(lambda _, *message: returned.append(message))
    properties = pika.BasicProperties(message_id="m1", headers={"attempt": 1})
    body = bytes(range(256)) * 1000
    channel.basic_publish("amq.direct", "dropped", b"not mandatory")
    channel.basic_publish("amq.direct", "nowhere", body, properties, mandatory=True)
    run_until(channel.connection, lambda: returned, "the return")
    assert returned == [(Basic.Return(312, "NO_ROUTE", "amq.direct", "nowhere"), properties, body)]


def test_a_return_comes_before_its_confirm(connect_raw_amqp):
    client = connect_raw_amqp().open(confirms=True)
    client.send(method(1, Basic.Publish(routing_key="none", mandatory=True)) + header(1, 0))
    client.expect(Basic.Return)
    client.read_content()
    assert client.expect(Basic.Ack).delivery_tag == 1


def test_pika_reports_an_unroutable_message_and_carries_on(channel):
    channel.confirm_delivery()
    with pytest.raises(pika.exceptions.UnroutableError):
        channel.basic_publish("", "orders", b"early", mandatory=True)
    channel.queue_declare("orders")
    channel.basic_publish("", "orders", b"in time", mandatory=True)
    assert bodies(drain(channel, "orders")) == [b"in time"]


def test_what_a_client_sent_before_it_hung_up_is_kept(channel, connect_raw_amqp):
    fill(channel, "orders", [])
    client = connect_raw_amqp().open()
    client.send(publish("orders", bytes(1000)) * 2000 + publish("orders", b"unfinished")[:-3])
    client.close()
    run_until(channel.connection, lambda: ready_count(channel, "orders") == 2000, "all of them")
