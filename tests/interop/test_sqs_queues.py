"""SQS queues as Koine's: through restarts and exports, beside other doors, and under load."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pika
import pytest

from amqp_pika import get
from broker import PATIENCE_SECONDS, run_koine, wait_until
from data_tools import tool
from sqs_clients import Boto3, endpoint_of, error_of, text


def send_in_group(queue, body):
    return queue.send(
        body,
        MessageGroupId=body[0],
        MessageDeduplicationId=body,
        MessageAttributes={"name": text(body)},
    )


def start_long_poll(broker, queue):
    """Returns once the broker has read it."""
    poll = HTTPConnection(*broker.address("sqs"), PATIENCE_SECONDS)
    poll.request("POST", f"/0/{queue.name}", "Action=ReceiveMessage&WaitTimeSeconds=20")
    # The first may be read in the turn in which the poll's connection is accepted.
    for _ in range(2):
        queue.counts()
    return closing(poll)


@pytest.mark.parametrize("way", ["stop", "kill", "export"])
def test_all_that_is_stored_survives(start_broker, broker, sqs, way):
    dead = sqs.queue("dead.fifo", fifo=True)
    queue = sqs.queue("jobs.fifo", fifo=True, VisibilityTimeout=77, RedrivePolicy=dead.policy(2))
    queue.TagQueue(Tags={"team": "ż" * 200})
    sent = {body: send_in_group(queue, body) for body in ("a0", "a1", "a2", "b1")}
    queue.delete(queue.take())
    queue.take()
    sqs.queue("later").send("delayed", DelaySeconds=900)
    # Its answer waits for the disk, and so for the count of the delivery before it.
    attributes = queue.attributes()

    broker.kill() if way == "kill" else broker.stop()
    if way == "export":
        lines = tool(broker, "export").stdout
        broker = start_broker()
        broker.stop()
        assert tool(broker, "import", "-", stdin=lines).returncode == 0
    broker.start()
    sqs = Boto3(endpoint_of(broker))
    queue = sqs.find("jobs.fifo")

    visible = {"ApproximateNumberOfMessages": "3", "ApproximateNumberOfMessagesNotVisible": "0"}
    assert queue.attributes() == attributes | visible
    assert queue.ListQueueTags() == {"Tags": {"team": "ż" * 200}}
    assert sqs.find("later").counts() == (0, 0, 1)
    assert send_in_group(queue, "a0") == sent["a0"]
    message = queue.take()
    assert message["MessageId"] == sent["a1"]["MessageId"]
    assert message["MessageAttributes"] == {"name": text("a1")}
    assert queue.bodies() == ["b1"]
    queue.hide(message, 0)
    assert sqs.find("dead.fifo").take()["Body"] == "a1"


@pytest.mark.parametrize("name", ["orders.dlq", "queues:default", "a/b c%"])
def test_a_name_that_sqs_forbids_can_be_used(sqs, confirmed, name):
    assert error_of(sqs.queue, name) == "InvalidParameterValue"
    confirmed.queue_declare(name, durable=True)
    queue = sqs.find(name)
    assert sqs.queue(name).url == queue.url
    source = sqs.queue(RedrivePolicy=queue.policy(1))
    source.send("poison")
    source.hide(source.take(), 0)
    assert queue.take()["Body"] == "poison"


def test_a_dead_letter_queue_becomes_durable(broker, sqs, confirmed):
    confirmed.queue_declare("dead", durable=False)
    source = sqs.queue(RedrivePolicy=sqs.find("dead").policy(1))
    source.send("poison")
    source.hide(source.take(), 0)
    wait_until(lambda: sqs.find("dead").counts() == (1, 0, 0))
    confirmed.connection.close()
    broker.restart()
    assert Boto3(endpoint_of(broker)).find("dead").bodies() == ["poison"]


def test_a_redrive_policy_stays_while_dead_letters_wait_for_room(sqs, confirmed):
    limit = {"x-max-length": 1, "x-overflow": "reject-publish"}
    confirmed.queue_declare("dead", durable=True, arguments=limit)
    dead = sqs.find("dead")
    dead.send("filler")
    source = sqs.queue(RedrivePolicy=dead.policy(1))
    source.send("poison")
    source.hide(source.take(), 0)
    removal = {"Attributes": {"RedrivePolicy": ""}}
    assert error_of(source.SetQueueAttributes, **removal) == "InvalidAttributeValue"
    assert [dead.take()["Body"] for _ in range(2)] == ["filler", "poison"]
    source.SetQueueAttributes(**removal)


def test_a_requests_trace_header_goes_to_messages_that_have_none(sqs):
    def add_trace(request, **_):
        request.headers["X-Amzn-Trace-Id"] = "Root=request"

    queue = sqs.queue()
    sqs.sdk.meta.events.register("before-send", add_trace)
    assert "MD5OfMessageSystemAttributes" not in queue.send("a")
    queue.send("b", MessageSystemAttributes={"AWSTraceHeader": text("Root=own")})
    traces = [message["Attributes"]["AWSTraceHeader"] for message in queue.receive()]
    assert traces == ["Root=request", "Root=own"]


@pytest.mark.parametrize(
    ("body", "shown", "mark"), [(b"\0\xff", "AP8=", "base64"), (b"", "-", "empty")]
)
def test_a_body_that_is_not_text_is_marked_and_can_be_sent_on(sqs, confirmed, body, shown, mark):
    queue = sqs.queue("shared")
    confirmed.basic_publish("", "shared", body)
    message = queue.take(MessageAttributeNames=[])
    assert message["Body"] == shown
    assert message["MessageAttributes"] == {"koine-body-encoding": text(mark)}
    queue.send(message["Body"], MessageAttributes=message["MessageAttributes"])
    assert get(confirmed, "shared").body == body


def test_headers_are_attributes_as_far_as_they_fit(sqs, confirmed):
    queue = sqs.queue("shared")
    headers = {"n": 7, "raw": b"\xff", "not a name": "a", "table": {"a": 1}}
    confirmed.basic_publish("", "shared", b"a", pika.BasicProperties("text/plain", headers=headers))
    attributes = queue.take()["MessageAttributes"]
    assert attributes == {
        "n": {"DataType": "Number", "StringValue": "7"},
        "raw": {"DataType": "Binary", "BinaryValue": b"\xff"},
        "content-type": text("text/plain"),
    }
    sent = queue.send("b", MessageAttributes=attributes)
    properties = get(confirmed, "shared").properties
    assert (properties.content_type, properties.message_id) == ("text/plain", sent["MessageId"])
    assert properties.headers == {"n": 7, "raw": b"\xff", "content-type": "text/plain"}

    many = pika.BasicProperties(headers={f"h{number}": "a" for number in range(20)})
    confirmed.basic_publish("", "shared", b"c", many)
    assert len(queue.take()["MessageAttributes"]) == 10


def test_a_reply_reaches_an_exclusive_queue(sqs, confirmed):
    name = confirmed.queue_declare("", exclusive=True).method.queue
    replies = sqs.find(name)
    replies.send("answer")
    assert error_of(replies.receive) == "AccessDenied"
    assert get(confirmed, name).body == b"answer"


def test_a_long_poll_that_hung_up_takes_nothing(broker, sqs):
    queue = sqs.queue()
    with start_long_poll(broker, queue) as poll:
        poll.sock.shutdown(socket.SHUT_WR)
        assert poll.sock.recv(1) == b""
    queue.send("kept")
    assert queue.take()["Attributes"]["ApproximateReceiveCount"] == "1"


def test_a_long_poll_ends_with_its_queue_or_its_broker(broker, sqs):
    queue = sqs.queue()
    with start_long_poll(broker, queue) as poll:
        queue.DeleteQueue()
        assert b"NonExistentQueue" in poll.getresponse().read()
    with start_long_poll(broker, sqs.queue()) as poll:
        broker.stop()
        assert poll.getresponse().status == 200


def test_workers_that_compete_see_each_group_in_order(sqs):
    queue = sqs.queue(fifo=True)
    bodies = [f"{group}{number}" for number in range(10) for group in "abcd"]
    done = []

    def work():
        while len(done) < len(bodies):
            for message in queue.receive(3, WaitTimeSeconds=1):
                done.append(message["Body"])
                queue.delete(message)

    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(work) for _ in range(4)]
        try:
            for body in bodies:
                send_in_group(queue, body)
            for worker in workers:
                worker.result(PATIENCE_SECONDS)
        except BaseException:
            done.extend(bodies)
            raise
    assert sorted(done, key=lambda body: body[0]) == sorted(bodies)


def test_protection_that_koine_cannot_give_is_refused(sqs):
    deny = json.dumps({"Statement": [{"Effect": "Deny", "Principal": "*", "Action": "*"}]})
    for wish in [{"KmsMasterKeyId": "key"}, {"SqsManagedSseEnabled": "true"}, {"Policy": deny}]:
        assert error_of(sqs.queue, **wish) == "InvalidAttributeValue"
    assert error_of(sqs.queue, KmsMasterKeyId="", SqsManagedSseEnabled="false") is None


def test_koine_bench_sends_receives_and_deletes(start_broker):
    broker = start_broker("--user", "app:secret")
    sqs = Boto3(endpoint_of(broker), ("app", "secret"))

    def bench(key, options):
        url = sqs.endpoint.replace("//", f"//{key}@")
        return run_koine("bench", url, "--json", *options.split(), cwd=broker.directory)

    load = "--count 1005 --size 1024 --publishers 3 --consumers 4 --queue kept"
    report = json.loads(bench("app:secret", load).stdout)
    assert (report["error"], report["confirmed"], report["delivered"]) == (None, 1005, 1005)
    assert report["broker"].startswith("Koine ")
    assert sqs.find("kept").counts() == (0, 0, 0)
    assert bench("app:secret", "--seconds 0.1 --rate 100").returncode == 0
    assert sqs.ListQueues() == {"QueueUrls": [sqs.find("kept").url]}
    assert "SignatureDoesNotMatch" in bench("app:wrong", "").stderr
    assert bench("app:secret", "--prefetch 1").returncode == 2
