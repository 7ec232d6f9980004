"""The conformance suite's sections on idempotency, payload schemas and trace context."""

import json

from babelqueue_suite import MANIFEST, cases, fixture
from sdk_probe import URN, envelope
from sdk_stores import write_registry


def deliver(probe, store, body, *, fails=False):
    """Whether the handler ran."""
    transport = probe.open("memory://")
    transport.send("default", body)
    probe(
        "work",
        url="memory://",
        idempotency=store,
        deliveries=1,
        max_attempts=1,
        fail_below=int(fails),
    )
    assert probe.done() == 1
    assert transport.poll("default", wait_ms=0) is None
    return bool(probe.rest("job"))


@cases("idempotency", "dedup_key")
def test_the_key_is_the_jobs_id(probe, store_url, case):
    store = probe("idempotency_store", url=store_url)
    body = fixture(case["envelope_file"])
    assert deliver(probe, store, body)
    ids = [case["expected_key"], json.loads(body)["trace_id"]]
    assert probe("seen", store=store, ids=ids) == [True, False]


@cases("idempotency", "sequences")
def test_a_sequence_of_deliveries(probe, store_url, case):
    store = probe("idempotency_store", url=store_url)
    effects = []
    for delivery in case["deliveries"]:
        if delivery.get("forget_before"):
            probe("forget", store=store, ids=[delivery["meta_id"]])
        body = envelope(meta={"id": delivery["meta_id"]})
        has_run = deliver(probe, store, body, fails=delivery.get("outcome") == "throw")
        effects.append("run" if has_run else "skip")
    assert effects == [it["expect_effect"] for it in case["deliveries"]]
    assert effects.count("run") == case["expected_effects"]


def is_valid(probe, directory, section, data):
    schemas = write_registry(directory, MANIFEST[section]["schema"])
    escaped, plain = (
        probe("violations", schemas=schemas, urn=URN, data=json.dumps(data, ensure_ascii=it))
        for it in (True, False)
    )
    assert escaped == plain
    return not plain


@cases("payload_schema")
def test_a_payload_is_judged(probe, tmp_path, case):
    assert is_valid(probe, tmp_path, "payload_schema", case["data"]) == case["valid"]


@cases("payload_schema_unicode")
def test_a_length_is_in_code_points(probe, tmp_path, case):
    assert is_valid(probe, tmp_path, "payload_schema_unicode", case["data"]) == case["valid"]


@cases("traceparent")
def test_a_consumers_parent(probe, case):
    headers = {} if case["traceparent"] is None else {"traceparent": case["traceparent"]}
    parent = probe("consumer_parent", headers=headers, trace_id=case["trace_id"])
    expected = case["expect"]
    assert parent["trace_id"] == expected["trace_id_hex"]
    if expected["source"] == "traceparent":
        assert (parent["span_id"], parent["flags"]) == (
            expected["parent_span_id"],
            expected["flags"],
        )
    else:
        assert parent == probe("consumer_parent", headers={}, trace_id=case["trace_id"])
