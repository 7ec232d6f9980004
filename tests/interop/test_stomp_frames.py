"""The STOMP handshake, and frames that are odd, wrong or too large."""

import contextlib
import time

import pytest

from stomp_socket import encode

MIB = 1024 * 1024


@pytest.mark.parametrize(
    ("command", "headers", "version"),
    [
        ("CONNECT", {}, "1.0"),
        ("CONNECT", {"accept-version": "1.0,1.1,2.0"}, "1.1"),
        ("STOMP", {"accept-version": "1.2,1.1", "host": "broker.example"}, "1.2"),
        ("CONNECT", {"accept-version": "1.2", "host": "/"}, "1.2"),
    ],
)
def test_the_highest_common_version_is_chosen(broker, stomp_socket, command, headers, version):
    client = stomp_socket(broker)
    client.write(command, headers)
    connected = client.read()
    assert (connected.command, connected["version"]) == ("CONNECTED", version)


@pytest.mark.parametrize(
    ("command", "headers", "reason"),
    [
        ("CONNECT", {"accept-version": "2.0"}, "supported versions"),
        ("CONNECT", {"host": "/missing"}, "no virtual host '/missing'"),
        ("CONNECT", {"heart-beat": "1000"}, "heart-beat"),
        ("SEND", {"destination": "q"}, "first frame"),
    ],
)
def test_a_bad_handshake_is_refused(broker, stomp_socket, command, headers, reason):
    client = stomp_socket(broker)
    client.write(command, headers)
    error = client.error()
    assert reason in error["message"]
    assert error["version"] == "1.0,1.1,1.2"


def test_credentials_and_user_id_are_checked(start_broker, stomp_socket):
    broker = start_broker("--user", "ann:secret")
    for wrong in ({}, {"login": "ann", "passcode": "guess"}):
        assert "access refused" in stomp_socket(broker).refusal("CONNECT", wrong)

    client = stomp_socket(broker)
    client.connect({"login": "ann", "passcode": "secret"})
    client.send("q", b"mine", headers={"user-id": "ann"})
    assert "user-id" in client.refusal("SEND", {"destination": "q", "user-id": "bob"})


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        (b"PUBLISH\n\n\0", "unknown command"),
        (b"SEND\ndestination\n\n\0", "colon"),
        (b"SEND\ndestination:q\0", "NUL"),
        (b"SEND\ndestination:\\q\n\n\0", "escape"),
        (b"SEND\ndestination:q\ncontent-length:x\n\n\0", "content-length"),
        (b"SEND\ndestination:q\ncontent-length:1\n\nab\0", "no NUL"),
        (b"SEND\ndestination:q\ncontent-length:%d\n\n" % (16 * MIB + 1), "too large"),
        (b"SEND\ndestination:q\n\n" + b"x" * (16 * MIB + 1), "too large"),
        (b"SEND\n" + b"h:v\n" * 257 + b"\n\0", "more than 256 headers"),
        (b"SEND\nh:" + b"v" * 65536, "headers exceed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "frame",
)
def test_a_malformed_frame_ends_only_its_own_connection(stomp_client, sent, reason):
    bystander, client = stomp_client(), stomp_client()
    client.socket.sendall(sent)
    assert reason in client.error()["message"]
    assert bystander.drain("q") == []


@pytest.mark.parametrize(
    ("command", "headers", "reason"),
    [
        ("CONNECT", {}, "already connected"),
        ("SEND", {}, "missing header 'destination'"),
        ("SEND", {"destination": "q", "transaction": "t"}, "'t' is not open"),
        ("SEND", {"destination": "q", "AMQ_SCHEDULED_REPEAT": "5"}, "not supported"),
        ("SUBSCRIBE", {"destination": "q", "id": "s", "x-stream-filter": "a"}, "not supported"),
        ("SUBSCRIBE", {"destination": "q"}, "missing header 'id'"),
        ("SUBSCRIBE", {"destination": "q", "id": "s", "ack": "never"}, "'ack'"),
        ("SUBSCRIBE", {"destination": "q", "id": "s", "prefetch-count": "-1"}, "prefetch-count"),
        ("SUBSCRIBE", {"destination": "q", "id": "s", "selector": "a = "}, "at offset 4"),
        ("UNSUBSCRIBE", {}, "missing header 'id'"),
        ("UNSUBSCRIBE", {"id": "s"}, "no subscription 's'"),
        ("ACK", {}, "missing header 'id'"),
        ("NACK", {"id": "1.1.other"}, "no message"),
        ("BEGIN", {}, "missing header 'transaction'"),
        ("COMMIT", {"transaction": "t"}, "'t' is not open"),
        ("ABORT", {"transaction": "t"}, "'t' is not open"),
    ],
)
def test_a_frame_that_cannot_be_obeyed_is_refused(stomp_client, command, headers, reason):
    assert reason in stomp_client().refusal(command, headers)


def test_nothing_after_an_error_is_obeyed(stomp_client):
    client = stomp_client()
    client.socket.sendall(encode("ABORT") + encode("SEND", {"destination": "q"}, b"late"))
    client.error()
    assert stomp_client().drain("q") == []


@pytest.mark.parametrize(
    ("command", "header", "limit"), [("BEGIN", "transaction", 1000), ("SUBSCRIBE", "id", 10_000)]
)
def test_what_a_connection_holds_is_limited(stomp_client, command, header, limit):
    client = stomp_client()
    frames = (encode(command, {header: n, "destination": "q"}) for n in range(limit))
    client.socket.sendall(b"".join(frames))
    assert f"may have {limit} " in client.refusal(command, {header: "last", "destination": "q"})


def test_the_largest_body_arrives_whole(stomp_client):
    client = stomp_client()
    body = bytes(range(256)) * (16 * MIB // 256)
    client.send("q", body, headers={"content-length": len(body)})
    client.subscribe("q")
    assert client.take().body == body


def test_no_newline_follows_a_frame_and_disconnect_closes(stomp_client):
    client = stomp_client()
    client.socket.sendall(b"\r\n\nBEGIN\r\ntransaction:t\r\nreceipt:a\r\n\r\n\0\n")
    client.write("DISCONNECT", {"receipt": "b"})
    assert client.stream.read() == b"RECEIPT\nreceipt-id:a\n\n\0RECEIPT\nreceipt-id:b\n\n\0"


def test_headers_keep_their_order_and_cannot_shadow_the_brokers(stomp_client):
    client = stomp_client()
    own = ["z: 1", "a\\cb:x\\ny", "z:2", "priority:07"]
    forged = [f"{name}:forged" for name in ("subscription", "message-id", "ack", "redelivered")]
    lines = "\n".join(["destination:q", *forged, *own, "destination:other"])
    client.socket.sendall(f"SEND\n{lines}\n\ntext\0".encode())
    client.subscribe("q", {"ack": "client"})
    message = client.take()
    assert message.lines[-len(own) :] == own
    assert not [line for line in message.lines if "forged" in line]
    assert message["destination"] == "q"
    assert not message.values("content-length")


def test_a_header_that_1_0_cannot_carry_is_left_out(stomp_client):
    stomp_client().send("q", b"body", headers={"a": "x\\nack\\cforged", "b": "c\\cd"})
    old = stomp_client({"accept-version": "1.0"})
    old.subscribe("q")
    message = old.take()
    assert (message.values("a"), message.values("ack"), message["b"]) == ([], [], "c:d")


def test_the_broker_sends_heart_beats(broker, stomp_socket):
    client = stomp_socket(broker)
    assert client.connect({"heart-beat": "0,100"})["heart-beat"] == "500,0"
    assert client.stream.read(3) == b"\n\n\n"


def test_only_a_client_that_stops_beating_is_dropped(stomp_client):
    beating = stomp_client({"heart-beat": "1000,500"})
    started = time.monotonic()
    silent = stomp_client({"heart-beat": "1000,0"})
    # Each of the broker's beats is answered, for longer than silence is allowed.
    while time.monotonic() < started + 3:
        assert beating.stream.read(1) == b"\n"
        beating.socket.sendall(b"\n")
    assert silent.read() is None
    assert beating.drain("q") == []


def test_a_consumer_that_stops_reading_costs_bounded_memory(broker, stomp_client):
    consumer, producer = stomp_client(), stomp_client()
    consumer.subscribe("q")
    body, count = b"x" * (MIB // 4), 1024
    producer.send("q", *[body] * count, headers={"content-length": len(body)})
    assert broker.rss < len(body) * count / 2
    assert all(consumer.take().body == body for _ in range(count))


def test_a_client_that_ignores_its_receipts_is_made_to_wait(stomp_client):
    client = stomp_client()
    frame = encode("SEND", {"destination": "/topic/unread", "receipt": "r" * 32768})
    client.socket.settimeout(1)
    sent_size = 0
    with contextlib.suppress(TimeoutError):
        while sent_size < 256 * MIB:
            client.socket.sendall(frame)
            sent_size += len(frame)
    assert sent_size < 128 * MIB
    assert stomp_client().drain("q") == []


def test_a_stopping_broker_says_so(broker, stomp_client):
    client = stomp_client()
    broker.stop()
    assert "shutting down" in client.error()["message"]
