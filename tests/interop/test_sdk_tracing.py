"""The spans of the SDK's producer and worker, on the console and by OTLP."""

import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from broker import HOST, PATIENCE_SECONDS, wait_until
from sdk_probe import URN, SdkError, envelope, in_base64

TRACE_ID = "7b3f9c2a-e41d-4f88-9b2a-1c0d5e6f7a8b"


class Collector(HTTPServer):
    """Gives `answers` in turn, and then success. It answers only while `is_open` is set."""

    def __init__(self):
        super().__init__((HOST, 0), CollectorRequest)
        self.url = f"http://{HOST}:{self.server_port}"
        self.answers, self.requests = [], []
        self.is_open = threading.Event()
        self.is_open.set()

    def batches(self):
        return [it.json["resourceSpans"][0]["scopeSpans"][0]["spans"] for it in self.requests]

    def names(self):
        return [[span["name"] for span in batch] for batch in self.batches()]


class CollectorRequest(BaseHTTPRequestHandler):
    def do_POST(self):
        self.json = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        self.server.is_open.wait(PATIENCE_SECONDS)
        status, body = self.server.answers.pop(0) if self.server.answers else (200, b"{}")
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture(autouse=True)
def no_settings_of_the_machine(monkeypatch):
    for name in [it for it in os.environ if it.startswith("OTEL_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def collector():
    with Collector() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.is_open.set()
        server.shutdown()


@pytest.fixture
def tracer(probe, tmp_path):
    return probe("tracer", file=str(tmp_path / "spans"))


@pytest.fixture
def spans(tmp_path):
    return lambda: [json.loads(it) for it in (tmp_path / "spans").read_bytes().splitlines()]


def work_one(probe, **options):
    probe("work", url="memory://", deliveries=1, **options)
    probe.done()
    return probe.next_job()


def test_producer_and_consumer_share_the_jobs_trace(probe, tracer, spans):
    job_id = probe.producer("memory://", tracer=tracer)({})
    job = work_one(probe, tracer=tracer)
    sent, handled = spans()
    assert sent["trace_id"] == handled["trace_id"] == job["trace_id"].replace("-", "")
    assert (sent["parent_span_id"], handled["parent_span_id"]) == (None, sent["span_id"])
    assert [(it["name"], it["kind"], it["error"]) for it in spans()] == [
        (f"publish {URN}", "PRODUCER", None),
        (f"process {URN}", "CONSUMER", None),
    ]
    assert handled["attributes"] == {
        "messaging.system": "babelqueue",
        "messaging.operation": "process",
        "messaging.message.id": job_id,
        "messaging.destination.name": "default",
        "messaging.message.conversation_id": job["trace_id"],
        "messaging.babelqueue.attempts": 0,
    }


@pytest.mark.parametrize(
    ("headers", "trace_id", "parent"),
    [
        ({}, TRACE_ID.replace("-", ""), "980c512d6f4a8fba"),
        ({"traceparent": f"00-{'4b' * 16}-{'0f' * 8}-01"}, "4b" * 16, "0f" * 8),
    ],
)
def test_a_traceparent_wins_over_the_trace_id(probe, tracer, spans, headers, trace_id, parent):
    probe.open("memory://").send("default", envelope(trace_id=TRACE_ID), headers=headers)
    assert work_one(probe, tracer=tracer)["trace_id"] == TRACE_ID
    assert [(it["trace_id"], it["parent_span_id"]) for it in spans()] == [(trace_id, parent)]


def test_a_failure_is_an_error_and_its_retry_stays_in_the_trace(probe, tracer, spans):
    probe.producer("memory://", tracer=tracer)({}, trace_id="abc")
    for _ in range(2):
        work_one(probe, tracer=tracer, fail_below=1)
    assert [it["error"] for it in spans()] == [None, "told to fail", None]
    assert {it["trace_id"] for it in spans()} == {"ba7816bf8f01cfea414140de5dae2223"}


def test_what_a_handler_publishes_is_its_child(probe, tracer, spans):
    probe.open("memory://").send("default", envelope(trace_id=TRACE_ID))
    options = {"from": {"tracer": tracer}, "to": {"tracer": tracer, "queue": "next"}}
    probe("forward_one", url="memory://", **options)
    sent, handled = spans()
    assert sent["parent_span_id"] == handled["span_id"]
    assert work_one(probe, queue="next")["trace_id"] == TRACE_ID


def test_an_error_of_any_bytes_stays_on_one_line(probe, tracer, spans):
    probe("record_spans", tracer=tracer, body=in_base64(b"two\nlines \xff"))
    assert [it["error"] for it in spans()] == ["two\nlines \ufffd"]


def test_spans_reach_a_collector(probe, collector):
    tracer = probe("tracer", endpoint=collector.url, service_name="shop")
    probe.producer("memory://", tracer=tracer)({}, trace_id=TRACE_ID)
    work_one(probe, tracer=tracer, fail_below=1)
    wait_until(lambda: sum(map(len, collector.batches())) == 2, "both spans")
    sent, handled = [span for batch in collector.batches() for span in batch]
    request = collector.requests[0]
    assert (request.path, request.headers["Content-Type"]) == ("/v1/traces", "application/json")
    resource = request.json["resourceSpans"][0]["resource"]
    assert {"key": "service.name", "value": {"stringValue": "shop"}} in resource["attributes"]
    assert (sent["kind"], handled["kind"], sent.get("status")) == (4, 5, None)
    assert (handled["traceId"], handled["parentSpanId"]) == (
        TRACE_ID.replace("-", ""),
        sent["spanId"],
    )
    assert handled["status"] == {"code": 2, "message": "told to fail"}
    assert {"key": "messaging.babelqueue.attempts", "value": {"intValue": "0"}} in handled[
        "attributes"
    ]
    start, end = (int(sent[f"{it}TimeUnixNano"]) for it in ["start", "end"])
    assert time.time_ns() - 600 * 10**9 < start <= end < time.time_ns()


@pytest.mark.parametrize(
    ("name", "path"), [("ENDPOINT", "/a/v1/traces"), ("TRACES_ENDPOINT", "/a/")]
)
def test_the_environment_sets_the_exporter_up(start_probe, collector, monkeypatch, name, path):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"{collector.url}/other")
    monkeypatch.setenv(f"OTEL_EXPORTER_OTLP_{name}", f"{collector.url}/a/")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "authorization=Basic%20YQ==, team = shop")
    monkeypatch.setenv("OTEL_SERVICE_NAME", "billing")
    probe = start_probe()
    probe("record_spans", tracer=probe("tracer"))
    probe.process.stdin.close()
    probe.process.wait(PATIENCE_SECONDS)
    (request,) = collector.requests
    assert (request.path, request.headers["authorization"]) == (path, "Basic YQ==")
    assert request.headers["team"] == "shop"
    assert "billing" in str(request.json["resourceSpans"][0]["resource"])


@pytest.mark.parametrize("headers", ["Bearer hunter2", "a=hunter2%0d%0aHost: b"])
def test_malformed_headers_are_refused_and_not_shown(start_probe, collector, monkeypatch, headers):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", headers)
    with pytest.raises(SdkError, match="OTEL_EXPORTER_OTLP_HEADERS must be") as refusal:
        start_probe()("tracer", endpoint=collector.url)
    assert "hunter2" not in str(refusal.value)


def test_a_slow_collector_costs_spans_and_no_waiting(probe, collector):
    tracer = probe("tracer", endpoint=collector.url)
    collector.is_open.clear()
    probe("record_spans", tracer=tracer)
    wait_until(lambda: collector.requests, "the first batch")
    probe("record_spans", tracer=tracer, count=8200)
    collector.is_open.set()
    probe("close_tracer", tracer=tracer)
    assert [len(it) for it in collector.names()] == [1] + [512] * 16
    assert collector.names()[-1][-1] == "8191"
    assert probe.warnings == ["8 spans were dropped: the collector does not keep up"]


def test_a_busy_collector_is_asked_again(probe, collector):
    collector.answers = [(503, b"")]
    tracer = probe("tracer", endpoint=collector.url)
    probe("record_spans", tracer=tracer, body=in_base64(b"\xff" + b"x" * 100_000))
    wait_until(lambda: len(collector.requests) == 2, "a second request")
    probe("close_tracer", tracer=tracer)
    assert (collector.names(), probe.warnings) == ([["0"], ["0"]], [])
    assert len(collector.batches()[1][0]["status"]["message"]) == 2048


@pytest.mark.parametrize(
    ("answer", "warning"),
    [
        ((401, b""), "3 spans were dropped: {} answered with status 401"),
        (
            (200, b'{"partialSuccess":{"rejectedSpans":"2"}}'),
            "2 spans were dropped: {} rejected them",
        ),
    ],
)
def test_spans_that_a_collector_refuses_are_warned_of(probe, collector, answer, warning):
    collector.answers = [answer]
    tracer = probe("tracer", endpoint=collector.url)
    probe("record_spans", tracer=tracer, count=3)
    probe("close_tracer", tracer=tracer)
    assert (len(collector.requests), probe.warnings) == (1, [warning.format(collector.url)])
