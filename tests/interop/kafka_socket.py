"""A Kafka client that sends exactly what a test says."""

import itertools
import select
import socket
import struct
import uuid
from collections import deque
from enum import IntEnum

from broker import PATIENCE_SECONDS, wait_until
from kafka_messages import decode_response, encode_request
from kafka_records import batch, parse_batches

PATIENCE_MS = int(PATIENCE_SECONDS * 1000)
# Longer than any test waits, so an answer shows that something other than the time brought it.
FOREVER_MS = 10 * PATIENCE_MS
EARLIEST, LATEST = -2, -1

# The lowest and the highest version that both Koine and Kafka serve.
VERSIONS = {
    "Produce": (3, 8),
    "Fetch": (4, 11),
    "ListOffsets": (1, 5),
    "Metadata": (0, 8),
    "OffsetCommit": (2, 7),
    "OffsetFetch": (1, 5),
    "FindCoordinator": (0, 2),
    "JoinGroup": (0, 5),
    "Heartbeat": (0, 3),
    "LeaveGroup": (0, 3),
    "SyncGroup": (0, 3),
    "DescribeGroups": (0, 4),
    "ListGroups": (0, 2),
    "SaslHandshake": (0, 1),
    "ApiVersions": (0, 4),
    "CreateTopics": (2, 4),
    "DeleteTopics": (1, 3),
    "DeleteRecords": (0, 1),
    "InitProducerId": (0, 1),
    "DescribeConfigs": (1, 3),
    "SaslAuthenticate": (0, 1),
    "CreatePartitions": (0, 1),
    "DeleteGroups": (0, 1),
    "AlterConfigs": (0, 1),
    "IncrementalAlterConfigs": (0, 0),
    "OffsetDelete": (0, 0),
}


class Code(IntEnum):
    NONE = 0
    OFFSET_OUT_OF_RANGE = 1
    CORRUPT_MESSAGE = 2
    UNKNOWN_TOPIC_OR_PARTITION = 3
    MESSAGE_TOO_LARGE = 10
    OFFSET_METADATA_TOO_LARGE = 12
    INVALID_TOPIC = 17
    RECORD_LIST_TOO_LARGE = 18
    INVALID_REQUIRED_ACKS = 21
    ILLEGAL_GENERATION = 22
    INCONSISTENT_GROUP_PROTOCOL = 23
    INVALID_GROUP_ID = 24
    UNKNOWN_MEMBER_ID = 25
    INVALID_SESSION_TIMEOUT = 26
    REBALANCE_IN_PROGRESS = 27
    TOPIC_AUTHORIZATION_FAILED = 29
    UNSUPPORTED_SASL_MECHANISM = 33
    ILLEGAL_SASL_STATE = 34
    UNSUPPORTED_VERSION = 35
    TOPIC_ALREADY_EXISTS = 36
    INVALID_PARTITIONS = 37
    INVALID_REPLICATION_FACTOR = 38
    INVALID_CONFIG = 40
    INVALID_REQUEST = 42
    OUT_OF_ORDER_SEQUENCE_NUMBER = 45
    INVALID_PRODUCER_EPOCH = 47
    TRANSACTIONAL_ID_AUTHORIZATION_FAILED = 53
    SASL_AUTHENTICATION_FAILED = 58
    NON_EMPTY_GROUP = 68
    GROUP_ID_NOT_FOUND = 69
    UNSUPPORTED_COMPRESSION_TYPE = 76
    MEMBER_ID_REQUIRED = 79
    FENCED_INSTANCE_ID = 82
    GROUP_SUBSCRIBED_TO_TOPIC = 86
    INVALID_RECORD = 87


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex}"


def only(items):
    [item] = items
    return item


def produce_request(topic, records, partition=0, acks=-1):
    data = [{"name": topic, "partition_data": [{"index": partition, "records": records}]}]
    return {"acks": acks, "timeout_ms": PATIENCE_MS, "topic_data": data}


def fetch_request(topic, offset=0, partition=0, partition_max_bytes=1 << 20, **fields):
    wanted = {"partition": partition, "fetch_offset": offset}
    wanted["partition_max_bytes"] = partition_max_bytes
    return {"topics": [{"topic": topic, "partitions": [wanted]}], "min_bytes": 1} | fields


def fetched(response):
    return only(only(response.responses).partitions)


class KafkaSocket:
    """A method that names one topic, partition or group returns that part of the response."""

    def __init__(self, address):
        self.address = address
        self.socket = socket.create_connection(address, PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._ids = itertools.count(1)
        self._awaited = deque()

    def close(self):
        self.socket.close()

    def send_frame(self, frame):
        self.socket.sendall(struct.pack(">i", len(frame)) + frame)

    def receive_frame(self):
        return self._read(int.from_bytes(self._read(4)))

    def _read(self, size):
        data = bytearray()
        while len(data) < size:
            if not (chunk := self.socket.recv(min(size - len(data), 1 << 20))):
                raise ConnectionResetError("the broker closed the connection")
            data += chunk
        return bytes(data)

    def is_closed(self):
        """Waits for the end of the connection or for the next byte."""
        try:
            return self.socket.recv(1, socket.MSG_PEEK) == b""
        except ConnectionResetError:
            return True

    def has_input(self):
        return bool(select.select([self.socket], [], [], 0)[0])

    def send(self, api, version=None, **fields):
        version = VERSIONS[api][1] if version is None else version
        correlation_id = next(self._ids)
        self.send_frame(encode_request(api, version, correlation_id, **fields))
        if fields.get("acks") != 0:
            self._awaited.append((api, version, correlation_id))

    def receive(self):
        """The response to the oldest request that has had none."""
        api, version, expected_id = self._awaited.popleft()
        correlation_id, response = decode_response(api, version, self.receive_frame())
        assert correlation_id == expected_id
        return response

    def ask(self, api, version=None, **fields):
        self.send(api, version, **fields)
        return self.receive()

    def log_in(self, user, password, version=None):
        assert self.ask("SaslHandshake", mechanism="PLAIN").error_code == Code.NONE
        return self.ask("SaslAuthenticate", version, auth_bytes=f"\0{user}\0{password}".encode())

    def metadata(self, topic, version=None, create=False):
        request = {"topics": [{"name": topic}], "allow_auto_topic_creation": create}
        return only(self.ask("Metadata", version, **request).topics)

    def topic_names(self):
        return {topic.name for topic in self.ask("Metadata", topics=None).topics}

    def try_create(self, topic, partitions=1, configs=None, version=None):
        wanted = {"name": topic, "num_partitions": partitions, "replication_factor": 1}
        wanted["configs"] = [{"name": k, "value": str(v)} for k, v in (configs or {}).items()]
        return only(self.ask("CreateTopics", version, topics=[wanted]).topics)

    def create(self, topic=None, partitions=1, configs=None):
        topic = topic or unique("t")
        result = self.try_create(topic, partitions, configs)
        assert result.error_code == Code.NONE, result
        self.wait_for_partitions(topic, partitions)
        return topic

    def wait_for_partitions(self, topic, count):
        """Kafka answers a creation before the partitions have their leader."""
        wait_until(
            lambda: not any(self.list_offset(topic, LATEST, n).error_code for n in range(count)),
            f"{count} partitions of {topic}",
        )

    def delete(self, topic, version=None):
        response = self.ask("DeleteTopics", version, topic_names=[topic], timeout_ms=PATIENCE_MS)
        return only(response.responses).error_code

    def grow(self, topic, count, version=None):
        topics = [{"name": topic, "count": count, "assignments": None}]
        response = self.ask("CreatePartitions", version, topics=topics, timeout_ms=PATIENCE_MS)
        return only(response.results).error_code

    def describe_configs(self, topic, keys=None, version=None):
        resource = {"resource_type": 2, "resource_name": topic, "configuration_keys": keys}
        return only(self.ask("DescribeConfigs", version, resources=[resource]).results)

    def configs(self, topic):
        return {it.name: it.value for it in self.describe_configs(topic).configs}

    def replace_configs(self, topic, configs, version=None):
        configs = [{"name": name, "value": str(value)} for name, value in configs.items()]
        return self._alter("AlterConfigs", version, topic, configs)

    def change_configs(self, topic, configs):
        """None takes a setting back to its default."""
        changes = [
            {"name": name, "config_operation": int(value is None), "value": value and str(value)}
            for name, value in configs.items()
        ]
        return self._alter("IncrementalAlterConfigs", None, topic, changes)

    def _alter(self, api, version, topic, configs):
        resource = {"resource_type": 2, "resource_name": topic, "configs": configs}
        return only(self.ask(api, version, resources=[resource]).responses)

    def delete_records(self, topic, before, partition=0, version=None):
        topics = [{"name": topic, "partitions": [{"partition_index": partition, "offset": before}]}]
        response = self.ask("DeleteRecords", version, topics=topics, timeout_ms=PATIENCE_MS)
        return only(only(response.topics).partitions)

    def new_producer_id(self, version=None):
        def init():
            response = self.ask("InitProducerId", version, transactional_id=None)
            # Kafka refuses while it fetches its first block of ids.
            return response.error_code == Code.NONE and response

        response = wait_until(init, "a producer id")
        assert response.producer_epoch == 0
        return response.producer_id

    def produce(self, topic, records, partition=0, version=None, acks=-1):
        response = self.ask("Produce", version, **produce_request(topic, records, partition, acks))
        return only(only(response.responses).partition_responses)

    def append(self, topic, *records, partition=0, **options):
        """Stores one batch and returns its first offset."""
        result = self.produce(topic, batch(*records, **options), partition)
        assert result.error_code == Code.NONE, result
        return result.base_offset

    def fetch(self, topic, offset=0, partition=0, version=None, **fields):
        request = fetch_request(topic, offset, partition, **fields)
        return fetched(self.ask("Fetch", version, **request))

    def read(self, topic, partition=0):
        """Every record that is retained."""
        offset, end = self.watermarks(topic, partition)
        records = []
        while offset < end:
            result = self.fetch(topic, offset, partition, max_wait_ms=PATIENCE_MS)
            batches = parse_batches(result.records)
            assert batches, f"nothing leads from {offset} to {end}: {result}"
            records += [it for found in batches for it in found.records if it.offset >= offset]
            assert batches[-1].next_offset > offset
            offset = batches[-1].next_offset
        return records

    def list_offset(self, topic, timestamp, partition=0, version=None):
        partitions = [{"partition_index": partition, "timestamp": timestamp}]
        topics = [{"name": topic, "partitions": partitions}]
        response = self.ask("ListOffsets", version, replica_id=-1, topics=topics)
        return only(only(response.topics).partitions)

    def watermarks(self, topic, partition=0):
        return tuple(self.list_offset(topic, end, partition).offset for end in (EARLIEST, LATEST))

    def commit(self, group, topic, offset, partition=0, metadata="", version=None, **fields):
        commit = {"partition_index": partition, "committed_offset": offset}
        topics = [{"name": topic, "partitions": [commit | {"committed_metadata": metadata}]}]
        response = self.ask("OffsetCommit", version, group_id=group, topics=topics, **fields)
        return only(only(response.topics).partitions).error_code

    def committed(self, group, topic, partition=0, version=None):
        topics = [{"name": topic, "partition_indexes": [partition]}]
        response = self.ask("OffsetFetch", version, group_id=group, topics=topics)
        return only(only(response.topics).partitions)

    def delete_commit(self, group, topic, partition=0):
        topics = [{"name": topic, "partitions": [{"partition_index": partition}]}]
        response = self.ask("OffsetDelete", group_id=group, topics=topics)
        return response.error_code or only(only(response.topics).partitions).error_code

    def describe_group(self, group, version=None):
        return only(self.ask("DescribeGroups", version, groups=[group]).groups)

    def group_names(self, version=None):
        return {group.group_id for group in self.ask("ListGroups", version).groups}

    def delete_group(self, group, version=None):
        return only(self.ask("DeleteGroups", version, groups_names=[group]).results).error_code


def subscription(*topics):
    """What a consumer says of itself when it joins."""
    names = b"".join(struct.pack(">h", len(it)) + it.encode() for it in topics)
    return struct.pack(">hi", 0, len(topics)) + names + struct.pack(">i", -1)


class Member:
    """One member of a group, on a connection of its own. `fields` go into each JoinGroup."""

    def __init__(self, client, group, *topics, instance=None, **fields):
        self.client, self.group, self.instance = client, group, instance
        self.id, self.generation = "", -1
        self.fields = {
            "session_timeout_ms": FOREVER_MS,
            "rebalance_timeout_ms": FOREVER_MS,
            "protocol_type": "consumer",
            "protocols": [{"name": "range", "metadata": subscription(*topics)}],
        } | fields

    def _identity(self):
        return {"group_id": self.group, "member_id": self.id, "group_instance_id": self.instance}

    def send_join(self, version=None):
        self.client.send("JoinGroup", version, **self._identity(), **self.fields)

    def receive_join(self):
        response = self.client.receive()
        if response.error_code in (Code.NONE, Code.MEMBER_ID_REQUIRED):
            self.id, self.generation = response.member_id, response.generation_id
        return response

    def start_join(self, version=5):
        """Gets an id if it needs one, and sends the JoinGroup that counts."""
        if version >= 4 and not self.id and self.instance is None:
            self.send_join(version)
            assert self.receive_join().error_code == Code.MEMBER_ID_REQUIRED
        self.send_join(version)

    def join(self, version=5):
        self.start_join(version)
        return self.receive_join()

    def send_sync(self, shares=None, version=None):
        shares = [{"member_id": k, "assignment": v} for k, v in (shares or {}).items()]
        fields = {"generation_id": self.generation, "assignments": shares}
        self.client.send("SyncGroup", version, **self._identity(), **fields)

    def sync(self, shares=None, version=None):
        self.send_sync(shares, version)
        return self.client.receive()

    def settle_alone(self, share=b""):
        assert self.join().error_code == Code.NONE
        assert self.sync({self.id: share}).error_code == Code.NONE
        return self

    def heartbeat(self, version=None):
        fields = {"generation_id": self.generation, **self._identity()}
        return self.client.ask("Heartbeat", version, **fields).error_code

    def wait_for_rebalance(self):
        wait_until(lambda: self.heartbeat() == Code.REBALANCE_IN_PROGRESS, "a rebalance")

    def commit(self, topic, offset, partition=0):
        fields = {"member_id": self.id, "generation_id_or_member_epoch": self.generation}
        fields["group_instance_id"] = self.instance
        return self.client.commit(self.group, topic, offset, partition, **fields)

    def leave(self, version=3):
        members = [{"member_id": self.id, "group_instance_id": self.instance}]
        fields = {"group_id": self.group, "member_id": self.id, "members": members}
        response = self.client.ask("LeaveGroup", version, **fields)
        if version < 3 or response.error_code:
            return response.error_code
        return only(response.members).error_code
