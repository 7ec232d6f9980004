"""RabbitMQ's management API, for queues, exchanges, messages and connections."""

import base64
from contextlib import closing

import pika
import pytest
from amqpstorm.management import ApiError, ManagementApi

from amqp_pika import Consumer, get
from broker import wait_until
from door_clients import DOORS
from logins import amqp_login
from management import Management, can_log_in, expect_closing, path
from operator_api import each, refusal

pytest_plugins = ["operator_fixtures"]


@pytest.fixture
def rabbit(operated):
    return Management(operated)


def test_amqpstorm_manages_a_broker(start_broker):
    broker = start_broker("--user", "root:secret")
    client = ManagementApi("http://{}:{}".format(*broker.address("http")), "root", "secret")
    assert client.aliveness_test() == {"status": "ok"}
    assert client.whoami()["tags"] == ["administrator"]
    assert each("running", client.nodes()) == [True]
    client.virtual_host.create("shop")
    client.user.create("ann", "wonder", "management")
    client.user.set_permission("ann", "shop")
    assert can_log_in(broker, "ann", "wonder", "shop")

    shop = {"virtual_host": "shop"}
    client.exchange.declare("x", "topic", durable=True, **shop)
    client.queue.declare("q", durable=True, **shop)
    client.queue.bind("q", "x", "a.*", **shop)
    assert client.basic.publish("hello", "a.b", "x", **shop) == {"routed": True}
    assert [it.body for it in client.basic.get("q", requeue=True, **shop)] == ["hello"]
    assert each("messages", client.queue.list(**shop)) == [1]
    assert client.overview()["queue_totals"]["messages_ready"] == 1
    client.queue.unbind("q", "x", "a.*", **shop)
    assert client.exchange.bindings("x", **shop) == []
    client.queue.purge("q", **shop)
    assert client.queue.get("q", **shop)["messages"] == 0

    connection = amqp_login(broker, "ann", "wonder", "shop")
    client.connection.close(client.connection.list()[0]["name"])
    expect_closing(connection)
    client.virtual_host.delete("shop")
    with pytest.raises(ApiError) as missing:
        client.queue.get("q", **shop)
    assert missing.value.error_code == 404


@pytest.mark.parametrize(("kind", "other"), [("queues", "durable"), ("exchanges", "internal")])
def test_declaring_and_deleting(rabbit, name, kind, other):
    where = (kind, "/", f"{name}/ é")
    assert rabbit.status("PUT", *where, body={"auto_delete": "true", "arguments": []}) == 201
    assert rabbit.status("PUT", *where, body={"auto_delete": True}) == 204
    assert rabbit.status("PUT", *where, body={"auto_delete": True, other: True}) == 400
    assert rabbit.read(*where, columns="durable,auto_delete") == {
        "durable": False,
        "auto_delete": True,
    }
    assert [rabbit.status("DELETE", *where) for _ in range(2)] == [204, 404]
    assert rabbit.status("GET", *where) == 404
    assert rabbit.status("PUT", kind, "/", "amq.mine") == 401
    assert rabbit.status("PUT", kind, "nowhere", name) == 404
    assert rabbit.status("PUT", kind, "/", "n" * 256) == 400
    assert rabbit.status("PUT", *where, body={"arguments": {"a": "x" * 200_000}}) == 400


def test_a_deletion_keeps_to_its_conditions(rabbit, amqp, name):
    rabbit.put("queues", "/", name)
    rabbit.send(name, "a")
    assert rabbit.status("DELETE", "queues", "/", name, **{"if-empty": "true"}) == 400
    assert rabbit.status("DELETE", "queues", "/", name, if_empty="true") == 400
    rabbit.remove("queues", "/", name, "contents")
    Consumer(amqp, name)
    assert rabbit.status("DELETE", "queues", "/", name, **{"if-unused": "true"}) == 400
    assert rabbit.status("DELETE", "queues", "/", name, **{"if-empty": "true"}) == 204


def test_a_queue_shows_its_counts_and_consumers(rabbit, amqp, name):
    rabbit.put("queues", "/", name)
    for payload in "abc":
        rabbit.send(name, payload)
    amqp.basic_qos(prefetch_count=1)
    Consumer(amqp, name, consumer_tag="worker").take(1)
    queue = rabbit.read("queues", "/", name)
    counts = ("messages", "messages_ready", "messages_unacknowledged", "consumers")
    assert [queue[it] for it in counts] == [3, 2, 1, 1]
    assert queue["message_stats"]["publish"] == 3
    [consumer] = queue["consumer_details"]
    assert (consumer["consumer_tag"], consumer["prefetch_count"]) == ("worker", 1)
    assert consumer["channel_details"]["connection_name"] in rabbit.names("connections")
    assert consumer in rabbit.read("consumers", "/")


def test_a_list_is_filtered_sorted_paged_and_cut(rabbit, name):
    for letter, count in zip("abc", (1, 2, 0), strict=True):
        rabbit.put("queues", "/", name + letter)
        for _ in range(count):
            rabbit.send(name + letter, "x")

    def letters(**query):
        return "".join(it[-1] for it in rabbit.names("queues", "/", **query))

    assert letters(name=name.upper()) == "abc"
    assert letters(name=f"^{name}[bc]$", use_regex="true") == "bc"
    assert letters(name=name, sort="messages", sort_reverse="true") == "bac"
    page = rabbit.read(
        "queues", name=name, page=2, page_size=2, columns="name,message_stats.ack,name.x,absent"
    )
    assert page["items"] == [{"name": name + "c", "message_stats": {"ack": 0}}]
    assert (page["filtered_count"], page["item_count"], page["page_count"]) == (3, 1, 2)
    assert refusal(rabbit.read, "queues", name=name, page=2).error == "page_out_of_range"
    for wrong in ({"page": 0}, {"page_size": 501}, {"name": "(", "use_regex": "true"}):
        assert rabbit.status("GET", "queues", **wrong) == 400


@pytest.mark.parametrize("kind", ["q", "e"])
def test_a_binding_is_found_where_its_location_says(rabbit, name, kind):
    rabbit.put("exchanges", "/", name + "x", type="topic")
    rabbit.put({"q": "queues", "e": "exchanges"}[kind], "/", name)
    between = path("bindings", "/", "e", name + "x", kind, name)
    wishes = [("", {}), ("a b/~+%é.#", {}), ("k", {}), ("k", {"n": 1}), ("k", {"n": 2})]
    places = []
    for key, arguments in wishes:
        response, _ = rabbit.ask("POST", between, {"routing_key": key, "arguments": arguments})
        assert response.status == 201
        places.append(f"{between.rpartition('/')[0]}/{response.headers['Location']}")
    listed = rabbit.get(between)
    assert listed == rabbit.read("exchanges", "/", name + "x", "bindings", "source")
    assert listed[1]["properties_key"] == "a+b%2F%7E%2B%25%C3%A9.%23"
    if kind == "q":
        implied, *others = rabbit.read("queues", "/", name, "bindings")
        assert (implied["source"], implied["routing_key"], others) == ("", name, listed)
    else:
        assert rabbit.read("exchanges", "/", name, "bindings", "destination") == listed
    for place, wish in zip(places, wishes, strict=True):
        binding = rabbit.get(place)
        assert (binding["routing_key"], binding["arguments"]) == wish
        rabbit.call("DELETE", place)
        assert refusal(rabbit.get, place).status == 404
    assert rabbit.get(between) == []
    assert "'none'" in refusal(rabbit.post, "bindings", "/", "e", "none", kind, name).reason
    assert rabbit.status("POST", "bindings", "/", "e", "amq.default", kind, name) == 401


def test_properties_reach_a_consumer_and_come_back_from_get(rabbit, amqp, name):
    properties = {
        "delivery_mode": 2,
        "priority": 3,
        "timestamp": 1_700_000_000,
        "expiration": "600000",
        "content_type": "text/plain",
        "message_id": "m",
        "headers": {"n": 1, "deep": {"list": [True, "é"]}},
    }
    rabbit.put("queues", "/", name)
    assert rabbit.send(name, "héllo", **properties)
    assert not rabbit.send(name + "-none", "lost")
    [message] = rabbit.take(name)
    assert (message["properties"], message["payload_bytes"]) == (properties, 6)
    delivery = get(amqp, name, auto_ack=True)
    assert (delivery.properties, delivery.body) == (
        pika.BasicProperties(**properties),
        "héllo".encode(),
    )


def test_a_publish_honours_hidden_copies(rabbit, name):
    for queue in (name, name + "2"):
        rabbit.put("queues", "/", queue)
    rabbit.send(name, "x", headers={"BCC": [name + "2"]})
    assert each("properties", rabbit.take(name + "2")) == [{"headers": {}}]


@pytest.mark.parametrize(
    "flaw",
    [
        {"payload_encoding": "base64", "payload": "?"},
        {"payload_encoding": None},
        {"routing_key": "k" * 256},
        {"properties": {"user_id": "another"}},
        {"properties": {"expiration": "-1"}},
        {"properties": {"priority": 256}},
        {"properties": {"type": "t" * 256}},
        {"properties": {"headers": {"h" * 256: 1}}},
        {"properties": {"headers": {"h": "x" * 70_000}}},
        {"properties": {"headers": {"CC": "one"}}},
    ],
)
def test_a_wrong_message_is_refused(rabbit, flaw):
    message = {"routing_key": "k", "payload": "x", "payload_encoding": "string"} | flaw
    assert rabbit.status("POST", "exchanges", "/", "amq.direct", "publish", body=message) == 400


@pytest.mark.parametrize(
    ("ackmode", "left", "dead"),
    [
        ("ack_requeue_true", "abc", ""),
        ("ack_requeue_false", "c", ""),
        ("reject_requeue_true", "abc", ""),
        ("reject_requeue_false", "c", "ab"),
    ],
)
def test_each_ackmode(rabbit, name, ackmode, left, dead):
    rules = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": name + "-dead"}
    rabbit.put("queues", "/", name, arguments=rules)
    rabbit.put("queues", "/", name + "-dead")
    for payload in "abc":
        rabbit.send(name, payload)
    taken = rabbit.take(name, ackmode, count="2")
    assert [(it["payload"], it["message_count"]) for it in taken] == [("a", 2), ("b", 1)]
    assert rabbit.payloads(name) == list(left)
    wait_until(lambda: rabbit.payloads(name + "-dead") == list(dead), "the dead letters")


def test_only_a_rejection_uses_up_an_attempt(rabbit, name):
    rabbit.set_policy(name, name, attempts=1)
    rabbit.put("queues", "/", name)
    rabbit.send(name, "a")
    assert rabbit.payloads(name) == rabbit.payloads(name, "reject_requeue_true") == ["a"]
    rabbit.wait_for(name + ".dlq", ready=1)


def test_what_get_has_removed_stays_removed_after_a_kill(broker, confirmed):
    rabbit = Management(broker)
    confirmed.queue_declare("q", durable=True)
    for body in (b"a", b"b"):
        confirmed.basic_publish("", "q", body)
    assert rabbit.payloads("q", "ack_requeue_false", count=1) == ["a"]
    broker.kill()
    broker.start()
    assert rabbit.payloads("q") == ["b"]


def test_payloads_are_encoded_and_truncated(rabbit, amqp, name):
    rabbit.put("queues", "/", name)
    for body in (b"text", b"\xff\x00"):
        amqp.basic_publish("", name, body)
    assert each("payload_encoding", rabbit.take(name)) == ["string", "base64"]
    assert rabbit.payloads(name, encoding="base64") == ["dGV4dA==", "/wA="]
    cut = rabbit.take(name, truncate=1)
    assert [(it["payload"], it["payload_bytes"]) for it in cut] == [("t", 4), ("/w==", 2)]
    assert refusal(rabbit.take, name, "sometimes").status == 400
    assert refusal(rabbit.take, name + "-none").status == 404


@pytest.mark.parametrize("door", DOORS)
def test_a_message_and_a_connection_of_any_door_are_shown(rabbit, name, door):
    with closing(DOORS[door](rabbit.broker, name)) as client:
        client.send(b"hello", {"colour": "red"})
        protocols = each("protocol", rabbit.read("connections"))
        assert client.listener in protocols
        assert "api" not in protocols
    [message] = rabbit.take(name, encoding="base64")
    assert base64.b64decode(message["payload"]) == b"hello"
    if client.has_headers:
        assert message["properties"]["headers"]["colour"] == "red"


def test_connections_are_named_and_closed(rabbit, name):
    first, second = (
        amqp_login(rabbit.broker, name, client_properties={"connection_name": it}) for it in "ab"
    )
    own = {it["user_provided_name"]: it for it in rabbit.read("connections", "username", name)}
    assert rabbit.read("connections", own["a"]["name"]) == own["a"]
    rabbit.remove("connections", own["a"]["name"])
    expect_closing(first)
    assert rabbit.status("GET", "connections", own["a"]["name"]) == 404
    second.channel()
    rabbit.remove("connections", "username", name)
    expect_closing(second)


def test_health_checks(rabbit):
    def status(*check):
        return rabbit.status("GET", "health", "checks", *check)

    assert status("alarms") == status("virtual-hosts") == 200
    assert status("port-listener", str(rabbit.broker.ports["amqp"])) == 200
    assert status("protocol-listener", "amqp091,stomp") == 200
    assert status("port-listener", "1") == status("protocol-listener", "mqtt") == 503
    assert rabbit.status("GET", "aliveness-test", "nowhere") == 404


def test_a_client_on_ipv6_has_its_address_and_port(start_broker):
    broker = start_broker("--bind", "127.0.0.1", "--bind", "::1")
    with pika.BlockingConnection(pika.ConnectionParameters("::1", broker.ports["amqp"])):
        [connection] = Management(broker).read("connections")
    assert connection["peer_host"] == "::1"
    assert connection["peer_port"] > 0


def test_a_nested_header_name_that_is_too_long_is_refused(broker):
    headers = {"outer": {"n" * 256: 1}}
    assert "255 bytes" in refusal(Management(broker).send, "q", "", headers=headers).reason
