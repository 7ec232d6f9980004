"""Kafka's and Pulsar's topics through export, import, check and repair."""

import json

import pytest
from pulsar import IncompatibleSchema, InitialPosition
from pulsar.schema import JsonSchema, String, StringSchema
from pulsar.schema import Record as SchemaRecord

from amqp_pika import get
from broker import wait_until
from data_tools import (
    BLOCK_SIZE,
    confirming,
    drained,
    exported,
    flip_bit,
    publish,
    queues_of,
    report,
    segment,
    store_of,
    tool,
)
from kafka_records import Record, batch, now_ms, values
from kafka_socket import Code
from pulsar_clients import Topic, data, read_to_end, take

pytest_plugins = ["kafka_fixtures", "pulsar_fixtures"]

HOUR_MS = 3_600_000
BEFORE, AFTER = b"before the loss", b"after the loss"
QUEUE = {"type": "queue", "name": "orders"}
MESSAGE = {"type": "message", "queue": "orders"}


class Order(SchemaRecord):
    item = String()


def load(broker, *lines):
    result = tool(broker, "import", "-", stdin="".join(json.dumps(it) + "\n" for it in lines))
    assert result.returncode == 0, result.stderr


def lines_of(broker, kind):
    return [line for line in exported(broker) if line["type"] == kind]


def holders_of(broker):
    """The groups that hold each message, by its partition and offset."""
    return {
        (line.get("partition", 0), line.get("offset", 0)): {
            holder.get("group", "") for holder in line["held_by"]
        }
        for line in lines_of(broker, "message")
    }


@pytest.fixture(params=["import", "repair"])
def rebuild(request, broker):
    """`rebuild()` kills `broker`, and starts it on a store that a tool has made from its own."""

    def start_on_a_new_store():
        broker.kill()
        assert report(broker, "check")["ok"]
        queues, holders = lines_of(broker, "queue"), holders_of(broker)
        if request.param == "import":
            lines = exported(broker)
            broker.data_dir = broker.directory / "imported"
            load(broker, *lines)
        else:
            (store_of(broker) / "manifest").unlink()
            assert report(broker, "repair")["original"]
        assert (lines_of(broker, "queue"), holders_of(broker)) == (queues, holders)
        broker.start()

    return start_on_a_new_store


def repair_after_losing_commits(broker):
    """Kills the broker and damages every commit between the messages `BEFORE` and `AFTER`."""
    broker.kill()
    path = segment(broker, 0)
    first, end = (path.read_bytes().index(body) // BLOCK_SIZE for body in (BEFORE, AFTER))
    for block in range(first + 1, end):
        flip_bit(path, block * BLOCK_SIZE)
    [host] = report(broker, "repair")["hosts"]
    assert host["lost_log"]
    assert report(broker, "check")["ok"]
    return queues_of(host)


def test_a_kafka_topic_keeps_its_records_settings_commits_and_producers(
    broker, kafka_door, kafka_socket, rebuild
):
    configs = {"retention.ms": str(HOUR_MS), "retention.bytes": "50000"}
    topic = kafka_door.create(configs=configs)
    assert kafka_door.grow(topic, 3) == Code.NONE
    now, headers = now_ms(), ((b"a", b"\xff"), (b"a", None))
    sent = [Record(b"\0\xff", b"\xfe" * 300, headers, now, 1), Record(None, None, (), now + 5, 2)]
    kafka_door.append(topic, b"deleted", partition=2)
    kafka_door.append(topic, *sent, partition=2, codec="lz4")
    kafka_door.delete_records(topic, 1, partition=2)
    assert kafka_door.commit("g", topic, 2, partition=2, metadata="é") == Code.NONE
    once = batch(b"once", producer=(kafka_door.new_producer_id(), 0, 0))
    assert kafka_door.produce(topic, once).error_code == Code.NONE

    rebuild()

    client = kafka_socket(broker.address("kafka"))
    assert client.read(topic, 2) == sent
    assert configs.items() <= client.configs(topic).items()
    commit = client.committed("g", topic, 2)
    assert (commit.committed_offset, commit.metadata) == (2, "é")
    assert client.list_offset(topic, now + 1, 2).offset == 2
    assert client.produce(topic, once).base_offset == 0
    assert [client.watermarks(topic, n) for n in range(3)] == [(0, 1), (0, 0), (1, 3)]
    broker.kill()
    [queue] = lines_of(broker, "queue")
    assert [it["group"] for it in queue["group_expiries"]] == ["g"]
    assert queue["worked"] is False


def test_a_kafka_group_keeps_its_place_in_a_stream(broker, kafka_door, kafka_socket, rebuild):
    publish(broker, "events", [b"a", b"b"], {"x-queue-type": "stream"})
    assert kafka_door.commit("g", "events", 1) == Code.NONE

    rebuild()

    client = kafka_socket(broker.address("kafka"))
    assert client.committed("g", "events").committed_offset == 1
    assert values(client.read("events")) == [b"a", b"b"]


def test_a_pulsar_topic_keeps_its_messages_schemas_and_a_seek(broker, connect_pulsar, rebuild):
    topic = Topic(broker, connect_pulsar(broker), "orders")
    consumer = topic.subscribe()
    own = {"partition_key": "k", "properties": {"colour": "red"}, "event_timestamp": 5}
    ids = topic.send(["a", "b", ("c", own)], schema=StringSchema())
    consumer.acknowledge_cumulative(take(consumer, 3)[-1])
    topic.wait_for(msgBacklog=0)
    consumer.seek(ids[2])
    consumer.close()
    topic.client.close()

    rebuild()

    topic.client = connect_pulsar(broker)
    [last] = take(topic.subscribe(initial_position=InitialPosition.Latest), 1)
    assert (last.data(), last.message_id().entry_id()) == (b"c", ids[2].entry_id())
    assert (last.partition_key(), last.properties(), last.event_timestamp()) == tuple(own.values())
    assert data(read_to_end(topic.reader())) == [b"a", b"b", b"c"]
    with pytest.raises(IncompatibleSchema):
        topic.producer(schema=JsonSchema(Order))


def test_ageing_settings_and_binary_notes_come_back_as_they_went_in(broker):
    keeping = {"keep_for_ms": 1, "max_age_ms": 2, "spares_work_group": False, "partition_bytes": 3}
    queue = QUEUE | {"groups": ["g"], "keeping": keeping, "worked": False}
    queue["group_expiries"] = [{"group": "g", "expires_at_ms": 4}]
    queue["notes"] = [{"name": {"base64": "AP8="}, "value": {"base64": "/wAK"}}]
    broker.stop()
    load(broker, queue, MESSAGE, MESSAGE | {"held_by": [{"group": "$kept"}]})

    [line] = lines_of(broker, "queue")

    assert line == line | queue
    assert holders_of(broker) == {(0, 0): {"", "g", "$kept"}, (0, 1): {"$kept"}}


def test_an_imported_message_ages_from_its_own_arrival(broker, kafka_socket):
    keeping = {"keep_for_ms": HOUR_MS, "max_age_ms": HOUR_MS}
    ages = {"older": 3 * HOUR_MS, "old": 2 * HOUR_MS, "young": HOUR_MS // 2, "new": 0}
    messages = [MESSAGE | {"body": it, "stored_at_ms": now_ms() - age} for it, age in ages.items()]
    broker.stop()
    load(broker, QUEUE | {"keeping": keeping, "worked": False}, *messages)

    broker.start()

    client = kafka_socket(broker.address("kafka"))
    wait_until(lambda: client.watermarks("orders")[0] > 0, "old messages to go")
    assert values(client.read("orders")) == [b"young", b"new"]


def test_keeping_that_an_import_adds_covers_what_the_queue_has(broker):
    broker.stop()
    load(broker, QUEUE, MESSAGE, QUEUE | {"keeping": {"keep_for_ms": HOUR_MS}})
    assert holders_of(broker) == {(0, 0): {"", "$kept"}}


def test_a_kafka_record_needs_no_head(broker, kafka_socket):
    broker.stop()
    load(broker, QUEUE, MESSAGE | {"format": "kafka", "body": "bare"})
    broker.start()
    assert values(kafka_socket(broker.address("kafka")).read("orders")) == [b"bare"]


def test_a_partition_stays_in_its_queue_although_an_earlier_group_was_lost(broker, kafka_door):
    kafka_door.create("orders")
    kafka_door.append("orders", BEFORE)
    assert kafka_door.commit("lost", "orders", 0) == Code.NONE
    kafka_door.append("orders", AFTER)
    assert kafka_door.grow("orders", 2) == Code.NONE
    kafka_door.append("orders", b"a", b"b", partition=1)

    queues = repair_after_losing_commits(broker)

    assert {name: it["messages"] for name, it in queues.items()} == {"orders": 4}


def test_no_group_is_given_anothers_settlements_after_a_loss(broker, kafka_door):
    kafka_door.create("orders")
    for group in ("first", "slow"):
        assert kafka_door.commit(group, "orders", 0) == Code.NONE
    kafka_door.append("orders", BEFORE)
    assert kafka_door.delete_group("first") == Code.NONE
    assert kafka_door.commit("fast", "orders", 0) == Code.NONE
    kafka_door.append("orders", AFTER)
    assert kafka_door.grow("orders", 2) == Code.NONE
    kafka_door.append("orders", b"a", partition=1)
    assert kafka_door.commit("fast", "orders", 1, partition=1) == Code.NONE
    kafka_door.append("orders", b"last")

    queues = repair_after_losing_commits(broker)

    assert "slow" in holders_of(broker)[1, 0]
    assert queues["orders"]["may_repeat"] == 2


def test_messages_outlive_the_record_that_added_their_partition(broker, kafka_door):
    kafka_door.create("orders")
    kafka_door.append("orders", BEFORE)
    assert kafka_door.grow("orders", 2) == Code.NONE
    kafka_door.append("orders", AFTER, partition=1)
    kafka_door.append("orders", b"last")

    queues = repair_after_losing_commits(broker)

    [rescued] = [name for name, queue in queues.items() if queue["rescued"]]
    broker.start()
    assert drained(broker, rescued) == [AFTER]


def test_a_queue_keeps_messages_although_its_first_retention_was_lost(broker, kafka_door):
    publish(broker, "orders", [BEFORE])
    assert kafka_door.change_configs("orders", {"retention.ms": HOUR_MS}).error_code == Code.NONE
    publish(broker, "orders", [AFTER])
    assert (
        kafka_door.change_configs("orders", {"retention.ms": 2 * HOUR_MS}).error_code == Code.NONE
    )
    publish(broker, "orders", [b"last"])

    repair_after_losing_commits(broker)

    assert holders_of(broker) == {(0, offset): {"", "$kept"} for offset in range(3)}


def test_a_work_group_is_in_use_although_its_first_consumer_was_lost(broker):
    publish(broker, "orders", [BEFORE])
    drained(broker, "orders")
    publish(broker, "orders", [AFTER])
    with confirming(broker) as channel:
        get(channel, "orders")
    publish(broker, "orders", [b"last"])

    repair_after_losing_commits(broker)

    [queue] = lines_of(broker, "queue")
    assert queue.get("worked", True)
