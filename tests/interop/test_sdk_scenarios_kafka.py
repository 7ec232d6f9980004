"""BabelQueue's scenario 5: a retry through a Kafka tier, from one SDK to the other and back."""

import json
from contextlib import closing
from functools import partial

import pytest
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from kafka_confluent import bootstrap, take_to_end
from kafka_socket import KafkaSocket, unique
from sdk_brokers import door_url, with_options
from sdk_probe import URN
from sdk_scenario_legs import leg, side_by_side, work

TIER_MS = 10_000
KEY = "order-1042"
TRACE = {"traceparent": f"00-{'4b' * 16}-{'0f' * 8}-01"}
# The first publishes the job and finishes it. The second fails it and re-injects it.
PAIRS = [("python", "cpp"), ("cpp", "python")]


def records_of(address, topic):
    settings = {"bootstrap.servers": bootstrap(address), "group.id": unique("g")}
    with closing(Consumer(settings | {"enable.partition.eof": True})) as consumer:
        consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
        return take_to_end(consumer)[0]


def headers_of(record):
    return {name: value.decode() for name, value in record.headers()}


def attempts_of(record):
    return json.loads(record.value())["attempts"], headers_of(record)["bq-attempts"]


def publish(probe, lang, url, topic):
    if lang == "python":
        return probe("publish_keyed", url=url, queue=topic, urn=URN, key=KEY, headers=TRACE)
    return probe.producer(url, queue=topic)({}, headers={"message-key": KEY, **TRACE})


def retry(broker, owner_lang, failer_lang):
    address = broker.address("kafka")
    with closing(KafkaSocket(address)) as kafka:
        topic = kafka.create()
        kafka.create(f"{topic}.dlq")
        # The Python SDK stamps a retry with the job's creation time, and counts on this setting.
        stamps = {"python": "LogAppendTime", "cpp": "CreateTime"}[failer_lang]
        tier = kafka.create(f"{topic}.retry.1", configs={"message.timestamp.type": stamps})
    # With its own group, so that the other case's members do not come and go in it.
    groups = {"group": unique("g"), "reinject_group": unique("g")}
    url = with_options(door_url(broker, "kafka"), retry_tiers_ms=TIER_MS, reinject=0, **groups)

    with leg(owner_lang) as owner, leg(failer_lang) as failer:
        job_id = publish(owner, owner_lang, url, topic)
        work(failer, url, topic, deliveries=1, fail_below=99, dead_letter=True)
        failed = failer.next_job()
        assert failer.done() == 1
        failer("reinject", url=url, queues=[topic])
        work(owner, url, topic, deliveries=1, dead_letter=True)
        finished = owner.next_job()
        assert owner.done() == 1

    assert (failed["meta"]["id"], failed["attempts"]) == (job_id, 0)
    assert (finished["meta"]["id"], finished["attempts"]) == (job_id, 1)
    first, reinjected = records_of(address, topic)
    (parked,) = records_of(address, tier)
    assert [attempts_of(it) for it in (first, parked, reinjected)] == [(0, "0"), (1, "1"), (1, "1")]
    assert reinjected.value() == parked.value()
    assert {it.key() for it in (first, parked, reinjected)} == {KEY.encode()}
    routing = {"bq-delay": str(TIER_MS), "bq-original-topic": topic}
    assert headers_of(parked) == headers_of(reinjected) | routing
    assert routing.keys().isdisjoint(headers_of(reinjected))
    assert headers_of(first)["traceparent"] == TRACE["traceparent"]
    # The Python SDK forwards no header on Kafka before 1.25.
    forwarded = {"python": None, "cpp": TRACE["traceparent"]}[failer_lang]
    assert headers_of(reinjected).get("traceparent") == forwarded
    assert reinjected.timestamp()[1] - parked.timestamp()[1] >= TIER_MS
    assert finished["at"] - failed["at"] >= 9.5
    assert records_of(address, f"{topic}.dlq") == []


@pytest.fixture(scope="module")
def retries(shared_broker):
    return side_by_side(partial(retry, shared_broker), PAIRS)


@pytest.mark.parametrize("case", PAIRS, ids="-".join)
def test_5_a_failed_job_waits_out_its_tier_and_comes_back(retries, case):
    retries[case].result()
