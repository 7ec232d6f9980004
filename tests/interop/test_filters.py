"""Expressions and selectors on AMQP and STOMP consumers."""

import pika
import pytest
from pika.exceptions import ChannelClosedByBroker

from amqp_pika import Consumer, bodies, drain, wait_for_ready
from broker import Broker
from data_tools import report

MULTICAST = {"subscription-type": "MULTICAST"}


def post(channel, queue, **headers_by_body):
    for body, headers in headers_by_body.items():
        channel.basic_publish("", queue, body, pika.BasicProperties(headers=headers))


@pytest.fixture
def orders(confirmed):
    confirmed.queue_declare("orders", durable=True)
    return confirmed


def test_consumers_of_two_doors_each_get_their_own(orders, stomp_client):
    large = Consumer(orders, "orders", auto_ack=True, arguments={"x-filter": "total > 100"})
    small = stomp_client()
    small.subscribe("orders", {"selector": "total BETWEEN 1 AND 100 AND region LIKE 'e_'"})
    post(
        orders,
        "orders",
        nobodys={"total": 5, "region": "us"},
        small={"total": 5, "region": "eu"},
        large={"total": 500},
    )
    assert bodies(large.take(1)) == [b"large"]
    assert small.take().body == b"small"
    assert bodies(drain(orders, "orders")) == [b"nobodys"]


def test_a_fifo_queue_refuses_a_filter(sqs, channel):
    with pytest.raises(ChannelClosedByBroker, match="is FIFO"):
        Consumer(channel, sqs.queue(fifo=True).name, arguments={"x-filter": "total > 100"})


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"x-filter": "missing > 0 || x == 1"}, [b"last"]),
        ({"x-selector": "missing > 0 OR x = 1"}, [b"one", b"last"]),
        ({"x-filter": "!(x == 2)"}, [b"one", b"last"]),
        ({"x-selector": "x IS NULL OR missing = 1"}, [b"none", b"last"]),
    ],
)
def test_the_languages_differ_on_missing_and_mistyped_headers(orders, arguments, expected):
    post(orders, "orders", one={"x": 1}, text={"x": "1"}, none=None, last={"x": 1, "missing": 1})
    consumer = Consumer(orders, "orders", auto_ack=True, arguments=arguments)
    assert bodies(consumer.take(len(expected))) == expected


def test_a_stomp_header_is_what_it_is_compared_with(orders, stomp_client):
    client = stomp_client()
    for number in ("9", "ten", "10"):
        client.send("orders", number.encode(), headers={"x": number})
    client.subscribe("orders", {"filter": "x > 9"})
    assert client.take().body == b"10"


def test_what_was_put_aside_survives_a_restart_in_order(orders, restart):
    post(orders, "orders", a={"x": 0}, b={"x": 1}, c={"x": 0})
    [delivery] = Consumer(orders, "orders", arguments={"x-filter": "x == 1"}).take(1)
    orders.basic_ack(delivery.tag)
    post(orders, "orders", d={"x": 0})
    assert bodies(drain(restart(), "orders")) == [b"a", b"c", b"d"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"x-filter": "x = 1"}, "offset 2"),
        ({"x-selector": "x = 1 AND"}, "offset 9"),
        ({"x-filter": 1}, "expected a string"),
        ({"x-filter": "x == 1", "x-selector": "x = 1"}, "not both"),
        ({"x-filter": "x == 1" + " " * 4096}, "4096"),
        ({"x-group": "missing"}, "no such group"),
    ],
)
def test_a_bad_argument_is_refused(orders, arguments, reason):
    with pytest.raises(ChannelClosedByBroker) as refusal:
        Consumer(orders, "orders", arguments=arguments)
    assert refusal.value.reply_code == 406
    assert reason in refusal.value.reply_text


def test_a_streams_consumer_skips_what_it_does_not_take(confirmed):
    confirmed.queue_declare("log", durable=True, arguments={"x-queue-type": "stream"})
    post(confirmed, "log", a={"x": 0}, b={"x": 1}, c={"x": 0}, d={"x": 1})
    confirmed.basic_qos(prefetch_count=10)
    reader = Consumer(confirmed, "log", arguments={"x-stream-offset": "first", "x-filter": "x > 0"})
    assert bodies(reader.take(2)) == [b"b", b"d"]
    wait_for_ready(confirmed, "log", 4)


def test_a_durable_subscription_keeps_only_what_its_selector_takes(
    broker, stomp_client, stomp_socket, tmp_path
):
    durable = {**MULTICAST, "durable-subscription-name": "mine", "selector": "x = 1"}
    client = stomp_client({"client-id": "app"})
    client.subscribe("news", durable)
    rival = stomp_client({"client-id": "app"})
    changed = {**durable, "destination": "news", "id": "s", "selector": "x = 2"}
    assert "another selector" in rival.refusal("SUBSCRIBE", changed)
    client.close()
    broker.stop()
    report(broker, "export", tmp_path / "all.jsonl")

    moved = Broker(tmp_path / "moved")
    try:
        report(moved, "import", tmp_path / "all.jsonl")
        moved.start()
        client = stomp_socket(moved)
        client.connect()
        client.send("news", b"unwanted", headers={"x": "2"})
        client.send("news", b"wanted", headers={"x": "1"})
        client.subscribe("news", {"x-group": "app.mine"})
        assert client.take().body == b"wanted"
    finally:
        moved.close()


def test_an_amqp_consumer_of_a_topic_joins_a_group_or_gets_its_own_copy(confirmed, stomp_client):
    client = stomp_client({"client-id": "app"})
    client.subscribe("news", {**MULTICAST, "durable-subscription-name": "mine"})
    client.ask("UNSUBSCRIBE", {"id": "s"})
    client.send("news", b"early")
    own = Consumer(confirmed, "news")
    member = Consumer(confirmed, "news", arguments={"x-group": "app.mine"})
    client.send("news", b"late")
    assert bodies(own.take(1)) == [b"late"]
    assert bodies(member.take(2)) == [b"early", b"late"]
