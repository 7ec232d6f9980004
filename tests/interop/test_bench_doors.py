"""`koine bench` by every door, and from every door to every other."""

import itertools
import json

import pytest

from broker import Broker, run_koine

SCHEMES = ("amqp", "amqp10", "stomp", "http", "redis", "kafka", "pulsar", "bmq")
LISTENERS = {"amqp10": "amqp", "http": "sqs"}


def url_of(broker: Broker, scheme: str, credentials: str = "") -> str:
    return f"{scheme}://{credentials}{broker.host}:{broker.ports[LISTENERS.get(scheme, scheme)]}"


def bench(broker: Broker, arguments: str) -> tuple[str | None, int, int]:
    """The run's error, and how many messages were confirmed and delivered."""
    done = run_koine("bench", "--json", "--timeout=10", *arguments.split(), cwd=broker.directory)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["error"] is None else 1)
    return report["error"], report["confirmed"], report["delivered"]


def test_every_door_publishes_to_every_door(broker):
    for first, second in itertools.product(SCHEMES, repeat=2):
        way = f"{url_of(broker, first)} --consume-from {url_of(broker, second)}"
        assert bench(broker, f"{way} --count 301 --size 1024") == (None, 301, 301), way


@pytest.mark.parametrize("scheme", ["stomp", "redis", "kafka", "pulsar", "bmq"])
def test_small_windows_large_bodies_and_a_backlog(broker, scheme):
    url = url_of(broker, scheme)
    consuming = "" if scheme == "kafka" else "--consumers 3 --prefetch 5 --ack-every 2"
    crowded = f"{url} --count 200 --publishers 2 --confirms 7 {consuming}"
    assert bench(broker, crowded) == (None, 200, 200)
    assert bench(broker, f"{url} --count 5 --size 600000") == (None, 5, 5)
    assert bench(broker, f"{url} --count 3000 --queue deep --publish-only") == (None, 3000, 0)
    assert bench(broker, f"{url} --count 3000 --queue deep --consume-only") == (None, 0, 3000)
    # The drain settled them all, or this run would get one.
    assert bench(broker, f"{url} --count 10 --queue deep") == (None, 10, 10)


@pytest.mark.parametrize("scheme", ["stomp", "redis", "kafka", "pulsar", "bmq"])
def test_a_body_that_is_not_the_expected_one_fails_the_run(broker, scheme):
    load = f"{url_of(broker, scheme)} --count 5 --queue sizes"
    assert bench(broker, f"{load} --size 32 --publish-only") == (None, 5, 0)
    assert "damaged body" in str(bench(broker, f"{load} --size 33 --consume-only")[0])


def test_confirms_and_acknowledgements_can_be_off(broker):
    for scheme in ("stomp", "kafka", "bmq"):
        way = f"{url_of(broker, scheme)} --consume-from {url_of(broker, 'stomp')}"
        assert bench(broker, f"{way} --count 300 --confirms 0 --auto-ack") == (None, 0, 300), way


def test_it_logs_in_with_the_credentials_of_the_url(start_broker):
    broker = start_broker("--user", "app:secret")
    for scheme in ("stomp", "redis", "kafka", "pulsar"):
        right, wrong = (url_of(broker, scheme, f"app:{word}@") for word in ("secret", "wrong"))
        assert bench(broker, f"{right} --count 5") == (None, 5, 5), scheme
        assert "broker error" in str(bench(broker, f"{wrong} --count 5")[0]), scheme


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("http --confirms 5", "--confirms has no meaning for SQS"),
        ("amqp --consume-from kafka --prefetch 5", "--prefetch has no meaning for Kafka"),
        ("pulsar --auto-ack", "--auto-ack has no meaning for Pulsar"),
        ("bmq --consume-from amqp --transient", "--transient has no meaning for BlazingMQ"),
        ("amqp --consume-from stomp --queues 2", "is for AMQP, and has no meaning for STOMP"),
        ("amqp --consume-from amqp10 --filters", "amqp10:// takes one queue"),
        ("redis --confirms 0", "Redis answers every publish"),
        ("kafka --consumers 2", "--consumers must be 1"),
        ("redis --consume-from http --size 16", "for SQS, --size must be from 24"),
        ("pulsar --size 5000000", "for Pulsar, --size must be at most"),
        ("stomp --queue q --consume-only", "for STOMP, --consume-only needs --count"),
        ("amqp --consume-from stomp --queue q --publish-only", "excludes"),
        ("amqp --consume-from nowhere", "--consume-from: the URL must start with"),
    ],
)
def test_what_a_protocol_cannot_honour_is_wrong_usage(broker, arguments, message):
    words = [url_of(broker, word) if word in SCHEMES else word for word in arguments.split()]
    done = run_koine("bench", *words, cwd=broker.directory)
    assert done.returncode == 2
    assert message in done.stderr
