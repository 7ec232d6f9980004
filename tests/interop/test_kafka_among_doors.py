"""What one Kafka client must not cost another, or another door, and what reading ahead must not."""

import random
import time
from contextlib import closing

import pika
import pytest
import zstandard
from proton.utils import BlockingConnection

from amqp_pika import bodies, drain, fill, numbered, ready_count
from broker import PATIENCE_SECONDS, wait_until
from kafka_messages import encode_request
from kafka_records import Record, batch, encode_record, now_ms, records_of, seal, values
from kafka_socket import Code, Member, only, subscription
from pulsar_clients import Topic
from pulsar_socket import Command

pytest_plugins = ["kafka_fixtures", "pulsar_fixtures"]

MIB = 1 << 20
ZSTD = 4
GROUP_AUTHORIZATION_FAILED, POLICY_VIOLATION, GROUP_MAX_SIZE_REACHED = 30, 44, 81

USERS = """
[users.app]
password = "app-secret"
permissions."/" = { configure = "", write = "", read = "^open" }
"""
POLICIES = """
[policies.short]
pattern = "^short"
max_length = 3
overflow = "reject-publish"

[policies.brief]
pattern = "^brief"
message_ttl = "1ms"
dead_letter_exchange = ""
dead_letter_routing_key = "dead"
"""


def configured(*arguments, config=None):
    """Marks a test whose `broker` starts with these."""
    return pytest.mark.parametrize("broker", [(arguments, config)], indirect=True, ids=[""])


with_users = configured("--user", "admin:admin-secret", config=USERS)


@pytest.fixture
def broker(request, start_broker):
    arguments, config = getattr(request, "param", ((), None))
    return start_broker(*arguments, config=config)


def test_a_subscription_outlives_the_kafka_group_that_had_its_name_first(
    broker, kafka_door, connect_pulsar
):
    topic = Topic(broker, connect_pulsar(broker), kafka_door.create())
    member = Member(kafka_door, "billing", topic.name).settle_alone()
    topic.subscribe(name="billing").close()
    kafka_door.append(topic.name, b"unpaid")
    assert member.leave() == Code.NONE
    assert topic.subscription("billing")["msgBacklog"] == 1


def test_a_commit_is_not_entrusted_to_a_subscription_that_ends_with_its_consumer(
    broker, kafka_door, pulsar_socket
):
    topic = kafka_door.create()
    visitor = pulsar_socket(broker)
    visitor.connect()
    non_durable = {1: topic, 2: "billing", 3: 0, 4: 1, 5: 1, 8: 0}
    visitor.ask(Command.SUBSCRIBE, non_durable, Command.SUCCESS)
    assert kafka_door.commit("billing", topic, 0) != Code.NONE
    visitor.ask(Command.CLOSE_CONSUMER, {1: 1, 2: 2}, Command.SUCCESS)
    assert kafka_door.commit("billing", topic, 0) == Code.NONE


def test_a_size_limit_that_is_not_reached_costs_a_queue_no_job(kafka_door, channel):
    fill(channel, "jobs", numbered(5))
    assert kafka_door.change_configs("jobs", {"retention.bytes": 10**9}).error_code == Code.NONE
    assert kafka_door.commit("audit", "jobs", 5) == Code.NONE
    # Once this topic has aged, retention has had its turn.
    clock = kafka_door.create(configs={"retention.ms": 1})
    kafka_door.append(clock, b"tick")
    wait_until(lambda: kafka_door.watermarks(clock) == (1, 1), "a record to age")
    assert bodies(drain(channel, "jobs")) == numbered(5)


def test_the_newest_record_stays_although_it_is_above_the_retained_size(kafka_door):
    topic = kafka_door.create(configs={"retention.bytes": 1000})
    for filling in (b"a", b"b"):
        kafka_door.append(topic, filling * 2000)
    wait_until(lambda: kafka_door.watermarks(topic)[0] > 0, "the older record to go")
    assert values(kafka_door.read(topic)) == [b"b" * 2000]


@configured(config=POLICIES)
def test_workers_that_never_came_do_not_fill_a_topic(kafka_door):
    kafka_door.create("short")
    for offset in range(6):
        assert kafka_door.append("short", b"record") == offset
        assert kafka_door.commit("readers", "short", offset + 1) == Code.NONE


@configured(config=POLICIES)
def test_workers_that_never_came_make_no_dead_letters(kafka_door, channel):
    fill(channel, "dead", [])
    assert kafka_door.commit("readers", kafka_door.create("brief"), 0) == Code.NONE
    kafka_door.append("brief", b"record")
    assert wait_until(lambda: ready_count(channel, "dead"), "a dead letter") == 1


def test_a_record_that_nothing_keeps_gets_no_offset(broker, kafka_door):
    url = "amqp://{}:{}".format(*broker.address("amqp"))
    with closing(BlockingConnection(url, timeout=PATIENCE_SECONDS)) as jms:
        jms.create_sender("topic://news")
        assert kafka_door.append("news", b"unheard") == -1
        assert kafka_door.commit("readers", "news", 0) == Code.NONE
        offset = kafka_door.append("news", b"heard")
        assert [(it.offset, it.value) for it in kafka_door.read("news")] == [(offset, b"heard")]


def test_another_doors_timestamp_is_shown_unless_it_is_ahead(kafka_door, confirmed):
    topic, before = kafka_door.create(), now_ms()
    for seconds in (1_000_000_000, int(time.time()) + 3600):
        confirmed.basic_publish("", topic, b"", pika.BasicProperties(timestamp=seconds))
    past, ahead = kafka_door.read(topic)
    assert past.timestamp == 1_000_000_000_000
    assert before - 1000 <= ahead.timestamp <= now_ms()
    assert kafka_door.list_offset(topic, ahead.timestamp).offset == 1


@with_users
def test_a_group_is_closed_to_a_user_who_may_not_read_all_its_topics(kafka_login):
    admin, app = kafka_login("admin"), kafka_login("app")
    topics = admin.create("open"), admin.create("secret")
    member = Member(admin, "payroll", *topics, instance="first").settle_alone()
    Member(admin, "public", "open").settle_alone()

    assert app.group_names() == {"public"}
    assert len(app.describe_group("public").members) == 1
    described = app.describe_group("payroll")
    assert (described.error_code, described.members) == (GROUP_AUTHORIZATION_FAILED, [])
    for instance in (None, "first"):
        outsider = Member(app, "payroll", "open", instance=instance)
        assert outsider.join(version=5 if instance else 3).error_code == GROUP_AUTHORIZATION_FAILED
    assert outsider.leave() == GROUP_AUTHORIZATION_FAILED
    assert member.heartbeat() == Code.NONE


@with_users
def test_a_user_cannot_take_over_an_idle_group_whose_topic_it_may_not_read(kafka_login):
    admin = kafka_login("admin")
    assert admin.commit("payroll", admin.create("secret"), 0) == Code.NONE
    outsider = Member(kafka_login("app"), "payroll", "secret")
    assert outsider.join(version=3).error_code == GROUP_AUTHORIZATION_FAILED


@with_users
def test_a_request_full_of_forbidden_topics_does_not_flood_the_log(broker, kafka_login):
    topics = [{"name": f"secret-{number}", "partition_indexes": [0]} for number in range(500)]
    answer = kafka_login("app").ask("OffsetFetch", group_id="readers", topics=topics)
    codes = {only(topic.partitions).error_code for topic in answer.topics}
    assert codes == {Code.TOPIC_AUTHORIZATION_FAILED}
    assert 1 <= broker.log.count("secret-") < 50


def test_a_members_metadata_and_assignment_are_bounded(kafka_door):
    def member(size):
        protocols = [{"name": "range", "metadata": subscription().ljust(size, b"\0")}]
        return Member(kafka_door, "readers", protocols=protocols)

    assert member(MIB + 1).join(version=3).error_code == GROUP_MAX_SIZE_REACHED
    leader = member(MIB - 2048)
    assert leader.join().error_code == Code.NONE
    assert leader.sync({leader.id: bytes(MIB + 1)}).error_code == GROUP_MAX_SIZE_REACHED


def test_commit_metadata_leaves_room_for_other_commits_and_for_producers(broker, kafka_door):
    wide, other = kafka_door.create("wide", 1024), kafka_door.create()
    commits = [{"partition_index": n, "committed_metadata": "m" * 4096} for n in range(1024)]
    topics = [{"name": wide, "partitions": commits}]
    request = encode_request("OffsetCommit", 7, group_id="hoarder-00", topics=topics)
    # Sixteen of these are half of a host's room for notes.
    for number in range(16):
        kafka_door.send_frame(request.replace(b"hoarder-00", b"hoarder-%02d" % number, 1))
        kafka_door.receive_frame()
    refused = kafka_door.commit("readers", other, 0, metadata="m" * 33)
    assert refused == Code.OFFSET_METADATA_TOO_LARGE
    assert kafka_door.commit("readers", other, 0, metadata="m" * 32) == Code.NONE
    assert kafka_door.append(other, b"once", producer=(kafka_door.new_producer_id(), 0, 0)) == 0
    # A clean stop takes a second with so many notes.
    broker.kill()


@configured(config="limits.lanes = 12")
def test_partitions_and_groups_draw_on_one_limit(kafka_door):
    assert kafka_door.try_create("wide", 13).error_code == POLICY_VIOLATION
    assert kafka_door.topic_names() == set()
    topic = kafka_door.create(partitions=4)
    assert kafka_door.commit("first", topic, 0) == Code.NONE
    assert kafka_door.commit("second", topic, 0) == POLICY_VIOLATION
    assert kafka_door.grow(topic, 5) == POLICY_VIOLATION
    assert len(kafka_door.metadata(topic).partitions) == 4

    assert kafka_door.delete_group("first") == Code.NONE
    assert kafka_door.grow(topic, 6) == Code.NONE
    assert kafka_door.delete(topic) == Code.NONE
    assert kafka_door.try_create("wide", 6).error_code == Code.NONE


@configured(config="limits.lanes = 12")
def test_a_new_topic_needs_room_for_two_lanes_in_each_partition(kafka_door):
    assert kafka_door.try_create("wide", 7).error_code == POLICY_VIOLATION


def test_the_more_groups_a_topic_has_the_fewer_records_a_batch_may(kafka_door):
    topic, count = kafka_door.create(), 100_000
    for number in range(50):
        assert kafka_door.commit(f"readers-{number}", topic, 0) == Code.NONE
    many = seal(zstandard.compress(encode_record(Record(b"")) * count), count, ZSTD)
    assert kafka_door.produce(topic, many).error_code == Code.MESSAGE_TOO_LARGE
    assert kafka_door.produce(kafka_door.create(), many).error_code == Code.NONE
    assert kafka_door.produce(topic, batch(b"a", b"b")).base_offset == 0


# A fetch of this size takes a few of `backlog`'s records, so the door reads the next one ahead.
PORTION = 1000
BACKLOG = 200


def record_at(offset, series):
    return f"{series}:{offset}".encode().ljust(100, b".")


def backlog(client, topic, series, partition=0):
    client.append(topic, *(record_at(n, series) for n in range(BACKLOG)), partition=partition)


def step(client, topic, offset, series, partition=0, size=PORTION):
    """Fetches once, checks that the records go on from `offset`, and returns the next offset."""
    records = records_of(client.fetch(topic, offset, partition, partition_max_bytes=size))
    end = offset + len(records)
    assert end > offset
    assert len(records) == 1 or 100 * len(records) <= size
    expected = [(at, record_at(at, series)) for at in range(offset, end)]
    assert [(it.offset, it.value) for it in records] == expected
    return end


def test_a_consumer_far_behind_gets_each_record_once_and_in_order(kafka_door):
    topic, offsets = kafka_door.create(partitions=3), [0, 0, 0]
    for partition in range(3):
        backlog(kafka_door, topic, partition, partition)
    found = [[], [], []]
    while min(offsets) < BACKLOG:
        wanted = [
            {"partition": partition, "fetch_offset": offset, "partition_max_bytes": PORTION}
            for partition, offset in enumerate(offsets)
        ]
        # The response has no room for all three portions.
        request = {"topics": [{"topic": topic, "partitions": wanted}], "max_bytes": 2500}
        before = list(offsets)
        for it in only(kafka_door.ask("Fetch", **request).responses).partitions:
            found[it.partition_index] += values(records_of(it))
            offsets[it.partition_index] = len(found[it.partition_index])
        assert offsets != before
    assert found == [[record_at(n, series) for n in range(BACKLOG)] for series in range(3)]


@pytest.mark.parametrize("others", [1, 8], ids=["few", "many"])
@pytest.mark.parametrize("order", [(0, 1), (1, 0), (1, 0, 1)], ids=str)
def test_a_partition_far_behind_shares_a_response_with_one_that_is_not(kafka_door, order, others):
    topic, offsets = kafka_door.create(partitions=2), [BACKLOG - others, 0]
    for partition in range(2):
        backlog(kafka_door, topic, partition, partition)
    while offsets[1] < BACKLOG:
        wanted = [
            {"partition": it, "fetch_offset": offsets[it], "partition_max_bytes": PORTION}
            for it in order
        ]
        response = kafka_door.ask("Fetch", topics=[{"topic": topic, "partitions": wanted}])
        for partition, it in zip(order, only(response.responses).partitions, strict=True):
            found = values(records_of(it))
            assert found
            assert found == [
                record_at(offsets[partition] + n, partition) for n in range(len(found))
            ]
            if partition == 1:
                count = len(found)
        offsets[1] += count


def test_a_consumer_far_behind_gets_what_it_asks_for_when_it_seeks_about(kafka_door):
    topics = [kafka_door.create(partitions=2) for _ in range(2)]
    places = [(topic, partition) for topic in topics for partition in range(2)]
    for series, (topic, partition) in enumerate(places):
        backlog(kafka_door, topic, series, partition)
    chance, offset, series, size = random.Random(1), 0, 0, PORTION
    for _ in range(200):
        topic, partition = places[series]
        offset = step(kafka_door, topic, offset % BACKLOG, series, partition, size)
        match chance.randrange(8):
            case 0:
                offset = chance.randrange(BACKLOG)
            case 1:
                offset += chance.choice([-1, 1])
            case 2:
                series = chance.randrange(len(places))
            case 3:
                size = chance.choice([1, PORTION // 2, PORTION])


def test_a_consumer_far_behind_gets_nothing_of_a_topic_that_was_deleted(
    broker, kafka_door, kafka_socket
):
    admin, topic = kafka_socket(broker.address("kafka")), kafka_door.create()
    backlog(admin, topic, 0)
    offset = 0
    # What is read ahead is kept only briefly, so one round might be too slow to meet it.
    for series in range(10):
        offset = step(kafka_door, topic, offset, series)
        assert admin.delete(topic) == admin.try_create(topic).error_code == Code.NONE
        backlog(admin, topic, series + 1)
    offset = step(kafka_door, topic, offset, 10)
    assert admin.delete(topic) == Code.NONE
    answer = kafka_door.fetch(topic, offset, partition_max_bytes=PORTION)
    assert (answer.error_code, answer.records) == (Code.UNKNOWN_TOPIC_OR_PARTITION, b"")


def test_a_consumer_far_behind_gets_no_record_that_was_deleted(broker, kafka_door, kafka_socket):
    admin, topic = kafka_socket(broker.address("kafka")), kafka_door.create()
    backlog(admin, topic, 0)
    offset = step(kafka_door, topic, 0, 0)
    assert admin.delete_records(topic, offset + 1).error_code == Code.NONE
    answer = kafka_door.fetch(topic, offset, partition_max_bytes=PORTION)
    assert (answer.error_code, answer.records) == (Code.OFFSET_OUT_OF_RANGE, b"")
    step(kafka_door, topic, offset + 1, 0)
