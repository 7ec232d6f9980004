"""Clients of a broker that does not own their virtual host."""

import json
import random
import socket
import ssl
import uuid
from contextlib import closing, suppress
from http.client import HTTPConnection

import pika
import pytest
from pika.spec import Basic, Queue

from amqp_raw import RawClient, publish
from broker import PATIENCE_SECONDS, run_koine, wait_until
from certificates import client_context
from cluster import running_cluster
from door_clients import DOORS
from logins import amqp_login
from pulsar_clients import Topic, open_client
from pulsar_websocket import JsonSocket, payloads
from sdk_brokers import DOORS as TRANSPORTS
from sqs_clients import Boto3, endpoint_of
from stomp_socket import encode
from websocket_socket import Opcode, WebSocket, frame

pytest_plugins = ["cluster_fixtures"]

MIB = 1 << 20
# With two brokers, the two hosts have different owners.
USERS = """
virtual_hosts = ["shop"]
listeners.bmq.user = "clerk"

[users.admin]
password = "admin-secret"
full_rights = true

[users.clerk]
password = "clerk-secret"
access_keys.clerk = "clerk-secret"
default_host = "shop"
permissions.shop = { configure = ".*", write = ".*", read = ".*" }
"""
ON_THE_WIRE = [it for it in TRANSPORTS if it not in ("memory", "redis-zset")]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, journal_server, pems):
    with running_cluster(
        tmp_path_factory.mktemp("open"), journal_server, "ab", pems=pems
    ) as running:
        yield running


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, journal_server, pems):
    options = {"login": "admin:admin-secret", "pems": pems}
    with running_cluster(
        tmp_path_factory.mktemp("users"), journal_server, "ab", USERS, **options
    ) as it:
        yield it


@pytest.fixture
def name():
    return f"q{uuid.uuid4().hex[:12]}"


def text_of_size(size):
    return random.Random(size).randbytes(size // 2).hex().encode()


@pytest.mark.parametrize("door", DOORS)
def test_each_door_leads_to_the_owner(cluster, name, door):
    bodies = [b"small", text_of_size(200_000)]
    with closing(DOORS[door](cluster.relay(), name)) as client:
        for body in bodies:
            client.send(body, {})
        assert cluster.api(cluster.owner()).queue(name)["counts"]["published"] == len(bodies)
    with closing(DOORS[door](cluster.relay(), name)) as client:
        client.listen()
        assert [client.take()[0] for _ in bodies] == bodies


def job_url(broker, transport, login, authority=None):
    listener, template = TRANSPORTS[transport]
    at = "{}:{}".format(*broker.address(listener + "s" * bool(authority)))
    url = template.format(at=at, login=f"{login}@")
    if transport in ("amqp", "stomp"):
        url = url.rstrip("/") + "/shop"
    if authority:
        url = url.replace("http://", "https://") + f"{'&' if '?' in url else '?'}cacert={authority}"
    return url


@pytest.mark.parametrize("is_secure", [False, True], ids=["plain", "tls"])
@pytest.mark.parametrize("transport", ON_THE_WIRE)
def test_a_login_leads_to_the_owner_of_its_own_host(guarded, pems, name, transport, is_secure):
    relay = guarded.relay("shop")
    assert relay is guarded.owner("/")
    Boto3(endpoint_of(relay), ("clerk", "clerk-secret")).queue(name)
    url = job_url(relay, transport, "clerk:clerk-secret", is_secure and pems / "ca.pem")

    sent = run_koine("send", url, "--queue", name, "hello", cwd=relay.directory)
    assert sent.returncode == 0, sent.stderr
    assert guarded.api(guarded.owner("shop")).bodies(name, vhost="shop") == ["hello"]
    assert name not in guarded.api(relay).queues()
    received = run_koine("receive", url, "--queue", name, "--count=1", cwd=relay.directory)
    assert received.stdout == "hello\n", received.stderr


def test_blazingmq_goes_to_the_host_of_its_listeners_user(guarded, name):
    with closing(DOORS["BlazingMq"](guarded.relay("shop"), name)) as client:
        client.send(b"hello", {})
    assert guarded.api(guarded.relay("shop")).bodies(name, vhost="shop") == ["hello"]


@pytest.mark.parametrize("host", ["/", "shop"])
def test_a_relay_checks_passwords_and_rights(guarded, host):
    relay = guarded.relay(host)
    with pytest.raises(pika.exceptions.ProbableAuthenticationError):
        amqp_login(relay, "clerk", "wrong", host)
    with pytest.raises(pika.exceptions.ProbableAccessDeniedError):
        amqp_login(relay, "clerk", "clerk-secret", "/")
    with pytest.raises(pika.exceptions.ProbableAccessDeniedError):
        amqp_login(relay, "admin", "admin-secret", "no such host")


def test_one_http_connection_reaches_hosts_with_different_owners(guarded):
    with closing(HTTPConnection(*guarded.owner().address("http"), PATIENCE_SECONDS)) as connection:
        for host in ("/", "shop", "/", "shop"):
            headers = guarded.api(guarded.owner()).headers
            connection.request("GET", f"/api/v1/overview?vhost={host}", headers=headers)
            assert json.load(connection.getresponse())["vhost"] == host


def test_a_client_that_has_sent_all_still_gets_its_answers(cluster, name):
    with socket.create_connection(cluster.relay().address("redis"), PATIENCE_SECONDS) as client:
        client.sendall(f"RPUSH {name} a\r\nRPUSH {name} b\r\n".encode())
        client.shutdown(socket.SHUT_WR)
        with client.makefile("rb") as answers:
            assert answers.read() == b":1\r\n:2\r\n"


def test_a_hosts_connections_are_listed_at_any_broker(cluster):
    with amqp_login(cluster.owner()):
        assert cluster.api(cluster.relay()).get("/api/vhosts/%2F/connections")


def test_a_hosts_definitions_are_imported_and_exported_at_any_broker(guarded, name):
    policy = {"name": name, "pattern": f"^{name}$", "definition": {"max-length": 1}}
    file = {"queues": [{"name": name, "durable": True}], "policies": [policy]}
    guarded.api(guarded.owner("shop")).call("POST", "/api/definitions/shop", file)
    api = guarded.api(guarded.relay("shop"))
    exported = api.get("/api/definitions/shop")
    assert all(name in [it["name"] for it in exported[part]] for part in file)
    assert "served by another broker" in api.ask("GET", "/api/definitions")[1]["reason"]


def test_stomp_over_websocket(cluster, name):
    with closing(WebSocket(cluster.relay().address("http"), "/ws")) as client:
        client.open()
        for command, headers, body in (
            ("CONNECT", {"accept-version": "1.2"}, b""),
            ("SEND", {"destination": name}, b"hello"),
            ("SUBSCRIBE", {"destination": name, "id": "s"}, b""),
        ):
            client.write(frame(Opcode.TEXT, encode(command, headers, body)))
        assert client.read()[1].startswith(b"CONNECTED\n")
        assert client.read()[1].endswith(b"\n\nhello\0")
        assert cluster.api(cluster.owner()).queue(name)["consumers"] == 1


def test_pulsars_lookup_admin_and_websocket_over_http(cluster, name):
    relay = cluster.relay()
    with closing(open_client(relay, "pulsar_http")) as client:
        topic = Topic(relay, client, name)
        with closing(JsonSocket(topic, "consumer")) as consumer:
            topic.send([b"binary"])
            with closing(JsonSocket(topic, "producer")) as producer:
                producer.send(b"json")
            assert payloads(consumer.take(2)) == [b"binary", b"json"]
        assert topic.admin("GET", "/stats")["msgInCounter"] == 2


def test_the_largest_message_passes_over_tls(cluster, pems, name):
    secure = pika.SSLOptions(client_context(pems), cluster.relay().host)
    body = random.Random(1).randbytes(16 * MIB)
    with amqp_login(cluster.relay(), listener="amqps", ssl_options=secure) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        channel.queue_declare(name, durable=True)
        channel.basic_publish("", name, body)
        assert channel.basic_get(name, auto_ack=True)[2] == body


def test_a_reader_that_stalls_holds_messages_at_the_owner(cluster, name):
    relay, count, filler = cluster.relay(), 1024, bytes(64 * 1024)
    with (
        closing(RawClient(relay.address("amqp"))) as reader,
        closing(RawClient(relay.address("amqp"))) as publisher,
    ):
        reader.open().call(1, Queue.Declare(queue=name, durable=True), Queue.DeclareOk)
        reader.call(1, Basic.Consume(queue=name, no_ack=True), Basic.ConsumeOk)
        publisher.open(confirms=True)
        for number in range(count):
            publisher.send(publish(name, number.to_bytes(4) + filler))
        publisher.read_confirms(count)

        api = cluster.api(relay)
        wait_until(lambda: "not_reading" in [it["cause"] for it in api.why(name)])
        assert api.queue(name)["ready"] > count / 3
        for number in range(count):
            assert reader.read_delivery()[1] == number.to_bytes(4) + filler


def test_why_names_the_clients_own_address(cluster, name, stomp_socket):
    client = stomp_socket(cluster.relay())
    client.connect()
    client.send(name, b"held", b"waiting")
    client.subscribe(name, {"ack": "client", "prefetch-count": 1})
    client.take()
    for broker in cluster.brokers:
        consumer = cluster.api(broker).why(name)[0]["consumer"]
        assert consumer["client"]["address"] == "{}:{}".format(*client.socket.getsockname())


def test_a_client_that_vanishes_gives_its_messages_back(cluster, name, stomp_socket):
    client = stomp_socket(cluster.relay())
    client.connect()
    client.send(name, b"held")
    client.subscribe(name, {"ack": "client"})
    client.take()
    client.close()
    cluster.api(cluster.owner()).wait_for(name, ready=1, consumers=0)


@pytest.mark.parametrize(
    "greeting",
    [b"AMQP\0\0\x09\x01", b"GET /api/v1/cluster HTTP/1.1\r\n\r\n", b"\xff" * 64, bytes(64)],
    ids=["amqp", "http", "ones", "zeros"],
)
def test_the_cluster_listener_closes_on_a_stranger(guarded, greeting):
    owners = guarded.settle()
    address = guarded.owner().cluster_address
    with socket.create_connection(address, PATIENCE_SECONDS) as client, suppress(ConnectionError):
        client.sendall(greeting + b"\n" * 100_000)
        assert len(client.makefile("rb").read()) < 100
    assert guarded.settle() == owners


def test_the_cluster_listener_refuses_tls_without_the_secret(guarded, pems):
    context = client_context(pems, "client")
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    address = guarded.owner().cluster_address
    with socket.create_connection(address, PATIENCE_SECONDS) as client, pytest.raises(ssl.SSLError):
        context.wrap_socket(client)
