"""Each door over TLS, with certificates that are made for the run."""

import random
import socket
import ssl

import pika
import pytest

from broker import PATIENCE_SECONDS, BrokerExitedError, wait_until
from certificates import client_context, tls_config
from logins import amqp_login, stomp_login
from sqs_clients import Boto3
from stomp_socket import encode


def amqps_login(broker, context):
    return amqp_login(broker, listener="amqps", ssl_options=pika.SSLOptions(context, broker.host))


def stomps_socket(broker, context):
    plain = socket.create_connection(broker.address("stomps"), PATIENCE_SECONDS)
    return context.wrap_socket(plain, server_hostname=broker.host, suppress_ragged_eofs=False)


def read_to_end(client):
    return b"".join(iter(lambda: client.recv(1 << 16), b""))


def read_until(client, end):
    """Requires: at most a few bytes follow `end`."""
    received = bytearray()
    while end not in received[-len(end) - 16 :]:
        chunk = client.recv(1 << 16)
        assert chunk, "the broker closed the connection"
        received += chunk
    return received


@pytest.fixture
def broker(start_broker, pems):
    return start_broker(config=tls_config(pems))


@pytest.mark.parametrize("size", [0, 16 * 1024 + 1, 12 * 1024 * 1024])
def test_a_message_crosses_from_amqps_to_stomps_and_back(broker, pems, size):
    body = random.Random(size).randbytes(size)
    with (
        amqps_login(broker, client_context(pems)) as connection,
        stomp_login(broker, authority=pems / "ca.pem") as session,
    ):
        channel = connection.channel()
        channel.confirm_delivery()
        channel.queue_declare("there")
        channel.basic_publish("", "there", body)
        assert session.receive_from("there") == body
        session.send("back", body[::-1])
        assert channel.basic_get("back")[2] == body[::-1]
    assert "TLS with" not in broker.log


def test_a_door_is_served_both_ways_unless_the_plain_one_is_turned_off(start_broker, pems):
    broker = start_broker(config=tls_config(pems) + "[listeners.stomp]\nenabled = false")
    assert {"amqp", "amqps", "stomps"} <= broker.ports.keys()
    assert "stomp" not in broker.ports
    assert f"amqps://127.0.0.1:{broker.ports['amqps']}" in broker.log


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_input_that_openssl_has_buffered_is_read_although_the_socket_is_quiet(
    broker, pems, version
):
    context = client_context(pems)
    context.maximum_version = version
    headers = {"destination": "/topic/none"}
    with stomps_socket(broker, context) as client:
        # This grows the kernel's buffers, so that they can hold all of what follows.
        client.sendall(encode("CONNECT") + encode("SEND", headers, b"x" * (8 << 20)))
        client.sendall(encode("SEND", {**headers, "receipt": "grown"}))
        read_until(client, b"grown")
        # The broker reads 256 KiB in a turn, which here ends inside the last TLS record.
        head = encode("SEND", {**headers, "receipt": "all"})[:-1]
        with broker.paused():
            client.sendall(head)
            client.sendall(b"x" * (256 * 1024 - 1) + b"\0")
        read_until(client, b"receipt-id:all")
        client.sendall(encode("DISCONNECT", {"receipt": "bye"}))
        assert b"receipt-id:bye" in read_to_end(client)


def test_a_reader_that_falls_behind_gets_every_byte(broker, pems, stomp_client):
    bodies = [f"<{number}>".encode() * 9000 for number in range(400)]
    with stomps_socket(broker, client_context(pems)) as client:
        client.sendall(encode("CONNECT") + encode("SUBSCRIBE", {"destination": "orders"}))
        # The output grows, and so moves, while a write is blocked.
        stomp_client().send("orders", *bodies)
        received = read_until(client, bodies[-1] + b"\0")
    assert [frame.partition(b"\n\n")[2] for frame in received.split(b"\0")[1:-1]] == bodies


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
def test_tls_1_1_is_refused(broker, pems):
    context = client_context(pems)
    context.set_ciphers("DEFAULT:@SECLEVEL=0")
    context.minimum_version = context.maximum_version = ssl.TLSVersion.TLSv1_1
    with pytest.raises(ssl.SSLError, match="ALERT_PROTOCOL_VERSION"):
        stomps_socket(broker, context)


def test_a_plain_client_at_a_tls_port_is_closed_and_logged(broker, pems):
    with pytest.raises(pika.exceptions.AMQPConnectionError):
        amqp_login(broker, listener="amqps")
    assert "TLS with 127.0.0.1:" in broker.log
    amqps_login(broker, client_context(pems)).close()


def test_a_client_ca_admits_only_those_it_has_signed(start_broker, pems):
    broker = start_broker(config=tls_config(pems, client_ca="ca.pem"))
    amqps_login(broker, client_context(pems, "client")).close()
    for identity, alert in [(None, "CERTIFICATE_REQUIRED"), ("stranger", "UNKNOWN_CA")]:
        with (
            stomps_socket(broker, client_context(pems, identity)) as client,
            pytest.raises(ssl.SSLError, match=alert),
        ):
            client.recv(1)


@pytest.mark.parametrize("sent", [b"", b"\x16\x03\x01\x02\x00\x01"])
def test_the_handshake_limit_covers_the_tls_handshake(start_broker, pems, sent):
    broker = start_broker(config='limits.handshake_time = "200ms"\n' + tls_config(pems))
    with socket.create_connection(broker.address("amqps"), PATIENCE_SECONDS) as client:
        client.sendall(sent)
        assert read_to_end(client) == b""
    assert "its handshake took too long" in broker.log


def test_a_stop_does_not_wait_for_an_unfinished_handshake(start_broker, pems):
    broker = start_broker(config='log_level = "debug"\n' + tls_config(pems))
    with socket.create_connection(broker.address("stomps"), PATIENCE_SECONDS) as client:
        wait_until(lambda: "connected" in broker.log)
        broker.stop()
        assert read_to_end(client) == b""


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"certificate": "absent.pem"}, r"cannot read the certificate \S+absent.pem: No such file"),
        ({"key": "absent.key"}, r"cannot read the key \S+absent.key: No such file"),
        ({"client_ca": "absent.pem"}, r"cannot read the client_ca \S+absent.pem: No such file"),
        ({"certificate": "broker.key"}, "broker.key .* must be a certificate in PEM form"),
        ({"key": "broker.pem"}, "broker.pem .* must be a private key in PEM form"),
        ({"key": "locked.key"}, "locked.key .* with no passphrase"),
        ({"key": "client.key"}, "client.key does not belong to the certificate"),
        ({"client_ca": "ca.key"}, "ca.key .* must be one or more certificates"),
    ],
)
def test_a_bad_file_stops_the_start_and_is_named(start_broker, tmp_path, pems, files, complaint):
    with pytest.raises(BrokerExitedError, match=f"listeners.amqp.tls: .*{complaint}") as exit:
        start_broker(config=tls_config(pems, **files))
    assert exit.value.status == 1
    assert not list(tmp_path.glob("*/data"))


def test_sqs_gives_queue_urls_that_keep_to_https(broker, pems):
    endpoint = "https://{}:{}".format(*broker.address("sqss"))
    queue = Boto3(endpoint, verify=str(pems / "ca.pem")).queue()
    queue.send("secret")
    assert queue.url.startswith(endpoint)
    assert queue.bodies() == ["secret"]
