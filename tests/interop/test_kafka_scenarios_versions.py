"""Every version of every request, decoded strictly. The login's are in test_kafka_logins.py."""

import pytest

from broker import wait_until
from kafka_messages import api_key, decode_response, request_header
from kafka_records import Record, batch, now_ms, records_of, values
from kafka_socket import LATEST, VERSIONS, Code, Member, only, subscription, unique

pytest_plugins = ["kafka_fixtures"]


def each_version(api):
    first, last = VERSIONS[api]
    return pytest.mark.parametrize("version", range(first, last + 1))


def ranges(response):
    return {it.api_key: (it.min_version, it.max_version) for it in response.api_keys}


@pytest.fixture
def member(kafka, kafka_group, kafka_topic):
    return Member(kafka, kafka_group, kafka_topic)


@each_version("ApiVersions")
def test_api_versions(kafka, version):
    software = {"client_software_name": "raw", "client_software_version": "1"}
    response = kafka.ask("ApiVersions", version, **software)
    assert response.error_code == Code.NONE
    for api, (first, last) in VERSIONS.items():
        lowest, highest = ranges(response)[api_key(api)]
        assert lowest <= first <= last <= highest, api
    # Older librdkafka compresses nothing unless it sees this.
    assert ranges(response)[api_key("Produce")][0] == 0


def test_a_too_new_api_versions_is_told_the_range_in_the_oldest_layout(kafka):
    kafka.send_frame(request_header(api_key("ApiVersions"), 99, 7) + b"\0unknown fields")
    correlation_id, response = decode_response("ApiVersions", 0, kafka.receive_frame())
    assert (correlation_id, response.error_code) == (7, Code.UNSUPPORTED_VERSION)
    key = api_key("ApiVersions")
    assert ranges(response)[key] == ranges(kafka.ask("ApiVersions", 0))[key]


@each_version("Produce")
def test_produce(kafka, kafka_topic, version):
    results = [kafka.produce(kafka_topic, batch(b"a", b"b"), version=version) for _ in range(2)]
    assert [(it.index, it.error_code, it.base_offset) for it in results] == [(0, 0, 0), (0, 0, 2)]
    assert results[1].log_append_time_ms == -1
    assert version < 5 or results[1].log_start_offset == 0
    refused = kafka.produce(kafka_topic, batch(b"c"), partition=1, version=version)
    assert (refused.error_code, refused.base_offset) == (Code.UNKNOWN_TOPIC_OR_PARTITION, -1)


@pytest.mark.parametrize("version", range(3))
def test_the_oldest_versions_of_produce_are_advertised_but_not_served(
    kafka, kafka_socket, kafka_topic, version
):
    old = kafka_socket(kafka.address)
    with pytest.raises(ConnectionError):
        old.produce(kafka_topic, batch(b"a"), version=version)
    assert kafka.watermarks(kafka_topic) == (0, 0)


@each_version("Fetch")
def test_fetch(kafka, kafka_topic, version):
    sent = Record(b"value", b"key", ((b"name", b"x"),), now_ms(), 0)
    kafka.append(kafka_topic, sent)
    result = kafka.fetch(kafka_topic, version=version)
    assert (result.error_code, result.high_watermark, result.last_stable_offset) == (0, 1, 1)
    assert records_of(result) == [sent]
    assert not result.aborted_transactions
    assert version < 5 or result.log_start_offset == 0
    assert version < 11 or result.preferred_read_replica == -1
    # Null here would break librdkafka.
    assert kafka.fetch(kafka_topic, 1, version=version).records == b""
    missing = kafka.fetch(kafka_topic, partition=1, version=version)
    assert (missing.error_code, missing.records) == (Code.UNKNOWN_TOPIC_OR_PARTITION, b"")


@each_version("ListOffsets")
def test_list_offsets(kafka, kafka_topic, version):
    now = now_ms()
    kafka.append(kafka_topic, Record(b"a", timestamp=now - 10), Record(b"b", timestamp=now))
    found = [kafka.list_offset(kafka_topic, at, version=version) for at in (-2, -1, now - 5)]
    assert [(it.offset, it.timestamp) for it in found] == [(0, -1), (2, -1), (1, now)]
    missing = kafka.list_offset(kafka_topic, LATEST, 1, version)
    assert (missing.error_code, missing.offset) == (Code.UNKNOWN_TOPIC_OR_PARTITION, -1)


@each_version("Metadata")
def test_metadata(kafka, version):
    topic = kafka.create(partitions=2)
    response = kafka.ask("Metadata", version, topics=[{"name": topic}])
    node, found = only(response.brokers), only(response.topics)
    assert (node.host, node.port) == kafka.address
    assert version < 1 or response.controller_id == node.node_id
    assert version < 2 or response.cluster_id
    assert (found.name, found.error_code) == (topic, Code.NONE)
    assert sorted(
        (it.partition_index, it.error_code, it.leader_id, it.replica_nodes, it.isr_nodes)
        for it in found.partitions
    ) == [(n, 0, node.node_id, [node.node_id], [node.node_id]) for n in range(2)]


@each_version("Metadata")
def test_metadata_of_all_topics_and_of_none(kafka, kafka_topic, version):
    def names(topics):
        return [it.name for it in kafka.ask("Metadata", version, topics=topics).topics]

    # The oldest version has no null, and takes an empty list for it.
    assert kafka_topic in names([] if version == 0 else None)
    assert version == 0 or names([]) == []


@each_version("OffsetCommit")
def test_offset_commit(kafka, kafka_group, kafka_topic, version):
    assert kafka.commit(kafka_group, kafka_topic, 5, metadata="é", version=version) == Code.NONE
    found = kafka.committed(kafka_group, kafka_topic)
    assert (found.committed_offset, found.metadata) == (5, "é")


@each_version("OffsetFetch")
def test_offset_fetch(kafka, kafka_group, version):
    topic = kafka.create(partitions=2)
    kafka.commit(kafka_group, topic, 3, metadata="note")
    found = [kafka.committed(kafka_group, topic, n, version) for n in range(2)]
    assert [(it.error_code, it.committed_offset, it.metadata) for it in found] == [
        (0, 3, "note"),
        (0, -1, ""),
    ]
    if version >= 2:
        every = only(kafka.ask("OffsetFetch", version, group_id=kafka_group, topics=None).topics)
        assert (every.name, only(every.partitions).committed_offset) == (topic, 3)


@each_version("FindCoordinator")
def test_find_coordinator(kafka, kafka_group, version):
    found = kafka.ask("FindCoordinator", version, key=kafka_group)
    assert (found.error_code, (found.host, found.port)) == (Code.NONE, kafka.address)
    assert found.node_id == only(kafka.ask("Metadata").brokers).node_id


@each_version("JoinGroup")
def test_join_group(member, kafka_topic, version):
    joined = member.join(version)
    assert (joined.error_code, joined.generation_id, joined.protocol_name) == (0, 1, "range")
    assert joined.leader == joined.member_id == only(joined.members).member_id != ""
    assert only(joined.members).metadata == subscription(kafka_topic)


@each_version("SyncGroup")
def test_sync_group(member, version):
    member.join()
    synced = member.sync({member.id: b"share"}, version)
    assert (synced.error_code, synced.assignment) == (Code.NONE, b"share")


@each_version("Heartbeat")
def test_heartbeat(member, version):
    assert member.heartbeat(version) == Code.UNKNOWN_MEMBER_ID
    assert member.settle_alone().heartbeat(version) == Code.NONE


@each_version("LeaveGroup")
def test_leave_group(member, version):
    assert member.settle_alone().leave(version) == Code.NONE
    assert member.leave(version) == Code.UNKNOWN_MEMBER_ID


@each_version("DescribeGroups")
def test_describe_groups(kafka, member, kafka_topic, version):
    unknown = kafka.describe_group(member.group, version)
    assert (unknown.error_code, unknown.group_state, unknown.members) == (Code.NONE, "Dead", [])
    member.settle_alone(b"share")
    group = kafka.describe_group(member.group, version)
    assert (group.group_id, group.group_state) == (member.group, "Stable")
    assert (group.protocol_type, group.protocol_data) == ("consumer", "range")
    found = only(group.members)
    assert (found.member_id, found.client_id) == (member.id, "raw")
    assert found.client_host == "/127.0.0.1"
    assert (found.member_metadata, found.member_assignment) == (subscription(kafka_topic), b"share")


@each_version("ListGroups")
def test_list_groups(kafka, member, version):
    member.settle_alone()
    listed = kafka.ask("ListGroups", version)
    assert listed.error_code == Code.NONE
    assert {it.group_id: it.protocol_type for it in listed.groups}[member.group] == "consumer"


@each_version("DeleteGroups")
def test_delete_groups(kafka, kafka_group, kafka_topic, version):
    kafka.commit(kafka_group, kafka_topic, 0)
    assert kafka.delete_group(kafka_group, version) == Code.NONE
    assert kafka.delete_group(kafka_group, version) == Code.GROUP_ID_NOT_FOUND


@each_version("CreateTopics")
def test_create_topics(kafka, version):
    topic = unique("t")
    assert kafka.try_create(topic, 0, version=version).error_code == Code.INVALID_PARTITIONS
    created = kafka.try_create(topic, 3, {"retention.ms": 86_400_000}, version)
    assert (created.name, created.error_code) == (topic, Code.NONE)
    again = kafka.try_create(topic, version=version)
    assert again.error_code == Code.TOPIC_ALREADY_EXISTS
    assert topic in again.error_message
    kafka.wait_for_partitions(topic, 3)
    assert len(kafka.metadata(topic).partitions) == 3


@each_version("DeleteTopics")
def test_delete_topics(kafka, kafka_topic, version):
    assert kafka.delete(kafka_topic, version) == Code.NONE
    assert kafka.delete(kafka_topic, version) == Code.UNKNOWN_TOPIC_OR_PARTITION
    wait_until(lambda: kafka_topic not in kafka.topic_names(), "the topic to go")


@each_version("CreatePartitions")
def test_create_partitions(kafka, kafka_topic, version):
    assert kafka.grow(kafka_topic, 2, version) == Code.NONE
    assert kafka.grow(kafka_topic, 2, version) == Code.INVALID_PARTITIONS
    kafka.wait_for_partitions(kafka_topic, 2)
    assert kafka.append(kafka_topic, b"a", partition=1) == 0


@each_version("DeleteRecords")
def test_delete_records(kafka, kafka_topic, version):
    kafka.append(kafka_topic, b"a", b"b", b"c")
    result = kafka.delete_records(kafka_topic, 2, version=version)
    assert (result.error_code, result.low_watermark) == (Code.NONE, 2)
    assert values(kafka.read(kafka_topic)) == [b"c"]


@each_version("InitProducerId")
def test_init_producer_id(kafka, version):
    first, second = (kafka.new_producer_id(version) for _ in range(2))
    assert first != second
    assert min(first, second) >= 0


@each_version("DescribeConfigs")
def test_describe_configs(kafka, version):
    topic = kafka.create(configs={"retention.ms": 86_400_000})
    result = kafka.describe_configs(topic, ["retention.ms", "cleanup.policy", "no.such"], version)
    assert (result.error_code, result.resource_type, result.resource_name) == (0, 2, topic)
    of_the_topic, default = 1, 5
    assert {it.name: (it.value, it.config_source) for it in result.configs} == {
        "retention.ms": ("86400000", of_the_topic),
        "cleanup.policy": ("delete", default),
    }
    missing = kafka.describe_configs(unique("t"), version=version)
    assert missing.error_code == Code.UNKNOWN_TOPIC_OR_PARTITION


def wait_for_configs(kafka, topic, expected):
    """Kafka answers a change before its broker has it."""
    wait_until(lambda: expected.items() <= kafka.configs(topic).items(), str(expected))


@each_version("AlterConfigs")
def test_alter_configs(kafka, version):
    topic = kafka.create(configs={"retention.bytes": 5_000_000})
    assert kafka.replace_configs(topic, {"retention.ms": 90_000}, version).error_code == Code.NONE
    wait_for_configs(kafka, topic, {"retention.ms": "90000", "retention.bytes": "-1"})
    refused = kafka.replace_configs(topic, {"retention.ms": "soon"}, version)
    assert refused.error_code == Code.INVALID_CONFIG


def test_incremental_alter_configs(kafka):
    topic = kafka.create(configs={"retention.bytes": 5_000_000, "max.message.bytes": 1000})
    changes = {"retention.ms": 90_000, "retention.bytes": None}
    assert kafka.change_configs(topic, changes).error_code == Code.NONE
    expected = {"retention.ms": "90000", "retention.bytes": "-1", "max.message.bytes": "1000"}
    wait_for_configs(kafka, topic, expected)
    assert kafka.change_configs(unique("t"), changes).error_code == Code.UNKNOWN_TOPIC_OR_PARTITION


def test_offset_delete(kafka, kafka_group):
    topic = kafka.create(partitions=2)
    assert kafka.delete_commit(kafka_group, topic) == Code.GROUP_ID_NOT_FOUND
    member = Member(kafka, kafka_group, topic).settle_alone()
    assert [member.commit(topic, 5, partition) for partition in range(2)] == [Code.NONE] * 2
    assert kafka.delete_commit(kafka_group, topic) == Code.GROUP_SUBSCRIBED_TO_TOPIC
    member.leave()
    assert kafka.delete_commit(kafka_group, topic) == Code.NONE
    assert [kafka.committed(kafka_group, topic, n).committed_offset for n in range(2)] == [-1, 5]
