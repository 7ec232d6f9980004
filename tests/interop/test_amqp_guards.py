"""Requests that once lost messages or held up other clients."""

import pika
import pytest

from broker import wait_until


def count(channel, queue):
    return channel.queue_declare(queue, passive=True).method.message_count


def dead_letters_to(queue, **more):
    return {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue, **more}


def test_deleting_a_queue_keeps_its_waiting_dead_letters(broker, connect_pika):
    channel = connect_pika().channel()
    channel.confirm_delivery()
    full = {"x-max-length": 1, "x-overflow": "reject-publish"}
    channel.queue_declare("dead", durable=True, arguments=full)
    channel.queue_declare("source", durable=True, arguments=dead_letters_to("dead"))
    for body in (b"a", b"b", b"c"):
        channel.basic_publish("", "source", body)
        channel.basic_reject(channel.basic_get("source")[0].delivery_tag, requeue=False)
    channel.queue_delete("source")
    channel.queue_declare("source", durable=True)

    broker.restart()

    channel = connect_pika().channel()
    bodies = [wait_until(lambda: channel.basic_get("dead", auto_ack=True)[2]) for _ in range(3)]
    assert bodies == [b"a", b"b", b"c"]
    assert count(channel, "source") == 0


def test_a_clean_stop_keeps_a_durable_auto_delete_queue(broker, connect_pika):
    channel = connect_pika().channel()
    channel.confirm_delivery()
    channel.queue_declare("kept", durable=True, auto_delete=True)
    channel.basic_publish("", "kept", b"body")
    channel.basic_consume("kept", lambda *_: None)

    broker.restart()

    assert connect_pika().channel().basic_get("kept")[2] == b"body"


def test_a_commit_that_reaches_too_many_queues_changes_nothing(broker, connect_pika):
    connection = connect_pika()
    channel = connection.channel()
    for number in range(500):
        channel.queue_declare(f"q{number}")
        channel.queue_bind(f"q{number}", "amq.fanout")
    channel.tx_select()
    for _ in range(2001):
        channel.basic_publish("amq.fanout", "", b"")

    with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="limit"):
        channel.tx_commit()

    assert count(connection.channel(), "q0") == 0


def test_a_dead_letter_too_large_for_its_history_still_arrives(channel):
    channel.queue_declare("dead")
    channel.queue_declare("source", arguments=dead_letters_to("dead", **{"x-message-ttl": 0}))
    headers = {"large": "x" * 130_900}
    channel.basic_publish("", "source", b"body", pika.BasicProperties(headers=headers))

    assert wait_until(lambda: channel.basic_get("dead")[1]).headers == headers


def test_too_many_copy_keys_are_refused(channel):
    channel.confirm_delivery()
    properties = pika.BasicProperties(headers={"CC": ["key"] * 1025})

    with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="limit"):
        channel.basic_publish("amq.direct", "", b"", properties)


def test_a_full_queue_delays_a_message_only_for_itself(channel):
    channel.exchange_declare("later", "x-delayed-message", arguments={"x-delayed-type": "fanout"})
    channel.queue_declare("open")
    channel.queue_declare("full", arguments={"x-max-length": 1, "x-overflow": "reject-publish"})
    for queue in ("open", "full"):
        channel.queue_bind(queue, "later")
    for body in (b"a", b"b"):
        channel.basic_publish("later", "", body, pika.BasicProperties(headers={"x-delay": 1}))

    wait_until(lambda: count(channel, "open") == 2)
    bodies = [wait_until(lambda: channel.basic_get("full", auto_ack=True)[2]) for _ in range(2)]
    assert bodies == [b"a", b"b"]
    assert count(channel, "open") == 2
