"""Pulsar's listeners and WebSocket over TLS."""

import random

import pulsar
import pytest
import websocket

from broker import PATIENCE_SECONDS
from certificates import client_context, tls_config
from pulsar_clients import Topic, take_one
from stomp_socket import encode

pytest_plugins = ["pulsar_fixtures"]

DOORS = ("pulsar", "pulsar_http", "http")


@pytest.fixture
def broker(start_broker, pems):
    """With no plain listener, a lookup that named one would lead nowhere."""
    off = "".join(f"[listeners.{door}]\nenabled = false\n" for door in DOORS)
    return start_broker(config=off + tls_config(pems, DOORS))


@pytest.mark.parametrize("listener", ["pulsars", "pulsar_https"])
def test_a_lookup_keeps_to_tls(broker, pems, connect_pulsar, listener):
    client = connect_pulsar(broker, listener, tls_trust_certs_file_path=str(pems / "ca.pem"))
    topic, body = Topic(broker, client), random.Random(1).randbytes(1 << 20)
    topic.send([body])
    assert take_one(topic.subscribe()).data() == body


def test_a_client_ca_admits_only_those_it_has_signed(start_broker, pems, connect_pulsar):
    broker = start_broker(config=tls_config(pems, ["pulsar"], client_ca="ca.pem"))
    trust = {"tls_trust_certs_file_path": str(pems / "ca.pem"), "operation_timeout_seconds": 1}
    identity = {
        "tls_certificate_file_path": str(pems / "client.pem"),
        "tls_private_key_file_path": str(pems / "client.key"),
    }
    Topic(broker, connect_pulsar(broker, "pulsars", **trust, **identity)).send([b"in"])
    with pytest.raises((pulsar.ConnectError, pulsar.Timeout)):
        Topic(broker, connect_pulsar(broker, "pulsars", **trust)).producer()


@pytest.mark.parametrize(
    ("listener", "path", "question", "answer"),
    [
        ("https", "/ws", encode("CONNECT"), "CONNECTED"),
        ("pulsar_https", "/ws/v2/producer/persistent/public/default/q", '{"payload": ""}', '"ok"'),
    ],
    ids=["stomp", "pulsar"],
)
def test_websocket_is_served_over_tls(broker, pems, listener, path, question, answer):
    url = "wss://{}:{}{}".format(*broker.address(listener), path)
    client = websocket.create_connection(
        url, PATIENCE_SECONDS, sslopt={"context": client_context(pems)}
    )
    client.send(question)
    assert answer in client.recv()
    client.close()
