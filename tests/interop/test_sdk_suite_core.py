"""The sections of BabelQueue's conformance suite that need no broker."""

import base64
import json
import uuid
from contextlib import closing

import pytest

from babelqueue_suite import MANIFEST, cases, fixture
from sdk_probe import Probe, SdkError, in_base64

ABSENT = object()


@pytest.fixture(scope="module")
def shared_probe():
    with closing(Probe()) as probe:
        yield probe


@pytest.fixture
def sdk(shared_probe):
    shared_probe.warnings.clear()
    return shared_probe


def at(document, pointer):
    for part in pointer.split("/")[1:]:
        if part not in document:
            return ABSENT
        document = document[part]
    return document


def assert_same(actual, expected):
    """Python's `==` takes `true` for 1."""
    assert json.dumps(actual, sort_keys=True) == json.dumps(expected, sort_keys=True)


def assert_pointers(document, case, key="expect_preserved"):
    for pointer, value in case.get(key, {}).items():
        assert_same(at(document, pointer), value)
    for pointer in case.get("expect_absent_after_reencode", []):
        assert at(document, pointer) is ABSENT


def reencoded(sdk, body, more_attempts=0):
    return json.loads(sdk("reencode", body=in_base64(body), more_attempts=more_attempts))


def accepts(sdk, case):
    return sdk("decode", body=in_base64(fixture(case["file"])))["accepts"]


def make(sdk, case, **more):
    given = {key: case[key] for key in ("urn", "data", "queue", "trace_id") if key in case}
    return sdk("make", **given, **more)


def dead_letter_of(sdk, body, queue, **options):
    """What a real worker writes for it."""
    url = f"memory://{uuid.uuid4().hex}"
    with closing(sdk.open(url)) as transport:
        transport.send(queue, body)
        sdk("work", url=url, queue=queue, dead_letter=True, deliveries=1, **options)
        sdk.done()
        return transport.take(f"{queue}.dlq")["body"]


def check_identity(sdk, case):
    if not case["valid"]:
        with pytest.raises(SdkError):
            reencoded(sdk, fixture(case["file"]))
        return
    assert reencoded(sdk, fixture(case["file"]))["job"] == case["expect"]["urn"]
    assert bool(sdk.warnings) == case["expect_warning"]


@cases("cases")
def test_fixtures(sdk, case):
    assert accepts(sdk, case) == case["valid"]
    if not case["valid"]:
        return
    job = reencoded(sdk, fixture(case["file"]))
    seen = {"urn": job["job"], **job["meta"], **job}
    for key, value in case["expect"].items():
        assert_same(
            {it: seen[key][it] for it in value} if key == "dead_letter" else seen[key], value
        )


@cases("roundtrip")
def test_roundtrip(sdk, case):
    body = fixture(case["file"])
    job = reencoded(sdk, body, 1)
    assert sdk.warnings == []
    if wanted := case.get("apply_dead_letter"):
        assert wanted["reason"] == "failed"
        record = dead_letter_of(sdk, body, wanted["original_queue"], fail_below=99, max_attempts=1)
        job = json.loads(record)
        assert job["dead_letter"].items() >= case["expect_dead_letter"].items()
    assert job["attempts"] == case["expect_attempts"]
    assert_pointers(job, case)


@cases("data_shape")
def test_data_shape(sdk, case):
    if case["mode"] == "encode":
        assert f'"data":{case["expect_encoded_data_json"]},' in make(sdk, case)
    else:
        assert accepts(sdk, case) == case["valid"]


@cases("forbidden_keys")
def test_forbidden_keys(sdk, case):
    assert_pointers(reencoded(sdk, fixture(case["file"])), case)
    assert any(f" {case['forbidden_key']} " in warning for warning in sdk.warnings)


@cases("extension_write")
def test_extension_write(sdk, case):
    body = make(sdk, case, meta=list(case["meta"].items()))
    assert_pointers(json.loads(body), case, "expect_envelope")
    again = reencoded(sdk, body.encode(), 1)
    assert_pointers(again, case, "expect_envelope")
    assert again["attempts"] == 1


@cases("encode_reject")
def test_encode_reject(sdk, case):
    meta = [*case.get("meta", {}).items(), *case.get("extras_meta", {}).items()]
    extras = list(case.get("extras_top", {}).items())
    with pytest.raises(SdkError, match=case["offending_key"]):
        make(sdk, case, meta=meta + case.get("meta_entries", []), extras=extras)


@cases("trim")
def test_trim(sdk, case):
    match case["mode"]:
        case "make" if case["expect"] == "reject":
            with pytest.raises(SdkError, match="URN"):
                make(sdk, case)
        case "make":
            assert json.loads(make(sdk, case)).items() >= case["expect"].items()
        case "decode":
            check_identity(sdk, case)
        case "accepts":
            assert accepts(sdk, case) == case["expect_accepts"]
            verdict = sdk("decode", body=in_base64(fixture(case["file"])))["verdict"]
            assert (verdict == "ok") == case["expect_decode_ok"]
        case mode:
            assert mode == "reemit"
            job = reencoded(sdk, fixture(case["file"]), 1)
            assert job["attempts"] == case["expect_attempts"]
            assert_pointers(job, case)


@cases("job_type")
def test_job_type(sdk, case):
    check_identity(sdk, case)


@cases("identity_verdict")
def test_identity_verdict(sdk, case):
    verdict = sdk("decode", body=in_base64(case["body"].encode()))["verdict"]
    assert verdict.replace("no_identity", "poison") == case["expect"]


@cases("retry_backoff")
def test_retry_backoff(sdk, case):
    backoff = {
        "first_ms": round(case["retry_backoff"] * 1000),
        "multiplier": case["retry_backoff_multiplier"],
        "max_ms": round(case["retry_backoff_max"] * 1000),
        "jitter": case["retry_jitter"] == "full",
    }
    delays = [sdk("backoff", **backoff, retry=case["n"], chance=it) / 1000 for it in (0, 1)]
    if bounds := case.get("expect_delay_range_seconds"):
        assert delays == [bounds["min"], bounds["max"]]
    else:
        assert delays == [case["expect_delay_seconds"]] * 2


@cases("poison_dlq")
def test_poison_dlq(sdk, case):
    body = base64.b64decode(case["body_base64"]) if "body_base64" in case else case["body"].encode()
    queue, expect = MANIFEST["poison_dlq"]["original_queue"], case["expect"]
    text = sdk("poison_record", body=in_base64(body), queue=queue)
    record = json.loads(text)
    block = record.pop("dead_letter")
    assert (block["reason"], block["original_queue"]) == ("poison", queue)
    if expect["shape"] == "splice_or_wrapper" and "raw" not in record:
        assert all(literal in text for literal in expect["splice_literals"])
        assert record.keys() == set(expect["splice_keys"])
    else:
        assert_same(record, expect["record"])
