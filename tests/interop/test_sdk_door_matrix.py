"""Jobs go between the published Python SDK and ours, in by any broker's door and out by any."""

import json

import pytest

from broker import wait_until
from published_sdk import BROKERS, python_sdk
from sdk_brokers import Target, door_url
from sdk_probe import URN

DATA = {"id": 2**53 + 1, "amount": 99.9, "title": 'Café "☕" 🙂\n', "none": None, "empty": [{}, []]}


@pytest.mark.parametrize("leaving", BROKERS)
@pytest.mark.parametrize("entering", BROKERS)
def test_a_job_keeps_its_id_trace_and_data(shared_broker, probe, entering, leaving):
    way_in, way_out = (Target(it, door_url(shared_broker, it)) for it in (entering, leaving))
    maker = way_in if entering == "sqs" else way_out
    for_python, for_cpp = maker.new_queue(), maker.new_queue()
    # The Python SDK on Pulsar sees only what comes after it has subscribed.
    with python_sdk(shared_broker, leaving, queue=for_python) as worker:
        if leaving == "pulsar":
            assert worker.transport.pop(for_python, timeout=0.01) is None
        sent = {for_python: {}, for_cpp: {}}
        publish = probe.producer(way_in.url)
        with python_sdk(shared_broker, entering) as producer:
            for queue, jobs in sent.items():
                trace = {"trace_id": f"trace-{queue}", "queue": queue}
                jobs[publish(DATA, **trace)] = "cpp"
                jobs[producer.publish(URN, DATA, **trace)] = "python"

        taken = {for_python: []}
        worker.register(URN, lambda _data, _meta, job: taken[for_python].append(job))
        probe("work", url=way_out.url, queue=for_cpp, urns=[URN], deliveries=2)

        def python_has_both():
            worker.consume(max_messages=1, handle_signals=False)
            return len(taken[for_python]) == 2

        wait_until(python_has_both)
    assert probe.done() == 2
    taken[for_cpp] = [json.loads(it["envelope"]) for it in probe.rest("job")]

    for queue, jobs in taken.items():
        assert {job["meta"]["id"]: job["meta"]["lang"] for job in jobs} == sent[queue]
        for job in jobs:
            assert (job["trace_id"], job["data"], job["attempts"]) == (f"trace-{queue}", DATA, 0)
    assert probe.warnings == []
