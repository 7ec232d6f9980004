"""Taking messages and settling them."""

import pytest
from pika.spec import Basic, Queue

from amqp_pika import (
    Consumer,
    bodies,
    drain,
    fill,
    get,
    numbered,
    ready_count,
    run_until,
    wait_for_ready,
)


def flagged(deliveries):
    return [(delivery.body, delivery.redelivered) for delivery in deliveries]


def left_after_close(channel, queue):
    """What the queue holds once `channel` has given back all that it did not settle."""
    channel.close()
    return flagged(drain(channel.connection.channel(), queue))


def test_a_consumer_gets_the_backlog_and_then_new_messages_in_order(channel):
    messages = numbered(1000)
    fill(channel, "orders", messages[:500])
    consumer = Consumer(channel, "orders", consumer_tag="worker")
    for body in messages[500:]:
        channel.basic_publish("", "orders", body)

    deliveries = consumer.take(1000)
    assert bodies(deliveries) == messages
    assert [it.method for it in deliveries] == [
        Basic.Deliver("worker", tag, False, "", "orders") for tag in range(1, 1001)
    ]


def test_the_server_names_a_consumer(channel, connect_raw_amqp):
    fill(channel, "orders", [b"hello"])
    client = connect_raw_amqp().open()
    tag = client.call(1, Basic.Consume(queue="orders"), Basic.ConsumeOk).consumer_tag
    assert tag.startswith("amq.ctag-")
    assert client.read_delivery()[0].consumer_tag == tag


def test_consumers_take_turns(channel):
    fill(channel, "orders", [])
    consumers = [Consumer(channel, "orders") for _ in range(2)]
    for body in numbered(4):
        channel.basic_publish("", "orders", body)
    assert sorted(bodies(it.take(2)) for it in consumers) == [[b"0", b"2"], [b"1", b"3"]]


def test_get_says_how_many_are_left(channel):
    fill(channel, "orders", numbered(2))
    assert [get(channel, "orders").method.message_count for _ in range(2)] == [1, 0]
    assert channel.basic_get("orders") == (None, None, None)


def test_get_is_not_shut_out_by_an_exclusive_consumer(channel, connect_pika):
    fill(channel, "orders", numbered(2))
    channel.basic_qos(prefetch_count=1)
    Consumer(channel, "orders", exclusive=True).take(1)
    assert get(connect_pika().channel(), "orders").body == b"1"


def test_auto_ack_settles_on_delivery(channel):
    fill(channel, "orders", numbered(3))
    get(channel, "orders", auto_ack=True)
    Consumer(channel, "orders", auto_ack=True).take(2)
    assert left_after_close(channel, "orders") == []


@pytest.mark.parametrize(
    ("settle", "left"),
    [
        pytest.param(lambda it: it.basic_ack(2), [b"0", b"2"], id="ack"),
        pytest.param(lambda it: it.basic_ack(2, multiple=True), [b"2"], id="ack multiple"),
        pytest.param(lambda it: it.basic_ack(0, multiple=True), [], id="ack everything"),
        pytest.param(lambda it: it.basic_reject(2, requeue=False), [b"0", b"2"], id="reject"),
        pytest.param(lambda it: it.basic_nack(2, requeue=False), [b"0", b"2"], id="nack"),
        pytest.param(lambda it: it.basic_nack(2, True, False), [b"2"], id="nack multiple"),
    ],
)
def test_a_settled_message_does_not_come_back(channel, settle, left):
    fill(channel, "orders", numbered(3))
    Consumer(channel, "orders").take(3)
    settle(channel)
    assert left_after_close(channel, "orders") == [(body, True) for body in left]


def test_a_requeued_message_returns_to_its_place(channel):
    fill(channel, "orders", numbered(4))
    taken = [get(channel, "orders") for _ in range(3)]
    channel.basic_reject(taken[2].tag)
    channel.basic_nack(taken[1].tag, multiple=True)
    expected = [(b"0", True), (b"1", True), (b"2", True), (b"3", False)]
    assert flagged(drain(channel, "orders")) == expected


def test_recover_redelivers_under_new_tags(channel):
    fill(channel, "orders", numbered(2))
    consumer = Consumer(channel, "orders")
    consumer.take(2)
    channel.basic_recover(requeue=True)
    again = consumer.take(2)
    assert flagged(again) == [(b"0", True), (b"1", True)]
    assert [it.tag for it in again] == [3, 4]


def test_a_lost_connection_gives_its_messages_to_another_consumer(channel, connect_raw_amqp):
    fill(channel, "orders", [b"hello"])
    lost = connect_raw_amqp().open()
    lost.call(1, Basic.Consume(queue="orders"), Basic.ConsumeOk)
    lost.read_delivery()
    survivor = Consumer(channel, "orders")
    lost.close()
    assert flagged(survivor.take(1)) == [(b"hello", True)]


def test_a_cancelled_consumer_gets_no_more_and_may_still_ack(channel):
    fill(channel, "orders", [b"first"])
    consumer = Consumer(channel, "orders")
    [first] = consumer.take(1)
    channel.basic_cancel(consumer.tag)
    channel.basic_publish("", "orders", b"second")
    wait_for_ready(channel, "orders", 1)
    channel.basic_ack(first.tag)
    assert left_after_close(channel, "orders") == [(b"second", False)]


def test_a_consumer_is_told_when_its_queue_goes_and_may_use_its_tag_again(channel, connect_pika):
    fill(channel, "orders", [])
    notices = []
    channel.add_on_cancel_callback(lambda frame: notices.append(frame.method.consumer_tag))
    Consumer(channel, "orders", consumer_tag="worker")
    connect_pika().channel().queue_delete("orders")
    assert run_until(channel.connection, lambda: notices, "the notice") == ["worker"]

    fill(channel, "orders", [b"again"])
    assert bodies(Consumer(channel, "orders", consumer_tag="worker").take(1)) == [b"again"]


def test_a_client_that_does_not_know_cancel_notices_gets_none(channel, connect_raw_amqp):
    fill(channel, "orders", [])
    client = connect_raw_amqp().open(capabilities={})
    client.call(1, Basic.Consume(queue="orders"), Basic.ConsumeOk)
    channel.queue_delete("orders")
    client.call(1, Queue.Declare(queue="orders"), Queue.DeclareOk)


class TestPrefetch:
    def test_each_consumer_has_its_own(self, channel):
        fill(channel, "orders", numbered(10))
        channel.basic_qos(prefetch_count=2)
        first, second = Consumer(channel, "orders"), Consumer(channel, "orders")
        held = first.take(2)
        second.take(2)
        assert ready_count(channel, "orders") == 6

        channel.basic_ack(held[0].tag)
        assert bodies(first.take(1)) == [b"4"]
        assert ready_count(channel, "orders") == 5

    def test_it_applies_only_to_later_consumers(self, channel):
        fill(channel, "orders", [])
        consumer = Consumer(channel, "orders")
        channel.basic_qos(prefetch_count=1)
        for body in numbered(3):
            channel.basic_publish("", "orders", body)
        assert bodies(consumer.take(3)) == numbered(3)

    def test_a_global_one_is_shared_and_may_be_raised(self, channel):
        fill(channel, "a", numbered(2))
        fill(channel, "b", numbered(5))
        channel.basic_qos(prefetch_count=3, global_qos=True)
        held = Consumer(channel, "a").take(2)
        consumer = Consumer(channel, "b")
        consumer.take(1)
        assert ready_count(channel, "b") == 4

        channel.basic_ack(held[0].tag)
        consumer.take(1)
        assert ready_count(channel, "b") == 3

        channel.basic_qos(prefetch_count=5, global_qos=True)
        consumer.take(2)
        assert ready_count(channel, "b") == 1

    def test_both_kinds_hold_at_once(self, channel):
        fill(channel, "orders", numbered(10))
        channel.basic_qos(prefetch_count=2)
        channel.basic_qos(prefetch_count=3, global_qos=True)
        Consumer(channel, "orders").take(2)
        assert ready_count(channel, "orders") == 8
        Consumer(channel, "orders").take(1)
        assert ready_count(channel, "orders") == 7

    @pytest.mark.parametrize("global_qos", [False, True])
    def test_it_does_not_limit_auto_ack_or_get(self, channel, global_qos):
        fill(channel, "orders", numbered(6))
        channel.basic_qos(prefetch_count=1, global_qos=global_qos)
        Consumer(channel, "orders").take(1)
        assert [get(channel, "orders").body for _ in range(2)] == [b"1", b"2"]
        assert bodies(Consumer(channel, "orders", auto_ack=True).take(3)) == [b"3", b"4", b"5"]

    @pytest.mark.parametrize("global_qos", [False, True])
    def test_a_message_held_from_get_does_not_use_it_up(self, channel, global_qos):
        fill(channel, "orders", numbered(4))
        channel.basic_qos(prefetch_count=1, global_qos=global_qos)
        got = get(channel, "orders")
        consumer = Consumer(channel, "orders")
        [consumed] = consumer.take(1)
        channel.basic_ack(got.tag)
        channel.basic_qos(prefetch_count=1, global_qos=global_qos)
        assert ready_count(channel, "orders") == 2
        channel.basic_ack(consumed.tag)
        assert bodies(consumer.take(1)) == [b"2"]

    def test_a_lower_priority_gets_only_what_a_full_consumer_cannot_take(self, channel):
        fill(channel, "orders", [])
        channel.basic_qos(prefetch_count=2)
        low = Consumer(channel, "orders")
        high = Consumer(channel, "orders", arguments={"x-priority": 5})
        for body in numbered(3):
            channel.basic_publish("", "orders", body)
        assert (bodies(high.take(2)), bodies(low.take(1))) == ([b"0", b"1"], [b"2"])
