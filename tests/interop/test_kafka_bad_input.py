"""Input that no Kafka client sends costs its sender the request or the connection, and no more."""

import gzip
import re
import struct
from contextlib import closing, suppress
from pathlib import Path

import lz4.frame
import pytest
import zstandard

from broker import wait_until
from kafka_messages import api_key, encode_request, request_header
from kafka_records import (
    COMPRESSORS,
    Record,
    batch,
    encode_record,
    seal,
    sized,
    uvarint,
    values,
    varint,
)
from kafka_socket import (
    FOREVER_MS,
    VERSIONS,
    Code,
    KafkaSocket,
    Member,
    fetch_request,
    only,
    produce_request,
)

pytest_plugins = ["kafka_fixtures"]

MIB = 1 << 20
INT_MAX = 2**31 - 1
ONE = encode_record(Record(b"value"))
DAMAGED = (Code.CORRUPT_MESSAGE, Code.INVALID_RECORD)
TOO_LARGE = (Code.MESSAGE_TOO_LARGE, Code.RECORD_LIST_TOO_LARGE)


@pytest.fixture
def topic(kafka_door):
    return kafka_door.create("t", configs={"max.message.bytes": 8 * MIB})


def framed(frame):
    return struct.pack(">i", len(frame)) + frame


def peak_memory(broker):
    return 1024 * int(
        re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{broker.pid}/status").read_text())[1]
    )


def replaced(data, at, new):
    return data[:at] + new + data[at + len(new) :]


METADATA = request_header(api_key("Metadata"), 1)
CLOSING = {
    "a negative size": struct.pack(">i", -1),
    "a size of 2 GiB": struct.pack(">i", INT_MAX),
    "a size of 200 MiB": struct.pack(">i", 200 * MIB),
    "an empty request": framed(b""),
    "HTTP": b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
    "TLS": b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03",
    "AMQP": b"AMQP\0\0\x09\x01",
    "an unknown API": framed(request_header(999, 0)),
    "a negative API": framed(request_header(-1, 0)),
    "an API that is not served": framed(request_header(api_key("EndTxn"), 0) + bytes(13)),
    "a version too new": framed(encode_request("Metadata", 9)),
    "a version too old": framed(encode_request("Fetch", 3)),
    "a negative version": framed(request_header(api_key("Metadata"), -1) + bytes(4)),
    "a client id past the end": framed(struct.pack(">hhih", 3, 1, 0, 100) + bytes(4)),
    "a count past the end": framed(METADATA + struct.pack(">i", INT_MAX)),
    "a name past the end": framed(METADATA + struct.pack(">ih", 1, 100) + b"t"),
}


@pytest.mark.parametrize("data", CLOSING.values(), ids=CLOSING.keys())
def test_a_request_that_cannot_be_read_closes_only_its_connection(
    kafka_door, kafka_socket, topic, data
):
    client = kafka_socket(kafka_door.address)
    client.socket.sendall(data)
    assert client.is_closed()
    assert kafka_door.append(topic, b"a") == 0


def test_what_came_before_a_bad_request_is_answered(broker, kafka_door, topic):
    with broker.paused():
        kafka_door.send("Produce", **produce_request(topic, batch(b"a")))
        kafka_door.send_frame(request_header(999, 0))
    assert only(only(kafka_door.receive().responses).partition_responses).error_code == Code.NONE
    assert kafka_door.is_closed()


def test_a_request_cut_short_anywhere_closes_the_connection_and_does_nothing(kafka_door, topic):
    kafka_door.append(topic, b"a")
    commit = {"name": topic, "partitions": [{"committed_metadata": "m"}]}
    fields = {
        "Produce": produce_request(topic, batch(b"b")),
        "Fetch": fetch_request(topic),
        "Metadata": {"topics": [{"name": "new"}]},
        "OffsetCommit": {"group_id": "g", "topics": [commit]},
        "JoinGroup": {"group_id": "g", **Member(None, "g", topic).fields},
        "CreateTopics": {"topics": [{"name": "new", "num_partitions": 1, "replication_factor": 1}]},
        "DeleteTopics": {"topic_names": [topic]},
        "DeleteRecords": {"topics": [{"name": topic, "partitions": [{"offset": 1}]}]},
        "CreatePartitions": {"topics": [{"name": topic, "count": 2, "assignments": None}]},
    }
    # The broker has no use for the body that later versions of ApiVersions have.
    for api, (_, version) in (VERSIONS | {"ApiVersions": (0, 2)}).items():
        request = encode_request(api, version, **fields.get(api, {}))
        for size in range(len(request)):
            with closing(KafkaSocket(kafka_door.address)) as client:
                client.send_frame(request[:size])
                assert client.is_closed(), f"{size} of the {len(request)} bytes of {api}"
    assert (kafka_door.topic_names(), kafka_door.group_names()) == ({topic}, set())
    assert len(kafka_door.metadata(topic).partitions) == 1
    assert kafka_door.watermarks(topic) == (0, 1)


def test_a_request_may_come_byte_by_byte(kafka_door, kafka_socket, topic):
    slow = kafka_socket(kafka_door.address)
    for byte in framed(encode_request("Produce", 8, **produce_request(topic, batch(b"a")))):
        assert kafka_door.watermarks(topic) == (0, 0)
        slow.socket.sendall(bytes([byte]))
    slow.receive_frame()
    assert values(kafka_door.read(topic)) == [b"a"]


BAD_BATCHES = {
    "null": None,
    "empty": b"",
    "half a header": seal(ONE)[:30],
    "cut short": seal(ONE)[:-1],
    "a negative length": replaced(seal(ONE), 8, struct.pack(">i", -1)),
    "a length within the header": replaced(seal(ONE), 8, struct.pack(">i", 10)),
    "magic 1": replaced(seal(ONE), 16, b"\x01"),
    "magic 3": replaced(seal(ONE), 16, b"\x03"),
    "no records": seal(b"", count=0),
    "a negative count": seal(ONE, count=-1),
    "fewer records than counted": seal(ONE, count=2),
    "far fewer records than counted": seal(ONE, count=INT_MAX),
    "more records than counted": seal(ONE + encode_record(Record(b"x"), 1)),
    "a wrong last offset": seal(ONE, last_delta=5),
    "a record past the end": seal(varint(100) + ONE[1:]),
    "a record of negative length": seal(varint(-1) + ONE[1:]),
    "a value past its record": seal(sized(b"\0\0\0" + varint(-1) + varint(100) + b"x\0")),
    "a negative count of headers": seal(sized(b"\0\0\0\x01\x01" + varint(-1))),
    "headers past their record": seal(sized(b"\0\0\0\x01\x01" + varint(INT_MAX))),
    "a header with a null name": seal(encode_record(Record(b"x", headers=((None, b"x"),)))),
    "an endless varint": seal(b"\xff" * 20),
    "a good record, then a bad one": seal(ONE + b"\xff" * 20, count=2),
    "an unknown codec": seal(ONE, attributes=5),
    "a huge snappy length": seal(uvarint(2**32 - 1) + ONE, attributes=2),
    "a xerial block past the end": seal(b"\x82SNAPPY\0" + struct.pack(">iii", 1, 1, 99), 1, 2),
    **{
        f"{codec} {title}": seal(payload, attributes=bits)
        for codec, (bits, compress) in COMPRESSORS.items()
        for title, payload in (("that is plain", ONE), ("cut short", compress(ONE)[:-3]))
        if codec
    },
}


def test_a_bad_batch_is_refused_whole_and_the_connection_goes_on(kafka_door, topic):
    refusals = (*DAMAGED, *TOO_LARGE, Code.UNSUPPORTED_COMPRESSION_TYPE)
    codes = {title: kafka_door.produce(topic, it).error_code for title, it in BAD_BATCHES.items()}
    assert {title: code for title, code in codes.items() if code not in refusals} == {}
    assert kafka_door.append(topic, b"a") == 0


def test_a_value_above_the_brokers_message_size_is_refused(start_broker, kafka_socket):
    client = kafka_socket(start_broker(config='limits.message_size = "1KiB"').address("kafka"))
    topic = client.create()
    for codec in (None, "gzip"):
        result = client.produce(topic, batch(b"fits", b"x" * 1025, codec=codec))
        assert result.error_code == Code.MESSAGE_TOO_LARGE
    assert client.append(topic, b"x" * 1024, b"y" * 1024) == 0


BOMBS = {
    "gzip": lambda data: seal(gzip.compress(data, 1), attributes=1),
    "lz4": lambda data: seal(lz4.frame.compress(data, store_size=False), attributes=3),
    "zstd": lambda data: seal(zstandard.compress(data), attributes=4),
    "zstd of no stated size": lambda data: seal(
        zstandard.ZstdCompressor(write_content_size=False).compress(data), attributes=4
    ),
}


def test_a_compression_bomb_is_refused_before_it_is_inflated(broker, kafka_door, topic):
    record = encode_record(Record(bytes(128 * MIB)))
    for codec, make in BOMBS.items():
        assert kafka_door.produce(topic, make(record)).error_code in TOO_LARGE + DAMAGED, codec
        assert peak_memory(broker) < 100 * MIB, codec
    assert kafka_door.append(topic, b"a") == 0


def test_many_small_bombs_in_one_request_are_not_held_at_once(broker, kafka_door):
    topic, bomb = kafka_door.create(partitions=32), batch(bytes(8 * MIB), codec="zstd")
    parts = [{"index": partition, "records": bomb} for partition in range(32)]
    answer = kafka_door.ask(
        "Produce", acks=-1, topic_data=[{"name": topic, "partition_data": parts}]
    )
    assert peak_memory(broker) < 200 * MIB
    for result in only(answer.responses).partition_responses:
        assert kafka_door.watermarks(topic, result.index) == (0, int(result.error_code == 0))


def test_a_partition_named_many_times_in_a_fetch_is_not_held_as_often(broker, kafka_door, topic):
    kafka_door.append(topic, bytes(MIB // 2))
    wanted = [{"topic": topic, "partitions": [{"partition_max_bytes": INT_MAX}] * 2000}]
    kafka_door.send("Fetch", topics=wanted, max_bytes=INT_MAX)
    assert not kafka_door.is_closed()
    assert peak_memory(broker) < 300 * MIB


def test_answers_that_are_not_read_do_not_pile_up(broker, kafka_door, kafka_socket, topic):
    kafka_door.append(topic, bytes(MIB // 2))
    deaf = kafka_socket(kafka_door.address)
    deaf.socket.sendall(framed(encode_request("Fetch", 11, **fetch_request(topic))) * 600)
    wait_until(deaf.has_input)
    assert kafka_door.append(topic, b"a") == 1
    assert peak_memory(broker) < 100 * MIB
    assert all(len(deaf.receive_frame()) > MIB // 2 for _ in range(600))


def test_requests_behind_a_parked_fetch_do_not_pile_up(broker, kafka_door, kafka_socket, topic):
    eager = kafka_socket(kafka_door.address)
    eager.send("Fetch", **fetch_request(topic, max_wait_ms=FOREVER_MS))
    flood = framed(encode_request("Metadata", 1)) * 40_000
    eager.socket.settimeout(0.3)
    with suppress(TimeoutError, ConnectionError):
        for _ in range(300):
            eager.socket.sendall(flood)
    assert kafka_door.watermarks(topic) == (0, 0)
    assert peak_memory(broker) < 150 * MIB


def test_a_client_may_vanish_from_under_a_parked_request(kafka_door, kafka_socket, topic):
    leader = Member(kafka_door, "g", topic).settle_alone()
    reader, joiner = (kafka_socket(kafka_door.address) for _ in range(2))
    reader.send("Fetch", **fetch_request(topic, max_wait_ms=FOREVER_MS))
    Member(joiner, "g", topic).start_join()
    leader.wait_for_rebalance()
    reader.close()
    joiner.close()
    assert kafka_door.append(topic, b"a") == 0
    assert leader.join().error_code == Code.NONE


@pytest.mark.parametrize("count", [0, -2, INT_MAX])
def test_an_absurd_count_of_partitions_is_refused(kafka_door, topic, count):
    assert kafka_door.try_create("new", count).error_code == Code.INVALID_PARTITIONS
    assert kafka_door.grow(topic, count) == Code.INVALID_PARTITIONS


@pytest.mark.parametrize("partition", [-1, INT_MAX])
def test_an_absurd_partition_is_unknown(kafka_door, topic, partition):
    assert {
        kafka_door.produce(topic, batch(b"a"), partition).error_code,
        kafka_door.fetch(topic, 0, partition).error_code,
        kafka_door.list_offset(topic, 0, partition).error_code,
        kafka_door.delete_records(topic, 0, partition).error_code,
        kafka_door.commit("g", topic, 0, partition),
    } == {Code.UNKNOWN_TOPIC_OR_PARTITION}


def test_extreme_timestamps_come_back_or_are_refused(kafka_door, topic):
    for stamp in (2**63 - 1, -(2**63), 0):
        result = kafka_door.produce(topic, batch(Record(b"a", timestamp=stamp)))
        if result.error_code == Code.NONE:
            assert kafka_door.read(topic)[result.base_offset].timestamp == stamp
    assert kafka_door.read(topic)[-1].timestamp == 0
