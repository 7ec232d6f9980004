"""The AMQP 1.0 engine, frame by frame."""

import struct
from contextlib import ExitStack, closing

import pytest
from proton import Described, symbol, uint

from amqp10_socket import (
    ACCEPTED,
    ATTACH,
    BEGIN,
    CLOSE,
    DETACH,
    DISPOSITION,
    END,
    FLOW,
    HEADER,
    OPEN,
    REJECTED,
    RELEASED,
    SASL_HEADER,
    TRANSFER,
    Amqp10Socket,
    condition_of,
    described,
    encode,
    frame,
    section,
    split,
)
from broker import wait_until


@pytest.fixture
def dial():
    with ExitStack() as cleanup:
        yield lambda broker: cleanup.enter_context(closing(Amqp10Socket(broker)))


@pytest.fixture
def raw(broker, dial):
    """Has a sender to `q` on handle 0."""
    client = dial(broker)
    client.open()
    client.attach_sender("q")
    return client


def data(body):
    return section(0x75, body)


def without_header(payload):
    return split(payload)[1]


def test_every_performative_has_all_its_fields(broker, dial):
    client = dial(broker)
    opened, begun = client.open()
    attached, flow = client.attach_sender("q")
    client.transfer(data(b"x"))
    disposition = client.expect(DISPOSITION)
    client.attach_receiver("q")
    client.flow(1)
    counts = [
        len(it) for it in (opened, begun, attached, flow, disposition, client.expect(TRANSFER))
    ]
    assert counts == [10, 8, 14, 11, 6, 11]
    assert opened[2] == 128 * 1024


def test_one_port_serves_both_versions(raw, confirmed):
    confirmed.basic_publish("", "q", b"from 0-9-1")
    raw.attach_receiver("q")
    raw.flow(1)
    assert raw.take().endswith(b"from 0-9-1")


def test_a_core_client_is_closed_with_advice(broker, dial):
    client = dial(broker)
    client.socket.sendall(b"ARTEMIS")
    assert client.input.read() == b""
    wait_until(lambda: "use an AMQP JMS client" in broker.log)


def test_a_header_for_tls_gets_the_one_that_is_supported(broker, dial):
    client = dial(broker)
    client.socket.sendall(b"AMQP\2\1\0\0")
    assert client.input.read() == HEADER


BARE_MESSAGES = {
    "data": section(0x73, ["id", None, None, "subject"]) + section(0x74, {"a": 1}) + data(b"body"),
    "wide data": b"\0\x53\x75\xb0\0\0\0\2hi",
    "named descriptors": encode(Described(symbol("amqp:properties:list"), ["id"]))
    + encode(Described(symbol("amqp:amqp-value:*"), "text")),
    "several sections": data(b"one") + data(b"two"),
    "sequences": section(0x76, [1, 2]) + section(0x76, []),
    "a described value": section(0x77, Described(symbol("mine"), "text")),
    "null and a footer": section(0x77, None) + section(0x78, {symbol("x-sum"): b"123"}),
    "no body": section(0x74, {"only": "this"}),
    # A decimal32, NaN and both infinities.
    "odd numbers": b"\0\x53\x74\xc1\x21\x08\xa1\1d\x74\x22\x50\0\1\xa1\1n\x72\x7f\xc0\0\0"
    + b"\xa1\1p\x72\x7f\x80\0\0\xa1\1m\x72\xff\x80\0\0"
    + data(b""),
}


@pytest.mark.parametrize("name", BARE_MESSAGES)
def test_a_bare_message_is_unchanged_after_a_restart_and_a_death(broker, dial, raw, name):
    bare = BARE_MESSAGES[name]
    front = (
        section(0x70, [True])
        + section(0x71, {symbol("x-hop"): 1})
        + section(0x72, {symbol("x-a"): 1})
    )
    assert raw.put(front + bare).descriptor == ACCEPTED
    broker.kill()
    broker.start()
    client = dial(broker)
    client.open()
    for handle, address in enumerate(["q", "DLQ"], 1):
        if address == "DLQ":
            client.send(DISPOSITION, True, uint(0), None, True, described(REJECTED))
        client.attach_receiver(address, handle)
        client.flow(1, handle=handle)
        annotations, rest = split(without_header(client.take()))
        assert (annotations.value["x-a"], "x-hop" in annotations.value, rest) == (1, False, bare)


@pytest.mark.parametrize("name", BARE_MESSAGES)
def test_each_of_them_reaches_an_0_9_1_consumer(raw, channel, name):
    raw.put(BARE_MESSAGES[name])
    assert channel.basic_get("q")[0] is not None


@pytest.mark.parametrize(
    "payload",
    [
        b"\0\x53\x75\xa0\x09cut",
        data(b"a") + section(0x73, []),
        section(0x77, 1) * 2,
        section(0x75, "text"),
        section(0x74, [1]),
        section(0x73, [None, None, 5]),
        section(0x99, None),
        b"\xa1\1x",
    ],
)
def test_a_malformed_message_is_rejected_and_the_link_goes_on(raw, payload):
    outcome = raw.put(payload)
    assert (outcome.descriptor, condition_of(outcome.value[0])) == (REJECTED, "amqp:decode-error")
    assert raw.put(data(b"fine")).descriptor == ACCEPTED


def test_a_settled_message_that_is_refused_ends_its_link(raw):
    raw.transfer(data(b"x"), settled=True, message_format=7)
    assert condition_of(raw.expect(DETACH)[2]) == "amqp:not-implemented"
    raw.transfer(data(b"on its way"))
    raw.send(DETACH, uint(0), True)
    raw.attach_sender("q")


def test_frames_are_joined_and_an_aborted_delivery_is_dropped(raw):
    whole = data(b"0123456789")
    raw.transfer(whole[:7], more=True)
    raw.transfer(b"", aborted=True)
    for part in (whole[:1], b"", whole[1:9]):
        raw.transfer(part, more=True)
    assert raw.put(whole[9:]).descriptor == ACCEPTED
    raw.attach_receiver("q")
    raw.flow(5, drain=True)
    assert without_header(raw.take()) == whole
    assert raw.expect(FLOW)[4:9] == [1, 5, 0, None, True]


def test_small_frames_wait_for_the_sessions_window(broker, dial, raw):
    whole = data(bytes(range(256)) * 8)
    raw.put(whole)
    client = dial(broker)
    client.open(frame_size=512, window=2)
    client.attach_receiver("q")
    client.flow(1, window=2, drain=True)
    payload = client.read()[2] + client.read()[2]
    assert client.last_size <= 512
    client.send(FLOW, uint(2), uint(0), uint(0), uint(1), None, None, None, None, False, True)
    assert client.expect(FLOW)[2] == 2
    client.send(FLOW, uint(2), uint(100), uint(0), uint(1))
    assert without_header(payload + client.take()) == whole
    assert client.expect(FLOW)[8] is True


def test_credit_counts_what_is_still_on_its_way(raw):
    for _ in range(3):
        raw.put(data(b"x"))
    raw.attach_receiver("q")
    raw.flow(2)
    raw.take(), raw.take()
    raw.flow(2, count=0, echo=True)
    assert raw.expect(FLOW)[5:7] == [2, 0]


def test_a_flow_with_no_credit_in_it_leaves_the_credit(raw):
    raw.attach_receiver("q")
    raw.flow(5)
    raw.send(FLOW, uint(0), uint(9), uint(0), uint(9), uint(1), None, None, None, False, True)
    assert raw.expect(FLOW)[6] == 5


def test_what_waits_for_windows_is_limited(broker, dial, confirmed):
    confirmed.queue_declare("q")
    confirmed.basic_publish("", "q", bytes(15_000_000))
    client = dial(broker)
    client.open()
    browsing = described(0x28, "q", None, None, None, None, None, symbol("copy"))
    for channel in range(1, 7):
        client.send(BEGIN, None, uint(0), uint(1), uint(1), channel=channel)
        client.send(ATTACH, "b", uint(0), True, None, None, browsing, channel=channel)
        client.send(FLOW, *map(uint, (0, 1, 0, 1, 0, 0, 1)), channel=channel)
        assert [client.read()[0] for _ in range(3)] == [BEGIN, ATTACH, TRANSFER]
    assert condition_of(client.expect(DETACH)[2]) == "amqp:resource-limit-exceeded"


def test_delivery_ids_and_counts_wrap(broker, dial):
    client = dial(broker)
    client.open()
    client.attach_sender("q")
    client.sent_count = 2**32 - 1
    assert client.put(data(b"last")).descriptor == ACCEPTED
    client.sent_count = 0
    assert client.put(data(b"first")).descriptor == ACCEPTED


def test_a_range_is_settled_at_once_and_an_unsettled_outcome_is_answered(raw):
    for body in (b"a", b"b", b"c"):
        raw.put(data(body))
    raw.attach_receiver("q")
    raw.flow(3)
    for _ in range(3):
        raw.take()
    raw.send(DISPOSITION, True, uint(0), uint(1), True, described(ACCEPTED))
    raw.send(DISPOSITION, True, uint(0), uint(2**32 - 1), False, described(RELEASED))
    assert raw.expect(DISPOSITION)[:4] == [False, 2, None, True]
    raw.flow(9, count=3, drain=True)
    assert raw.take().endswith(b"c")
    raw.expect(FLOW)


def test_a_lost_connection_counts_against_what_it_held(broker, dial, raw):
    raw.put(data(b"x"))
    for count in range(2):
        client = dial(broker)
        client.open()
        client.attach_receiver("q")
        client.flow(1)
        assert split(client.take())[0].value[3:] == [count == 0, count]
        client.close()


def test_an_idle_client_is_sent_empty_frames(broker, dial):
    client = dial(broker)
    client.open(idle_time=200)
    assert client.input.read(16) == b"\0\0\0\x08\2\0\0\0" * 2


def test_a_deleted_queue_ends_its_receivers(raw, channel):
    raw.attach_receiver("q")
    channel.queue_delete("q")
    assert condition_of(raw.expect(DETACH)[2]) == "amqp:resource-deleted"


def test_an_oversized_message_ends_only_its_link(start_broker, dial):
    client = dial(start_broker(config='limits.message_size = "8KiB"'))
    client.open()
    assert client.attach_sender("q")[0][10] == 8192
    assert condition_of(client.put(data(bytes(8193))).value[0]) == "amqp:link:message-size-exceeded"
    for _ in range(3):
        client.transfer(bytes(100_000), more=True)
    assert condition_of(client.expect(DETACH)[2]) == "amqp:link:message-size-exceeded"
    client.attach_sender("q", handle=5)


@pytest.mark.parametrize(
    ("bad", "condition"),
    [
        (struct.pack(">IBBH", 1 << 20, 2, 0, 0), "amqp:connection:framing-error"),
        (struct.pack(">IBBH", 8, 1, 0, 0), "amqp:connection:framing-error"),
        (struct.pack(">IBBH", 9, 2, 0, 0) + b"\xd0", "amqp:connection:framing-error"),
        (frame(0x99), "amqp:decode-error"),
        (frame(FLOW, "text"), "amqp:decode-error"),
        (frame(OPEN, "again"), "amqp:illegal-state"),
        (frame(END, channel=9), "amqp:illegal-state"),
        (
            frame(BEGIN, None, uint(0), uint(1), uint(1), channel=60_000),
            "amqp:resource-limit-exceeded",
        ),
        (frame(DETACH, uint(7)), "amqp:session:unattached-handle"),
        (frame(ATTACH, "s", uint(0), False), "amqp:session:handle-in-use"),
    ],
)
def test_a_broken_rule_closes_the_connection_with_its_reason(raw, bad, condition):
    raw.socket.sendall(bad)
    assert condition_of(raw.expect(CLOSE)[0]) == condition


def test_a_stopping_broker_says_so(broker, raw):
    broker.stop()
    assert condition_of(raw.expect(CLOSE)[0]) == "amqp:connection:forced"


@pytest.mark.parametrize(("password", "code"), [(b"secret", 0), (b"wrong", 1)])
def test_plain_may_answer_a_challenge(start_broker, dial, password, code):
    client = dial(start_broker("--user", "app:secret"))
    client.socket.sendall(SASL_HEADER)
    assert client.input.read(8) == SASL_HEADER
    assert list(client.expect(0x40)[0]) == ["PLAIN", "ANONYMOUS", "MSSBCBS"]
    client.send(0x41, symbol("PLAIN"), kind=1)
    client.expect(0x42)
    client.send(0x43, b"\0app\0" + password, kind=1)
    assert client.expect(0x44)[0] == code


def test_an_anonymous_client_of_a_broker_with_users_gets_no_link(start_broker, dial):
    client = dial(start_broker("--user", "app:secret"))
    client.open()
    for handle, address in enumerate(["q", "/queues/q", "q/$management", None]):
        assert client.attach_receiver(address, handle)[5] is None
        assert condition_of(client.expect(DETACH)[2]) == "amqp:unauthorized-access"


def test_the_hostname_chooses_a_virtual_host(start_broker, dial):
    broker = start_broker(config='virtual_hosts = ["other"]')
    inside = dial(broker)
    inside.open(hostname="vhost:other")
    inside.attach_sender("q")
    outside = dial(broker)
    outside.open()
    assert outside.attach_receiver("/queues/q")[5] is None
    lost = dial(broker)
    lost.socket.sendall(HEADER + frame(OPEN, "raw", "vhost:nowhere"))
    lost.input.read(8)
    lost.expect(OPEN)
    assert condition_of(lost.expect(CLOSE)[0]) == "amqp:not-found"
