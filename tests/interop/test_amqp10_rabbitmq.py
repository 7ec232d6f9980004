"""RabbitMQ 4's addresses and management, and its conversions to and from 0-9-1."""

import datetime
import uuid
from contextlib import closing

import pika
import proton
import pytest
from proton import Data, Delivery, symbol, ulong

from amqp10_proton import Peer, RefusedError, Transaction
from amqp_pika import get
from door_clients import BlazingMq, Sqs


@pytest.fixture
def peer(broker):
    with closing(Peer(broker.address("amqp"))) as connected:
        yield connected


@pytest.fixture
def bound(confirmed):
    """The queue `a/b c` has the key `k/1` of the exchanges `x` and `amq.topic`."""
    confirmed.queue_declare("a/b c", durable=True)
    confirmed.exchange_declare("x")
    for exchange in ("x", "amq.topic"):
        confirmed.queue_bind("a/b c", exchange, "k/1")


@pytest.fixture
def manage(peer):
    requests, replies = peer.sender("/management"), peer.receiver("/management")

    def ask(method, path, body=None):
        requests.send(body, id=ulong(7), subject=method, address=path, reply_to="$me")
        reply = replies.take()
        assert reply.correlation_id == 7
        return int(reply.subject), reply.body

    return ask


@pytest.mark.usefixtures("bound")
@pytest.mark.parametrize(
    ("target", "fields", "exchange"),
    [
        ("/queues/a%2Fb%20c", {}, ""),
        ("/exchanges/x/k%2F1", {}, "x"),
        (None, {"address": "/exchanges/x/k%2F1"}, "x"),
        (None, {"address": "/queues/a%2Fb%20c"}, ""),
        ("/exchange/x/k%2F1", {}, "x"),
        ("/exchange/x", {"subject": "k/1"}, "x"),
        ("/topic/k%2F1", {}, "amq.topic"),
        ("/amq/queue/a%2Fb%20c", {}, ""),
        ("/queue", {"subject": "a/b c"}, ""),
    ],
)
def test_each_form_of_target(peer, target, fields, exchange):
    peer.sender(target).send("routed", **fields)
    message = peer.receiver("/queues/a%2Fb%20c").take()
    assert (message.body, message.annotations["x-exchange"]) == ("routed", exchange)
    assert message.annotations["x-routing-key"] == ("k/1" if exchange else "a/b c")


@pytest.mark.usefixtures("bound")
@pytest.mark.parametrize("source", ["/exchange/x/k%2F1", "/topic/#", "/queue/new"])
def test_the_older_sources_make_a_queue(peer, confirmed, source):
    receiver = peer.receiver(source)
    for exchange, key in [("x", "k/1"), ("amq.topic", "k/1"), ("", "new")]:
        confirmed.basic_publish(exchange, key, b"one")
    assert receiver.bodies() == [b"one"]


@pytest.mark.parametrize(
    ("address", "condition"),
    [
        ("/queues/none", "not-found"),
        ("/exchanges/none", "not-found"),
        ("/what/q", "invalid-field"),
        ("/queues/a/b", "invalid-field"),
        ("/exchanges/amq.rabbitmq.trace", "unauthorized-access"),
    ],
)
def test_nothing_is_created_for_the_newer_forms(peer, address, condition):
    with pytest.raises(RefusedError, match=f"amqp:{condition}"):
        peer.sender(address)


def test_unroutable_is_released_and_a_full_queue_rejects(peer, confirmed):
    assert peer.sender("/exchanges/amq.direct/none").offer("x").remote_state == Delivery.RELEASED
    confirmed.queue_declare("q", arguments={"x-max-length": 1, "x-overflow": "reject-publish"})
    (sender := peer.sender("/queues/q")).send("fits")
    with pytest.raises(RefusedError, match="is full"):
        sender.send("does not")
    transaction = Transaction(peer)
    sender.send("nor this", transaction=transaction.id)
    with pytest.raises(RefusedError, match="is full or gone"):
        transaction.discharge(False)


def test_x_cc_adds_routing_keys(peer, confirmed):
    for queue in "ab":
        confirmed.queue_declare(queue)
    peer.sender("/queues/a").send(b"both", annotations={symbol("x-cc"): ["b"]})
    assert [get(confirmed, queue).properties.headers["CC"] for queue in "ab"] == [["b"]] * 2


def test_a_stream_is_read_from_an_offset(peer, confirmed):
    confirmed.queue_declare("s", durable=True, arguments={"x-queue-type": "stream"})
    peer.sender("/queues/s").send_all("abc")
    reader = peer.receiver("/queues/s", filters={symbol("rabbitmq:stream-offset-spec"): ulong(1)})
    assert [(it.body, it.annotations["x-stream-offset"]) for it in reader.drain()] == [
        ("b", 1),
        ("c", 2),
    ]


def test_a_modified_message_keeps_its_new_annotations_and_its_history(broker, peer, confirmed):
    confirmed.queue_declare("dead", durable=True)
    arguments = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"}
    confirmed.queue_declare("q", durable=True, arguments=arguments)
    confirmed.basic_publish("", "q", b"job")
    receiver = peer.receiver("/queues/q")
    receiver.fail(receiver.take(), annotations={symbol("x-opt-why"): "busy"})
    receiver.settle(receiver.take(), Delivery.REJECTED)
    annotations = peer.receiver("/queues/dead").take().annotations
    assert annotations["x-opt-why"] == "busy"
    assert [(it["queue"], it["reason"]) for it in annotations["x-death"]] == [("q", "rejected")]


def test_a_policy_takes_the_place_of_dlq(start_broker):
    policy = '[policies.own]\npattern = "^q$"\n'
    policy += 'dead_letter_exchange = ""\ndead_letter_routing_key = "dead"\n'
    with closing(Peer(start_broker(config=policy + "delivery_limit = 1").address("amqp"))) as peer:
        dead, receiver = peer.receiver("dead"), peer.receiver("q")
        peer.sender("q").send("poison")
        for _ in range(2):
            receiver.fail(receiver.take())
        assert (dead.bodies(1), peer.receiver("DLQ").bodies()) == (["poison"], [])


def test_properties_from_0_9_1(peer, confirmed):
    identity = uuid.uuid4()
    headers = {"void": None, "voids": [None, None], "x-list": [None, 1], "x-text": "a", "n": 5}
    properties = pika.BasicProperties(
        "text/plain",
        "gzip",
        headers,
        2,
        3,
        "c",
        "r/1",
        "60000",
        identity.urn,
        1700,
        "t",
        app_id="app",
    )
    confirmed.queue_declare("q")
    confirmed.basic_publish("", "q", b"body", properties)
    message = peer.receiver("/queues/q").take()
    assert (message.durable, message.priority, message.ttl) == (True, 3, 60)
    assert (message.id, message.correlation_id, message.reply_to) == (
        identity,
        "c",
        "/queues/r%2F1",
    )
    assert (message.content_type, message.content_encoding) == ("text/plain", "gzip")
    assert (message.creation_time, message.group_id, message.subject) == (1700, "app", None)
    assert message.properties == {"void": None, "n": 5}
    assert (
        dict(message.annotations).items()
        >= {"x-list": [None, 1], "x-text": "a", "x-basic-type": "t"}.items()
    )


def test_properties_to_0_9_1(peer, confirmed):
    confirmed.queue_declare("q")
    annotations = {symbol("x-two"): proton.Array(proton.UNDESCRIBED, Data.STRING, "a", "b")}
    peer.sender("/queues/q").send(
        "text",
        id=ulong(9),
        correlation_id=b"\xff",
        reply_to="/queues/r%2F1",
        subject="t",
        group_id="app",
        ttl=60,
        creation_time=1700,
        annotations=annotations,
        properties={"when": proton.timestamp(5000)},
    )
    _, properties, body = get(confirmed, "q")
    assert (body, properties.message_id, properties.reply_to, properties.type) == (
        b"text",
        "9",
        "r/1",
        "t",
    )
    assert (properties.app_id, properties.expiration, properties.timestamp) == (
        "app",
        "60000",
        1700,
    )
    when = datetime.datetime.fromtimestamp(5, datetime.UTC)
    assert properties.headers == {"when": when, "x-two": ["a", "b"], "x-correlation-id": b"\xff"}


def test_a_structured_body_survives_a_trip_through_0_9_1(peer, confirmed):
    confirmed.queue_declare("q")
    peer.sender("/queues/q").send({"a": [1]})
    _, properties, body = get(confirmed, "q", auto_ack=True)
    assert properties.type == "amqp-1.0"
    confirmed.basic_publish("", "q", body, properties)
    assert peer.receiver("/queues/q").take().body == {"a": [1]}


def test_queues_are_managed(peer, manage):
    quorum = {"durable": True, "arguments": {"x-queue-type": "quorum"}}
    assert [manage("PUT", "/queues/a%2Fb", quorum)[0] for _ in range(2)] == [201, 200]
    assert manage("PUT", "/queues/a%2Fb", {"durable": True})[0] == 409
    assert manage("PUT", "/queues/bad", {"arguments": {"x-expires": -1}})[0] == 400
    peer.sender("/queues/a%2Fb").send_all("xy")
    status, info = manage("GET", "/queues/a%2Fb")
    assert (status, info["name"], info["type"], info["message_count"]) == (200, "a/b", "quorum", 2)
    assert manage("DELETE", "/queues/a%2Fb/messages") == (200, {"message_count": 2})
    assert manage("DELETE", "/queues/a%2Fb") == (200, {"message_count": 0})
    assert manage("GET", "/queues/a%2Fb")[0] == 404


def test_exchanges_and_bindings_are_managed(peer, manage):
    manage("PUT", "/queues/q", {})
    assert manage("PUT", "/exchanges/x", {"type": "headers"})[0] == 204
    assert manage("PUT", "/exchanges/x", {"type": "topic"})[0] == 409
    binding = {"source": "x", "destination_queue": "q", "binding_key": "a;b", "arguments": {"n": 1}}
    assert manage("POST", "/bindings", binding)[0] == 204
    (sender := peer.sender("/exchanges/x")).send("routed", properties={"n": 1})
    _, [listed] = manage("GET", "/bindings?src=x&dstq=q&key=a%3Bb")
    assert manage("DELETE", listed.pop("location"))[0] == 204
    assert listed == binding
    assert sender.offer("lost", properties={"n": 1}).remote_state == Delivery.RELEASED
    assert [manage("DELETE", f"/exchanges/{name}")[0] for name in ("x", "amq.topic")] == [204, 403]


def test_rights_and_user_id_are_checked(start_broker):
    config = '[users.app]\npassword = "secret"\n[users.app.permissions."/"]\n'
    broker = start_broker(config=config + 'configure = "^own"\nwrite = "^own"\nread = "^own"')
    with closing(Peer(broker.address("amqp"), user="app", password="secret")) as peer:
        for attach in (peer.sender, peer.receiver):
            for address in ("other", "/queue/other", "other/$DeadLetterQueue"):
                with pytest.raises(RefusedError, match="unauthorized-access"):
                    attach(address)
        with pytest.raises(RefusedError, match="unauthorized-access"):
            peer.sender(None).send("x", address="other")
        peer.sender("own").send("x", user_id=b"app")
        with pytest.raises(RefusedError, match="not the logged-in user"):
            peer.sender("own").send("x", user_id=b"admin")
    with pytest.raises(proton.ConnectionException, match="unauthorized-access"):
        Peer(broker.address("amqp"), user="app", password="wrong")


@pytest.mark.parametrize("door", [BlazingMq, Sqs])
def test_what_a_consumer_has_added_is_shown_by_the_door_that_the_message_came_by(
    broker, peer, door
):
    with closing(door(broker, "q")) as sender, closing(door(broker, "q")) as client:
        sender.send(b"job", {"colour": "red"})
        receiver = peer.receiver("/queues/q")
        receiver.fail(receiver.take(), annotations={symbol("x-opt-why"): "busy"})
        receiver.close()
        client.listen()
        _, headers = client.take()
    assert {"busy", "red"} <= set(headers.values())
