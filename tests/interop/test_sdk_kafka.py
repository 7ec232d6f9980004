"""What is particular to the SDK's kafka:// transport. `SDK_BROKERS` may name a real Kafka."""

import json
import threading
import time
from contextlib import closing

import pytest
from babelqueue import BabelQueue
from babelqueue.kafka_retry import RetryReinjector
from babelqueue.kafka_transport import KafkaTransport

from broker import wait_until
from sdk_kafka_witness import headers_of, new_name, witness_of
from sdk_probe import URN, SdkError, envelope

TRACE = {"traceparent": f"00-{'4b' * 16}-{'0f' * 8}-01"}


@pytest.fixture(scope="module")
def kafka(request):
    with witness_of(request) as witness:
        yield witness


def test_a_wrong_url_is_refused(kafka, probe):
    for options, complaint in [
        ({"retry_tiers_ms": "5000,5000"}, "rising times"),
        ({"retry_tiers_ms": "5s"}, "rising times"),
        ({"rdkafka.acks": 0}, "sets librdkafka's 'acks' itself"),
        ({"rdkafka.topic.acks": 0}, "itself"),
        ({"rdkafka.lingr.ms": 1}, "has no setting 'lingr.ms'"),
        ({"rdkafka.linger.ms": "secret"}, "does not take that value for 'linger.ms'$"),
        ({"cacert": "/no/such/file.pem"}, "ssl.ca.location"),
    ]:
        with pytest.raises(SdkError, match=complaint) as refusal:
            probe.open(kafka.url(**options))
        assert refusal.value.kind == "refused"


def test_a_setting_is_passed_on_to_librdkafka(kafka, probe):
    transport = probe.open(kafka.url(**{"rdkafka.message.max.bytes": 1000}))
    with pytest.raises(SdkError, match="too large"):
        transport.send(new_name(), b"x" * 2000)
    assert probe.warnings == []


def test_a_refused_record_leaves_the_transport_usable(kafka, probe):
    transport, topic = probe.open(kafka.url()), new_name()
    for queue, body in [(topic, b"x" * 2_000_000), ("no topic!", b"x")]:
        with pytest.raises(SdkError, match=queue) as refusal:
            transport.send(queue, body)
        assert refusal.value.kind == "refused"
    transport.send(topic, b"small")
    assert [it.value() for it in kafka.read(topic)] == [b"small"]


def test_a_commit_stops_at_the_first_unsettled_record(kafka, probe):
    kafka.write(topic := new_name(), *(envelope() for _ in range(5)))
    transport = probe.open(kafka.url(group=(group := new_name())))
    held = [transport.receive(topic, window=10) for _ in range(5)]
    transport.acknowledge(held[1], held[4])
    assert kafka.committed(group, topic) is None
    transport.acknowledge(held[0], held[2])
    assert kafka.committed(group, topic) == 3
    transport.acknowledge(held[3])
    transport.close()
    assert kafka.committed(group, topic) == 5


def test_only_what_was_given_back_comes_again(kafka, probe):
    kafka.write(topic := new_name(), b"0", b"1", b"2", b"3", b"4")
    transport = probe.open(kafka.url(group=(group := new_name())))
    held = [transport.receive(topic, window=10) for _ in range(4)]
    transport.acknowledge(held[1])
    transport.give_back(held[2])
    transport.give_back(held[0])
    again = [transport.receive(topic, window=10) for _ in range(3)]
    assert [it["body"] for it in again] == [b"0", b"2", b"4"]
    transport.acknowledge(held[3], *again)
    assert kafka.committed(group, topic) == 5


@pytest.mark.parametrize("strategy", ["range", "cooperative-sticky"])
def test_a_worker_that_joins_takes_a_share_and_nothing_is_lost(kafka, start_probe, strategy):
    topic, first, second = kafka.create(new_name(), 2), start_probe(), start_probe()
    url = kafka.url(**{"rdkafka.partition.assignment.strategy": strategy})
    sent, seen = [], {first: [], second: []}

    def collect():
        for worker, jobs in seen.items():
            jobs += [json.loads(it["envelope"])["data"]["n"] for it in worker.rest("job")]
        return sorted(seen[first] + seen[second])

    def feed_until(worker):
        sent.extend(batch := range(len(sent), len(sent) + 4))
        kafka.write(topic, *({"value": envelope({"n": n}), "partition": n % 2} for n in batch))
        return collect() and seen[worker]

    for worker in seen:
        worker("work", url=url, queue=topic)
        wait_until(lambda worker=worker: feed_until(worker), "its first job")
    first("stop")
    first.done()
    feed_until(second)
    wait_until(lambda: set(collect()) == set(sent), "every job")
    # In a cooperative rebalance, a commit can cost librdkafka its place in the group.
    if strategy == "range":
        assert collect() == sent
        assert first.warnings + second.warnings == []


def test_a_record_from_before_a_rebalance_is_no_longer_ours(kafka, start_probe):
    kafka.write(topic := new_name(), body := envelope())
    transport, other = start_probe().open(url := kafka.url()), start_probe()
    stale = transport.receive(topic, window=2)
    other("work", url=url, queue=kafka.create(new_name()))
    assert transport.receive(topic, window=2)["body"] == body
    for settle in (
        lambda: transport.acknowledge(stale),
        lambda: transport.dead_letter(f"{topic}.dlq", stale, body),
    ):
        with pytest.raises(SdkError) as failure:
            settle()
        assert failure.value.kind == "expired"
    assert kafka.topics(topic) == [topic]


def test_a_reader_makes_no_topic_and_finds_it_once_it_is_made(kafka, probe):
    transport, topic = probe.open(kafka.url()), new_name()
    assert transport.poll(topic) is None
    assert kafka.topics(topic) == []
    kafka.write(topic, b"first")
    assert transport.poll(topic, 3000)["body"] == b"first"
    assert probe.warnings == []


def test_a_job_goes_through_the_tiers_with_its_key_and_headers(kafka, probe):
    record = {"value": envelope(), "key": b"\xffkey", "headers": TRACE}
    kafka.write(topic := new_name(), record)
    options = {"fail_below": 99, "dead_letter": True, "deliveries": 3}
    probe("work", url=kafka.url([200, 700]), queue=topic, **options)
    assert probe.done() == 3
    assert [json.loads(it["envelope"])["attempts"] for it in probe.rest("job")] == [0, 1, 2]
    [dead] = kafka.read(f"{topic}.dlq")
    assert (dead.key(), headers_of(dead)["traceparent"]) == (b"\xffkey", TRACE["traceparent"])
    for tier, delay_ms, back in zip((1, 2), (200, 700), kafka.read(topic)[1:], strict=True):
        [parked] = kafka.read(f"{topic}.retry.{tier}")
        assert (back.key(), back.value()) == (b"\xffkey", parked.value())
        added = {"bq-delay": str(delay_ms), "bq-original-topic": topic}
        assert headers_of(back).keys().isdisjoint(added)
        assert headers_of(parked) == headers_of(back) | added
        assert back.timestamp()[1] - parked.timestamp()[1] >= delay_ms - 1


def test_a_reinjector_keeps_every_byte_and_commits(kafka, probe):
    topic, elsewhere, group = kafka.create(new_name()), kafka.create(new_name()), new_name()
    kept = [("twice", b"1"), ("twice", b"\xff"), ("null", None), ("empty", b"")]
    ahead = int(time.time() * 1000) + 600_000
    kafka.write(
        f"{topic}.retry.2",
        {"value": None, "key": b"", "headers": [*kept, ("bq-delay", b"5")], "timestamp": 1},
        {"value": b"", "headers": {"bq-original-topic": elsewhere}},
        {"value": b"from a clock that is ahead", "timestamp": ahead},
    )
    probe("reinject", url=kafka.url([100, 300], reinject_group=group), queues=[topic])
    assert [(it.value(), it.key(), it.headers()) for it in kafka.read(topic, 2)] == [
        (None, b"", kept),
        (b"from a clock that is ahead", None, None),
    ]
    assert [it.value() for it in kafka.read(elsewhere)] == [b""]
    probe("stop_reinjecting")
    assert probe.next("reinjected")["count"] == 3
    assert kafka.committed(group, f"{topic}.retry.2") == 3


def test_a_long_line_of_delayed_jobs_comes_back_whole_and_in_order(kafka, probe):
    topic, url = kafka.create(new_name()), kafka.url([1500])
    bodies = [b"%d" % n for n in range(1700)]
    probe.open(url).send(topic, *bodies, delay_ms=1500)
    probe("reinject", url=url, queues=[topic])
    assert [it.value() for it in kafka.read(topic, len(bodies))] == bodies
    probe("stop_reinjecting")
    assert probe.next("reinjected")["count"] == len(bodies)


def test_a_record_that_cannot_go_back_stays_and_spares_the_other_tiers(kafka, probe):
    topic, group = kafka.create(new_name()), new_name()
    kafka.write(f"{topic}.retry.1", {"value": b"a", "headers": {"bq-original-topic": "no topic!"}})
    probe("reinject", url=kafka.url([1, 2], reinject_group=group), queues=[topic])
    wait_until(lambda: probe.warnings)
    kafka.write(f"{topic}.retry.2", b"b")
    assert kafka.read(topic, 1)[0].value() == b"b"
    probe("stop_reinjecting")
    assert f"stays in {topic}.retry.1" in probe.warnings[0]
    assert kafka.committed(group, f"{topic}.retry.1") is None


def test_a_reinjector_needs_tiers_and_a_queue(kafka, probe):
    for url, queues, complaint in [
        ("memory://", ["orders"], "a kafka:// URL"),
        (kafka.url(), ["orders"], "retry_tiers_ms"),
        (kafka.url(retry_tiers_ms="default"), [], "a queue"),
    ]:
        with pytest.raises(SdkError, match=complaint):
            probe("reinject", url=url, queues=queues)


def python_app(kafka, topic, group):
    url = f"kafka://{kafka.address}"
    transport = KafkaTransport(url, group_id=group, retry_tiers_ms=[100])
    return BabelQueue(url, transport=transport, queue=topic)


def test_a_job_that_python_fails_comes_back_to_us(kafka, probe):
    topic, group = new_name(), new_name()
    url = kafka.url([100], group=group)
    job_id = probe.producer(url, queue=topic)({"n": 1})
    app = python_app(kafka, topic, group)
    with closing(app.transport):
        app.register(URN, lambda *_: 1 / 0)
        wait_until(lambda: app.consume(max_messages=1, handle_signals=False), "Python's attempt")
    probe("work", url=url, queue=topic, deliveries=1)
    job = probe.next_job()
    assert (job["meta"]["id"], job["data"], job["attempts"]) == (job_id, {"n": 1}, 1)


def test_a_job_that_we_fail_comes_back_to_python(kafka, probe):
    topic, group, jobs = kafka.create(new_name()), new_name(), []
    app = python_app(kafka, topic, group)
    app.register(URN, lambda _data, _meta, job: jobs.append(job))
    job_id = app.publish(URN, {"n": 1})
    url = kafka.url([100], group=group, reinject=0)
    probe("work", url=url, queue=topic, fail_below=1, deliveries=1)
    assert probe.done() == 1
    assert len(kafka.read(topic)) == 1

    reinjector = RetryReinjector(
        f"kafka://{kafka.address}", work_topics=[topic], retry_tiers_ms=[100], poll_interval=0.05
    )
    thread = threading.Thread(target=reinjector.run)
    thread.start()
    try:
        wait_until(lambda: app.consume(max_messages=1, handle_signals=False), "Python's attempt")
    finally:
        reinjector.stop()
        thread.join()
        reinjector.close()
        app.transport.close()
    assert [(it["meta"]["id"], it["data"], it["attempts"]) for it in jobs] == [
        (job_id, {"n": 1}, 1)
    ]
