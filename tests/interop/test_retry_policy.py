"""Attempts, backoff, dead-letter queues and retention, as a policy sets them for every door."""

from itertools import pairwise

import pika
import pulsar
import pytest

from amqp_pika import Consumer, drain, fill, get, numbered
from broker import wait_until
from data_tools import confirming, tool
from operator_api import HOUR_MS, Api, each, now_ms
from sqs_clients import Boto3, endpoint_of

pytest_plugins = ["operator_fixtures"]

CONFIG = """
[policies.growing]
pattern = '^growing-[^.]*$'
attempts = 5
backoff = "20ms"
backoff_multiplier = 3
backoff_max = "100ms"
backoff_jitter = 0

[policies.slow]
pattern = "^slow"
attempts = 3
backoff = "1h"
backoff_jitter = 0

[policies.jittery]
pattern = "^jittery-"
backoff = "1h"
backoff_jitter = 0.5

[policies.fifo]
pattern = "^fifo-"
backoff = "50ms"
backoff_jitter = 0.9

[policies.twice]
pattern = '^twice[^.]*$'
attempts = 2

[policies.named]
pattern = "^named-"
attempts = 1
message_ttl = "1h"
dead_letter_queue = "graveyard.{queue}"

[policies.brief]
pattern = "^brief-"
retention = "200ms"
dead_letter_queue = "graveyard.{queue}"

[policies.kept]
pattern = "^kept-"
keep_for = "1h"

[policies.fleeting]
pattern = "^fleeting-"
keep_for = "100ms"
"""
WAITS_MS = [20, 60, 100, 100]
FAILING_DOORS = ["Amqp", "Stomp", "Sqs", "Pulsar", "Artemis", "ServiceBus"]


def dead_letters_of(queue, door):
    own = {"Artemis": "DLQ", "ServiceBus": f"{queue}/$DeadLetterQueue"}
    return own.get(door, f"{queue}.dlq")


@pytest.mark.parametrize("door", FAILING_DOORS)
def test_one_policy_gives_every_door_the_same_attempts_and_waits(api, open_door, name, door):
    queue = f"growing-{name}"
    client = open_door(door, queue)
    client.listen()
    client.send_with_id(b"poison", name)
    started = now_ms()
    for _ in range(5):
        client.fail()
    assert now_ms() - started >= sum(WAITS_MS)

    wait_until(lambda: "arrived" in each("kind", api.trace(name)), "a dead letter")
    events = api.trace(name)
    assert each("kind", events) == [
        "published",
        *["delivered", "failed", "backing_off"] * 4,
        *["delivered", "failed", "dead_lettered", "arrived"],
    ]
    backoffs = [it for it in pairwise(events) if it[0]["kind"] == "backing_off"]
    assert [it["text"] for it, _ in backoffs] == [f"Backing off for {it} ms." for it in WAITS_MS]
    for (backoff, delivery), wait in zip(backoffs, WAITS_MS, strict=True):
        assert delivery["at"] - backoff["at"] >= wait
    [dead] = api.messages(dead_letters_of(queue, door), id=name)
    assert dead["body"] == "poison"
    assert dead["dead_letter"].items() >= {"reason": "delivery_limit", "from": queue}.items()
    shown = api.wait_for(queue, ready=0, in_flight=0, backing_off=0, policy="growing")
    assert shown["counts"].items() >= {"delivered": 5, "failed": 5, "dead_lettered": 1}.items()


@pytest.mark.parametrize("door", FAILING_DOORS)
def test_later_messages_go_ahead_of_one_that_backs_off(api, open_door, name, door):
    queue = f"slow-{name}"
    client = open_door(door, queue)
    client.listen()
    client.send(b"first", {})
    before = now_ms()
    client.fail()
    api.wait_for(queue, backing_off=1)
    [message] = api.messages(queue, state="backing_off")
    assert (message["deliveries"], message["failures"]) == (1, 1)
    assert before + HOUR_MS <= message["due_at"] <= now_ms() + HOUR_MS + 1
    client.send(b"second", {})
    assert client.take()[0] == b"second"


def test_a_lost_connection_and_a_lease_that_runs_out_are_failures(operated, api, open_door, name):
    queue = f"slow-{name}"
    sqs = open_door("Sqs", queue)
    for body in numbered(2):
        sqs.send(body, {})
    sqs.queue.take(VisibilityTimeout=1)
    with confirming(operated) as channel:
        get(channel, queue)
    api.wait_for(queue, backing_off=2)
    assert sqs.queue.counts() == (0, 2, 0)


def test_a_queue_whose_messages_back_off_is_not_empty(api, amqp, name):
    queue = f"slow-{name}"
    fill(amqp, queue, numbered(1))
    amqp.basic_nack(amqp.basic_get(queue)[0].delivery_tag)
    api.wait_for(queue, backing_off=1)
    with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="not empty"):
        amqp.connection.channel().queue_delete(queue, if_empty=True)


def test_a_release_is_no_failure_and_a_reject_is_the_last(api, open_door, name):
    queue = f"slow-{name}"
    door = open_door("Artemis", queue)
    door.send(b"job", {})
    door.listen()
    for outcome in ["RELEASED"] * 4 + ["REJECTED"]:
        message = door.receiver.take()
        door.receiver.settle(message, getattr(message.delivery, outcome))
    wait_until(lambda: api.queue(queue)["counts"]["dead_lettered"], "a dead letter")
    assert api.bodies("DLQ", reason="rejected", **{"from": queue}) == ["job"]
    assert api.queue(queue)["counts"]["failed"] == 0


def test_a_seek_ends_a_subscriptions_backoff(api, open_door, name):
    door = open_door("Pulsar", f"slow-{name}")
    door.listen()
    door.send(b"job", {})
    door.fail()
    api.wait_for(door.name, backing_off=1)
    door.consumer.seek(pulsar.MessageId.earliest)
    assert door.take()[0] == b"job"
    api.wait_for(door.name, ready=0, in_flight=0, backing_off=0)


def test_each_group_counts_and_waits_by_itself(api, amqp, name):
    queue = f"slow-{name}"
    fill(amqp, queue, [])
    api.create_group(queue, "audit")
    api.publish(queue, "job")
    amqp.basic_nack(get(amqp, queue).tag)
    api.wait_for(queue, backing_off=1)
    [delivery] = Consumer(amqp, queue, arguments={"x-group": "audit"}).take(1)
    assert not delivery.redelivered


def test_jitter_stays_in_bounds_and_differs_between_messages(api, amqp, name):
    queue = f"jittery-{name}"
    fill(amqp, queue, numbered(100))
    last = Consumer(amqp, queue).take(100)[-1]
    before = now_ms()
    amqp.basic_nack(last.tag, multiple=True)
    api.wait_for(queue, backing_off=100)
    times = each("due_at", api.messages(queue, limit=100))
    assert before + HOUR_MS // 2 <= min(times) <= max(times) <= now_ms() + HOUR_MS + 1
    assert len(set(times)) > 95
    assert {min((it - before) * 8 // HOUR_MS, 7) for it in times} == {4, 5, 6, 7}


def start_again(broker, how):
    broker.kill() if how == "kill" else broker.stop()
    if how == "export":
        lines = tool(broker, "export").stdout
        broker.data_dir = broker.directory / "imported"
        assert tool(broker, "import", "-", stdin=lines).returncode == 0
    broker.start()


@pytest.fixture
def own_broker(start_broker):
    return start_broker(config=CONFIG)


@pytest.mark.parametrize("how", ["stop", "kill", "export"])
def test_counts_backoffs_and_blocked_keys_survive(own_broker, how):
    api = Api(own_broker)
    sqs = Boto3(endpoint_of(own_broker))
    fifo = sqs.queue("slow.fifo", fifo=True, ContentBasedDeduplication="true")
    twice = sqs.queue("twice")
    twice.send("job")
    twice.hide(twice.take(), 0)
    for body in ("a1", "a2", "b1"):
        fifo.send(body, MessageGroupId=body[0])
    fifo.hide(fifo.take(), 0)
    free = fifo.take()
    assert (free["Body"], fifo.bodies()) == ("b1", [])
    fifo.delete(free)
    fifo.send("b2", MessageGroupId="b")
    [before] = api.messages("slow.fifo", state="backing_off")

    start_again(own_broker, how)
    assert api.messages("slow.fifo", state="backing_off") == [before]
    sqs = Boto3(endpoint_of(own_broker))
    fifo, twice = sqs.find("slow.fifo"), sqs.find("twice")
    assert fifo.bodies() == ["b2"]
    assert "key_blocked" in each("cause", api.why("slow.fifo"))
    api.delete("slow.fifo", before["ref"])
    assert fifo.bodies() == ["a2"]
    twice.hide(twice.take(), 0)
    api.wait_for("twice.dlq", ready=1)


def test_a_backoff_ends_after_a_restart(start_broker):
    broker = start_broker(config='policies.p = { pattern = "q", backoff = "500ms" }')
    with confirming(broker) as channel:
        fill(channel, "q", [b"job"])
        before = now_ms()
        channel.basic_nack(get(channel, "q").tag)
    broker.restart()
    with confirming(broker) as channel:
        [delivery] = Consumer(channel, "q").take(1)
    assert now_ms() - before >= 400
    assert delivery.redelivered


def test_a_stop_uses_up_no_attempt(own_broker):
    api = Api(own_broker)
    queue = Boto3(endpoint_of(own_broker)).queue("slow")
    queue.send("job")
    queue.take()
    own_broker.restart()
    [message] = api.messages("slow")
    assert (message["state"], message["failures"]) == ("ready", 0)


def test_a_fifo_key_goes_on_in_order_after_its_backoffs(operated, api, name):
    sqs = Boto3(endpoint_of(operated))
    queue = sqs.queue(f"fifo-{name}.fifo", fifo=True, ContentBasedDeduplication="true")
    for body in "123":
        queue.send(body, MessageGroupId="a")
    for message in reversed(queue.receive(2)):
        queue.hide(message, 0)
    assert queue.bodies(WaitTimeSeconds=20) == list("123")
    assert each("kind", api.trace(queue=queue.name, ref="0")).count("backing_off") == 1


def test_a_named_dead_letter_queue_comes_with_the_first_of_any_reason(api, amqp, name):
    queue, dead = f"named-{name}", f"graveyard.named-{name}"
    fill(amqp, queue, [b"failed"])
    assert api.queue(queue)["rules"] == {
        "attempts": 1,
        "message-ttl": HOUR_MS,
        "dead-letter-queue": dead,
    }
    assert dead not in api.queues(search=name)
    amqp.basic_nack(get(amqp, queue).tag)
    amqp.basic_publish("", queue, b"expired", pika.BasicProperties(expiration="1"))
    assert api.wait_for(dead, ready=2)["takes_dead_letters"]
    reasons = {it.body: it.properties.headers["x-death"][0]["reason"] for it in drain(amqp, dead)}
    assert reasons == {b"failed": "delivery_limit", b"expired": "expired"}


@pytest.mark.parametrize("door", FAILING_DOORS)
def test_a_named_dead_letter_queue_holds_for_every_door(api, open_door, name, door):
    client = open_door(door, f"named-{name}")
    client.listen()
    client.send(b"job", {})
    client.fail()
    api.wait_for(f"graveyard.named-{name}", ready=1)


def test_a_declared_dead_letter_exchange_outranks_the_policys_queue(api, amqp, name):
    queue = f"named-{name}"
    fill(amqp, name, [])
    rules = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": name}
    fill(amqp, queue, [b"job"], arguments=rules)
    amqp.basic_nack(get(amqp, queue).tag)
    api.wait_for(name, ready=1)
    assert api.queues(search=name).keys() == {name, queue}


def test_retention_drops_from_a_queue_without_dead_letters(api, amqp, name):
    queue = f"brief-{name}"
    message_id = api.publish(queue, "old")
    assert api.wait_for(queue, ready=0)["counts"]["dropped"] == 1
    published, dropped = api.trace(message_id)
    assert dropped["at"] - published["at"] >= 200
    assert "passed the queue's retention" in dropped["text"]
    assert api.queues(search=name).keys() == {queue}


@pytest.mark.parametrize("kind", ["stream", "topic"])
def test_retention_trims_a_log(api, amqp, open_door, name, kind):
    queue = f"brief-{name}"
    if kind == "stream":
        amqp.queue_declare(queue, durable=True, arguments={"x-queue-type": "stream"})
    door = open_door("Kafka", queue)
    before = now_ms()
    door.send(b"old", {})
    shown = api.queue(queue)
    assert (shown["kind"], shown["rules"]["retention"]) == (kind, 200)
    wait_until(lambda: api.messages(queue) == [], "the message to go")
    assert now_ms() - before >= 200
    door.send(b"new", {})
    wait_until(lambda: api.messages(queue) == [], "the next to go")


def test_keep_for_keeps_what_a_queues_workers_have_settled(api, amqp, open_door, name):
    queue = f"kept-{name}"
    fill(amqp, queue, [b"done"])
    get(amqp, queue, auto_ack=True)
    assert (api.bodies(queue), api.bodies(queue, state="retained")) == ([], ["done"])
    assert each("cause", api.why(queue)) == ["empty"]
    late = open_door("Kafka", queue)
    late.listen()
    assert late.take()[0] == b"done"


@pytest.mark.parametrize("door", ["Amqp", "Kafka"])
def test_keep_for_ends_and_spares_what_is_not_settled(api, open_door, name, door):
    queue = f"fleeting-{name}"
    client = open_door(door, queue)
    client.send(b"done", {})
    client.send(b"waiting", {})
    client.listen()
    client.take()
    every_state = "ready,in_flight,retained"
    wait_until(lambda: api.bodies(queue, state=every_state) == ["waiting"], "the first to go")
    assert api.queue(queue)["rules"]["keep-for"] == 100
    assert api.queue(queue)["kind"] == {"Amqp": "queue", "Kafka": "topic"}[door]
