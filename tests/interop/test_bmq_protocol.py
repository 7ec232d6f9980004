"""The BlazingMQ door, byte by byte: expressions, the Java dialect and bad input."""

import struct
import zlib

import pytest

from amqp_pika import numbered
from bmq_socket import (
    CONFIRM,
    CONTROL,
    HEARTBEAT_REQUEST,
    HEARTBEAT_RESPONSE,
    MODERN,
    NO_PRIORITY,
    OLD_JAVA,
    PUSH,
    PUT,
    READ,
    WRITE,
    control,
    event,
    handle,
    new_guid,
    padded,
    payloads,
    properties_area,
    put,
    stream,
    subscription,
)

URI = "bmq://koine/q"
FAN_OUT = "bmq://bmq.test.mem.fanout/q"
BROADCAST = "bmq://bmq.test.mem.broadcast/q"


@pytest.fixture
def client(broker, bmq_socket):
    return lambda identity=MODERN: bmq_socket(broker, identity)


def endings(pushes):
    return [push.data[-1:] for push in pushes]


def correlated(number):
    return struct.pack(">I12x", number)


def test_a_message_waits_for_a_subscription_that_takes_it(client):
    reader = client().read(URI, subscription(7, "x > 0"), subscription(8, 'name == "b"'))
    reader.post(b"a", x=0)
    reader.post(b"b", name="b")
    reader.post(b"c", x=1)
    pushes = reader.arrived()
    assert [(push.subscription, push.data[-1:]) for push in pushes] == [(8, b"b"), (7, b"c")]
    assert endings(client().read(URI, subscription(1, "x == 0")).take()) == [b"a"]


def test_an_invalid_expression_is_refused_and_changes_nothing(client):
    reader = client().read(URI)
    category, message = reader.refusal(
        "configureStream", stream(subscription(2), subscription(3, "x = 1"))
    )
    assert category == "E_INVALID_ARGUMENT"
    assert message.startswith("invalid expression 'x = 1'")
    assert message.endswith("at offset 2")
    reader.post(b"a", b"b")
    assert [push.subscription for push in reader.take(2)] == [1, 1]


def test_nothing_spills_over_from_a_full_reader_of_higher_priority(client):
    low = client().read(URI)
    high = client().read(URI, subscription(1, messages=1, priority=1))
    high.post(b"a", b"b")
    [first] = high.arrived()
    assert low.arrived() == []
    high.confirm(first)
    assert payloads(high.take()) == [b"b"]
    high.close()
    assert payloads(low.take()) == [b"b"]


def test_what_a_subscription_holds_counts_against_its_new_limit(client):
    reader = client().read(URI, subscription(1, messages=2))
    reader.post(*numbered(9))
    first, _ = reader.arrived()
    reader.configure(subscription(1, messages=3))
    assert len(reader.arrived()) == 1
    reader.refusal("configureStream", stream(subscription(1, messages=9), subscription(2, "?")))
    assert reader.arrived() == []

    reader.configure(subscription(1, messages=2))
    reader.confirm(first)
    assert reader.arrived() == []
    reader.configure(subscription(2, messages=2))
    assert [push.subscription for push in reader.arrived()] == [2, 2]


def test_a_broadcast_is_filtered_and_goes_once_to_each_reader(client):
    both = client().read(BROADCAST, subscription(1, "x > 0"), subscription(2, "x > 1"))
    picky = client().read(BROADCAST, subscription(1, "x == 0"))
    for number in range(3):
        both.post(b"%d" % number, x=number)
    assert endings(both.arrived()) == [b"1", b"2"]
    assert endings(picky.arrived()) == [b"0"]


def test_two_apps_of_one_session_may_use_the_same_subscription_id(client):
    reader = client()
    reader.open(FAN_OUT, WRITE)
    for sub_id, app_id in enumerate(["foo", "bar", "unlisted"], start=1):
        reader.open(f"{FAN_OUT}?id={app_id}", READ, sub_id=sub_id)
        reader.configure(subscription(1), app_id=app_id)
    reader.post(b"a")
    assert payloads(reader.arrived()) == [b"a", b"a"]
    assert reader.refusal("openQueue", handle(f"{FAN_OUT}?id=baz", READ, sub_id=1)) == (
        "E_INVALID_ARGUMENT",
        "app 'foo' is already open with sub id 1",
    )


def test_a_repeated_guid_is_stored_once_even_after_a_crash(broker, client):
    message = put(b"once", guid=new_guid())
    writer = client()
    writer.open(URI)
    assert [ack.status for ack in writer.send(message, message)] == [0, 0]
    broker.kill()
    broker.start()
    reader = client().read(URI)
    assert [ack.status for ack in reader.send(message)] == [0]
    # After a restart the body comes from disk, which can take longer than a turn.
    assert payloads(reader.take() + reader.arrived()) == [b"once"]


def test_the_java_dialect(client):
    java = client(OLD_JAVA)
    java.open(URI)
    limits = {"maxUnconfirmedMessages": 9, "maxUnconfirmedBytes": 9999, "consumerPriority": 0}
    request = {"qId": 0, "streamParameters": {**limits, "consumerPriorityCount": 1}}
    assert java.ask("configureQueueStream", request) == {"request": request}
    area, body = properties_area({"x": 1, "y": "z"}, new_style=False), b"a" * 2000

    # A correlation id, and not the flag, asks for the ACK.
    java.write(event(PUT, put(b"quiet", guid=correlated(0), new_style=False)))
    [ack] = java.send(put(body, area, guid=correlated(77), new_style=False, compress=zlib.compress))
    assert (ack.status, ack.correlation_id) == (0, 77)
    quiet, push = java.take(2)
    assert (push.guid, push.subscription, push.is_new_style) == (ack.guid, 0, False)
    assert push.data == area + body
    assert quiet.guid not in (push.guid, bytes(16))

    request["streamParameters"] = {"consumerPriority": NO_PRIORITY}
    java.ask("configureQueueStream", request)
    java.confirm(quiet)
    java.ask("closeQueue", {**handle(URI), "isFinal": True})
    [again] = client().read(URI, subscription(1, "x == 1")).arrived()
    assert (again.guid, again.data) == (push.guid, properties_area({"x": 1, "y": "z"}) + body)


def test_only_a_client_that_knows_heartbeats_is_sent_them(client):
    java, modern = client(OLD_JAVA), client()
    assert modern.read_event() == (HEARTBEAT_REQUEST, b"")
    modern.write(event(HEARTBEAT_REQUEST))
    assert modern.read_event() == (HEARTBEAT_RESPONSE, b"")
    java.write(control({"rId": 1, "disconnect": {}}))
    assert java.read_event()[0] == CONTROL


def test_a_reader_that_is_never_idle_is_still_asked_for_heartbeats(client):
    listener, writer = client().read(BROADCAST), client()
    writer.open(BROADCAST, WRITE)
    kind = PUSH
    while kind == PUSH:
        writer.post(b"a")
        kind, _ = listener.read_event()
    assert kind == HEARTBEAT_REQUEST


def test_input_may_be_cut_anywhere(client):
    reader = client().read(URI)
    for byte in event(PUT, put(b"a", properties_area({"x": 1})) + put(b"b")):
        reader.write(bytes([byte]))
    assert endings(reader.take(2)) == [b"a", b"b"]


def test_an_event_may_be_longer_than_any_buffer(client):
    reader = client().read(URI)
    bodies = [number.ljust(2**20) for number in numbered(24)]
    assert reader.post(*bodies) == [0] * 24
    assert payloads(reader.take(24)) == bodies


def test_a_bad_message_is_refused_alone(start_broker, bmq_socket):
    reader = bmq_socket(start_broker(config='limits.message_size = "1KiB"')).read(URI)
    repeated = properties_area({"x": 1, "y": 2}).replace(b"y", b"x")
    cases = [
        (put(b"a" * 1024), 0),
        (put(b"a" * 1025), 2),
        (put(b"a" * 2**21), 2),
        (put(b"a" * 2**24, compress=zlib.compress), 2),
        (put(b"not zlib", compress=bytes), 5),
        (put(b"a", b"\xff" * 8), 5),
        (put(b"a", repeated), 5),
        (put(b"a", queue_id=9), 5),
        (put(b"last"), 0),
    ]
    acks = reader.send(*(message for message, _ in cases))
    assert [ack.status for ack in acks] == [status for _, status in cases]
    assert payloads(reader.arrived()) == [b"a" * 1024, b"last"]


def test_much_compressed_input_is_all_stored(client):
    reader = client().read(URI)
    acks = reader.send(*(put(bytes(2**20), compress=zlib.compress) for _ in range(20)))
    assert [ack.status for ack in acks] == [0] * 20
    assert payloads(reader.take(20)) == [bytes(2**20)] * 20


@pytest.mark.parametrize(
    ("name", "body", "reason"),
    [
        ("openQueue", handle("bmq://koine/a\nb", queue_id=1), r"invalid URI 'bmq://koine/a\x0ab'"),
        ("openQueue", handle(URI, flags=0), "an open must read or write"),
        ("openQueue", handle("bmq://koine/other"), "queue id 0 is taken by 'q'"),
        ("configureStream", stream(queue_id=9), "queue id 9 is not open"),
        ("configureStream", stream(app_id="foo"), "queue id 0 is not open with that app"),
        ("configureStream", stream(*[{}] * 10_001), "at most 10000 subscriptions"),
        ("configureStream", stream({"consumers": [{}] * 10_001}), "at most 10000 subscriptions"),
        ("closeQueue", handle(URI, queue_id=9), "queue id 9 is not open"),
        ("adminCommand", {"command": "help"}, "does not serve this request"),
    ],
)
def test_a_bad_request_is_refused_alone(client, name, body, reason):
    reader = client().read(URI)
    assert reason in reader.refusal(name, body)[1]
    reader.post(b"a")
    assert payloads(reader.take()) == [b"a"]


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", "not version 1"),
        (event(9), "a type that the broker does not take"),
        (struct.pack(">IBBxx", 2**20 + 1, 0x41, 2), "a control event is too large"),
        (event(CONTROL, padded(b"[" * 100_000)), "a control message cannot be read"),
        (event(PUT, put(b"a")[:-4]), "a PUT does not fit its event"),
        (event(PUT, put(b"a")[:-1] + b"\0"), "a PUT has wrong padding"),
        (event(CONFIRM, b"\x16\0\0\0short"), "CONFIRMs do not fit their event"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_framing_closes_the_connection_and_loses_nothing(broker, client, sent, reason):
    reader = client().read(URI)
    reader.post(b"held")
    [held] = reader.take()
    reader.write(sent)
    assert reader.read_event() is None
    assert reason in broker.log
    assert client().read(URI).take() == [held]


def test_only_a_client_is_greeted(client):
    hasty = client(None)
    hasty.write(event(PUT, put(b"a")))
    assert hasty.read_event() is None
    peer = client(None)
    assert peer.negotiate({"clientType": "E_TCPBROKER"})["result"]["category"] == "E_REFUSED"
    assert peer.read_event() is None


def test_deleting_a_queue_disconnects_its_readers_but_not_its_writers(client, channel):
    reader, writer = client().read(URI), client()
    writer.open(URI, WRITE)
    channel.queue_delete("q")
    assert reader.read_event() is None
    assert writer.post(b"a") == [0]
    assert payloads(client().read(URI).take()) == [b"a"]


def test_a_queue_that_was_deleted_since_the_open_is_made_for_a_subscription(client, channel):
    reader = client()
    reader.open(URI)
    channel.queue_delete("q")
    reader.configure(subscription(1))
    reader.post(b"a")
    assert payloads(reader.take()) == [b"a"]
