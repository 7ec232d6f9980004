"""WebSocket itself, at both listeners that serve it."""

import json
from contextlib import ExitStack, closing
from dataclasses import dataclass

import pytest

from broker import Broker
from stomp_socket import encode
from websocket_socket import ACCEPT, Opcode, WebSocket, frame, head

NORMAL, PROTOCOL_ERROR, BAD_DATA, TOO_BIG = 1000, 1002, 1007, 1009
PAGE = {"Origin": "https://pages.example"}


@dataclass
class Endpoint:
    listener: str
    path: str
    # A first message, which holds a character of several bytes, and a part of its answer.
    question: bytes
    answer: bytes


STOMP = Endpoint(
    "http", "/ws", encode("CONNECT", {"login": "日本", "accept-version": "1.2"}), b"CONNECTED"
)
PULSAR = Endpoint(
    "pulsar_http",
    "/ws/v2/producer/persistent/public/default/orders",
    json.dumps({"payload": "", "context": "日本"}, ensure_ascii=False).encode(),
    b'"ok"',
)


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    config = 'limits.message_size = "64KiB"'
    with closing(Broker(tmp_path_factory.mktemp("websocket"), config=config)) as broker:
        broker.start()
        yield broker


@pytest.fixture(params=[STOMP, PULSAR], ids=["stomp", "pulsar"])
def endpoint(request):
    return request.param


@pytest.fixture
def dial(endpoint):
    """`dial(broker)` returns a `WebSocket` that has sent nothing."""
    with ExitStack() as cleanup:
        yield lambda broker: cleanup.enter_context(
            closing(WebSocket(broker.address(endpoint.listener), endpoint.path))
        )


@pytest.fixture
def client(broker, dial):
    client = dial(broker)
    client.open()
    return client


def is_answered(client, endpoint):
    opcode, payload = client.read()
    return opcode == Opcode.TEXT and endpoint.answer in payload


def test_the_handshake_proves_the_key_and_takes_no_extension(broker, dial):
    headers = dial(broker).open({"Sec-WebSocket-Extensions": "permessage-deflate"})
    assert headers["Sec-WebSocket-Accept"] == ACCEPT
    assert (headers["Upgrade"].lower(), headers["Connection"].lower()) == ("websocket", "upgrade")
    assert "Sec-WebSocket-Extensions" not in headers
    assert "Sec-WebSocket-Protocol" not in headers


def test_the_upgrade_may_be_spelled_as_firefox_does(broker, dial):
    changes = {"Connection": "keep-alive, Upgrade", "Upgrade": "WebSocket"}
    assert dial(broker).shake(changes)[0] == 101


@pytest.mark.parametrize(
    "changes",
    [
        {"Upgrade": None},
        {"Upgrade": "h2c"},
        {"Connection": "keep-alive"},
        {"Sec-WebSocket-Key": None},
        {"Sec-WebSocket-Key": "c2hvcnQ="},
        {"Sec-WebSocket-Version": None},
    ],
    ids=str,
)
def test_a_bad_handshake_is_refused(broker, dial, changes):
    assert dial(broker).shake(changes)[0] in {400, 426}


def test_only_a_get_is_upgraded(broker, dial):
    assert dial(broker).shake({"Content-Length": "0"}, "POST")[0] in {400, 405}


def test_another_version_is_told_which_to_use(broker, dial):
    status, headers = dial(broker).shake({"Sec-WebSocket-Version": "8"})
    assert status in {400, 426}
    assert headers["Sec-WebSocket-Version"] == "13"


@pytest.mark.parametrize(
    "changes",
    [
        PAGE,
        {"Origin": "null"},
        {"Origin": "http://localhost:3000", "Host": "localhost:8080"},
        # A name that its owner has pointed at this machine.
        {"Origin": "http://pages.example:8080", "Host": "pages.example:8080"},
    ],
    ids=str,
)
def test_with_no_user_defined_another_sites_page_is_refused(broker, dial, changes):
    assert dial(broker).shake(changes)[0] == 403


def test_a_page_of_the_brokers_own_is_served(broker, dial):
    client = dial(broker)
    assert client.shake({"Origin": "http://{}:{}".format(*client.address)})[0] == 101


def test_with_a_user_defined_any_page_may_log_in(start_broker, dial):
    client = dial(start_broker("--user", "app:secret"))
    assert client.shake(PAGE | {"Authorization": "Bearer app:secret"})[0] == 101


def test_a_frame_may_follow_the_handshake_at_once(broker, dial, endpoint):
    client = dial(broker)
    assert client.shake(following=frame(Opcode.TEXT, endpoint.question))[0] == 101
    assert is_answered(client, endpoint)


def test_a_frame_may_come_a_byte_at_a_time(client, endpoint, broker, dial):
    other = dial(broker)
    other.open()
    for byte in frame(Opcode.TEXT, endpoint.question):
        client.write(bytes([byte]))
        # By its answer the broker has read the byte.
        other.write(frame(Opcode.PING))
        assert other.read() == (Opcode.PONG, b"")
    assert is_answered(client, endpoint)


def test_fragments_may_be_empty_split_a_character_and_have_pings_between(client, endpoint):
    client.write(frame(Opcode.TEXT, final=False))
    for byte in endpoint.question[:-1]:
        client.write(frame(Opcode.CONTINUATION, bytes([byte]), final=False))
    client.write(frame(Opcode.PING, b"between"))
    assert client.read() == (Opcode.PONG, b"between")
    client.write(frame(Opcode.CONTINUATION, endpoint.question[-1:]))
    assert is_answered(client, endpoint)


@pytest.mark.parametrize("payload", [b"", b"\xff" * 125], ids=len)
def test_a_ping_is_echoed_and_a_pong_ignored(client, payload):
    client.write(frame(Opcode.PONG, b"unasked"), frame(Opcode.PING, payload))
    assert client.read() == (Opcode.PONG, payload)


@pytest.mark.parametrize(
    ("payload", "codes"),
    [(b"", {None, NORMAL}), (b"\x03\xe8bye", {NORMAL}), ((4000).to_bytes(2), {4000, NORMAL})],
    ids=["empty", "normal", "private"],
)
def test_a_close_is_answered_and_nothing_after_it(client, endpoint, payload, codes):
    client.write(frame(Opcode.CLOSE, payload), frame(Opcode.TEXT, endpoint.question))
    assert client.closing_code() in codes


BAD_FRAMES = {
    "unmasked": (frame(Opcode.TEXT, b"{}", masked=False), {PROTOCOL_ERROR}),
    "reserved bit": (frame(Opcode.TEXT, b"{}", reserved=4), {PROTOCOL_ERROR}),
    "unknown data opcode": (frame(3), {PROTOCOL_ERROR}),
    "unknown control opcode": (frame(11), {PROTOCOL_ERROR}),
    "continuation of nothing": (frame(Opcode.CONTINUATION, b"x"), {PROTOCOL_ERROR}),
    "message inside another": (frame(Opcode.TEXT, final=False) * 2, {PROTOCOL_ERROR}),
    "fragmented ping": (frame(Opcode.PING, final=False), {PROTOCOL_ERROR}),
    "long ping": (frame(Opcode.PING, bytes(126)), {PROTOCOL_ERROR}),
    "half a closing code": (frame(Opcode.CLOSE, b"\x03"), {PROTOCOL_ERROR}),
    "reserved closing code": (frame(Opcode.CLOSE, (1005).to_bytes(2)), {PROTOCOL_ERROR}),
    "reason that is not UTF-8": (frame(Opcode.CLOSE, b"\x03\xe8\xff"), {PROTOCOL_ERROR, BAD_DATA}),
    "text that is not UTF-8": (frame(Opcode.TEXT, b"\xed\xa0\x80"), {BAD_DATA}),
    "text that ends in a character": (frame(Opcode.TEXT, b"\xe6\x97"), {BAD_DATA}),
    "length with its top bit set": (head(Opcode.TEXT, 1 << 63), {PROTOCOL_ERROR, TOO_BIG}),
}


@pytest.mark.parametrize(("sent", "codes"), BAD_FRAMES.values(), ids=BAD_FRAMES.keys())
def test_a_bad_frame_closes_with_its_code(client, sent, codes):
    client.write(sent)
    assert client.closing_code() in codes


FRAGMENT = frame(Opcode.CONTINUATION, b"x" * 1024, final=False)


@pytest.mark.parametrize(
    ("start", "more"),
    [(head(Opcode.TEXT, 1 << 40), FRAGMENT[-1024:]), (frame(Opcode.TEXT, final=False), FRAGMENT)],
    ids=["one frame", "fragments"],
)
def test_a_message_without_end_is_cut_off(client, endpoint, start, more):
    client.write(start, more * 2048)
    opcode, payload = client.read()
    # STOMP's own limit on a frame may be met first.
    if endpoint is STOMP and payload.startswith(b"ERROR\n"):
        assert client.closing_code() == NORMAL
    else:
        assert (opcode, int.from_bytes(payload[:2])) == (Opcode.CLOSE, TOO_BIG)


def test_a_socket_that_never_shakes_hands_is_closed(start_broker, dial):
    client = dial(start_broker(config='limits.handshake_time = "100ms"'))
    client.write(b"GET /ws HTTP/1.1\r\n")
    assert not client.stream.read().startswith(b"HTTP/1.1 101")
