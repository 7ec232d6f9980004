"""What only the SDK's AMQP 0-9-1 transport does. `SDK_BROKERS` points it at RabbitMQ."""

import json
import time
import uuid
from contextlib import closing, suppress
from decimal import Decimal
from urllib.parse import urlsplit

import pika
import pytest
from babelqueue import BabelQueue

from amqp_pika import bodies, drain, fill, get, numbered, wait_for_ready
from amqp_raw import RawClient
from broker import HOST, wait_until
from sdk_brokers import OTHERS, door_url, with_options
from sdk_probe import URN, SdkError, envelope


@pytest.fixture
def url(request):
    return OTHERS.get("amqp") or door_url(request.getfixturevalue("shared_broker"), "amqp")


@pytest.fixture
def channel(url):
    with closing(pika.BlockingConnection(pika.URLParameters(url))) as connection:
        yield connection.channel()


@pytest.fixture
def queue():
    return f"q{uuid.uuid4().hex[:12]}"


@pytest.fixture
def transport(probe, url):
    return probe.open(url)


def test_jobs_cross_to_and_from_the_python_sdk(probe, url, queue):
    headers = {"note": "é"}
    app = BabelQueue(url, queue=queue)
    with closing(app.transport):
        job_id = probe.producer(url, queue=queue)({"n": 1}, headers=headers)
        message = wait_until(lambda: app.transport.pop(queue, 0))
        assert (json.loads(message.body)["meta"]["id"], message.headers["note"]) == (job_id, "é")
        app.transport.ack(message)
        job_id = app.publish_with_headers(URN, {"title": "Café"}, headers)
    probe("work", url=url, queue=queue, deliveries=1)
    job = probe.next_job()
    assert (job["meta"]["id"], job["data"], job["headers"]) == (job_id, {"title": "Café"}, headers)


def test_a_queue_with_other_arguments_is_used_as_it_is(channel, transport, queue):
    arguments = {"x-queue-type": "quorum", "x-dead-letter-exchange": "amq.fanout"}
    channel.queue_declare(queue, durable=True, arguments=arguments)
    transport.send(queue, body := envelope())
    transport.give_back(transport.receive(queue))
    again = transport.take(queue)
    assert (again["body"], again["redeliveries"] > 0) == (body, True)
    assert set(again["all_headers"]) == {"x-schema-version", "x-source-lang", "x-attempts"}


def test_a_publish_that_is_refused_fails(channel, transport, queue):
    arguments = {"x-max-length": 2, "x-overflow": "reject-publish"}
    channel.queue_declare(queue, durable=True, arguments=arguments)
    with pytest.raises(SdkError, match="did not take a message") as refusal:
        transport.send(queue, *numbered(5))
    assert refusal.value.kind == "refused"
    transport.send(f"{queue}.other", b"taken")


def test_a_publish_that_is_returned_fails_and_the_next_makes_the_queue(channel, transport, queue):
    transport.send(queue, b"first")
    channel.queue_delete(queue)
    with pytest.raises(SdkError, match="returned a message"):
        transport.send(queue, b"second")
    transport.send(queue, b"third")
    assert bodies(drain(channel, queue)) == [b"third"]


@pytest.mark.parametrize(
    ("name", "parcel", "error"),
    [
        ("amq.mine", {}, "403"),
        ("q" * 256, {}, "1 to 255 bytes"),
        ("q" * 250, {"delay_ms": 1000}, "1 to 255 bytes"),
        ("wide", {"headers": {"note": "x" * 200_000}}, "properties and headers"),
        ("late", {"delay_ms": 315_000_000_000}, "no more than 3587 days"),
    ],
    ids=["reserved", "long-name", "long-holding-name", "large-headers", "long-delay"],
)
def test_a_dead_letter_that_fails_leaves_the_delivery_ours(transport, queue, name, parcel, error):
    transport.send(queue, body := envelope())
    delivery = transport.receive(queue)
    with pytest.raises(SdkError, match=error):
        transport.dead_letter(name, delivery, body, **parcel)
    transport.retry(queue, delivery, b"next")
    assert transport.take(queue)["body"] == b"next"


@pytest.mark.parametrize(
    ("delay", "hold"),
    [(61_001, 62_000), (99_001, 100_000), (100_000, 100_000), (310 * 10**9, 310 * 10**9)],
)
def test_a_delay_is_held_in_a_queue_that_expires(channel, transport, queue, delay, hold):
    transport.send(queue, b"later", delay_ms=delay)
    arguments = {"x-message-ttl": hold, "x-expires": hold + 3_600_000}
    arguments |= {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue}
    declared = channel.queue_declare(f"{queue}.delay.{hold}", durable=True, arguments=arguments)
    assert declared.method.message_count == 1


def test_a_delay_leaves_no_trace_in_the_headers(transport, queue):
    transport.send(queue, b"later", delay_ms=20, headers={"note": "kept"})
    assert transport.take(queue)["all_headers"] == {"note": "kept"}


def test_a_plain_message_keeps_its_properties(probe, url, channel, queue):
    headers = {"n": 2**40, "yes": True, "list": [1, "a"], "table": {"d": Decimal("1.5")}}
    properties = pika.BasicProperties(
        content_type="text/plain",
        headers=headers | {"message-key": "ann", "x-attempts": 0},
        delivery_mode=2,
        priority=3,
        reply_to="answers",
        expiration="600000",
        timestamp=1749132727,
        user_id="guest",
    )
    fill(channel, queue, [])
    channel.basic_publish("", queue, b"plain", properties)
    # It writes back what it cannot read.
    assert probe("redrive", url=url, queue=queue, max=1)["skipped"] == 1
    again = get(channel, queue)
    assert (again.body, again.redelivered) == (b"plain", False)
    assert vars(again.properties) == vars(properties)


def test_a_deleted_queue_is_made_and_subscribed_to_again(probe, channel, transport, queue):
    assert transport.poll(queue, 0) is None
    channel.queue_delete(queue)
    wait_until(lambda: transport.poll(queue, 50) or probe.warnings)
    assert "ended the subscription" in probe.warnings[0]
    assert transport.poll(queue, 0) is None
    channel.basic_publish("", queue, b"again")
    assert transport.take(queue)["body"] == b"again"


def test_a_delivery_that_comes_with_the_subscription_is_not_kept_waiting(channel, transport, queue):
    fill(channel, queue, numbered(1))
    started = time.monotonic()
    assert transport.poll(queue, 20_000)["body"] == b"0"
    assert time.monotonic() - started < 10


def test_a_new_window_counts_what_is_held_and_redelivers_nothing(channel, transport, queue):
    fill(channel, queue, numbered(10))
    held = [transport.receive(queue, window=3) for _ in range(2)]
    wait_for_ready(channel, queue, 7)
    held += [transport.receive(queue, window=5) for _ in range(3)]
    wait_for_ready(channel, queue, 5)
    transport("stop_receiving")
    transport.acknowledge(*held)
    transport.close()
    assert [(it["body"], it["redeliveries"]) for it in held] == [(it, 0) for it in numbered(5)]
    assert [it.redelivered for it in drain(channel, queue)] == [False] * 5


def test_slow_jobs_do_not_keep_what_was_fetched_for_quick_ones(channel, transport, queue):
    fill(channel, queue, numbered(400))
    transport.acknowledge(transport.receive(queue, window=400))
    wait_for_ready(channel, queue, 0)

    def is_shared():
        transport.take(queue)
        channel.connection.sleep(0.1)
        return channel.queue_declare(queue, passive=True).method.message_count

    assert wait_until(is_shared) > 100


def test_acknowledgements_that_were_held_back_go_while_a_job_runs(probe, url, channel, queue):
    fill(channel, queue, numbered(300))
    transport = probe.open(url)
    first, running, third = (transport.receive(queue, window=100) for _ in range(3))
    transport.acknowledge(first, third)
    transport("keep_alive")
    wait_for_ready(channel, queue, 198)
    probe.kill()
    wait_for_ready(channel, queue, 298)
    assert [get(channel, queue).body for _ in range(2)] == [running["body"], b"3"]


def test_a_second_settlement_is_expired_and_harms_nothing(transport, queue):
    transport.send(queue, b"1", b"2")
    with pytest.raises(SdkError, match="reservation expired"):
        transport.acknowledge(transport.take(queue))
    assert transport.take(queue)["body"] == b"2"


def test_an_idle_connection_is_kept_by_heartbeats(probe, url, queue):
    transport = probe.open(with_options(url, heartbeat=1))
    # A younger one that says nothing shows when the broker would have given up.
    silent = RawClient((HOST, urlsplit(url).port)).open(heartbeat=1)
    with closing(silent), suppress(ConnectionError):
        while silent.socket.recv(4096):
            pass
    transport.send(queue, b"still here")


def test_an_unknown_virtual_host_is_refused(probe, url):
    with pytest.raises(SdkError, match=r"530.*nowhere") as refusal:
        probe.open(url + "nowhere")
    assert refusal.value.kind == "refused"
    probe.open(url + "%2F")
