"""The SDK's Pulsar transport beside pulsar-client. `PULSAR_PORTS` points it at a real Pulsar."""

import json
import random
from contextlib import closing

import pytest
from babelqueue import BabelQueue
from pulsar import CompressionType, ConsumerType, PartitionsRoutingMode

from broker import PATIENCE_SECONDS
from pulsar_clients import BATCHING, PULSAR_PORTS, admin, data, name_of, take, take_one
from sdk_probe import URN, SdkError, envelope
from sdk_pulsar_topics import SUBSCRIPTION, backlog, url_of

pytest_plugins = ["pulsar_fixtures"]

COMPRESSIONS = [
    CompressionType.NONE,
    CompressionType.LZ4,
    CompressionType.ZLib,
    CompressionType.ZSTD,
    CompressionType.SNAPPY,
]
TYPES = ["shared", "key_shared", "exclusive", "failover"]
# Three chunks, and they do not shrink.
LARGE = random.Random(1).randbytes(11 << 20)


def jobs(count):
    return [envelope({"n": n}) for n in range(count)]


@pytest.mark.parametrize("compression", COMPRESSIONS, ids=name_of)
def test_a_compressed_batch_is_taken_apart(probe, topic, compression):
    sent = [(body, f"key{n}", {"n": str(n)}) for n, body in enumerate(jobs(70))]
    messages = [(body, {"partition_key": key, "properties": it}) for body, key, it in sent]
    topic.send(messages, compression_type=compression, **BATCHING)
    transport = probe.open(url_of(topic))
    taken = [transport.take(topic.name) for _ in sent]
    assert [(it["body"], it["key"], it["headers"]) for it in taken] == sent
    transport.close()
    topic.wait_for(SUBSCRIPTION, msgBacklog=0)


def test_workers_that_take_one_job_each_get_through_a_batch(probe, topic):
    topic.send(bodies := jobs(4), **BATCHING)
    for body in bodies:
        transport = probe.open(url_of(topic))
        assert transport.take(topic.name)["body"] == body
        transport.close()
    topic.wait_for(SUBSCRIPTION, msgBacklog=0)


def test_chunks_are_joined_acknowledged_and_sent(probe, topic):
    witness = topic.subscribe()
    topic.send([LARGE], chunking_enabled=True, compression_type=CompressionType.LZ4)
    # It is no job, so it is written back as it is.
    assert probe("redrive", url=url_of(topic), queue=topic.name, max=1)["skipped"] == 1
    assert [it == LARGE for it in data(take(witness, 2))] == [True, True]
    assert len(topic.rest(topic.subscribe(ConsumerType.Shared, SUBSCRIPTION))) == 1


def test_a_key_chooses_the_partition_that_javas_client_chooses(probe, topic):
    topic.partition(3)
    consumer, keys = topic.subscribe(), [f"key{n}" for n in range(8)]
    # pulsar-client's own default hash is not that of the Java and Go clients.
    expected = {key: java_hash(key) % 3 for key in keys}
    transport = probe.open(url_of(topic))
    for key in keys:
        transport.send(topic.name, envelope(), key=key)
    found = {it.partition_key(): int(it.topic_name()[-1]) for it in take(consumer, len(keys))}
    assert found == expected
    transport.send(topic.name, *jobs(6))
    assert sorted(it.topic_name()[-1] for it in take(consumer, 6)) == list("001122")


def java_hash(text):
    return sum(ord(letter) * 31**power for power, letter in enumerate(reversed(text))) % 2**31


@pytest.mark.parametrize("kind", TYPES)
def test_every_partition_is_consumed(probe, topic, kind):
    topic.partition(3)
    bodies = jobs(12)
    topic.send(bodies, message_routing_mode=PartitionsRoutingMode.RoundRobinDistribution)
    transport = probe.open(url_of(topic, subscription="mine", subscription_type=kind))
    assert sorted(transport.take(topic.name)["body"] for _ in bodies) == sorted(bodies)
    stats = topic.admin("GET", "/partitioned-stats")
    assert list(stats["subscriptions"]) == ["mine"]
    assert topic.beside("-partition-2").subscription("mine")["type"].lower() == kind


def test_a_topic_has_a_short_name_and_a_full_one(probe, topic):
    admin(topic.server, "PUT", f"namespaces/public/{topic.name}")
    names = [f"persistent://public/{topic.name}/orders", f"public/{topic.name}/orders"]
    for name, body in zip(names, bodies := jobs(2), strict=True):
        probe.open(url_of(topic)).send(name, body)
    transport = probe.open(f"{url_of(topic)}/public/{topic.name}")
    assert [transport.take("orders")["body"] for _ in bodies] == bodies
    with pytest.raises(SdkError, match="NAMESPACE/NAME, not 'a/b'"):
        transport.send("a/b", envelope())


def test_a_delay_is_named_in_a_property(probe, topic):
    probe.open(url_of(topic)).send(topic.name, envelope(), delay_ms=50)
    assert take_one(topic.subscribe(ConsumerType.Shared)).properties()["bq-delay"] == "50"


@pytest.mark.parametrize("kind", ["exclusive", "failover"])
def test_an_ordered_subscription_has_no_delay_and_gives_back_one_message(probe, topic, kind):
    transport = probe.open(url_of(topic, subscription_type=kind))
    assert not transport.traits["can_back_off"]
    with pytest.raises(SdkError, match="delay") as refusal:
        transport.send(topic.name, envelope(), delay_ms=50)
    assert refusal.value.kind == "unsupported"
    transport.send(topic.name, *(bodies := jobs(3)))
    first, second = (transport.receive(topic.name, window=5) for _ in range(2))
    transport.give_back(second)
    assert [transport.receive(topic.name, window=5)["body"] for _ in range(2)] == bodies[1:]
    assert first["body"] == bodies[0]
    assert transport.poll(topic.name, 100, window=5) is None


@pytest.mark.parametrize(
    ("options", "counts"),
    [
        ({"retry": "nack"}, [0, 1, 2]),
        ({"retry": "nack", "subscription_type": "key_shared"}, [0, 1, 2]),
        ({"subscription_type": "exclusive"}, [0, 0, 0]),
        ({}, [0, 0, 0]),
    ],
)
def test_a_retry_is_a_nack_or_a_new_message(probe, topic, options, counts):
    transport = probe.open(url_of(topic, **options))
    transport.send(topic.name, envelope())
    seen = []
    for attempts in range(3):
        seen.append(delivery := transport.receive(topic.name))
        transport.retry(topic.name, delivery, envelope(attempts=attempts + 1))
    assert [(it["attempts"], it["redeliveries"]) for it in seen] == list(enumerate(counts))


@pytest.mark.parametrize(("attempts", "delay_ms"), [(0, 50), (2, 0)])
def test_what_a_nack_cannot_say_is_published(probe, topic, attempts, delay_ms):
    transport = probe.open(url_of(topic, retry="nack"))
    transport.send(topic.name, envelope(attempts=attempts))
    again = envelope(attempts=attempts + 1)
    transport.retry(topic.name, transport.receive(topic.name), again, delay_ms=delay_ms)
    delivery = transport.take(topic.name)
    assert (delivery["body"], delivery["redeliveries"]) == (again, 0)


def test_a_job_that_is_given_back_at_a_stop_loses_no_attempt(probe, topic):
    transport = probe.open(url_of(topic))
    transport.send(topic.name, envelope())
    delivery = transport.receive(topic.name)
    transport("stop_receiving")
    transport.give_back(delivery)
    assert probe.open(url_of(topic)).take(topic.name)["attempts"] == 0


def test_what_was_fetched_ahead_goes_to_others_when_the_window_shrinks(probe, topic):
    slow, other = probe.open(url_of(topic)), probe.open(url_of(topic))
    slow.send(topic.name, *jobs(6))
    slow.acknowledge(slow.receive(topic.name, window=10))
    slow.receive(topic.name, window=1)
    assert [other.take(topic.name)["redeliveries"] for _ in range(4)] == [0] * 4


def test_a_subscription_keeps_what_real_pulsar_would_not(probe, topic):
    def subscriptions(suffix):
        return topic.beside(suffix).admin("GET", "/subscriptions")

    transport = probe.open(url_of(topic))
    transport.send(topic.name, envelope())
    assert subscriptions("") == []
    transport.dead_letter(f"{topic.name}.dlq", transport.receive(topic.name), envelope())
    probe.open(url_of(topic, ensure_subscription=1)).send(f"{topic.name}.new", envelope())
    # Koine keeps a message without one.
    expected = [SUBSCRIPTION] if PULSAR_PORTS else []
    assert subscriptions(".dlq") == subscriptions(".new") == expected


def test_a_second_exclusive_consumer_is_told_to_try_again(probe, topic):
    with closing(topic.subscribe(name=SUBSCRIPTION)), pytest.raises(SdkError) as failure:
        probe.open(url_of(topic, subscription_type="exclusive")).poll(topic.name)
    assert failure.value.kind == "lost"


def test_a_topic_that_is_deleted_is_a_loss_that_a_producer_gets_over(probe, topic):
    consumer, publish = probe.open(url_of(topic)), probe.producer(url_of(topic), queue=topic.name)
    publish({})
    consumer.take(topic.name)
    topic.admin("DELETE", "?force=true")
    with pytest.raises(SdkError, match="closed the consumer") as failure:
        consumer.receive(topic.name)
    assert failure.value.kind == "lost"
    job_id = publish({})
    assert take_one(topic.subscribe()).properties()["bq-message-id"] == job_id


def test_jobs_pass_to_and_from_the_python_sdk(probe, topic):
    app, handled = BabelQueue(url_of(topic), queue=topic.name), []
    app.register(URN, lambda job, meta: handled.append((job, meta["id"], meta["lang"])))
    # Its own subscription would start after the job.
    topic.subscribe(ConsumerType.Shared, SUBSCRIPTION).close()
    with closing(app.transport):
        our_id = probe.producer(url_of(topic), queue=topic.name)({"title": "Café ☕"})
        app.consume(max_messages=1, timeout=PATIENCE_SECONDS)
        their_id = app.publish(URN, {"n": 2})
    assert handled == [({"title": "Café ☕"}, our_id, "cpp")]
    probe("work", url=url_of(topic), queue=topic.name, urns=[URN], deliveries=1)
    job = probe.next_job()
    assert (job["data"], job["meta"]["id"], job["meta"]["lang"]) == ({"n": 2}, their_id, "python")
    probe.done()
    assert backlog(topic) == 0


def test_the_job_property_routes_and_survives_the_dead_letter_queue(probe, topic):
    topic.send([(envelope(urn="urn:in:body"), {"properties": {"bq-job": URN}})])
    options = {"urns": [URN], "fail_below": 9, "dead_letter": True, "deliveries": 3}
    probe("work", url=url_of(topic, retry="nack"), queue=topic.name, **options)
    probe.done()
    assert [json.loads(it["envelope"])["attempts"] for it in probe.rest("job")] == [0, 1, 2]
    record = take_one(topic.beside(".dlq").subscribe())
    assert (record.properties()["bq-job"], record.properties()["bq-attempts"]) == (URN, "3")


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("?subscription_type=fanout", "not 'fanout'"),
        ("?retry=later", "not 'later'"),
        ("?retry=nack&subscription_type=failover", "needs a shared"),
        ("/tenant", "TENANT/NAMESPACE"),
    ],
)
def test_a_wrong_url_is_refused(probe, topic, rest, reason):
    with pytest.raises(SdkError, match=reason) as refusal:
        probe.open(url_of(topic) + rest)
    assert refusal.value.kind == "refused"
