"""Pulsar's binary protocol frame by frame, with what no client would send."""

import zlib

import pytest

from amqp_pika import numbered
from pulsar_clients import NAMESPACE, Topic, ask_http, data, take
from pulsar_socket import Command, Error, decode, encode, frame, send_frame, sized

pytest_plugins = ["pulsar_fixtures"]

MIB = 1 << 20
# Fields of a message's metadata.
COMPRESSION, INFLATED_SIZE, BATCH_SIZE = 8, 9, 11
CHUNK_OF, CHUNK_COUNT, TOTAL_SIZE, CHUNK_NUMBER = 26, 27, 28, 29
ZLIB, SHARED = 2, 1


def batch(*bodies):
    return b"".join(sized(encode({3: len(body)})) + body for body in bodies)


def chunk(number, count, total):
    return {CHUNK_OF: "raw-1-0", CHUNK_COUNT: count, TOTAL_SIZE: total, CHUNK_NUMBER: number}


@pytest.fixture
def raw(topic, pulsar_socket):
    raw = pulsar_socket(topic.server)
    raw.connect()
    return raw


@pytest.fixture
def producer(raw, topic):
    raw.create_producer(topic)
    return raw


def fields_of(message_id):
    return {1: message_id.ledger_id(), 2: message_id.entry_id()}


def is_refused(raw):
    """By an error, or by the end of the connection."""
    answer = raw.read()
    return answer is None or answer.command in {Command.SEND_ERROR, Command.ERROR}


def test_the_version_is_the_lower_of_the_two_and_no_feature_is_offered(topic, pulsar_socket):
    for asked, given in [(15, 15), (99, 20)]:
        answer = pulsar_socket(topic.server).connect({4: asked, 10: {1: 1, 4: 1}})
        assert (answer[2], answer[3]) == (given, 5 * MIB)
        assert not decode(answer.get(4, b"")).get(4), "topic watchers"


def test_a_lookup_keeps_the_client_where_it_is(raw, topic):
    answer = raw.ask(Command.LOOKUP, {1: topic.url, 2: 7}, Command.LOOKUP_RESPONSE)
    assert answer[1].decode() == "pulsar://{}:{}".format(*topic.server.address("pulsar"))
    assert (answer[3], answer[4], answer[5]) == (1, 7, 1)


def test_frames_may_be_split_anywhere_and_hold_unknown_fields(producer, topic, pulsar_socket):
    other = pulsar_socket(topic.server)
    other.connect()
    for byte in send_frame(0, b"slow", {900: "new"}, fields={901: 5}):
        producer.socket.sendall(bytes([byte]))
        # By its answer the broker has read the byte.
        assert other.is_quiet()
    producer.expect(Command.SEND_RECEIPT)
    assert topic.rest(topic.subscribe()) == [b"slow"]


def test_a_message_needs_no_checksum(producer, topic):
    tail = sized(encode({1: "raw-1", 2: 0, 3: 1})) + b"old"
    producer.socket.sendall(frame(Command.SEND, {1: 1, 2: 0}, tail))
    producer.expect(Command.SEND_RECEIPT)
    assert topic.rest(topic.subscribe()) == [b"old"]


def test_answers_keep_the_order_of_sending_around_a_bad_checksum(producer, topic):
    damaged = send_frame(1, b"sent")[:-1] + b"d"
    producer.socket.sendall(send_frame(0, b"before") + damaged + send_frame(2, b"after"))
    assert producer.expect(Command.SEND_RECEIPT).fields[2] == 0
    error = producer.expect(Command.SEND_ERROR).fields
    assert (error[2], error[3]) == (1, Error.CHECKSUM)
    assert producer.expect(Command.SEND_RECEIPT).fields[2] == 2
    assert topic.rest(topic.subscribe()) == [b"before", b"after"]


def test_a_zlib_stream_need_not_be_ended(producer, topic):
    """The Java client only flushes it."""
    stream = zlib.compressobj()
    payload = stream.compress(b"java" * 50) + stream.flush(zlib.Z_SYNC_FLUSH)
    producer.send(0, payload, {COMPRESSION: ZLIB, INFLATED_SIZE: 200})
    assert topic.rest(topic.subscribe()) == [b"java" * 50]


def test_a_close_is_answered_after_the_receipts(producer):
    producer.socket.sendall(send_frame(0, b"last") + frame(Command.CLOSE_PRODUCER, {1: 1, 2: 9}))
    assert [producer.read().command for _ in range(2)] == [Command.SEND_RECEIPT, Command.SUCCESS]


def test_a_batchs_receipt_has_its_highest_sequence_id(producer):
    sent = send_frame(4, batch(b"a", b"b"), {BATCH_SIZE: 2, 24: 5}, fields={3: 2, 6: 5})
    producer.socket.sendall(sent)
    receipt = producer.expect(Command.SEND_RECEIPT).fields
    assert (receipt[2], receipt[4]) == (4, 5)


def test_permits_add_up_and_bound_what_is_sent(raw, topic):
    topic.send(numbered(5))
    raw.subscribe(topic)
    assert raw.is_quiet()
    raw.socket.sendall(frame(Command.FLOW, {1: 1, 2: 1}) + frame(Command.FLOW, {1: 1, 2: 2}))
    assert [raw.expect(Command.MESSAGE).payload for _ in range(3)] == numbered(3)
    assert raw.is_quiet()
    for _ in range(2):
        raw.write(Command.FLOW, {1: 1, 2: 2**31 - 1})
    assert [raw.expect(Command.MESSAGE).payload for _ in range(2)] == [b"3", b"4"]


def test_a_message_has_the_epoch_that_the_consumer_last_gave(raw, topic):
    topic.send([b"job"])
    raw.subscribe(topic, epoch=3)
    raw.write(Command.FLOW, {1: 1, 2: 10})
    assert raw.expect(Command.MESSAGE).fields[5] == 3
    assert raw.ask(Command.REDELIVER, {1: 1, 3: 4}, Command.MESSAGE)[5] == 4


def test_a_new_epoch_starts_with_the_oldest_message_however_much_is_under_way(raw, topic):
    topic.send(numbered(300), batching_enabled=True)
    raw.subscribe(topic)
    raw.write(Command.FLOW, {1: 1, 2: 10_000})
    for epoch in range(10):
        found = []
        while len(found) < 10:
            message = raw.expect(Command.MESSAGE)
            found += [message.payload] if message.fields.get(5, 0) == epoch else []
        assert found == numbered(10)
        raw.write(Command.REDELIVER, {1: 1, 3: epoch + 1})


@pytest.mark.parametrize("cumulative", [0, 1])
@pytest.mark.parametrize("wrong", [{2: 2**62}, {1: 99, 2: 0}, {1: -1, 2: -1}], ids=str)
def test_an_id_that_is_no_messages_settles_nothing_that_comes_later(raw, topic, cumulative, wrong):
    at = fields_of(topic.send([b"first"])[0]) | wrong
    raw.subscribe(topic)
    raw.write(Command.ACK, {1: 1, 2: cumulative, 3: at})
    raw.write(Command.REDELIVER, {1: 1, 2: at})
    raw.ask(Command.CLOSE_CONSUMER, {1: 1, 2: 5}, Command.SUCCESS)
    topic.send(numbered(2))
    assert topic.rest(topic.subscribe())[-2:] == numbered(2)


def test_a_cumulative_acknowledgement_is_not_taken_where_consumers_share(raw, topic):
    ids = topic.send(numbered(3))
    raw.subscribe(topic, SHARED)
    raw.write(Command.ACK, {1: 1, 2: 1, 3: fields_of(ids[1])})
    raw.ask(Command.CLOSE_CONSUMER, {1: 1, 2: 5}, Command.SUCCESS)
    assert topic.rest(topic.subscribe()) == numbered(3)


def test_commands_for_a_consumer_that_has_gone_do_no_harm(raw):
    """They cross with the broker's own CLOSE_CONSUMER."""
    raw.write(Command.FLOW, {1: 9, 2: 10})
    raw.write(Command.ACK, {1: 9, 2: 0, 3: {1: 0, 2: 0}})
    raw.write(Command.REDELIVER, {1: 9})
    assert raw.ask(Command.GET_LAST_MESSAGE_ID, {1: 9, 2: 4}, Command.ERROR)[1] == 4
    assert raw.ask(Command.CLOSE_CONSUMER, {1: 9, 2: 5}, Command.SUCCESS)[1] == 5
    assert raw.ask(Command.CLOSE_PRODUCER, {1: 9, 2: 6}, Command.SUCCESS)[1] == 6


def test_a_request_that_is_sent_again_is_answered_again(raw, topic):
    """A client does so when its own time limit has passed."""
    for _ in range(2):
        raw.create_producer(topic)
        raw.subscribe(topic)
    stats = topic.admin("GET", "/stats")
    assert (len(stats["publishers"]), len(stats["subscriptions"]["s"]["consumers"])) == (1, 1)


@pytest.mark.parametrize(
    "name",
    ["", "persistent://public", f"persistent://{NAMESPACE}/", "a/b", "dance://a/b/c", "n" * 70_000],
    ids=lambda name: name[:30],
)
def test_a_bad_topic_name_is_refused(raw, name):
    for command, fields in [
        (Command.PRODUCER, {1: name, 2: 1, 3: 7}),
        (Command.SUBSCRIBE, {1: name, 2: "s", 3: 0, 4: 1, 5: 7}),
    ]:
        answer = raw.ask(command, fields, Command.ERROR)
        # The Java and C++ clients would try again after InvalidTopicName.
        assert (answer[1], answer[2]) == (7, Error.NOT_ALLOWED)


def test_a_partition_that_the_topic_lacks_is_refused(raw, topic):
    topic.partition(2)
    for index in (2, 2**31 - 1):
        raw.ask(Command.PRODUCER, {1: f"{topic.url}-partition-{index}", 2: 1, 3: 1}, Command.ERROR)
    assert topic.admin("GET", "/partitions")["partitions"] == 2


def test_a_subscription_needs_a_name(raw, topic):
    raw.ask(Command.SUBSCRIBE, {1: topic.url, 2: "", 3: 0, 4: 1, 5: 7}, Command.ERROR)
    assert topic.status("GET", "/stats") == 404 or topic.admin("GET", "/subscriptions") == []


def test_transactions_are_refused(raw):
    for command in (Command.TC_CLIENT_CONNECT, Command.NEW_TXN, Command.END_TXN):
        answer = raw.ask(command, {1: 7, 2: 0}, Command.ERROR)
        assert (answer[1], answer[2]) == (7, Error.NOT_ALLOWED)
        assert b"transactions" in answer[3]


def test_an_acknowledgement_in_a_transaction_settles_nothing(raw, topic):
    [sent] = topic.send([b"job"])
    raw.subscribe(topic)
    ack = {1: 1, 2: 0, 3: fields_of(sent), 6: 1, 7: 1, 8: 7}
    assert 4 in raw.ask(Command.ACK, ack, Command.ACK_RESPONSE)
    assert topic.subscription()["msgBacklog"] == 1


ZEROS = zlib.compress(bytes(17 * MIB), 1)
BAD_SENDS = {
    "in a transaction": send_frame(0, b"x", {22: 1, 23: 1}, fields={4: 1, 5: 1}),
    "by an unknown producer": send_frame(0, b"x", producer=2),
    "no message": frame(Command.SEND, {1: 1, 2: 0}),
    "metadata past the end": frame(Command.SEND, {1: 1, 2: 0}, b"\0\0\1\0x"),
    "metadata that is no protobuf": frame(Command.SEND, {1: 1, 2: 0}, sized(b"\xff" * 12)),
    "unknown compression": send_frame(0, b"x", {COMPRESSION: 9, INFLATED_SIZE: 1}),
    **{
        f"not compressed with {name}": send_frame(
            0, b"\xff" * 9, {COMPRESSION: at, INFLATED_SIZE: 9}
        )
        for at, name in enumerate(["LZ4", "zlib", "zstd", "Snappy"], 1)
    },
    "larger than it says": send_frame(0, ZEROS, {COMPRESSION: ZLIB, INFLATED_SIZE: 10}),
    "too large inflated": send_frame(0, ZEROS, {COMPRESSION: ZLIB, INFLATED_SIZE: 17 * MIB}),
    "batch that is short": send_frame(0, batch(b"a"), {BATCH_SIZE: 2}),
    "batch of billions": send_frame(0, batch(b"a"), {BATCH_SIZE: 2**31 - 1}),
    "batch of minus one": send_frame(0, batch(b"a"), {BATCH_SIZE: -1}),
    "member past the end": send_frame(0, batch(b"a", b"long")[:-1], {BATCH_SIZE: 2}),
    "chunks of two gigabytes": send_frame(0, b"x", chunk(0, 2, 2**31 - 1), fields={7: 1}),
}


@pytest.mark.parametrize("sent", BAD_SENDS.values(), ids=BAD_SENDS.keys())
def test_a_bad_send_is_refused_and_stores_nothing(producer, topic, sent):
    producer.socket.sendall(sent)
    assert is_refused(producer)
    assert topic.rest(topic.subscribe()) == []


def test_half_a_chunked_message_is_never_delivered(producer, topic):
    producer.socket.sendall(send_frame(0, b"half", chunk(0, 2, 8)))
    # A receipt would promise what is not on disk.
    assert producer.is_quiet()
    producer.close()
    consumer = topic.subscribe()
    topic.send([b"whole"])
    assert data(take(consumer, 1)) == [b"whole"]


BAD_FRAMES = {
    "empty": sized(b""),
    "four gigabytes announced": b"\xff" * 4,
    "command past the end": sized(b"\0\0\1\0\x08\x12"),
    "no protobuf": sized(sized(b"\xff" * 12)),
    "no type": sized(sized(encode({18: {}}))),
    "wrong wire type": frame(Command.FLOW, {1: "one", 2: "two"}),
    "one of the broker's own": frame(Command.MESSAGE, {1: 1, 2: {1: 0, 2: 0}}),
    "second CONNECT": frame(Command.CONNECT, {1: "tests", 4: 21}),
}


@pytest.mark.parametrize("sent", BAD_FRAMES.values(), ids=BAD_FRAMES.keys())
def test_a_bad_frame_ends_the_connection_and_frees_what_it_held(raw, topic, sent):
    raw.subscribe(topic)
    raw.socket.sendall(sent)
    assert set(raw.until_closed()) <= {Command.ERROR}
    topic.wait_for(consumers=[])


@pytest.mark.parametrize(
    "sent",
    [
        sized(sized(encode({1: Command.PRODUCER}))),
        frame(Command.SUBSCRIBE, {1: "q"}),
        frame(999, {1: 7}),
    ],
    ids=["type without its command", "required fields missing", "unknown type"],
)
def test_a_request_that_cannot_be_understood_is_refused(raw, sent):
    raw.socket.sendall(sent)
    assert is_refused(raw)


@pytest.mark.parametrize(
    "sent",
    [frame(Command.PRODUCER, {1: f"persistent://{NAMESPACE}/early", 2: 1, 3: 1}), b"\0\x40\0\0"],
    ids=["a request", "a large frame"],
)
def test_nothing_but_a_small_connect_may_come_first(pulsar_server, pulsar_socket, sent):
    raw = pulsar_socket(pulsar_server)
    raw.socket.sendall(sent)
    raw.socket.settimeout(5)  # Half of the handshake's limit, which would close it too.
    assert set(raw.until_closed()) <= {Command.ERROR}
    assert Topic(pulsar_server, None, "early").status("GET", "/stats") == 404


def test_a_client_that_never_connects_is_closed(start_broker, pulsar_socket):
    broker = start_broker(config='limits.handshake_time = "100ms"')
    assert pulsar_socket(broker).until_closed() == []


def test_a_lower_limit_on_messages_is_announced_and_held(start_broker, pulsar_socket):
    broker = start_broker(config='limits.message_size = "4KiB"')
    raw = pulsar_socket(broker)
    assert raw.connect()[3] == 4096
    raw.create_producer(Topic(broker, None))
    raw.send(0, bytes(4096))
    raw.socket.sendall(send_frame(1, bytes(4097)))
    assert is_refused(raw)


@pytest.mark.parametrize(
    "headers", [{"Origin": "https://pages.example"}, {"Host": "pages.example:8080"}], ids=str
)
def test_a_web_page_is_turned_away_from_the_admin_api(topic, headers):
    assert ask_http(topic.server, "PUT", f"/admin/v2/{topic.path}", headers=headers)[0] == 403
    assert topic.status("GET", "/stats") == 404
