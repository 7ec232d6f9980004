"""What comes in by any door leaves by any other."""

from contextlib import closing

import pytest

from door_clients import DOORS

HEADERS = {"tenant": "acme", "note": "héllo: a\\b, <c> & 日本", "number": "007"}
MESSAGES = [
    (b"plain", {}),
    ('{"text": "é 日本 🙂 <&>"}\r\n\t'.encode(), HEADERS),
    (bytes(range(256)), HEADERS),
    (b"", HEADERS),
    (b"long text " * 20_000, {}),
    (b"\0\xff" * 100_000, HEADERS),
]


def test_every_listener_is_in_the_matrix(broker):
    # These two carry STOMP and Pulsar again, over WebSocket.
    assert broker.ports.keys() - {"http", "pulsar_http"} == {it.listener for it in DOORS.values()}


@pytest.mark.parametrize("leaving", DOORS)
@pytest.mark.parametrize("entering", DOORS)
def test_bodies_and_headers_cross_from_disk_and_live(broker, entering, leaving):
    sender, receiver = DOORS[entering], DOORS[leaving]
    sent = [(body, headers) for body, headers in MESSAGES if body or sender.sends_empty_bodies]
    keeps_headers = sender.has_headers and receiver.has_headers
    expected = [(body, headers if keeps_headers else {}) for body, headers in sent]

    def send_all():
        with closing(sender(broker)) as client:
            for body, headers in sent:
                client.send(body, headers)

    def take_all(client):
        taken = [client.take() for _ in sent]
        return [(body, {name: got[name] for name in got.keys() & HEADERS}) for body, got in taken]

    send_all()
    broker.kill()
    broker.start()
    with closing(receiver(broker)) as client:
        client.listen()
        assert take_all(client) == expected
        send_all()
        assert take_all(client) == expected

    # Anything left unsettled would come before this, at the latest after a restart.
    with closing(sender(broker)) as client:
        client.send(b"last", {})
    broker.restart()
    with closing(receiver(broker)) as client:
        client.listen()
        assert client.take()[0] == b"last"
