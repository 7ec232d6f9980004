"""An envelope that changes door gets the binding of the one that it leaves by."""

import json
from contextlib import closing

import pika
import pytest
from proton.utils import BlockingConnection

from door_clients import DOORS, QUEUE
from sdk_brokers import Target, door_url
from sdk_probe import URN, envelope

TRANSPORTS = ["redis", "amqp", "sqs", "sb", "pulsar", "kafka", "artemis", "stomp"]
WITH_GATE = ["sqs", "sb", "pulsar", "kafka", "artemis", "stomp"]
HEADERS = {"traceparent": f"00-{'4b' * 16}-{'0f' * 8}-01", "bq-replay-bypass": "1"}


def binding_of(delivery):
    prefixes = ("bq-", "bq_", "x-schema", "x-source", "x-attempts")
    return {name: it for name, it in delivery["all_headers"].items() if name.startswith(prefixes)}


@pytest.fixture
def pass_through(shared_broker, probe):
    def run(entering, leaving, body, **parcel):
        queue = Target("sqs", door_url(shared_broker, "sqs")).new_queue()
        with closing(probe.open(door_url(shared_broker, entering))) as way_in:
            way_in.send(queue, body, **parcel)
        with closing(probe.open(door_url(shared_broker, leaving))) as way_out:
            return way_out.take(queue)

    return run


# Through Redis an element is the body alone, so it is no way out for a binding.
@pytest.mark.parametrize("leaving", TRANSPORTS[1:])
def test_it_leaves_as_if_it_had_come_in_there(pass_through, leaving):
    body = envelope({"title": "Café ☕"}, attempts=2)
    native = pass_through(leaving, leaving, body, headers=HEADERS)
    assert len(binding_of(native)) > 3
    for entering in TRANSPORTS:
        crossed = pass_through(entering, leaving, body, headers=HEADERS)
        assert (entering, crossed["body"], crossed["attempts"]) == (entering, body, 2)
        assert (entering, binding_of(crossed)) == (entering, binding_of(native))
        assert crossed["headers"].items() >= HEADERS.items(), entering


@pytest.mark.parametrize("leaving", WITH_GATE)
def test_a_gated_message_stays_gated(pass_through, leaving):
    for entering in WITH_GATE:
        for version, body in (("2", envelope()), ("01", b"a later format")):
            crossed = pass_through(entering, leaving, body, version=version)
            assert (crossed["body"], crossed["verdict"]) == (body, "unsupported schema version")


def test_attempts_in_a_header_alone_are_translated(broker, probe):
    with closing(DOORS["Stomp"](broker)) as client:
        client.send(envelope(), {"bq_attempts": "2"})
    delivery = probe.open(door_url(broker, "kafka")).take(QUEUE)
    assert (delivery["attempts"], delivery["all_headers"]["bq-attempts"]) == (2, "2")
    assert "bq_attempts" not in delivery["all_headers"]


def test_rabbitmq_gets_its_properties(broker, channel, redis):
    body = envelope()
    job = json.loads(body)
    redis("RPUSH", "orders", body)
    _, properties, taken = channel.basic_get("orders", auto_ack=True)
    assert taken == body
    assert (properties.type, properties.app_id) == (URN, "babelqueue")
    assert (properties.message_id, properties.correlation_id) == (
        job["meta"]["id"],
        job["trace_id"],
    )
    assert properties.content_type == "application/json"
    assert properties.headers == {"x-schema-version": 1, "x-source-lang": "php", "x-attempts": 0}


@pytest.mark.parametrize("entering", ["amqp", "sb", "kafka"])
def test_jms_gets_a_text_message_with_its_type_and_no_group(broker, probe, entering):
    probe.open(door_url(broker, entering)).send("orders", body := envelope())
    with closing(BlockingConnection("{}:{}".format(*broker.address("amqp")))) as connection:
        message = connection.create_receiver("orders").receive(timeout=30)
    assert message.body == body.decode()
    assert message.annotations["x-opt-jms-type"] == URN
    assert (message.correlation_id, message.group_id) == (json.loads(body)["trace_id"], None)
    assert message.properties["bq_schema_version"] == "1"


@pytest.mark.parametrize("leaving", DOORS)
def test_a_header_frame_is_unwrapped_for_every_other_door(broker, redis, leaving):
    body = envelope({"text": "é \\ " * 50})
    frame = json.dumps({"__bq_frame": 1, "headers": {"tenant": "acme"}, "body": body.decode()})
    redis("RPUSH", QUEUE, frame)
    with closing(DOORS[leaving](broker)) as client:
        client.listen()
        taken, headers = client.take()
    if DOORS[leaving].listener == "redis":
        assert taken == frame.encode()
    else:
        assert (taken, headers["tenant"]) == (body, "acme")


@pytest.mark.parametrize(
    "body",
    [
        b'{"job":"Illuminate\\\\Queue\\\\CallQueuedHandler@call","data":{},"attempts":0}',
        b'{"schema_version":1,"meta":{"schema_version":1}}',
        b'{"__bq_frame":0,"headers":{},"body":"x"}',
        b'{"__bq_frame":1,"body":{"job":"urn:x","meta":{"schema_version":1}}}',
        envelope()[:-1],
    ],
    ids=["laravel", "nameless", "no-frame", "no-text", "cut"],
)
def test_other_json_is_left_alone(broker, channel, redis, body):
    redis("RPUSH", "orders", body)
    _, properties, taken = channel.basic_get("orders", auto_ack=True)
    assert (taken, properties.type, properties.headers) == (body, None, None)


def test_idle_redis_workers_leave_a_message_as_it_is(broker, confirmed, redis_socket):
    confirmed.queue_declare("orders", durable=True)
    waiters = [redis_socket(broker) for _ in range(3)]
    for waiter in waiters:
        waiter.block("BLMOVE", "orders", "orders", "LEFT", "LEFT", 0)
    confirmed.basic_publish("", "orders", b"one", pika.BasicProperties(headers={"a": "b"}))
    assert [waiter.read() for waiter in waiters] == [b"one"] * 3
    assert confirmed.basic_get("orders", auto_ack=True)[1].headers == {"a": "b"}
    assert confirmed.basic_get("orders")[0] is None
