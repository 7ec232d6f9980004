"""The sections of BabelQueue's conformance suite that are about Kafka.

A case's topics get a prefix, so that the cases can share a broker.
"""

import json
from contextlib import closing

import pytest

from babelqueue_suite import MANIFEST, cases, fixture
from sdk_kafka_witness import headers_of, new_name, witness_of
from sdk_probe import Probe, SdkError, envelope, in_base64


@pytest.fixture(scope="module")
def kafka(request):
    with witness_of(request) as witness:
        yield witness


@pytest.fixture(scope="module")
def sdk():
    with closing(Probe()) as probe:
        yield probe


@pytest.fixture(scope="module")
def deliver(kafka, sdk):
    """Gives what the SDK makes of a record that another client has written."""
    topic = kafka.create(new_name())
    transport = sdk.open(kafka.url())

    def write_and_take(value, headers):
        kafka.write(topic, {"value": value, "headers": headers})
        return transport.take(topic)

    return write_and_take


@cases("kafka", "property_projection")
def test_headers_repeat_the_envelope(kafka, sdk, case):
    body = fixture(case["envelope_file"])
    with closing(sdk.open(kafka.url())) as transport:
        transport.send(topic := new_name(), body)
    [record] = kafka.read(topic)
    assert (record.value(), record.key(), headers_of(record)) == (body, None, case["headers"])
    assert record.timestamp()[1] == json.loads(body)["meta"]["created_at"]


@cases("kafka", "attempts_reconciliation")
def test_the_header_decides_the_attempts(deliver, case):
    count = case["header_attempts"]
    headers = {} if count is None else {"bq-attempts": str(count)}
    delivery = deliver(envelope(attempts=case["body_attempts"]), headers)
    assert delivery["attempts"] == case["expected_attempts"]


@cases("kafka", "schema_version_gate")
def test_the_version_header_gates(deliver, case):
    gate = MANIFEST["kafka"]["schema_version_gate"]
    headers = {} if case.get("absent") else {gate["property"]: case["value"]}
    verdicts = {"decode": "job", "reject": "unsupported schema version"}
    assert deliver(fixture(gate["fixture"]), headers)["verdict"] == verdicts[case["expect"]]


def parked_record(kafka, prefix, topic, expected_headers):
    assert kafka.topics(prefix + topic.rpartition(".")[0]) == [prefix + topic]
    [record] = kafka.read(prefix + topic)
    headers = headers_of(record)
    assert headers["bq-original-topic"].startswith(prefix)
    headers["bq-original-topic"] = headers["bq-original-topic"].removeprefix(prefix)
    assert headers.items() >= expected_headers.items()
    return record


@cases("backoff")
def test_a_delay_takes_the_shortest_tier_that_covers_it(kafka, sdk, case):
    prefix, tiers = new_name(), case["retry_tiers_ms"]
    with closing(sdk.open(kafka.url(tiers))) as transport:
        if case["expect"] == "reject":
            with pytest.raises(SdkError, match="delay"):
                transport.send(prefix + case["work_topic"], envelope(), delay_ms=case["delay_ms"])
            assert kafka.topics(prefix) == []
            return
        transport.send(prefix + case["work_topic"], body := envelope(), delay_ms=case["delay_ms"])
    topic = f"{case['work_topic']}.retry.{tiers.index(case['expect']['tier_ms']) + 1}"
    assert parked_record(kafka, prefix, topic, case["expect"]["headers"]).value() == body


@cases("backoff", "topic_names")
def test_a_tier_is_named_by_its_number(kafka, sdk, case):
    prefix = new_name()
    with closing(sdk.open(kafka.url([100, 200, 300, 400]))) as transport:
        transport.send(prefix + case["work_topic"], envelope(), delay_ms=100 * case["n"])
    assert kafka.topics(prefix) == [prefix + case["expect_topic"]]


def assert_retried(kafka, prefix, expect):
    record = parked_record(kafka, prefix, expect["topic"], expect["headers"])
    assert json.loads(record.value())["attempts"] == expect["body_attempts"]
    assert record.key() == (expect["key"].encode() if "key" in expect else None)


@cases("backoff", "retry_republish")
def test_a_release_counts_an_attempt_and_takes_its_tier(kafka, sdk, case):
    prefix = new_name()
    topic, body = prefix + case["work_topic"], envelope(attempts=case["attempts"])
    kafka.write(topic, body)
    with closing(sdk.open(kafka.url(case["retry_tiers_ms"], reinject=0))) as transport:
        delivery = transport.receive(topic)
        if case["expect"] == "reject":
            with pytest.raises(SdkError, match="retry_tiers_ms"):
                transport.retry(topic, delivery, body)
            assert kafka.topics(prefix) == [topic]
            return
        transport.retry(topic, delivery, body)
    assert_retried(kafka, prefix, case["expect"])


@cases("backoff", "retry_attempt_tier")
def test_a_failed_job_takes_the_tier_of_its_attempts(kafka, sdk, case):
    prefix = new_name()
    topic, body = prefix + case["work_topic"], envelope(attempts=case["attempts_before"])
    kafka.write(topic, {"value": body, "key": case.get("key")})
    url = kafka.url(case["retry_tiers_ms"], reinject=0)
    sdk("work", url=url, queue=topic, fail_below=99, max_attempts=99, deliveries=1)
    assert sdk.done() == 1
    assert_retried(kafka, prefix, case["expect"])


@cases("backoff", "default_tiers")
def test_the_recommended_tiers(sdk, case):
    assert sdk("default_retry_tiers") == case["expect"]


@pytest.fixture(scope="module")
def fates(kafka):
    """From each case's name to whether a handler ran for it, and the reason of its dead letter."""
    bodies = {it["name"]: it["body"].encode() for it in MANIFEST["kafka_poison"]["cases"]}
    records = [{"value": it, "key": name, "headers": {"case": name}} for name, it in bodies.items()]
    kafka.write(topic := new_name(), *records)
    with closing(Probe()) as probe:
        probe("work", url=kafka.url(), queue=topic, dead_letter=True, deliveries=len(bodies))
        assert probe.done() == len(bodies)
        handled = [it["headers"]["case"] for it in probe.rest("job")]
    reasons = {name: [] for name in bodies}
    for record in kafka.read(f"{topic}.dlq"):
        reasons[record.key().decode()].append(json.loads(record.value())["dead_letter"]["reason"])
    return {name: (handled.count(name), reasons[name]) for name in bodies}


@cases("kafka_poison")
def test_poison_goes_to_the_dead_letter_topic_unhandled(sdk, fates, case):
    assert sdk("decode", body=in_base64(case["body"].encode()))["verdict"] == case["expect"]
    assert fates[case["name"]] == ((1, []) if case["expect"] == "ok" else (0, ["poison"]))
