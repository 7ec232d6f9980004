"""AMQP 0-8 and 0-9: their bytes, and the rules that hold there and not on 0-9-1."""

import struct

import pytest
from pika.spec import Basic, Channel, Connection, Exchange, Queue, Tx

from amqp_raw import (
    BODY,
    FRAME_MAX,
    METHOD,
    PROTOCOL_HEADER,
    frame,
    header,
    method,
    publish,
)

V0_8, V0_8_PY_AMQPLIB, V0_9 = b"AMQP\1\1\x08\0", b"AMQP\1\1\x09\1", b"AMQP\1\1\0\x09"
V0_9_1 = PROTOCOL_HEADER
NAMES = {V0_8: "0-8", V0_8_PY_AMQPLIB: "0-8-py-amqplib", V0_9: "0-9", V0_9_1: "0-9-1"}


def on_versions(*versions):
    return pytest.mark.parametrize("version", versions, ids=NAMES.get)


on_every_version = on_versions(V0_8, V0_9, V0_9_1)


def ids(class_id, method_id):
    return struct.pack(">HH", class_id, method_id)


def short(text):
    return bytes([len(text)]) + text.encode()


def payload(request):
    return method(0, request)[7:-1]


def ask(client, request, channel=1):
    """Sends a method's bytes and returns those of the reply, which pika may not know."""
    client.send(frame(METHOD, channel, request))
    return client.read_frame()[7:-1]


def outcome(client, request):
    """What a request closes and with which code, or "ok"."""
    reply = ask(client, payload(request))
    closed = {ids(10, 50): "connection", ids(10, 60): "connection", ids(20, 40): "channel"}
    return f"{closed[reply[:4]]} {int.from_bytes(reply[4:6])}" if reply[:4] in closed else "ok"


def send_to(client, exchange, key, **flags):
    request = Basic.Publish(exchange=exchange, routing_key=key, **flags)
    client.send(method(1, request) + header(1, 1) + frame(BODY, 1, b"x"))


def ready_count(client):
    return client.call(1, Queue.Declare(queue="q", passive=True), Queue.DeclareOk).message_count


@pytest.fixture
def connect(connect_raw_amqp, version):
    """`connect(**client_properties)` has channel 1 open and the queue `q` declared."""

    def open_client(**properties):
        client = connect_raw_amqp()
        client.send(version)
        client.start = client.expect(Connection.Start)
        start_ok = Connection.StartOk(properties, "PLAIN", b"\0guest\0guest")
        client.tune = client.call(0, start_ok, Connection.Tune)
        client.send(method(0, Connection.TuneOk(0, FRAME_MAX, 0)))
        client.call(0, Connection.Open(), Connection.OpenOk)
        client.open_ok = ask(client, payload(Channel.Open()))
        client.call(1, Queue.Declare(queue="q"), Queue.DeclareOk)
        return client

    return open_client


@pytest.fixture
def client(connect):
    return connect()


@on_versions(*NAMES)
def test_handshake_and_close(client, version):
    is_0_8 = version in (V0_8, V0_8_PY_AMQPLIB)
    start = client.start
    assert (start.version_major, start.version_minor) == ((8, 0) if is_0_8 else (0, 9))
    assert ("capabilities" in start.server_properties) == (version == V0_9_1)
    assert client.tune.heartbeat == (60 if version == V0_9_1 else 0)
    assert client.open_ok == ids(20, 11) + (b"" if is_0_8 else bytes(4))
    close = 60 if is_0_8 else 50
    assert ask(client, ids(10, close) + b"\0\xc8" + bytes(5), channel=0) == ids(10, close + 1)


@on_versions(V0_8)
def test_the_broker_closes_with_the_ids_of_0_8(client):
    assert ask(client, payload(Tx.Select()), channel=2)[:6] == ids(10, 60) + (504).to_bytes(2)
    client.send(frame(METHOD, 0, ids(10, 61)))
    assert client.read_frame() is None


def test_0_10_is_told_what_to_speak(connect_raw_amqp):
    client = connect_raw_amqp()
    client.send(b"AMQP\1\1\0\x0a")
    assert client.read_to_end() == V0_9_1


@on_versions(V0_9)
def test_a_client_with_capabilities_means_0_9_1(connect):
    assert outcome(connect(capabilities={}), Queue.Delete(queue="missing")) == "ok"


@on_versions(V0_8)
def test_methods_of_0_9_1_are_taken_on_0_8(client):
    client.call(1, Basic.Consume(queue="q"), Basic.ConsumeOk)
    client.call(1, Queue.Unbind(queue="q", exchange="amq.direct", routing_key=""), Queue.UnbindOk)
    client.call(1, Basic.Recover(requeue=True), Basic.RecoverOk)
    assert ask(client, payload(Connection.Close(200, "", 0, 0)), channel=0) == ids(10, 61)


@on_versions(V0_8)
@pytest.mark.parametrize(("product", "answers"), [("qpid python client", True), ("other", False)])
def test_only_qpid_is_answered_after_recover(connect, product, answers):
    client = connect(product=product)
    client.send(method(1, Basic.RecoverAsync(requeue=True)))
    assert ask(client, payload(Tx.Select())) == (ids(60, 101) if answers else ids(90, 11))


@on_every_version
@pytest.mark.parametrize(
    ("request_bytes", "reply"),
    [
        (payload(Basic.Consume(queue="q"))[:-4], ids(60, 21)),
        (payload(Queue.Unbind(0, "q", "amq.direct", "")) + b"\0", ids(50, 51)),
    ],
    ids=["consume without a table", "OpenAMQ's unbind"],
)
def test_odd_endings(client, version, request_bytes, reply):
    assert ask(client, request_bytes)[:4] == (ids(10, 50) if version == V0_9_1 else reply)


@on_versions(V0_8, V0_9)
def test_exchange_bound(client):
    client.call(1, Queue.Declare(queue="unbound"), Queue.DeclareOk)
    client.call(1, Queue.Bind(queue="q", exchange="amq.direct", routing_key="k"), Queue.BindOk)
    questions_by_code = [
        ("amq.direct", "k", "q"),
        ("missing", "k", "q"),
        ("amq.direct", "k", "missing"),
        ("amq.fanout", "", ""),
        ("amq.direct", "", "unbound"),
        ("amq.direct", "other", ""),
        ("amq.direct", "other", "q"),
    ]
    for code, question in enumerate(questions_by_code):
        reply = ask(client, ids(40, 22) + b"".join(map(short, question)))
        assert reply[:6] == ids(40, 23) + code.to_bytes(2), question


@on_versions(V0_8, V0_9)
def test_amq_regexp(client):
    binding = Queue.Bind(queue="q", exchange="amq.regexp", routing_key=r"^eu-\d+$")
    client.call(1, binding, Queue.BindOk)
    for key, count in [("eu-12", 1), ("us-12", 1), ("eu-", 1), ("eu-3", 2)]:
        send_to(client, "amq.regexp", key)
        assert ready_count(client) == count, key


REQUESTS = {
    "recover in place": (Basic.Recover(requeue=False), "ok", "connection 540"),
    "prefetch size": (Basic.Qos(prefetch_size=50), "ok", "connection 540"),
    "flow": (Channel.Flow(active=False), "ok", "connection 540"),
    "bind to default": (Queue.Bind(0, "q", "", "k"), "ok", "channel 403"),
    "other durability": (Exchange.Declare(0, "amq.direct", "direct"), "ok", "channel 406"),
    "other type": (Exchange.Declare(0, "amq.direct", "topic"), "connection 530", "channel 406"),
    "reserved name": (Exchange.Declare(0, "amq.new", "direct"), "connection 530", "channel 403"),
    "unknown type": (Exchange.Declare(0, "x", "unknown"), "connection 503", "channel 406"),
    "delete missing": (Queue.Delete(queue="missing"), "channel 404", "ok"),
    "passive, no type": (Exchange.Declare(0, "amq.topic", "", passive=True), "ok", "ok"),
}


@on_every_version
@pytest.mark.parametrize("name", REQUESTS)
def test_outcome_by_version(client, version, name):
    request, legacy, modern = REQUESTS[name]
    assert outcome(client, request) == (modern if version == V0_9_1 else legacy)


@on_every_version
def test_no_local(client, version):
    client.call(1, Basic.Consume(queue="q", no_local=True), Basic.ConsumeOk)
    client.send(publish("q", b"own"))
    if version == V0_9_1:
        assert client.read_delivery()[1] == b"own"
    else:
        other = client.call(1, Basic.Consume(queue="q"), Basic.ConsumeOk)
        assert client.read_delivery()[0].consumer_tag == other.consumer_tag


@on_every_version
def test_qos_and_a_consumer_that_exists(client, version):
    client.call(1, Basic.Consume(queue="q"), Basic.ConsumeOk)
    client.call(1, Basic.Qos(prefetch_count=1), Basic.QosOk)
    client.send(publish("q", b"1") + publish("q", b"2"))
    delivered = 2 if version == V0_9_1 else 1
    for _ in range(delivered):
        client.read_delivery()
    assert ready_count(client) == 2 - delivered


@on_every_version
def test_immediate_without_a_consumer(client, version):
    send_to(client, "", "q", immediate=True)
    if version == V0_9_1:
        assert client.expect(Connection.Close).reply_code == 540
    else:
        assert client.expect(Basic.Return).reply_code == 313
        client.read_content()
        assert ready_count(client) == 0


@on_every_version
def test_rollback_of_an_ack(client, version):
    client.send(publish("q", b"1"))
    client.call(1, Tx.Select(), Tx.SelectOk)
    got = client.call(1, Basic.Get(queue="q"), Basic.GetOk)
    client.read_content()
    client.send(method(1, Basic.Ack(got.delivery_tag)))
    client.call(1, Tx.Rollback(), Tx.RollbackOk)
    assert ready_count(client) == (0 if version == V0_9_1 else 1)


@on_every_version
def test_the_owner_declares_again_without_exclusive(client, version):
    client.call(1, Queue.Declare(queue="own", exclusive=True), Queue.DeclareOk)
    expected = "channel 405" if version == V0_9_1 else "ok"
    assert outcome(client, Queue.Declare(queue="own")) == expected


@on_every_version
def test_a_durable_exclusive_queue_after_its_owner(connect, version):
    declare = Queue.Declare(queue="own", durable=True, exclusive=True)
    owner = connect()
    owner.call(1, declare, Queue.DeclareOk)
    owner.send(publish("own", b"1"))
    ask(owner, payload(Connection.Close(200, "", 0, 0)), channel=0)
    kept = connect().call(1, declare, Queue.DeclareOk).message_count
    assert kept == (0 if version == V0_9_1 else 1)
