"""The sections of BabelQueue's conformance suite that are about SQS."""

from contextlib import closing

import pytest

from babelqueue_suite import MANIFEST, cases, fixture
from broker import wait_until
from sdk_brokers import Target, door_url
from sdk_probe import SdkError, envelope
from sqs_stub import sqs_stub


@pytest.fixture
def stub():
    with sqs_stub() as started:
        yield started


@cases("sqs", "attribute_projection")
def test_attributes_repeat_the_envelope(shared_broker, probe, case):
    target = Target("sqs", door_url(shared_broker, "sqs"))
    probe.open(target.url).send(queue := target.new_queue(), body := fixture(case["envelope_file"]))
    with closing(target.boto3()) as client:
        url = client.get_queue_url(QueueName=queue)["QueueUrl"]
        [message] = client.receive_message(QueueUrl=url, MessageAttributeNames=["All"])["Messages"]
    assert message["MessageAttributes"] == case["message_attributes"]
    assert message["Body"].encode() == body


@cases("sqs", "attempts_reconciliation")
def test_the_receive_count_raises_the_attempts(stub, probe, case):
    body = envelope(attempts=case["body_attempts"])
    stub.offer(body, receive_count=case["approximate_receive_count"])
    assert probe.open(stub.url).receive("orders")["attempts"] == case["expected_attempts"]


@cases("sqs", "schema_version_gate")
def test_the_version_attribute_gates(stub, probe, case):
    gate = MANIFEST["sqs"]["schema_version_gate"]
    attributes = {} if case.get("absent") else {gate["property"]: case["value"]}
    stub.offer(fixture(gate["fixture"]), attributes)
    verdicts = {"decode": "job", "reject": "unsupported schema version"}
    assert probe.open(stub.url).receive("orders")["verdict"] == verdicts[case["expect"]]


@cases("delay")
def test_a_delay_is_sent_or_refused(stub, probe, case):
    queue = {"standard": "orders", "fifo": "orders.fifo"}[case["queue_type"]]
    publish = probe.producer(stub.url, queue=queue)
    if case["expect"] == "reject":
        with pytest.raises(SdkError, match="delay"):
            publish({}, delay_ms=case["delay_seconds"] * 1000)
        assert stub.take_writes() == []
    else:
        publish({}, delay_ms=case["delay_seconds"] * 1000)
        [request] = stub.requests("SendMessage")
        assert request["DelaySeconds"] == case["expect"]["delay_seconds_attribute"]


@cases("delay", "release_visibility")
def test_a_retry_changes_the_visibility(stub, probe, case):
    stub.offer(envelope())
    backoff_ms = case["delay_seconds"] * 1000
    probe("work", url=stub.url, queue="orders", fail_below=1, backoff_ms=backoff_ms, deliveries=1)
    assert probe.done() == 1
    request = {"QueueUrl": "orders", "ReceiptHandle": "handle"}
    request["VisibilityTimeout"] = case["expect"]["visibility_timeout"]
    assert stub.take_writes() == [("ChangeMessageVisibility", request)]


@cases("version_gate_sqs")
def test_a_gated_message_is_settled(stub, probe, case):
    outcome = case["expect"]["outcome"]
    options = {"dead_letter": case["dead_letter"] == "on", "deliveries": 1}
    options["on_unknown_urn"] = case.get("on_unknown_urn", "fail")
    attributes = {"bq-schema-version": "2"}
    if "bq_attempts" in case:
        attributes["bq-attempts"] = case["bq_attempts"]
    for incoming in MANIFEST["version_gate_sqs"]["incoming_bodies"]:
        probe.warnings.clear()
        stub.offer(incoming["body"].encode(), attributes)
        if case.get("dlq_write") == "fails":
            stub.refuse("SendMessage", "AccessDeniedException", 403)
        probe("work", url=stub.url, queue="orders", **options)
        wait_until(lambda: probe.warnings, "the report")
        probe("stop")
        assert probe.done() == 1

        record, deletion = ("SendMessage", "orders-dlq"), ("DeleteMessage", "orders")
        calls = {"ack": [deletion], "dlq_raw": [record, deletion], "unsettled": [record]}
        writes = stub.take_writes()
        made = [(action, request["QueueUrl"]) for action, request in writes]
        assert made == (calls | {"native": []})[outcome]
        if outcome == "dlq_raw":
            assert writes[0][1]["MessageBody"] == incoming["body"]
        assert ("could not be settled" in probe.warnings[-1]) == (outcome == "unsettled")
    assert probe.rest("job") == []
