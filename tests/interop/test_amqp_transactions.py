"""Publishes and acknowledgements that wait for `tx.commit`."""

import pytest

from amqp_pika import Consumer, bodies, drain, fill, get, numbered, ready_count, run_until


@pytest.fixture
def transacted(channel):
    """A second channel, in transaction mode. `channel` looks on."""
    second = channel.connection.channel()
    second.tx_select()
    return second


def test_publishes_appear_at_the_commit(channel, transacted):
    fill(channel, "orders", [])
    for body in numbered(3):
        transacted.basic_publish("", "orders", body)
    assert ready_count(transacted, "orders") == 0
    transacted.tx_commit()
    transacted.tx_commit()
    assert bodies(drain(channel, "orders")) == numbered(3)


def test_a_rollback_drops_publishes(channel, transacted):
    fill(channel, "orders", [])
    transacted.basic_publish("", "orders", b"dropped")
    transacted.tx_rollback()
    transacted.basic_publish("", "orders", b"kept")
    transacted.tx_commit()
    assert bodies(drain(channel, "orders")) == [b"kept"]


def test_a_message_moves_between_queues_in_one_commit(channel, transacted):
    fill(channel, "from", [b"job"])
    fill(channel, "to", [])
    job = get(transacted, "from")
    transacted.basic_ack(job.tag)
    transacted.basic_publish("", "to", job.body)
    transacted.tx_commit()
    transacted.close()
    assert (drain(channel, "from"), bodies(drain(channel, "to"))) == ([], [b"job"])


def test_a_rolled_back_ack_leaves_the_message_held(channel, transacted):
    fill(channel, "orders", numbered(2))
    first, second = get(transacted, "orders"), get(transacted, "orders")
    transacted.basic_ack(second.tag, multiple=True)
    transacted.tx_rollback()
    assert ready_count(channel, "orders") == 0

    transacted.basic_ack(first.tag)
    transacted.tx_commit()
    transacted.close()
    assert bodies(drain(channel, "orders")) == [b"1"]


def test_a_requeue_waits_for_the_commit(channel, transacted):
    fill(channel, "orders", [b"job"])
    transacted.basic_reject(get(transacted, "orders").tag)
    assert ready_count(transacted, "orders") == 0
    transacted.tx_commit()
    assert get(channel, "orders").redelivered


def test_closing_the_channel_rolls_back(channel, transacted):
    fill(channel, "orders", [b"acked"])
    transacted.basic_ack(get(transacted, "orders").tag)
    transacted.basic_publish("", "orders", b"published")
    transacted.close()
    assert [(it.body, it.redelivered) for it in drain(channel, "orders")] == [(b"acked", True)]


@pytest.mark.parametrize("global_qos", [False, True])
def test_an_ack_frees_prefetch_only_at_the_commit(channel, transacted, global_qos):
    fill(channel, "orders", numbered(2))
    transacted.basic_qos(prefetch_count=1, global_qos=global_qos)
    consumer = Consumer(transacted, "orders")
    transacted.basic_ack(consumer.take(1)[0].tag)
    assert [ready_count(transacted, "orders") for _ in range(2)] == [1, 1]
    transacted.tx_commit()
    assert bodies(consumer.take(1)) == [b"1"]


def test_an_unroutable_mandatory_message_returns_at_the_commit(transacted):
    returned = []
    transacted.add_on_return_callback(lambda *message: returned.append(message[-1]))
    transacted.basic_publish("", "nowhere", b"rolled back", mandatory=True)
    transacted.tx_rollback()
    transacted.basic_publish("", "nowhere", b"committed", mandatory=True)
    transacted.tx_commit()
    assert run_until(transacted.connection, lambda: returned, "the return") == [b"committed"]


def test_a_message_from_get_uses_no_prefetch_through_rollback_and_commit(channel, transacted):
    fill(channel, "orders", numbered(4))
    transacted.basic_qos(prefetch_count=1, global_qos=True)
    got = get(transacted, "orders")
    transacted.basic_ack(got.tag)
    transacted.tx_rollback()
    transacted.basic_ack(got.tag)
    consumer = Consumer(transacted, "orders")
    transacted.basic_ack(consumer.take(1)[0].tag)
    transacted.tx_commit()
    assert bodies(consumer.take(1)) == [b"2"]
    assert ready_count(channel, "orders") == 1
