"""What is particular to the SDK's sqs:// transport."""

import json
import os
import uuid
from contextlib import closing

import pytest

from published_sdk import python_sdk
from sdk_brokers import Target, door_url, with_options
from sdk_probe import URN, SdkError, envelope
from sqs_stub import sqs_stub


@pytest.fixture(autouse=True)
def _no_aws_settings(monkeypatch, tmp_path):
    for name in [it for it in os.environ if it.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))


@pytest.fixture
def stub():
    with sqs_stub() as started:
        yield started


@pytest.fixture
def koine(shared_broker):
    return Target("sqs", door_url(shared_broker, "sqs"))


@pytest.fixture
def client(koine):
    with closing(koine.boto3()) as opened:
        yield opened


def new_fifo_queue(client):
    name = f"q{uuid.uuid4().hex[:12]}"
    for suffix in (".fifo", "-dlq.fifo"):
        client.create_queue(QueueName=name + suffix, Attributes={"FifoQueue": "true"})
    return name + ".fifo"


def signer_of(stub):
    """The access key and the region of the last request."""
    scope = stub.last_headers["Authorization"].split("Credential=")[1].split("/")
    return scope[0], scope[2]


@pytest.mark.parametrize("scheme", ["sqs", "http"])
def test_a_host_and_port_are_the_endpoint(shared_broker, koine, probe, scheme):
    transport = probe.open("{}://{}:{}".format(scheme, *shared_broker.address("sqs")))
    transport.send(queue := koine.new_queue(), body := envelope())
    assert transport.take(queue)["body"] == body


def test_keys_come_from_the_url_the_environment_or_the_file(
    stub, start_probe, monkeypatch, tmp_path
):
    def sign(login="", **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        start_probe().open(f"sqs://{login}?endpoint={stub.endpoint}")
        return *signer_of(stub), stub.last_headers["X-Amz-Security-Token"]

    assert sign() == ("any", "us-east-1", None)
    (tmp_path / "credentials").write_text(
        "# Ours\n[default]\naws_access_key_id = usual\naws_secret_access_key = a\n\n"
        "[team.a]\naws_access_key_id=chosen\naws_secret_access_key=b\naws_session_token=c==\n"
    )
    assert sign(AWS_DEFAULT_REGION="eu-west-1") == ("usual", "eu-west-1", None)
    with pytest.raises(SdkError, match="no keys for the profile 'absent'"):
        sign(AWS_PROFILE="absent")
    assert sign(AWS_PROFILE="team.a", AWS_REGION="eu-west-2") == ("chosen", "eu-west-2", "c==")
    with pytest.raises(SdkError, match="only one of"):
        sign(AWS_ACCESS_KEY_ID="set")
    assert sign(AWS_SECRET_ACCESS_KEY="d", AWS_SESSION_TOKEN="e") == ("set", "eu-west-2", "e")
    assert "x-amz-security-token" in stub.last_headers["Authorization"]
    assert sign("ann:f@eu-west-3") == ("ann", "eu-west-3", None)


def test_the_endpoint_may_come_from_the_environment(stub, start_probe, monkeypatch):
    with sqs_stub() as general:
        monkeypatch.setenv("AWS_ENDPOINT_URL", general.endpoint)
        start_probe().open("sqs://")
        monkeypatch.setenv("AWS_ENDPOINT_URL_SQS", stub.endpoint)
        start_probe().open("sqs://")
        assert [len(it.requests("ListQueues")) for it in (general, stub)] == [1, 1]


def test_a_proxy_is_not_used_for_loopback(stub, start_probe, monkeypatch):
    with sqs_stub() as proxy:
        monkeypatch.setenv("http_proxy", proxy.endpoint)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        start_probe().open(stub.url)
        assert [len(it.requests("ListQueues")) for it in (proxy, stub)] == [0, 1]


def test_a_wrong_url_is_refused_before_any_request(stub, probe):
    for url, complaint in {
        "sqs://": "needs a region or an endpoint",
        f"sqs://localhost?endpoint={stub.endpoint}": "is no region",
        f"sqs://ann@us-east-1?endpoint={stub.endpoint}": "ACCESS_KEY:SECRET_KEY",
        f"{stub.endpoint}/000000000000/orders": "no path",
        f"{stub.endpoint}?endpoint={stub.endpoint}": "both a port and",
        stub.url.replace("http://", "ftp://"): "an SQS endpoint is written",
        with_options(stub.url, tls=1): "asks for TLS",
        with_options(stub.url, wait_time=21): "up to 20",
    }.items():
        with pytest.raises(SdkError, match=complaint) as refusal:
            probe.open(url)
        assert refusal.value.kind == "refused"
    assert stub.requests("ListQueues") == []


def test_a_missing_queue_is_named_and_not_made(koine, client, probe):
    transport = probe.open(koine.url)
    for act in (lambda: transport.send("absent", envelope()), lambda: transport.poll("absent")):
        with pytest.raises(SdkError, match="has no queue 'absent'; create it") as refusal:
            act()
        assert refusal.value.kind == "refused"
    assert not client.list_queues(QueueNamePrefix="absent").get("QueueUrls")


def test_keys_that_may_not_list_queues_will_do(stub, probe):
    stub.refuse("ListQueues", "AccessDeniedException", 403)
    probe.open(stub.url).send("orders", envelope())
    assert len(stub.requests("SendMessage")) == 1


def test_errors_are_told_apart(stub, probe):
    transport = probe.open(stub.url)
    for content, status, kind in [
        ({"__type": "com.amazonaws.sqs#RequestThrottled"}, 403, "lost"),
        ({"__type": "ThrottlingException"}, 400, "lost"),
        (b"<html>Bad gateway</html>", 502, "lost"),
        ({"__type": "com.amazonaws.sqs#InvalidMessageContents"}, 400, "refused"),
        (b"<html>Welcome</html>", 200, "refused"),
    ]:
        stub.answer("SendMessage", content, status)
        with pytest.raises(SdkError, match="SendMessage on orders") as failure:
            transport.send("orders", envelope())
        assert failure.value.kind == kind


def test_a_throttled_publish_is_made_again(stub, probe):
    stub.refuse("SendMessage", "RequestThrottled", 403)
    probe.producer(stub.url)({})
    first, second = stub.requests("SendMessage")
    assert first == second


def test_a_batch_fails_unless_every_entry_is_confirmed(stub, probe):
    transport = probe.open(stub.url)
    failure = {"Id": "1", "Code": "InvalidParameterValue", "SenderFault": True}
    for failed, kind in [
        ([failure], "refused"),
        ([failure | {"Code": "InternalError", "SenderFault": False}], "lost"),
        ([], "lost"),
    ]:
        stub.answer("SendMessageBatch", {"Successful": [{"Id": "0"}], "Failed": failed})
        with pytest.raises(SdkError) as error:
            transport.send("orders", envelope(), envelope())
        assert error.value.kind == kind


def test_batches_keep_to_ten_entries_and_their_size(stub, probe):
    bodies = [b"small"] * 12 + [b"x" * 100_000] * 3
    probe.open(with_options(stub.url, prefix="base/")).send("orders", *bodies)
    assert stub.requests("GetQueueUrl") == []
    requests = [request for _, request in stub.take_writes()]
    assert {it["QueueUrl"] for it in requests} == {"base/orders"}
    batches = [it.get("Entries", [it]) for it in requests]
    assert [len(it) for it in batches] == [10, 4, 1]
    assert [it["MessageBody"].encode() for batch in batches for it in batch] == bodies


def test_a_receive_asks_for_no_more_than_the_window_has_room_for(stub, probe):
    transport = probe.open(with_options(stub.url, wait_time=2, visibility_timeout=7))
    for window in (1, 4, 50):
        stub.offer(envelope())
        transport.poll("orders", 5000, window)
    requests = stub.requests("ReceiveMessage")
    assert [it["MaxNumberOfMessages"] for it in requests] == [1, 3, 10]
    assert {(it["WaitTimeSeconds"], it["VisibilityTimeout"]) for it in requests} == {(2, 7)}


def test_an_expired_receipt_does_not_keep_the_others_from_being_deleted(stub, probe):
    transport = probe.open(stub.url)
    for _ in range(12):
        stub.offer(envelope())
    held = [transport.receive("orders", window=20) for _ in range(12)]
    failure = {"Id": "0", "Code": "ReceiptHandleIsInvalid", "SenderFault": True}
    stub.answer("DeleteMessageBatch", {"Failed": [failure]})
    with pytest.raises(SdkError) as error:
        transport.acknowledge(*held)
    assert error.value.kind == "expired"
    assert [len(it["Entries"]) for it in stub.requests("DeleteMessageBatch")] == [10, 2]


def test_a_backoff_is_cut_to_twelve_hours(stub, probe):
    stub.offer(body := envelope())
    transport = probe.open(stub.url)
    transport.retry("orders", transport.receive("orders"), body, delay_ms=50_000_000)
    assert stub.requests("ChangeMessageVisibility")[0]["VisibilityTimeout"] == 43_200
    assert "12 hours" in probe.warnings[0]


def test_the_contracts_attributes_come_before_the_headers(stub, probe):
    transport = probe.open(stub.url)
    for _ in range(2):
        transport.send("orders", envelope(), headers={f"a{n}": "x" for n in range(6)})
    names = stub.requests("SendMessage")[0]["MessageAttributes"]
    assert [it[:2] for it in names] == ["a0", "a1", "a2", "a3"] + ["bq"] * 6
    [warning] = probe.warnings
    assert "'a5' is left out" in warning


def test_a_body_that_sqs_cannot_carry_is_encoded(stub, koine, probe):
    bodies = [b"", b"\xff\xfe", "\uffff".encode()]
    probe.open(stub.url).send("orders", *bodies)
    assert [
        (it["MessageBody"], it["MessageAttributes"]["koine-body-encoding"]["StringValue"])
        for it in stub.requests("SendMessageBatch")[0]["Entries"]
    ] == [("-", "empty"), ("//4=", "base64"), ("77+/", "base64")]
    transport = probe.open(koine.url)
    transport.send(queue := koine.new_queue(), *bodies, key="alice")
    taken = [transport.take(queue) for _ in bodies]
    assert [(it["body"], it["key"], it["all_headers"]) for it in taken] == [
        (body, "alice", {}) for body in bodies
    ]


def test_a_fifo_message_has_a_group_and_a_deduplication_id(stub, probe):
    def sent(queue, options, **parcel):
        probe.open(with_options(stub.url, **options)).send(queue, body, **parcel)
        [(_, request)] = stub.take_writes()
        return request.get("MessageGroupId"), request.get("MessageDeduplicationId")

    job_id = json.loads(body := envelope())["meta"]["id"]
    assert sent("orders", {}) == (None, None)
    assert sent("orders.fifo", {}) == ("orders.fifo", job_id)
    assert sent("orders", {"fifo": 1, "group_id": "all", "content_dedup": 1}) == ("all", None)
    assert sent("orders.fifo", {"group_id": "all"}, key="alice") == ("alice", job_id)
    group, repeat_id = sent("orders.fifo", {"content_dedup": 1}, key="é é", is_repeat=True)
    assert group.isascii()
    assert repeat_id not in {None, job_id}


def test_a_redrive_into_a_fifo_queue_is_not_taken_for_a_duplicate(koine, client, probe):
    transport, queue = probe.open(koine.url), new_fifo_queue(client)
    body = envelope(queue=queue)
    transport.send(queue, body, body, key="alice")
    options = {"fail_below": 1, "max_attempts": 1, "dead_letter": True, "deliveries": 1}
    probe("work", url=koine.url, queue=queue, **options)
    assert probe.done() == 1
    assert transport.poll(queue, 0) is None
    dead_letters = queue.replace(".fifo", "-dlq.fifo")
    assert probe("redrive", url=koine.url, queue=dead_letters, max=1)["redriven"] == 1
    again = transport.take(queue)
    assert (again["body"], again["key"]) == (body, "alice")


def test_the_python_sdk_counts_our_failure_and_we_count_its(shared_broker, koine, probe):
    seen = []

    def fail(_data, _meta, job):
        seen.append(job["attempts"])
        raise RuntimeError("not now")

    with python_sdk(shared_broker, "sqs", queue=(queue := koine.new_queue())) as app:
        app.register(URN, fail)
        job_id = app.publish(URN, {"n": 1})
        probe("work", url=koine.url, queue=queue, fail_below=1, deliveries=1)
        probe.done()
        app.consume(max_messages=1, handle_signals=False)
    probe("work", url=koine.url, queue=queue, deliveries=1)
    first, last = probe.next_job(), probe.next_job()
    assert (first["attempts"], seen, last["attempts"], last["meta"]["id"]) == (0, [1], 2, job_id)
