"""STOMP over WebSocket, at `/ws` on `http`."""

from contextlib import ExitStack, closing

import pytest

from node_scenarios import run_node, scenarios_of
from stomp_socket import encode
from websocket_socket import Opcode, WebSocket, frame

CONNECT = encode("CONNECT", {"accept-version": "1.2"})
SUBSCRIBE = encode("SUBSCRIBE", {"destination": "orders", "id": "s", "ack": "client"})


def send(body, **headers):
    return encode("SEND", {"destination": "orders", "content-length": len(body), **headers}, body)


@pytest.fixture
def dial():
    """`dial(broker, path)` returns a `WebSocket` that has sent nothing."""
    with ExitStack() as cleanup:
        yield lambda broker, path="/ws": cleanup.enter_context(
            closing(WebSocket(broker.address("http"), path))
        )


def first_answer(client, connect):
    client.open()
    client.write(frame(Opcode.TEXT, connect))
    return client.read()[1]


@pytest.fixture
def client(broker, dial):
    client = dial(broker)
    assert first_answer(client, CONNECT).startswith(b"CONNECTED\n")
    return client


@pytest.mark.parametrize("scenario", scenarios_of("stompjs_scenarios.js"))
def test_with_stompjs(broker, scenario):
    run_node("stompjs_scenarios.js", scenario, "ws://{}:{}/ws".format(*broker.address("http")))


def test_the_highest_subprotocol_in_common_is_chosen(broker, dial):
    for offered, chosen in [
        ("v10.stomp", "v10.stomp"),
        ("mqtt,v11.stomp", "v11.stomp"),
        ("v12.stomp, v11.stomp, v10.stomp", "v12.stomp"),
        ("v10.stomp, v11.stomp, v12.stomp", "v12.stomp"),
    ]:
        headers = dial(broker).open({"Sec-WebSocket-Protocol": offered})
        assert headers["Sec-WebSocket-Protocol"] == chosen
    assert (
        dial(broker).shake({"Sec-WebSocket-Protocol": "mqtt"})[1]["Sec-WebSocket-Protocol"] is None
    )


def test_only_its_path_is_upgraded(broker, dial):
    assert dial(broker, "/ws?cache=1").shake()[0] == 101
    assert dial(broker, "/wsx").shake()[0] == 404


def test_messages_need_not_follow_the_frames(client, stomp_client):
    stream = send(b"one") + b"\n" + send(b"\0\xff") + send(b"three", receipt="all")
    parts = [stream[:-30], b"", stream[-30:-1], stream[-1:]]
    client.write(*(frame(Opcode.BINARY, part) for part in parts))
    assert b"receipt-id:all" in client.read()[1]
    assert stomp_client().drain("orders") == [b"one", b"\0\xff", b"three"]


def test_each_frame_is_one_message_and_text_only_if_it_is_utf_8(client, stomp_client):
    """A browser closes at text that is not, and older clients cannot join or split messages."""
    bodies = [b"plain", b"\xff\xfe", "é".encode() * 100_000, b""]
    stomp_client().send("orders", *bodies)
    client.write(frame(Opcode.TEXT, SUBSCRIBE))
    for body in bodies:
        opcode, payload = client.read()
        assert opcode == (Opcode.BINARY if body == b"\xff\xfe" else Opcode.TEXT)
        assert payload.startswith(b"MESSAGE\n")
        assert payload.partition(b"\n\n")[2] == body + b"\0"


def test_a_reader_that_falls_behind_gets_every_message(client, stomp_client):
    bodies = [f"<{number}>".encode() * 20_000 for number in range(100)]
    client.write(frame(Opcode.TEXT, encode("SUBSCRIBE", {"destination": "orders", "id": "s"})))
    stomp_client().send("orders", *bodies)
    assert [client.read()[1].partition(b"\n\n")[2][:-1] for _ in bodies] == bodies


def test_a_receipt_means_that_the_message_is_on_disk(broker, client, stomp_client):
    client.write(frame(Opcode.TEXT, send(b"kept", receipt="1")))
    assert client.read()[1].startswith(b"RECEIPT\n")
    broker.kill()
    broker.start()
    assert stomp_client().drain("orders") == [b"kept"]


def test_what_precedes_a_close_is_carried_out(client, stomp_client):
    client.write(frame(Opcode.TEXT, send(b"last")), frame(Opcode.CLOSE, (1000).to_bytes(2)))
    assert client.closing_code() == 1000
    assert stomp_client().drain("orders") == [b"last"]


def test_a_disconnect_is_confirmed_and_then_closed(client):
    client.write(frame(Opcode.TEXT, encode("DISCONNECT", {"receipt": "bye"})))
    assert b"receipt-id:bye" in client.read()[1]
    assert client.closing_code() == 1000


def test_a_silent_client_is_dropped_and_its_messages_return(broker, dial, stomp_client):
    other = stomp_client()
    other.send("orders", b"job")
    silent = dial(broker)
    first_answer(silent, encode("CONNECT", {"accept-version": "1.2", "heart-beat": "500,0"}))
    silent.write(frame(Opcode.TEXT, SUBSCRIBE))
    assert silent.read()[1].endswith(b"job\0")
    other.subscribe("orders")
    assert other.take().body == b"job"


def test_the_login_is_that_of_the_connect_frame(start_broker, dial):
    broker = start_broker("--user", "app:secret")
    for passcode, command in [("secret", b"CONNECTED\n"), ("wrong", b"ERROR\n")]:
        connect = encode("CONNECT", {"login": "app", "passcode": passcode})
        assert first_answer(dial(broker), connect).startswith(command)


def test_the_handshake_limit_runs_until_the_login(start_broker, dial):
    client = dial(start_broker(config='limits.handshake_time = "300ms"'))
    client.open()
    assert not any(payload.startswith(b"CONNECTED") for _, payload in iter(client.read, None))
