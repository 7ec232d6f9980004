"""A scenario for each action: with three clients against Koine, and with boto3 against moto."""

import hashlib
import json
import struct
import time
import uuid

import pytest
from moto.server import ThreadedMotoServer

from broker import HOST, Broker, wait_until
from sqs_clients import Boto3, Bridged, endpoint_of, error_of, start_bridge, text

# docs/sqs.md gives the reason for each.
MOTO_DIFFERS = {
    "a_name_with_a_dot_is_only_for_fifo",
    "queue_attributes_are_checked",
    "attributes_count_towards_the_size",
    "a_body_must_be_text",
    "message_attributes_are_checked",
    "an_old_receipt_handle_deletes_nothing",
    "only_a_message_in_flight_can_be_hidden",
    "fifo_remembers_what_was_deleted",
    "fifo_sequence_numbers_rise",
    "fifo_can_deduplicate_by_group",
    "fifo_repeats_a_receive_attempt",
    "a_dead_letter_names_its_source",
    "a_redrive_policy_is_checked",
    "a_move_task_returns_dead_letters_to_their_source",
    "a_move_task_can_be_cancelled",
}

ATTRIBUTES = {
    "text": text('zażółć <&> "gęślą"'),
    "count": {"DataType": "Number", "StringValue": "-12.50"},
    "Image.png": {"DataType": "Binary.png", "BinaryValue": bytes(range(256))},
}


@pytest.fixture(scope="module")
def koine(tmp_path_factory):
    broker = Broker(tmp_path_factory.mktemp("sqs"), "--user", "app:sec/ret+")
    broker.start()
    yield endpoint_of(broker), ("app", "sec/ret+")
    broker.close()


@pytest.fixture(scope="module", params=["boto3", "javascript", "query", "moto"])
def pairing(request, koine):
    if request.param == "moto":
        server = ThreadedMotoServer(HOST, 0, verbose=False)
        server.start()
        yield Boto3("http://{}:{}".format(*server.get_host_and_port()))
        server.stop()
    elif request.param == "boto3":
        yield Boto3(*koine)
    else:
        with start_bridge(request.param) as process:
            yield Bridged(process, *koine)


@pytest.fixture
def sqs(request, pairing):
    is_moto = request.node.callspec.params["pairing"] == "moto"
    if is_moto and request.node.originalname.removeprefix("test_") in MOTO_DIFFERS:
        request.applymarker(pytest.mark.xfail(reason="moto differs from AWS's documentation"))
    return pairing


def md5(data):
    return hashlib.md5(data).hexdigest()


def md5_of_attributes(attributes):
    def sized(data):
        return struct.pack(">I", len(data)) + data

    packed = b""
    for name, it in sorted(attributes.items()):
        kind = b"\2" if "BinaryValue" in it else b"\1"
        value = it.get("BinaryValue") or it["StringValue"].encode()
        packed += sized(name.encode()) + sized(it["DataType"].encode()) + kind + sized(value)
    return md5(packed)


def ids_of(result):
    return [[entry["Id"] for entry in result.get(part, [])] for part in ("Successful", "Failed")]


def send_in_groups(queue, *bodies):
    """A body's first letter is its group."""
    return [
        queue.send(body, MessageGroupId=body[0], MessageDeduplicationId=body) for body in bodies
    ]


def dead_letters(sqs, bodies):
    """A queue, and its dead-letter queue holding `bodies`."""
    dead = sqs.queue()
    source = sqs.queue(RedrivePolicy=dead.policy(1))
    for body in bodies:
        source.send(body, MessageAttributes=ATTRIBUTES)
    for message in source.receive():
        source.hide(message, 0)
    assert source.receive() == []
    wait_until(lambda: dead.counts()[0] == len(bodies))
    return source, dead


def latest_task(sqs, source):
    return sqs.ListMessageMoveTasks(SourceArn=source.arn)["Results"][0]


def test_create_queue_and_get_its_url(sqs):
    queue = sqs.queue(VisibilityTimeout=5)
    assert sqs.find(queue.name).url == queue.url
    assert queue.url.startswith(sqs.endpoint)
    assert sqs.queue(queue.name).url == sqs.queue(queue.name, VisibilityTimeout=5).url == queue.url
    assert error_of(sqs.queue, queue.name, VisibilityTimeout=6) == "QueueAlreadyExists"
    assert error_of(sqs.find, "nowhere") == "NonExistentQueue"


def test_create_queue_checks_its_name(sqs):
    for name in ("a b", "x" * 81):
        assert error_of(sqs.queue, name) == "InvalidParameterValue"
    assert error_of(sqs.queue, "plain", fifo=True) == "InvalidParameterValue"


def test_a_name_with_a_dot_is_only_for_fifo(sqs):
    assert error_of(sqs.queue, "a.b") == error_of(sqs.queue, "a.fifo") == "InvalidParameterValue"


def test_queue_attributes_are_checked(sqs):
    queue = sqs.queue()
    for name, value in [("VisibilityTimeout", "43201"), ("DelaySeconds", "soon")]:
        assert error_of(sqs.queue, **{name: value}) == "InvalidAttributeValue"
        assert error_of(queue.SetQueueAttributes, Attributes={name: value}) == (
            "InvalidAttributeValue"
        )
    assert error_of(sqs.queue, Colour="red") == "InvalidAttributeName"


def test_delete_queue(sqs):
    queue = sqs.queue()
    queue.DeleteQueue()
    assert error_of(queue.send, "late") == error_of(queue.DeleteQueue) == "NonExistentQueue"


def test_list_queues(sqs):
    prefix = uuid.uuid4().hex
    assert sqs.ListQueues(QueueNamePrefix=prefix).get("QueueUrls", []) == []
    urls = [sqs.queue(f"{prefix}-{number}").url for number in range(3)]
    assert sqs.ListQueues(QueueNamePrefix=prefix) == {"QueueUrls": urls}


def test_list_queues_in_pages(sqs):
    prefix = uuid.uuid4().hex
    urls = [sqs.queue(f"{prefix}-{number}").url for number in range(3)]
    first = sqs.ListQueues(QueueNamePrefix=prefix, MaxResults=2)
    assert first["QueueUrls"] == urls[:2]
    second = sqs.ListQueues(QueueNamePrefix=prefix, MaxResults=2, NextToken=first["NextToken"])
    assert second == {"QueueUrls": urls[2:]}


def test_get_and_set_queue_attributes(sqs):
    queue = sqs.queue()
    defaults = {
        "VisibilityTimeout": "30",
        "DelaySeconds": "0",
        "ReceiveMessageWaitTimeSeconds": "0",
        "MaximumMessageSize": "1048576",
        "MessageRetentionPeriod": "345600",
    }
    assert queue.GetQueueAttributes(AttributeNames=list(defaults)) == {"Attributes": defaults}
    changed = dict(zip(defaults, ("1", "2", "3", "1024", "60"), strict=True))
    queue.SetQueueAttributes(Attributes=changed)
    found = queue.attributes()
    assert changed.items() <= found.items()
    assert abs(float(found["CreatedTimestamp"]) - time.time()) < 600
    assert found["QueueArn"].startswith("arn:aws:sqs:eu-central-1:")
    assert "FifoQueue" not in found
    assert error_of(queue.GetQueueAttributes, AttributeNames=["Colour"]) == "InvalidAttributeName"


def test_send_and_receive(sqs):
    queue = sqs.queue()
    body = ' {"a": "<b>&amp;\\"} \t\r\n + 100% żółć 🐍 '
    sent = queue.send(body, MessageAttributes=ATTRIBUTES)
    assert sent["MD5OfMessageBody"] == md5(body.encode())
    assert sent["MD5OfMessageAttributes"] == md5_of_attributes(ATTRIBUTES)
    assert uuid.UUID(sent["MessageId"]).version == 4

    message = queue.take()
    assert (message["MessageId"], message["Body"]) == (sent["MessageId"], body)
    assert message["MD5OfBody"] == sent["MD5OfMessageBody"]
    assert message["MessageAttributes"] == ATTRIBUTES
    assert message["MD5OfMessageAttributes"] == sent["MD5OfMessageAttributes"]
    system = message["Attributes"]
    assert system["ApproximateReceiveCount"] == "1"
    assert int(system["SentTimestamp"]) <= int(system["ApproximateFirstReceiveTimestamp"])
    assert system["SenderId"]
    assert queue.counts() == (0, 1, 0)
    assert queue.ReceiveMessage() == {}


def test_a_message_without_attributes_has_no_map_and_no_md5(sqs):
    queue = sqs.queue()
    assert queue.send("plain").keys() == {"MessageId", "MD5OfMessageBody"}
    message = queue.take(AttributeNames=["SentTimestamp"])
    assert message.keys() == {"MessageId", "ReceiptHandle", "MD5OfBody", "Body", "Attributes"}
    assert message["Attributes"].keys() == {"SentTimestamp"}


def test_receive_selects_attributes_and_hashes_only_those(sqs):
    queue = sqs.queue()
    queue.send("body", MessageAttributes=ATTRIBUTES)
    message = queue.take(MessageAttributeNames=["count", "Image.*"])
    chosen = {name: ATTRIBUTES[name] for name in ("count", "Image.png")}
    assert message["MessageAttributes"] == chosen
    assert message["MD5OfMessageAttributes"] == md5_of_attributes(chosen)


def test_the_trace_header_is_a_system_attribute(sqs):
    queue = sqs.queue()
    queue.send("body", MessageSystemAttributes={"AWSTraceHeader": text("Root=1-5759e988")})
    assert queue.take()["Attributes"]["AWSTraceHeader"] == "Root=1-5759e988"


def test_the_size_of_a_message_is_limited(sqs):
    queue = sqs.queue()
    queue.send("ż" * 2**19)
    assert queue.take()["Body"] == "ż" * 2**19
    assert error_of(queue.send, "x" * (2**20 + 1)) == "InvalidParameterValue"


def test_attributes_count_towards_the_size(sqs):
    queue = sqs.queue(MaximumMessageSize=1024)
    assert error_of(queue.send, "x" * 1024) is None
    assert error_of(queue.send, "x" * 1020, MessageAttributes={"a": text("b")}) == (
        "InvalidParameterValue"
    )


def test_a_body_must_be_text(sqs):
    queue = sqs.queue()
    assert error_of(queue.send, "\0") == error_of(queue.send, "\ufffe") == "InvalidMessageContents"
    assert error_of(queue.send, "") == "MissingParameter"


def test_message_attributes_are_checked(sqs):
    queue = sqs.queue()
    for attributes in [
        {"AWS.own": text("a")},
        {"a..b": text("a")},
        {"empty": text("")},
        {"n": {"DataType": "Number", "StringValue": "nan"}},
        {"n": {"DataType": "Date", "StringValue": "today"}},
        {f"a{number}": text("a") for number in range(11)},
    ]:
        assert error_of(queue.send, "b", MessageAttributes=attributes) == "InvalidParameterValue"


def test_receive_checks_its_numbers(sqs):
    queue = sqs.queue()
    for more in [{"count": 0}, {"count": 11}, {"WaitTimeSeconds": 21}, {"WaitTimeSeconds": -1}]:
        assert error_of(queue.receive, **more) == "InvalidParameterValue"


def test_delay_and_long_poll(sqs):
    queue = sqs.queue(DelaySeconds=900)
    queue.send("much later")
    sent_at = time.monotonic()
    queue.send("later", DelaySeconds=1)
    assert queue.take()["Body"] == "later"
    assert time.monotonic() - sent_at > 0.99
    assert queue.counts() == (0, 1, 1)
    assert error_of(queue.send, "never", DelaySeconds=901) == "InvalidParameterValue"


def test_a_message_comes_back_when_its_visibility_runs_out(sqs):
    queue = sqs.queue()
    queue.send("again")
    first = queue.take(VisibilityTimeout=1)
    second = queue.take()
    assert second["MessageId"] == first["MessageId"]
    assert second["ReceiptHandle"] != first["ReceiptHandle"]
    assert second["Attributes"] == first["Attributes"] | {"ApproximateReceiveCount": "2"}


def test_delete_message(sqs):
    queue = sqs.queue()
    queue.send("once")
    message = queue.take()
    queue.delete(message)
    queue.delete(message)
    assert queue.counts() == (0, 0, 0)
    assert error_of(queue.delete, {"ReceiptHandle": "made-up"}) == "ReceiptHandleIsInvalid"
    assert error_of(sqs.queue().delete, message) == "ReceiptHandleIsInvalid"


def test_an_old_receipt_handle_deletes_nothing(sqs):
    queue = sqs.queue()
    queue.send("kept")
    old = queue.take(VisibilityTimeout=0)
    queue.take()
    queue.delete(old)
    assert queue.counts() == (0, 1, 0)


def test_change_message_visibility(sqs):
    queue = sqs.queue()
    queue.send("body")
    message = queue.take()
    queue.hide(message, 600)
    assert queue.receive() == []
    assert error_of(queue.hide, message, 43201) == "InvalidParameterValue"
    queue.hide(message, 0)
    assert queue.take()["Attributes"]["ApproximateReceiveCount"] == "2"


def test_only_a_message_in_flight_can_be_hidden(sqs):
    queue = sqs.queue()
    queue.send("body")
    message = queue.take()
    queue.hide(message, 0)
    assert error_of(queue.hide, message, 60) == "MessageNotInflight"


def test_batches(sqs):
    queue = sqs.queue()
    entries = [
        {"Id": f"m{number}", "MessageBody": str(number), "MessageAttributes": ATTRIBUTES}
        for number in range(10)
    ]
    ids = [entry["Id"] for entry in entries]
    sent = queue.SendMessageBatch(Entries=entries)
    assert ids_of(sent) == [ids, []]
    messages = queue.receive()
    assert [it["MessageId"] for it in messages] == [it["MessageId"] for it in sent["Successful"]]

    handles = [{"Id": f"m{it['Body']}", "ReceiptHandle": it["ReceiptHandle"]} for it in messages]
    handles[9]["ReceiptHandle"] = "made-up"
    released = [entry | {"VisibilityTimeout": 0} for entry in handles[7:]]
    assert ids_of(queue.ChangeMessageVisibilityBatch(Entries=released)) == [ids[7:9], ids[9:]]
    deleted = queue.DeleteMessageBatch(Entries=handles[:7] + handles[9:])
    assert ids_of(deleted) == [ids[:7], ids[9:]]
    (failure,) = deleted["Failed"]
    assert (failure["Code"], failure["SenderFault"]) == ("ReceiptHandleIsInvalid", True)
    assert queue.bodies() == ["7", "8"]


def test_one_bad_entry_fails_alone(sqs):
    queue = sqs.queue()
    entries = [
        {"Id": "late", "MessageBody": "a", "DelaySeconds": 901},
        {"Id": "good", "MessageBody": "b"},
    ]
    assert ids_of(queue.SendMessageBatch(Entries=entries)) == [["good"], ["late"]]
    assert queue.bodies() == ["b"]


def test_a_bad_batch_fails_whole(sqs):
    queue = sqs.queue()

    def send(ids, body="a"):
        entries = [{"Id": it, "MessageBody": body} for it in ids]
        return error_of(queue.SendMessageBatch, Entries=entries)

    assert send("") == "EmptyBatchRequest"
    assert send("abcdefghijk") == "TooManyEntriesInBatchRequest"
    assert send("aba") == "BatchEntryIdsNotDistinct"
    assert send("a.") == "InvalidBatchEntryId"
    assert send("ab", "x" * 600_000) == "BatchRequestTooLong"
    assert queue.counts() == (0, 0, 0)


def test_purge_queue(sqs):
    queue = sqs.queue()
    for delay in (0, 0, 900):
        queue.send("body", DelaySeconds=delay)
    queue.take()
    assert queue.counts() == (1, 1, 1)
    queue.PurgeQueue()
    assert queue.counts() == (0, 0, 0)


def test_fifo_blocks_a_group_while_any_of_it_is_in_flight(sqs):
    queue = sqs.queue(fifo=True)
    send_in_groups(queue, "a1", "a2", "a3", "b1")
    first, second = queue.receive(2)
    assert (first["Body"], second["Body"]) == ("a1", "a2")
    assert first["Attributes"]["MessageGroupId"] == "a"
    assert first["Attributes"]["MessageDeduplicationId"] == "a1"
    assert queue.bodies() == ["b1"]
    queue.delete(first)
    assert queue.bodies() == []
    queue.hide(second, 0)
    assert queue.bodies() == ["a2", "a3"]


def test_fifo_drops_repeats(sqs):
    queue = sqs.queue(fifo=True, ContentBasedDeduplication="true")
    for body in ("same", "same", "other"):
        queue.send(body, MessageGroupId="g")
    first, second = queue.receive()
    assert (first["Body"], second["Body"]) == ("same", "other")
    assert first["Attributes"]["MessageDeduplicationId"] == hashlib.sha256(b"same").hexdigest()


def test_fifo_remembers_what_was_deleted(sqs):
    queue = sqs.queue(fifo=True)
    (first,) = send_in_groups(queue, "a1")
    queue.delete(queue.take())
    assert send_in_groups(queue, "a1") == [first]
    assert queue.counts() == (0, 0, 0)


def test_fifo_sequence_numbers_rise(sqs):
    queue = sqs.queue(fifo=True)
    # Enough of them that random numbers do not come out in order by chance.
    sent = send_in_groups(queue, *(f"a{n}" for n in range(20)))
    numbers = [it["SequenceNumber"] for it in sent]
    assert numbers == sorted(set(numbers), key=int)
    assert [it["Attributes"]["SequenceNumber"] for it in queue.receive()] == numbers[:10]


def test_fifo_can_deduplicate_by_group(sqs):
    queue = sqs.queue(fifo=True, DeduplicationScope="messageGroup")
    for group in "aab":
        queue.send(group, MessageGroupId=group, MessageDeduplicationId="same")
    assert queue.bodies() == ["a", "b"]


def test_fifo_needs_its_ids(sqs):
    queue = sqs.queue(fifo=True)
    assert error_of(queue.send, "a", MessageDeduplicationId="d") == "MissingParameter"
    assert error_of(queue.send, "a", MessageGroupId="g") == "InvalidParameterValue"
    both = {"MessageGroupId": "g", "MessageDeduplicationId": "d"}
    assert error_of(queue.send, "a", DelaySeconds=1, **both) == "InvalidParameterValue"


def test_fifo_repeats_a_receive_attempt(sqs):
    queue = sqs.queue(fifo=True)
    send_in_groups(queue, "a1", "a2")
    lost = queue.receive(ReceiveRequestAttemptId="attempt")
    assert queue.receive(ReceiveRequestAttemptId="another") == []
    assert queue.receive(ReceiveRequestAttemptId="attempt") == lost != []
    queue.delete(lost[0])
    assert queue.receive(ReceiveRequestAttemptId="attempt") == []


def test_a_standard_queue_takes_a_group_and_does_not_block_it(sqs):
    queue = sqs.queue()
    for body in "ab":
        queue.send(body, MessageGroupId="tenant")
    assert queue.take()["Attributes"]["MessageGroupId"] == "tenant"
    assert queue.bodies() == ["b"]


def test_a_redrive_policy_moves_a_message_that_keeps_failing(sqs):
    dead = sqs.queue()
    source = sqs.queue(RedrivePolicy=dead.policy("2"))
    assert json.loads(source.attributes()["RedrivePolicy"]) == json.loads(dead.policy(2))
    assert dead.ListDeadLetterSourceQueues() == {"queueUrls": [source.url]}
    assert source.ListDeadLetterSourceQueues().get("queueUrls", []) == []
    sent = source.send("poison", MessageAttributes=ATTRIBUTES)
    for _ in range(2):
        source.hide(source.take(), 0)
    assert source.receive() == []
    letter = dead.take()
    assert (letter["MessageId"], letter["MessageAttributes"]) == (sent["MessageId"], ATTRIBUTES)


def test_a_dead_letter_names_its_source(sqs):
    source, dead = dead_letters(sqs, ["a"])
    assert dead.take()["Attributes"]["DeadLetterQueueSourceArn"] == source.arn


def test_a_redrive_policy_can_be_removed(sqs):
    dead = sqs.queue()
    source = sqs.queue(RedrivePolicy=dead.policy(1))
    source.SetQueueAttributes(Attributes={"RedrivePolicy": ""})
    assert "RedrivePolicy" not in source.attributes()
    source.send("stays")
    source.hide(source.take(), 0)
    assert source.bodies() == ["stays"]


def test_a_redrive_policy_is_checked(sqs):
    closed = sqs.queue(RedriveAllowPolicy='{"redrivePermission": "denyAll"}')
    missing = sqs.queue().policy(1).replace('", "max', '-missing", "max')
    for policy in (
        closed.policy(1),
        missing,
        sqs.queue().policy(0),
        sqs.queue(fifo=True).policy(1),
    ):
        assert error_of(sqs.queue, RedrivePolicy=policy) == "InvalidParameterValue"


def test_a_move_task_returns_dead_letters_to_their_source(sqs):
    source, dead = dead_letters(sqs, ["a", "b", "c"])
    assert sqs.StartMessageMoveTask(SourceArn=dead.arn)["TaskHandle"]
    wait_until(lambda: latest_task(sqs, dead)["Status"] == "COMPLETED")
    task = latest_task(sqs, dead)
    assert (
        task["ApproximateNumberOfMessagesMoved"] == task["ApproximateNumberOfMessagesToMove"] == 3
    )
    assert "TaskHandle" not in task
    assert dead.counts() == (0, 0, 0)
    messages = source.receive()
    assert [message["Body"] for message in messages] == ["a", "b", "c"]
    assert messages[0]["MessageAttributes"] == ATTRIBUTES
    assert messages[0]["Attributes"]["ApproximateReceiveCount"] == "1"


def test_a_move_task_can_be_cancelled(sqs):
    _, dead = dead_letters(sqs, list("0123456789"))
    elsewhere = sqs.queue()
    slow = {"SourceArn": dead.arn, "DestinationArn": elsewhere.arn}
    slow["MaxNumberOfMessagesPerSecond"] = 1
    handle = sqs.StartMessageMoveTask(**slow)["TaskHandle"]
    assert (slow | {"Status": "RUNNING", "TaskHandle": handle}).items() <= (
        latest_task(sqs, dead).items()
    )
    assert error_of(sqs.StartMessageMoveTask, **slow) == "InvalidParameterValue"
    moved = sqs.CancelMessageMoveTask(TaskHandle=handle)["ApproximateNumberOfMessagesMoved"]
    assert latest_task(sqs, dead)["Status"] == "CANCELLED"
    assert (elsewhere.counts()[0], dead.counts()[0]) == (moved, 10 - moved)
    assert error_of(sqs.CancelMessageMoveTask, TaskHandle=handle) == "ResourceNotFoundException"


def test_tags(sqs):
    name = uuid.uuid4().hex
    sqs.CreateQueue(QueueName=name, tags={"team": "shop", "gone": "soon"})
    queue = sqs.find(name)
    queue.TagQueue(Tags={"team": "żółć & co", "empty": ""})
    queue.UntagQueue(TagKeys=["gone", "unknown"])
    assert queue.ListQueueTags() == {"Tags": {"team": "żółć & co", "empty": ""}}
    assert error_of(queue.TagQueue, Tags={str(number): "" for number in range(51)}) == (
        "InvalidParameterValue"
    )
    assert sqs.queue().ListQueueTags().get("Tags", {}) == {}


def test_permissions_edit_the_policy(sqs):
    queue = sqs.queue()
    grant = {"AWSAccountIds": ["111122223333"], "Actions": ["SendMessage", "ReceiveMessage"]}
    queue.AddPermission(Label="first", **grant)
    queue.AddPermission(Label="second", **grant)
    assert error_of(queue.AddPermission, Label="first", **grant) == "InvalidParameterValue"
    queue.RemovePermission(Label="first")
    assert error_of(queue.RemovePermission, Label="first") == "InvalidParameterValue"
    assert json.loads(queue.attributes()["Policy"])["Statement"] == [
        {
            "Sid": "second",
            "Effect": "Allow",
            "Principal": {"AWS": "arn:aws:iam::111122223333:root"},
            "Action": ["SQS:SendMessage", "SQS:ReceiveMessage"],
            "Resource": queue.arn,
        }
    ]
