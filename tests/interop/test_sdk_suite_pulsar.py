"""The Pulsar sections of BabelQueue's conformance suite, with pulsar-client as the witness."""

import json
from contextlib import closing

import pytest
from pulsar import AuthenticationToken, ConsumerType

from babelqueue_suite import MANIFEST, cases, fixture
from broker import Broker, wait_until
from pulsar_clients import Topic, take_one
from sdk_probe import URN, envelope
from sdk_pulsar_topics import SUBSCRIPTION, backlog, redeliver, url_of

pytest_plugins = ["pulsar_fixtures"]

ADMIN, READER = "admin:secret", "reader:secret"
USERS = """
[users.reader]
password = "secret"
permissions."/" = { read = ".*" }
"""


@pytest.fixture(scope="module")
def guarded_server(tmp_path_factory):
    """`READER` may write nothing there."""
    directory = tmp_path_factory.mktemp("guarded")
    with closing(Broker(directory, "--user", ADMIN, config=USERS)) as broker:
        broker.start()
        yield broker


def put(topic, body, properties):
    present = {name: value for name, value in properties.items() if value is not None}
    topic.send([(body, {"properties": present})])


@cases("pulsar", "property_projection")
def test_the_envelope_is_projected_on_properties(probe, topic, case):
    probe.open(url_of(topic)).send(topic.name, body := fixture(case["envelope_file"]))
    message = take_one(topic.subscribe())
    assert (message.data(), message.properties()) == (body, case["properties"])


@cases("pulsar", "attempts_reconciliation")
def test_attempts_are_reconciled_with_the_redelivery_count(probe, topic, case):
    topic.send([envelope(attempts=case["body_attempts"])])
    redeliver(probe, topic, case["redelivery_count"])
    delivery = probe.open(url_of(topic)).take(topic.name)
    assert delivery["redeliveries"] == case["redelivery_count"]
    assert delivery["attempts"] == case["expected_attempts"]


@cases("pulsar", "schema_version_gate")
def test_the_version_property_is_read_before_the_body(probe, topic, case):
    gate = MANIFEST["pulsar"]["schema_version_gate"]
    put(topic, fixture(gate["fixture"]), {gate["property"]: case.get("value")})
    verdicts = {"decode": "job", "reject": "unsupported schema version"}
    assert probe.open(url_of(topic)).take(topic.name)["verdict"] == verdicts[case["expect"]]


@cases("pulsar_exhaustion")
def test_a_delivery_is_retried_dead_lettered_or_dropped(probe, topic, case):
    kind, expect, attempts = case["kind"], case["expect"], case.get("body_attempts", 0)
    urn = "urn:nobody" if kind == "unknown_urn" else URN
    body = b'{"hello":"world"}' if kind == "poison" else envelope(urn=urn, attempts=attempts)
    put(topic, body, {"bq-attempts": case.get("bq_attempts")})
    redeliver(probe, topic, case["redelivery_count"])
    options = {key: case[key] for key in case.keys() & {"max_attempts", "on_unknown_urn"}}
    options |= {"dead_letter": case["dead_letter"], "urns": [URN], "fail_below": 99}

    probe("work", url=url_of(topic), queue=topic.name, deliveries=1, **options)

    assert probe.done() == 1
    assert len(probe.rest("job")) == (kind == "failed")
    dead_letters = topic.beside(".dlq")
    assert backlog(topic) == (expect["outcome"] == "retry")
    assert dead_letters.status("GET", "/stats") == (200 if expect["outcome"] == "dlq" else 404)
    counted = max(int(case.get("bq_attempts", attempts)), case["redelivery_count"]) + 1
    if expect["outcome"] == "retry":
        again = take_one(topic.subscribe(ConsumerType.Shared, SUBSCRIPTION))
        assert again.properties()["bq-attempts"] == str(counted)
    if expect["outcome"] == "dlq":
        record = take_one(dead_letters.subscribe())
        block = json.loads(record.data())["dead_letter"]
        assert block["reason"] == expect["reason"]
        if "dead_letter_attempts" in expect:
            assert block["attempts"] == expect["dead_letter_attempts"]
            assert record.properties()["bq-attempts"] == str(counted)


@cases("version_gate_pulsar")
def test_a_gated_delivery_is_settled_at_once(probe, guarded_server, connect_pulsar, case):
    client = connect_pulsar(guarded_server, authentication=AuthenticationToken(ADMIN))
    topic, outcome = Topic(guarded_server, client), case["expect"]["outcome"]
    bodies = [it["body"].encode() for it in MANIFEST["version_gate_pulsar"]["incoming_bodies"]]
    # A worker pauses after each write that fails.
    bodies = bodies[:1] if outcome == "unsettled" else bodies
    for body in bodies:
        put(topic, body, {"bq-schema-version": "2", "bq-attempts": case.get("bq_attempts")})
    url = url_of(topic, READER if case.get("dlq_write") == "fails" else ADMIN)
    options = {"on_unknown_urn": case.get("on_unknown_urn", "fail")}
    options |= {"dead_letter": case["dead_letter"] == "on", "deliveries": len(bodies)}

    probe("work", url=url, queue=topic.name, **options)

    if outcome == "unsettled":
        wait_until(lambda: any("a right that you lack" in it for it in probe.warnings))
        probe("stop")
    assert probe.done() == len(bodies)
    assert probe.rest("job") == []
    left = topic.rest(topic.subscribe(ConsumerType.Shared, SUBSCRIPTION))
    assert left == (bodies if outcome == "unsettled" else [])
    dead_letters = topic.beside(".dlq")
    assert dead_letters.rest(dead_letters.subscribe()) == (bodies if outcome == "dlq_raw" else [])
