"""Signatures and rights at the SQS door."""

import datetime
import select
import socket
from contextlib import ExitStack, closing
from email.utils import parsedate_to_datetime
from http.client import HTTPConnection
from unittest import mock

import pytest
from botocore.auth import SigV4Auth, SigV4QueryAuth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from broker import PATIENCE_SECONDS, wait_until
from sqs_clients import REGION, Boto3, endpoint_of, error_of

CONFIG = """
virtual_hosts = ["shop"]

[users.app]
access_keys = { APPKEY = "app secret" }
permissions."/" = { configure = "^own", write = "^(own|inbox)", read = "^(own|outbox)" }

[users.shop]
access_keys = { SHOPKEY = "shop secret" }
default_host = "shop"
full_rights = true
"""
ADMIN = ("admin", "admin")
LIST = "Action=ListQueues"


@pytest.fixture
def broker(start_broker):
    return start_broker("--user", "admin:admin", config=CONFIG)


@pytest.fixture
def sqs(broker):
    return Boto3(endpoint_of(broker), ADMIN)


@pytest.fixture
def app(broker):
    return Boto3(endpoint_of(broker), ("APPKEY", "app secret"))


@pytest.fixture
def connection(broker):
    with closing(HTTPConnection(*broker.address("sqs"), PATIENCE_SECONDS)) as opened:
        yield opened


def signed(broker, key=ADMIN, service="sqs", **headers):
    request = AWSRequest("POST", endpoint_of(broker) + "/", headers, LIST)
    SigV4Auth(Credentials(*key), service, REGION).add_auth(request)
    return dict(request.headers)


def answer(connection, headers, body=LIST, method="POST", target="/"):
    """The code of the error, or else the body."""
    connection.request(method, target, body, headers)
    response = connection.getresponse()
    text = response.read().decode()
    return response.getheader("x-amzn-query-error", text).removesuffix(";Sender")


def minutes_ago(minutes):
    then = datetime.datetime.now(datetime.UTC) - datetime.timedelta(minutes=minutes)
    return mock.patch("botocore.auth.get_current_datetime", return_value=then)


def test_each_request_needs_a_good_signature(broker, connection):
    good = signed(broker)
    assert "ListQueuesResult" in answer(connection, good)
    assert answer(connection, {}) == "MissingAuthenticationToken"
    for key in [("admin", "wrong"), ("nobody", "admin")]:
        assert answer(connection, signed(broker, key)) == "SignatureDoesNotMatch"
    assert answer(connection, good, "Action=CreateQueue&QueueName=a") == "SignatureDoesNotMatch"
    retargeted = good | {"X-Amz-Target": "AmazonSQS.ListQueues"}
    respelt = good | {"Authorization": good["Authorization"].replace("=host;", "=Host;host;")}
    for headers in (retargeted, respelt, signed(broker, service="sns")):
        assert answer(connection, headers) == "IncompleteSignature"
    assert "failed to log in with access key 'nobody'" in broker.log


def test_a_signature_lasts_fifteen_minutes(broker, connection):
    for minutes, is_good in [(14, True), (16, False), (-16, False)]:
        with minutes_ago(minutes):
            assert ("ListQueuesResult" in answer(connection, signed(broker))) == is_good


def test_a_client_whose_clock_is_wrong_is_told_the_time(broker, connection):
    with minutes_ago(60):
        connection.request("POST", "/", LIST, signed(broker))
    told = parsedate_to_datetime(connection.getresponse().getheader("Date"))
    assert abs(datetime.datetime.now(datetime.UTC) - told).total_seconds() < PATIENCE_SECONDS


def test_a_signed_url_lasts_as_long_as_it_says(broker, connection):
    for minutes, is_good in [(50, True), (70, False)]:
        request = AWSRequest("GET", f"{endpoint_of(broker)}/?{LIST}&QueueNamePrefix=a%20b")
        with minutes_ago(minutes):
            SigV4QueryAuth(Credentials(*ADMIN), "sqs", REGION, expires=3600).add_auth(request)
        target = request.url.removeprefix(endpoint_of(broker))
        assert ("ListQueuesResult" in answer(connection, {}, None, "GET", target)) == is_good


def test_strangers_cannot_fill_the_memory_with_bodies(broker, sqs):
    queue = sqs.queue()
    size = 8 * 2**20
    with ExitStack() as stack:
        strangers = []
        for _ in range(9):
            stranger = socket.create_connection(broker.address("sqs"), PATIENCE_SECONDS)
            strangers.append(stack.enter_context(stranger))
            stranger.sendall(b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % size)
            stranger.sendall(bytes(size - 1))
        refused, _, _ = select.select(strangers, [], [], PATIENCE_SECONDS)
        assert refused[0].recv(12) == b"HTTP/1.1 503"
        queue.send("a" * 2**20)
        assert Boto3(sqs.endpoint, ADMIN).find(queue.name).counts() == (1, 0, 0)

    def is_large_first_request_served():
        newcomer = Boto3(sqs.endpoint, ADMIN)
        return error_of(newcomer.SendMessage, QueueUrl=queue.url, MessageBody="🙂" * 2**18) is None

    wait_until(is_large_first_request_served)


def test_users_share_a_connection_and_keep_their_own_hosts(broker, sqs, connection):
    sqs.queue("private")
    for key, sees_it in [(ADMIN, True), (("SHOPKEY", "shop secret"), False), (ADMIN, True)]:
        assert ("/private<" in answer(connection, signed(broker, key))) == sees_it


def test_any_host_name_is_served_once_requests_are_signed(broker, connection):
    assert "ListQueuesResult" in answer(connection, signed(broker, Host="mq.shop.example"))


def test_each_action_needs_its_right(sqs, app):
    for name in ("inbox", "outbox", "secret"):
        sqs.queue(name).send("there")
    inbox, outbox = app.find("inbox"), app.find("outbox")
    inbox.send("allowed")
    outbox.delete(outbox.take())
    assert app.ListQueues()["QueueUrls"] == [inbox.url, outbox.url]
    theirs = sqs.find("inbox").take()
    for denied in [
        lambda: app.find("secret"),
        lambda: app.queue("other"),
        lambda: outbox.send("a"),
        lambda: outbox.SendMessageBatch(Entries=[{"Id": "a", "MessageBody": "a"}]),
        lambda: outbox.TagQueue(Tags={"a": "b"}),
        lambda: outbox.SetQueueAttributes(Attributes={"DelaySeconds": "1"}),
        lambda: inbox.delete(theirs),
        inbox.receive,
        inbox.PurgeQueue,
        inbox.DeleteQueue,
    ]:
        assert error_of(denied) == "AccessDenied"
    assert error_of(outbox.delete, theirs) == "ReceiptHandleIsInvalid"


def test_a_user_without_rights_cannot_tell_whether_a_queue_exists(sqs, app):
    url = sqs.queue("secret").url
    for action in ("SendMessage", "ReceiveMessage", "DeleteMessage", "PurgeQueue", "DeleteQueue"):
        for tried in (url, url + "-missing"):
            assert error_of(app.call, action, QueueUrl=tried) == "AccessDenied"


def test_a_dead_letter_queue_is_no_way_round_the_right_to_write(sqs, app):
    outbox, inbox = sqs.queue("outbox"), sqs.queue("inbox")
    assert error_of(app.queue, "own", RedrivePolicy=outbox.policy(1)) == "AccessDenied"
    own = app.queue("own", RedrivePolicy=inbox.policy(1))
    move = {"SourceArn": own.arn, "DestinationArn": outbox.arn}
    assert error_of(app.StartMessageMoveTask, **move) == "AccessDenied"

    source = sqs.queue("secret", RedrivePolicy=outbox.policy(1))
    source.send("dead")
    source.hide(source.take(), 0)
    wait_until(lambda: outbox.counts()[0] == 1)
    app.StartMessageMoveTask(SourceArn=outbox.arn)
    tasks = {"SourceArn": outbox.arn}
    wait_until(lambda: app.ListMessageMoveTasks(**tasks)["Results"][0]["Status"] == "FAILED")
    assert outbox.bodies() == ["dead"]
