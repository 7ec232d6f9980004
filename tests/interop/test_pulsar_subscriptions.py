"""The four types of subscription: who gets a message, and when it comes again."""

import time
from datetime import timedelta

import pulsar
import pytest
from pulsar import ConsumerType, InitialPosition

from amqp_pika import numbered
from pulsar_clients import (
    BATCHING,
    TYPES,
    data,
    name_of,
    pulsar_differs,
    take,
    take_from_any,
    take_one,
)

pytest_plugins = ["pulsar_fixtures"]

ORDERED, SHARING = TYPES[:2], TYPES[2:]
# The default is a minute.
QUICK_NACKS = {"negative_ack_redelivery_delay_ms": 10}


def keyed(count, keys):
    return [(b"%d" % number, {"partition_key": f"k{number % keys}"}) for number in range(count)]


def test_a_new_subscription_starts_after_the_last_message(topic):
    topic.send([b"old"])
    assert topic.rest(topic.client.subscribe(topic.name, "s")) == []


def test_a_subscription_keeps_what_comes_while_nobody_listens(topic):
    topic.subscribe().close()
    topic.send(numbered(3))
    assert topic.rest(topic.subscribe(initial_position=InitialPosition.Latest)) == numbered(3)


def test_every_subscription_gets_every_message(topic):
    consumers = [topic.subscribe(kind, kind.name) for kind in TYPES]
    topic.send(numbered(5))
    for consumer in consumers:
        messages = take(consumer, 5)
        assert data(messages) == numbered(5)
        for message in messages:
            consumer.acknowledge(message)


def test_an_exclusive_subscription_takes_one_consumer(topic):
    first = topic.subscribe()
    with pytest.raises(pulsar.ConsumerBusy):
        topic.subscribe()
    topic.send([b"job"])
    assert take_one(first).data() == b"job"
    first.close()
    assert topic.rest(topic.subscribe()) == [b"job"]


def test_the_type_changes_only_while_there_is_no_consumer(topic):
    shared = topic.subscribe(ConsumerType.Shared)
    topic.send([b"job"])
    with pytest.raises(pulsar.ConsumerBusy):
        topic.subscribe(ConsumerType.Failover)
    shared.close()
    assert topic.rest(topic.subscribe(ConsumerType.KeyShared)) == [b"job"]


def test_a_standby_takes_over_where_the_active_consumer_stopped(topic):
    consumers = [topic.subscribe(ConsumerType.Failover, consumer_name=it) for it in "ab"]
    topic.send(numbered(6))
    shares = take_from_any(consumers, 6)
    active, standby = consumers if shares[0] else consumers[::-1]
    messages = shares[0] or shares[1]
    assert data(messages) == numbered(6)
    active.acknowledge_cumulative(messages[2])
    topic.wait_for(msgBacklog=3)
    active.close()
    assert topic.rest(standby) == numbered(6)[3:]


def test_shared_consumers_divide_the_messages(topic):
    consumers = [topic.subscribe(ConsumerType.Shared, receiver_queue_size=2) for _ in range(3)]
    topic.send(numbered(30))
    # Each is sent no more than it has room for, so none is left without.
    firsts = [take_one(consumer) for consumer in consumers]
    shares = take_from_any(consumers, 27)
    assert sorted(data(sum(shares, firsts)), key=int) == numbered(30)


def test_what_a_shared_consumer_leaves_goes_to_another_uncounted(topic):
    leaving = topic.subscribe(ConsumerType.Shared)
    topic.send(numbered(3))
    leaving.acknowledge(take(leaving, 3)[1])
    topic.wait_for(msgBacklog=2)
    staying = topic.subscribe(ConsumerType.Shared)
    leaving.close()
    again = take(staying, 2)
    assert [(it.data(), it.redelivery_count()) for it in again] == [(b"0", 0), (b"2", 0)]


@pytest.mark.parametrize("field", ["partition_key", "ordering_key"])
def test_key_shared_keeps_each_key_with_one_consumer_and_in_order(topic, field):
    consumers = [topic.subscribe(ConsumerType.KeyShared, consumer_name=it) for it in "abc"]
    # An ordering key counts before a partition key.
    topic.send([(b"%d" % n, {"partition_key": "same", field: f"k{n % 50}"}) for n in range(200)])
    shares = take_from_any(consumers, 200)
    assert all(shares)
    for key in range(50):
        parts = [[it for it in data(share) if int(it) % 50 == key] for share in shares]
        assert sorted(parts) == [[], [], numbered(200)[key::50]]


def test_a_key_moves_to_a_new_consumer_only_when_its_messages_are_settled(topic):
    old = topic.subscribe(ConsumerType.KeyShared, consumer_name="old")
    topic.send(keyed(40, keys=40))
    held = take(old, 40)
    new = topic.subscribe(ConsumerType.KeyShared, consumer_name="new")
    topic.send(keyed(40, keys=40))
    # The answer comes after whatever the broker had sent to this consumer.
    new.get_last_message_id()
    with pytest.raises(pulsar.Timeout):
        new.receive(0)
    for message in held:
        old.acknowledge(message)
    stayed, moved = take_from_any([old, new], 40)
    assert moved
    assert sorted(data(stayed + moved), key=int) == numbered(40)


def test_the_keys_of_a_consumer_that_leaves_move_in_order(topic):
    leaving, staying = (topic.subscribe(ConsumerType.KeyShared, consumer_name=it) for it in "ab")
    topic.send(keyed(120, keys=40))
    left, _ = take_from_any([leaving, staying], 120)
    assert left
    leaving.close()
    moved = data(take(staying, len(left)))
    by_key = {"key": lambda body: int(body) % 40}
    assert sorted(moved, **by_key) == sorted(data(left), **by_key)


@pulsar_differs("it has sticky hash ranges")
def test_sticky_hash_ranges_are_refused(topic):
    policy = pulsar.ConsumerKeySharedPolicy(pulsar.KeySharedMode.Sticky, sticky_ranges=[(0, 99)])
    with pytest.raises((pulsar.NotAllowedError, pulsar.ConsumerAssignError)):
        topic.subscribe(ConsumerType.KeyShared, key_shared_policy=policy)


@pytest.mark.parametrize("kind", TYPES, ids=name_of)
def test_only_what_was_not_acknowledged_comes_again(topic, kind):
    consumer = topic.subscribe(kind)
    topic.send(numbered(6))
    for message in take(consumer, 6)[1::2]:
        consumer.acknowledge(message)
    topic.wait_for(msgBacklog=3)
    consumer.close()
    assert topic.rest(topic.subscribe(kind)) == [b"0", b"2", b"4"]


@pytest.mark.parametrize("kind", ORDERED, ids=name_of)
def test_a_cumulative_acknowledgement_covers_all_before_it(topic, kind):
    consumer = topic.subscribe(kind)
    topic.send(numbered(6))
    consumer.acknowledge_cumulative(take(consumer, 6)[3])
    topic.wait_for(msgBacklog=2)
    consumer.close()
    assert topic.rest(topic.subscribe(kind)) == [b"4", b"5"]


def test_a_message_can_be_acknowledged_by_the_id_that_its_producer_got(topic):
    consumer = topic.subscribe(ConsumerType.Shared)
    consumer.acknowledge(topic.send(numbered(3))[1])
    topic.wait_for(msgBacklog=2)
    consumer.close()
    assert topic.rest(topic.subscribe()) == [b"0", b"2"]


@pulsar_differs("this client's whole batch comes again there")
def test_members_of_a_batch_are_acknowledged_one_by_one(topic):
    consumer = topic.subscribe(ConsumerType.Shared)
    topic.send(numbered(4), **BATCHING)
    consumer.acknowledge(take(consumer, 4)[2])
    topic.wait_for(msgBacklog=3)
    consumer.close()
    assert topic.rest(topic.subscribe()) == [b"0", b"1", b"3"]


@pytest.mark.parametrize("kind", TYPES, ids=name_of)
def test_negative_acknowledgements_count_only_where_consumers_share(topic, kind):
    consumer = topic.subscribe(kind, **QUICK_NACKS)
    topic.send([b"job"])
    counts = [(message := take_one(consumer)).redelivery_count()]
    for _ in range(2):
        consumer.negative_acknowledge(message)
        counts.append((message := take_one(consumer)).redelivery_count())
    assert counts == ([0, 1, 2] if kind in SHARING else [0, 0, 0])


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        pytest.param(ConsumerType.Shared, [1, 1, 2], marks=pulsar_differs("it starts again there")),
        (ConsumerType.Exclusive, [0, 0, 0]),
    ],
    ids=["Shared", "Exclusive"],
)
def test_the_count_outlasts_a_reconnect(topic, kind, expected):
    consumer = topic.subscribe(kind, **QUICK_NACKS)
    topic.send([b"job"])
    consumer.negative_acknowledge(take_one(consumer))
    counts = [take_one(consumer).redelivery_count()]
    consumer.close()
    consumer = topic.subscribe(kind, **QUICK_NACKS)
    counts.append((message := take_one(consumer)).redelivery_count())
    consumer.negative_acknowledge(message)
    assert [*counts, take_one(consumer).redelivery_count()] == expected


def test_each_subscription_counts_for_itself(topic):
    failing = topic.subscribe(ConsumerType.Shared, "failing", **QUICK_NACKS)
    topic.send([b"job"])
    failing.negative_acknowledge(take_one(failing))
    assert take_one(failing).redelivery_count() == 1
    assert take_one(topic.subscribe(ConsumerType.Shared)).redelivery_count() == 0


def test_a_negative_acknowledgement_on_a_shared_subscription_returns_only_that_message(topic):
    consumer = topic.subscribe(ConsumerType.Shared, **QUICK_NACKS)
    topic.send(numbered(3))
    consumer.negative_acknowledge(take(consumer, 3)[1])
    assert take_one(consumer).data() == b"1"
    assert topic.rest(consumer) == []


@pytest.mark.parametrize("kind", TYPES, ids=name_of)
def test_a_consumer_can_ask_for_all_that_it_holds_again(topic, kind):
    consumer = topic.subscribe(kind)
    topic.send(numbered(4))
    consumer.acknowledge(take(consumer, 4)[1])
    topic.wait_for(msgBacklog=3)
    consumer.redeliver_unacknowledged_messages()
    assert data(take(consumer, 3)) == [b"0", b"2", b"3"]


def test_a_dead_letter_policy_moves_a_message_that_keeps_failing(topic):
    policy = pulsar.ConsumerDeadLetterPolicy(2, initial_subscription_name="kept")
    consumer = topic.subscribe(ConsumerType.Shared, dead_letter_policy=policy, **QUICK_NACKS)
    topic.send([(b"poison", {"properties": {"job": "mail"}})])
    for count in range(3):
        message = take_one(consumer)
        assert message.redelivery_count() == count
        consumer.negative_acknowledge(message)
    topic.wait_for(msgBacklog=0)
    # Only a subscription that was made with the topic can start here and still get it.
    dead = topic.beside("-s-DLQ").subscribe(name="kept", initial_position=InitialPosition.Latest)
    letter = take_one(dead)
    assert letter.data() == b"poison"
    assert {"job": "mail", "REAL_TOPIC": topic.url}.items() <= letter.properties().items()


@pytest.mark.parametrize(
    "kind",
    [
        *SHARING,
        pytest.param(ConsumerType.Exclusive, marks=pulsar_differs("it is delivered at once there")),
    ],
    ids=name_of,
)
def test_a_delayed_message_lets_later_ones_pass(topic, kind):
    consumer = topic.subscribe(kind)
    producer = topic.producer()
    producer.send(b"tomorrow", deliver_after=timedelta(days=1))
    producer.send(b"overdue", deliver_at=1000)
    assert topic.rest(consumer) == [b"overdue"]


@pulsar_differs("it may be up to a second early there")
def test_a_delayed_message_comes_when_it_is_due(topic):
    consumer = topic.subscribe(ConsumerType.Shared)
    producer = topic.producer()
    due = time.time_ns() // 10**6 + 300
    producer.send(b"later", {"job": "mail"}, deliver_at=due)
    message = take_one(consumer)
    assert time.time() * 1000 >= due
    assert (message.data(), message.properties()) == (b"later", {"job": "mail"})
    consumer.acknowledge(message)
    topic.wait_for(msgBacklog=0)


def test_unsubscribing_forgets_the_backlog(topic):
    consumer = topic.subscribe()
    topic.send([b"forgotten"])
    consumer.unsubscribe()
    assert topic.admin("GET", "/subscriptions") == []
    assert topic.rest(topic.subscribe(initial_position=InitialPosition.Latest)) == []


def test_a_subscription_that_others_use_cannot_be_ended(topic):
    one, other = (topic.subscribe(ConsumerType.Shared) for _ in range(2))
    with pytest.raises(pulsar.PulsarException):
        one.unsubscribe()
    one.close()
    topic.send([b"job"])
    assert take_one(other).data() == b"job"


def test_one_consumer_reads_a_list_of_topics(topic):
    topics = [topic.beside(suffix) for suffix in "ab"]
    consumer = topic.client.subscribe([it.name for it in topics], "s")
    for it in topics:
        it.send([it.url.encode()])
    received = {message.topic_name(): message.data() for message in take(consumer, 2)}
    assert received == {it.url: it.url.encode() for it in topics}
