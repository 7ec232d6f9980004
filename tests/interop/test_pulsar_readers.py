"""Reading a Pulsar topic from a chosen place, and finding topics by a pattern."""

import re
import time

import pytest
from pulsar import InitialPosition, MessageId
from pulsar.schema import StringSchema

from amqp_pika import numbered
from broker import wait_until
from pulsar_clients import BATCHING, TYPES, data, name_of, position, read_to_end, take

pytest_plugins = ["pulsar_fixtures"]


def next_millisecond():
    """A time that is after all that was sent so far, and not after what is sent from now on."""
    moment = time.time_ns() // 10**6 + 1
    wait_until(lambda: time.time_ns() // 10**6 >= moment)
    return moment


@pytest.fixture(params=["consumer", "reader"])
def source(request, topic):
    """With its default settings, this client leaves out the message that an id names."""
    open_source = topic.subscribe if request.param == "consumer" else topic.reader
    return open_source(start_message_id_inclusive=True)


@pytest.mark.parametrize("options", [{}, BATCHING], ids=["alone", "batched"])
def test_a_reader_knows_when_it_has_read_everything(topic, options):
    reader = topic.reader()
    assert not reader.has_message_available()
    for _ in range(2):
        topic.send(numbered(5), **options)
        assert data(read_to_end(reader)) == numbered(5)


def test_a_reader_at_the_end_gets_only_what_follows(topic):
    topic.send([b"old"])
    reader = topic.reader(MessageId.latest)
    assert not reader.has_message_available()
    assert topic.rest(reader) == []


def test_a_reader_can_start_with_the_last_message(topic):
    topic.send(numbered(3))
    reader = topic.reader(MessageId.latest, start_message_id_inclusive=True)
    assert data(read_to_end(reader)) == [b"2"]


@pytest.mark.parametrize(("inclusive", "first"), [(False, 3), (True, 2)])
@pytest.mark.parametrize("options", [{}, BATCHING], ids=["alone", "batched"])
def test_a_reader_goes_on_from_an_id_that_it_saved(topic, options, inclusive, first):
    topic.send(numbered(6), **options)
    saved = take(topic.reader(), 3)[2].message_id().serialize()
    reader = topic.reader(MessageId.deserialize(saved), start_message_id_inclusive=inclusive)
    assert topic.rest(reader) == numbered(6)[first:]


def test_a_reader_can_start_at_the_id_that_a_batching_producer_got(topic):
    ids = topic.send(numbered(6), **BATCHING)
    assert topic.rest(topic.reader(ids[3], start_message_id_inclusive=True)) == numbered(6)[3:]


def test_a_reader_sees_what_was_acknowledged_and_leaves_no_subscription(topic):
    consumer = topic.subscribe()
    topic.send(numbered(3))
    consumer.acknowledge_cumulative(take(consumer, 3)[2])
    topic.wait_for(msgBacklog=0)
    reader = topic.reader()
    assert data(read_to_end(reader)) == numbered(3)
    reader.close()
    wait_until(lambda: topic.admin("GET", "/subscriptions") == ["s"], "the reader to be forgotten")


def test_a_reader_reads_every_partition(topic):
    topic.partition(3)
    topic.send(numbered(9))
    assert sorted(data(read_to_end(topic.reader()))) == numbered(9)


def test_the_last_id_is_that_of_the_last_message(topic):
    consumer = topic.subscribe()
    assert consumer.get_last_message_id().entry_id() == -1
    last = topic.send(numbered(3))[2]
    assert position(consumer.get_last_message_id())[:2] == position(last)[:2]


def test_seeking_back_to_an_id(topic, source):
    ids = topic.send(numbered(5))
    take(source, 5)
    source.seek(ids[2])
    assert topic.rest(source) == numbered(5)[2:]


def test_seeking_forward_to_an_id(topic, source):
    ids = topic.send(numbered(5))
    take(source, 5)
    source.seek(MessageId.earliest)
    assert data(take(source, 5)) == numbered(5)
    later = topic.send([b"passed over", b"wanted"])
    assert position(later[0]) > position(ids[4])
    source.seek(later[1])
    assert topic.rest(source) == [b"wanted"]


def test_seeking_to_a_time(topic, source):
    topic.send([b"early"] * 3)
    moment = next_millisecond()
    topic.send([b"late"] * 2)
    take(source, 5)
    source.seek(moment)
    assert data(take(source, 2)) == [b"late"] * 2
    source.seek(1)
    assert topic.rest(source) == [b"early"] * 3 + [b"late"] * 2


def test_seeking_to_a_time_after_the_last_message(topic, source):
    topic.send(numbered(3))
    take(source, 3)
    source.seek(next_millisecond())
    assert topic.rest(source) == []


@pytest.mark.parametrize("kind", TYPES, ids=name_of)
def test_a_seek_brings_back_what_was_acknowledged(topic, kind):
    consumer = topic.subscribe(kind)
    topic.send(numbered(4))
    for message in take(consumer, 4):
        consumer.acknowledge(message)
    topic.wait_for(msgBacklog=0)
    consumer.seek(MessageId.earliest)
    assert topic.rest(consumer) == numbered(4)


def test_a_seek_to_the_end_empties_the_backlog(topic):
    consumer = topic.subscribe()
    topic.send(numbered(4))
    take(consumer, 4)
    consumer.seek(MessageId.latest)
    topic.wait_for(msgBacklog=0)
    consumer.close()
    assert topic.rest(topic.subscribe()) == []


def test_a_seek_moves_no_other_subscription(topic):
    seeking, other = (topic.subscribe(name=name) for name in ("seeking", "s"))
    topic.send(numbered(2))
    take(seeking, 2)
    other.acknowledge_cumulative(take(other, 2)[1])
    topic.wait_for(msgBacklog=0)
    seeking.seek(MessageId.earliest)
    assert data(take(seeking, 2)) == numbered(2)
    assert topic.rest(other) == []


def test_a_seek_to_a_time_moves_every_partition(topic):
    topic.partition(2)
    consumer = topic.subscribe()
    topic.send([b"early"] * 4)
    moment = next_millisecond()
    topic.send(numbered(4))
    take(consumer, 8)
    consumer.seek(moment)
    assert sorted(data(take(consumer, 4))) == numbered(4)


def test_a_table_view_holds_the_last_value_of_each_key(topic):
    rows = [("a", "1"), ("b", "2"), ("a", "3")]
    topic.send([(value, {"partition_key": key}) for key, value in rows], schema=StringSchema())
    view = topic.client.create_table_view(topic.url, schema=StringSchema())
    assert (len(view), view.get("a"), view.get("b")) == (2, "3", "2")


def test_a_pattern_finds_plain_and_partitioned_topics(topic):
    plain, partitioned, other = (topic.beside(it) for it in ("-in-a", "-in-b", "-out"))
    partitioned.partition(2)
    plain.send([b"plain"])
    partitioned.send([b"partitioned"] * 2)
    other.send([b"other"])
    consumer = topic.client.subscribe(
        re.compile(f"{topic.url}-in-.*"), "s", initial_position=InitialPosition.Earliest
    )
    assert sorted(data(take(consumer, 3))) == [b"partitioned", b"partitioned", b"plain"]
    assert other.admin("GET", "/subscriptions") == []
