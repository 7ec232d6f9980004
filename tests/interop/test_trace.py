"""One message's story."""

import json
import uuid
from contextlib import closing

import pika
import pytest

from amqp_pika import Consumer, fill, get
from broker import wait_until
from data_tools import confirming
from door_clients import DOORS
from logins import amqp_login
from operator_api import HOUR_MS, Api, each, now_ms, refusal
from sdk_probe import envelope

pytest_plugins = ["operator_fixtures"]

CONFIG = """
[policies.once]
pattern = '^once-[^.]*$'
attempts = 1
"""


def kinds(events):
    return each("kind", events)


def settled_story(api, *arguments, **query):
    def ended():
        events = api.trace(*arguments, **query)
        return "settled" in kinds(events) and events

    return wait_until(ended, "the message to be settled")


@pytest.mark.parametrize("leaving", DOORS)
def test_a_story_crosses_from_every_door(api, open_door, name, leaving):
    taker = open_door(leaving, name)
    sent = []
    for door in DOORS:
        sender = open_door(door, name)
        job = envelope()
        sender.send(job, {})
        sent.append((sender, json.loads(job)["meta"]["id"]))
        if sender.has_headers:
            sender.send_with_id(b"plain", f"{name}-{door}")
            sent.append((sender, f"{name}-{door}"))
    taker.listen()
    for _ in sent:
        taker.take()

    middle = {"Redis": [], "Kafka": ["fetched"]}.get(leaving, ["delivered"])
    for offset, (sender, message_id) in enumerate(sent):
        events = settled_story(api, message_id)
        assert kinds(events) == ["published", *middle, "settled"]
        doors = [it["client"]["door"] for it in events[:2]]
        assert doors == [sender.listener, taker.listener]
        assert {(it["queue"], it["ref"], it["id"]) for it in events} == {
            (name, str(offset), message_id)
        }
        assert api.trace(queue=name, ref=offset) == events


def test_a_story_names_clients_and_times(operated, api, name):
    before = now_ms()
    with amqp_login(operated, client_properties={"connection_name": "billing"}) as connection:
        channel = connection.channel()
        fill(channel, name, [])
        channel.basic_publish("", name, b"", pika.BasicProperties(message_id=name))
        consumer = Consumer(channel, name, consumer_tag="c1")
        channel.basic_nack(consumer.take(1)[0].tag)
        channel.basic_ack(consumer.take(1)[0].tag)
    events = api.trace(name)
    client = f"amqp client 'billing' at {events[0]['client']['address']}"
    assert each("text", events) == [
        f"Published to '{name}' by the {client} (user 'guest').",
        f"Delivered from '{name}' to consumer 'c1' ({client}, user 'guest').",
        f"Attempt 1 failed: the {client} (user 'guest') gave it back, "
        "went away or let its lease run out.",
        f"Delivered from '{name}' to consumer 'c1' ({client}, user 'guest'), as delivery 2.",
        f"Settled in '{name}'.",
    ]
    times = [before, *each("at", events), now_ms()]
    assert times == sorted(times)


def test_a_trace_id_finds_every_job_that_has_it(api, open_door, name):
    trace_id = str(uuid.uuid4())
    jobs = [envelope(trace_id=trace_id), envelope(), envelope(trace_id=trace_id)]
    for door, job in zip(("Redis", "Amqp", "Sqs"), jobs, strict=True):
        open_door(door, name).send(job, {})
    ids = [json.loads(it)["meta"]["id"] for it in jobs[::2]]
    assert each("id", api.trace(trace_id)) == ids
    assert each("id", api.trace(trace_id.replace("-", "").upper())) == ids


@pytest.mark.parametrize("door", [it for it in DOORS if DOORS[it].has_headers])
def test_a_traceparent_header_is_found_by_its_trace(api, open_door, name, door):
    trace = uuid.uuid4().hex
    client = open_door(door, name)
    client.send(b"plain", {"traceparent": f"00-{trace}-00f067aa0ba902b7-01"})
    client.send(b"long", {"traceparent": f"00-{trace}-00f067aa0ba902b8-01", "pad": "x" * 2000})
    assert each("ref", api.trace(trace)) == ["0", "1"]
    assert each("trace_id", api.messages(name)) == [trace] * 2


def test_a_correlation_id_and_the_ids_that_doors_make_are_found(api, open_door, name):
    api.publish(name, "", correlation_id=name)
    sqs_id = open_door("Sqs", name).queue.send("x")["MessageId"]
    bmq = open_door("BlazingMq", name)
    [guid] = bmq.client.write(bmq.uri).post(bmq.uri, b"x")
    assert [each("ref", api.trace(it)) for it in (name, sqs_id, guid.hex())] == [
        ["0"],
        ["1"],
        ["2"],
    ]


@pytest.mark.parametrize("has_id", [True, False])
def test_a_story_goes_through_a_dead_letter_queue_and_back(api, amqp, name, has_id):
    queue, dead = f"once-{name}", f"once-{name}.dlq"
    fill(amqp, queue, [])
    for message_id in (name if has_id else None, None):
        amqp.basic_publish("", queue, b"", pika.BasicProperties(message_id=message_id))
        amqp.basic_nack(get(amqp, queue).tag)
    api.wait_for(dead, ready=2)
    api.redrive(dead)
    amqp.basic_ack(get(amqp, queue).tag)

    events = settled_story(api, queue=queue, ref=0)
    assert [(it["kind"], it["queue"], it["ref"]) for it in events] == [
        ("published", queue, "0"),
        ("delivered", queue, "0"),
        ("failed", queue, "0"),
        ("dead_lettered", queue, "0"),
        ("arrived", dead, "0"),
        ("redriven", dead, "0"),
        ("arrived", queue, "2"),
        ("delivered", queue, "2"),
        ("settled", queue, "2"),
    ]
    assert events[3]["text"].endswith("because it ran out of attempts.")
    assert api.trace(queue=dead, ref=0) == api.trace(queue=queue, ref=2) == events
    assert api.trace(name) == (events if has_id else [])


def test_a_story_follows_each_copy_of_a_fanout(api, amqp, name):
    amqp.exchange_declare(name, "fanout")
    for queue in (f"{name}-a", f"{name}-b"):
        fill(amqp, queue, [])
        amqp.queue_bind(queue, name)
    amqp.basic_publish(name, "", b"", pika.BasicProperties(message_id=name))
    api.purge(f"{name}-a")
    api.delete(f"{name}-b", "0")
    assert sorted((it["queue"][-1], it["kind"]) for it in api.trace(name)) == [
        ("a", "published"),
        ("a", "purged"),
        ("b", "deleted"),
        ("b", "published"),
    ]


def test_delays_cancellations_expiry_and_refusals_are_told(api, amqp, name):
    fill(amqp, name, [], arguments={"x-max-length": 1, "x-overflow": "reject-publish"})
    expired = api.publish(name, "", ttl_ms=1)
    api.wait_for(name, ready=0)
    cancelled = api.publish(name, "", delay_ms=HOUR_MS)
    [ticket] = each("ref", api.messages(name))
    api.delete(name, ticket)
    arrived = api.publish(name, "", delay_ms=1)
    api.wait_for(name, ready=1)
    refusal(api.publish, name, "", message_id=name)

    assert kinds(api.trace(expired)) == ["published", "dropped"]
    assert kinds(api.trace(arrived)) == ["delayed", "arrived"]
    assert api.trace(queue=name, ref=1) == api.trace(arrived)
    delayed, deleted = api.trace(cancelled)
    assert delayed["text"].endswith("to arrive in 1 h.")
    assert (deleted["text"], deleted["ref"]) == ("Cancelled before it was due.", ticket)
    assert api.trace(queue=name, ref=ticket) == [delayed, deleted]
    [refused] = api.trace(name)
    assert refused["text"].endswith("and refused because the queue was full.")


def test_releases_and_deferrals_are_told(api, open_door, name):
    message_id = api.publish(name, "")
    artemis, service_bus = open_door("Artemis", name), open_door("ServiceBus", name)
    artemis.listen()
    message = artemis.receiver.take()
    artemis.receiver.settle(message, message.delivery.RELEASED)
    service_bus.listen()
    service_bus.receiver.defer_message(*service_bus.receiver.receive_messages(1))
    api.wait_for(name, deferred=1)
    assert kinds(api.trace(message_id))[1:] == ["delivered", "released", "delivered", "deferred"]


def test_a_story_goes_on_when_redis_moves_a_job(api, open_door, name):
    client = open_door("Redis", name).client
    job = envelope()
    client.rpush(name, job)
    client.lmove(name, f"{name}:held")
    client.lrem(f"{name}:held", 1, job)
    assert [(it["kind"], it["queue"]) for it in api.trace(json.loads(job)["meta"]["id"])] == [
        ("published", name),
        ("published", f"{name}:held"),
        ("settled", name),
        ("deleted", f"{name}:held"),
    ]


def test_a_long_story_is_cut(api, open_door, name):
    open_door("Redis", name).client.rpush(name, *[envelope(trace_id=name)] * 1100)
    answer = api.get("/api/v1/trace", id=name)
    assert (len(answer["events"]), answer["is_cut"]) == (1000, True)


def test_the_history_keeps_to_its_size_and_a_late_delivery_is_still_found(start_broker):
    broker = start_broker(config='limits.history_size = "256KiB"')
    api = Api(broker)
    api.publish("q", "", message_id="old")
    since = api.get("/api/v1/trace", id="old")["history_since"]
    assert kinds(api.trace("old")) == ["published"]
    with closing(DOORS["Redis"](broker, "noise")) as noise:
        noise.client.rpush("noise", *[b"x"] * 12_000)
    api.publish("q", "", message_id="new")

    answer = api.get("/api/v1/trace", id="old")
    assert answer["events"] == []
    assert answer["history_since"] > since
    assert kinds(api.trace("new")) == ["published"]
    with confirming(broker) as channel:
        channel.basic_ack(get(channel, "q").tag)
    assert kinds(api.trace("old")) == ["delivered", "settled"]


def test_no_history_is_kept_with_a_size_of_0(start_broker):
    api = Api(start_broker(config="limits.history_size = 0"))
    answer = api.get("/api/v1/trace", id=api.publish("q", ""))
    assert answer == {"events": [], "history_since": None, "is_cut": False}


def test_a_message_from_before_a_restart_is_found_from_its_next_delivery(broker):
    api = Api(broker)
    doors = [it for it in DOORS if it != "Kafka"]
    for door in doors:
        api.publish(door, "job", message_id=door)
    broker.restart()
    assert api.trace("Amqp") == []
    for door in doors:
        with closing(DOORS[door](broker, door)) as client:
            client.listen()
            client.take()
        assert settled_story(api, door)[0]["client"]["door"] == client.listener


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"id": ""},
        {"id": "a", "queue": "q"},
        {"id": "a", "ref": "0"},
        {"queue": "q"},
        {"ref": "0"},
    ],
    ids=str,
)
def test_a_trace_needs_an_id_or_else_a_queue_and_a_ref(api, query):
    error = refusal(api.trace, **query)
    assert (error.status, error.reason) == (400, "Give either an id, or a queue and a ref.")
