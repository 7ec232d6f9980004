"""What the Kafka door has answered for outlives a stop and a `kill -9`."""

import pytest

from amqp_pika import numbered
from kafka_confluent import FROM_START, QUICK, payloads, take
from kafka_records import Record, batch, now_ms, values
from kafka_socket import Code, Member, only, produce_request

pytest_plugins = ["kafka_fixtures"]


@pytest.fixture
def topic(kafka_door):
    return kafka_door.create(partitions=2)


def test_records_keep_every_part_and_their_offsets(kafka_door, topic, kafka_restart):
    now, headers = now_ms(), ((b"a", b"1"), (b"a", None))
    sent = [Record(b"value", b"key", headers, now, 0), Record(None, None, (), now + 5000, 1)]
    kafka_door.append(topic, *sent, partition=1, codec="zstd")
    client = kafka_restart()
    assert [client.read(topic, partition) for partition in range(2)] == [[], sent]
    assert client.list_offset(topic, now + 1, 1).offset == 1
    assert client.append(topic, b"next", partition=1) == 2


def test_log_append_time_is_not_taken_again(kafka_door, kafka_restart):
    topic = kafka_door.create(configs={"message.timestamp.type": "LogAppendTime"})
    stamp = kafka_door.produce(topic, batch(Record(b"a", timestamp=5))).log_append_time_ms
    assert only(kafka_restart().read(topic)).timestamp == stamp


def test_topics_keep_their_partitions_settings_and_deletions(kafka_door, topic, kafka_restart):
    configs = {"retention.ms": "3600000", "retention.bytes": "50000", "max.message.bytes": "900"}
    configured, deleted = kafka_door.create(configs=configs), kafka_door.create()
    assert kafka_door.grow(topic, 5) == kafka_door.delete(deleted) == Code.NONE
    client = kafka_restart()
    assert client.topic_names() == {topic, configured}
    assert len(client.metadata(topic).partitions) == 5
    assert configs.items() <= client.configs(configured).items()
    assert client.produce(configured, batch(b"x" * 1000)).error_code == Code.MESSAGE_TOO_LARGE


def test_deleted_records_stay_deleted_and_their_offsets_used(kafka_door, topic, kafka_restart):
    for partition, before in enumerate([2, 3]):
        kafka_door.append(topic, b"a", b"b", b"c", partition=partition)
        kafka_door.delete_records(topic, before, partition)
    client = kafka_restart()
    assert [client.watermarks(topic, partition) for partition in range(2)] == [(2, 3), (3, 3)]
    assert client.append(topic, b"d", partition=1) == 3


def test_an_idempotent_producers_last_five_batches_are_remembered(kafka_door, topic, kafka_restart):
    producer = kafka_door.new_producer_id()

    def send(client, sequence, epoch=1):
        result = client.produce(topic, batch(b"a", b"b", producer=(producer, epoch, sequence)))
        return result.error_code, result.base_offset

    for sequence in range(0, 14, 2):
        assert send(kafka_door, sequence) == (Code.NONE, sequence)
    client = kafka_restart()
    assert [send(client, n) for n in range(4, 14, 2)] == [(Code.NONE, n) for n in range(4, 14, 2)]
    assert send(client, 16) == (Code.OUT_OF_ORDER_SEQUENCE_NUMBER, -1)
    assert send(client, 14, epoch=0) == (Code.INVALID_PRODUCER_EPOCH, -1)
    assert send(client, 14) == (Code.NONE, 14)
    assert client.watermarks(topic) == (0, 16)


@pytest.mark.parametrize("answered", range(5))
def test_batches_in_flight_at_a_kill_are_stored_once_when_sent_again(
    broker, kafka_door, kafka_socket, topic, answered
):
    producer = kafka_door.new_producer_id()
    sent = [value * 2000 for value in numbered(50)]
    batches = [batch(*sent[at : at + 10], producer=(producer, 0, at)) for at in range(0, 50, 10)]
    for records in batches:
        kafka_door.send("Produce", **produce_request(topic, records))
    for _ in range(answered):
        kafka_door.receive()
    broker.kill()
    broker.start()
    client = kafka_socket(broker.address("kafka"))
    _, end = client.watermarks(topic)
    assert end in range(10 * answered, 51, 10)
    assert [client.produce(topic, it).base_offset for it in batches] == [0, 10, 20, 30, 40]
    assert values(client.read(topic)) == sent


def test_a_producer_id_is_never_given_twice(kafka_door, kafka_restart):
    given = [kafka_door.new_producer_id() for _ in range(3)]
    for _ in range(2):
        client = kafka_restart()
        given += [client.new_producer_id() for _ in range(3)]
    assert len(set(given)) == 9
    assert min(given) >= 0


def test_commits_are_kept_with_their_metadata(kafka_door, topic, kafka_restart):
    kafka_door.append(topic, *numbered(5))
    commits = {"on": (3, "note"), "back": (1, ""), "beyond": (99, "é")}
    for group, (offset, metadata) in commits.items():
        assert kafka_door.commit(group, topic, 5, metadata="old") == Code.NONE
        assert kafka_door.commit(group, topic, offset, metadata=metadata) == Code.NONE
    client = kafka_restart()
    found = {group: client.committed(group, topic) for group in client.group_names()}
    assert {group: (it.committed_offset, it.metadata) for group, it in found.items()} == commits
    assert client.committed("on", topic, 1).committed_offset == -1
    assert values(client.read(topic)) == numbered(5)


def test_a_deleted_group_stays_deleted(kafka_door, topic, kafka_restart):
    kafka_door.commit("gone", topic, 0)
    assert kafka_door.delete_group("gone") == Code.NONE
    client = kafka_restart()
    assert client.group_names() == set()
    assert client.committed("gone", topic).committed_offset == -1


def test_a_member_from_before_a_restart_cannot_commit_over_its_successor(
    kafka_door, topic, kafka_restart
):
    old = Member(kafka_door, "readers", topic).settle_alone()
    assert old.commit(topic, 1) == Code.NONE
    old.client = kafka_restart()
    new = Member(old.client, "readers", topic).settle_alone()
    assert new.commit(topic, 2) == Code.NONE
    assert old.commit(topic, 0) in (Code.UNKNOWN_MEMBER_ID, Code.ILLEGAL_GENERATION)
    assert new.client.committed("readers", topic).committed_offset == 2


def test_a_real_consumer_goes_on_from_its_commit(kafka_door, topic, kafka_restart, kafka_consumer):
    kafka_door.append(topic, *numbered(5))
    first = kafka_consumer(kafka_door.address, "readers", FROM_START | QUICK)
    first.subscribe([topic])
    take(first, 3)
    first.close()
    second = kafka_consumer(kafka_restart().address, "readers", QUICK)
    second.subscribe([topic])
    assert payloads(take(second, 2)) == [b"3", b"4"]
