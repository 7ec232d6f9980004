"""HTTP itself, at the SQS door, and what a web page in the operator's browser can and cannot do."""

import json
import socket
from contextlib import closing, suppress
from http.client import HTTPConnection

import pytest

from broker import PATIENCE_SECONDS
from sqs_clients import endpoint_of

CREATE = "Action=CreateQueue&QueueName=made"
BROWSER = {"User-Agent": "Mozilla/5.0"}


def ask(broker, method="POST", target="/", body=CREATE, headers=None):
    with closing(HTTPConnection(*broker.address("sqs"), PATIENCE_SECONDS)) as connection:
        connection.request(method, target, body, headers or {})
        response = connection.getresponse()
        return response, response.read().decode()


def converse(broker, sent, listener="sqs"):
    """All that the broker says until it closes the connection."""
    received = b""
    with socket.create_connection(broker.address(listener), PATIENCE_SECONDS) as client:
        client.sendall(sent)
        with suppress(ConnectionResetError):
            while chunk := client.recv(1 << 16):
                received += chunk
    return received


def post(form, more=""):
    head = f"POST /0/made HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(form)}\r\n{more}"
    return f"{head}\r\n{form}".encode()


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("POST", {"Origin": "https://pages.example"}),
        ("POST", {"Origin": "null"}),
        ("POST", {"Origin": "http://localhost:3000", "Host": "localhost:9324"}),
        ("POST", {"Sec-Fetch-Site": "cross-site"}),
        ("OPTIONS", {"Origin": "https://pages.example", "Access-Control-Request-Method": "POST"}),
        # A name that its owner has pointed at this machine.
        ("POST", {"Host": "pages.example:9324", "Origin": "http://pages.example:9324"}),
        ("GET", {"Host": "localhost.pages.example"}),
        ("GET", {"Host": "127.0.0.1.pages.example"}),
        # An image, and a link.
        ("GET", BROWSER),
        ("GET", BROWSER | {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}),
    ],
)
def test_a_web_page_is_turned_away(broker, sqs, method, headers):
    response, _ = ask(broker, method, f"/?{CREATE}", None, headers)
    assert response.status == 403
    assert response.getheader("Access-Control-Allow-Origin") is None
    assert sqs.ListQueues() == {}


def test_a_private_name_is_served_and_goes_into_queue_urls(broker):
    for host in ("localhost:1", "koine", "[::1]:9324", "10.0.0.7", "mq.shop.svc.cluster.local"):
        _, body = ask(broker, headers={"Host": host})
        assert f"<QueueUrl>http://{host}/000000000000/made</QueueUrl>" in body


def test_a_page_cannot_speak_another_protocol_in_its_body(broker, sqs):
    queue = sqs.queue("made")
    bodies = [
        "\nCONNECT\naccept-version:1.2\n\n\0SEND\ndestination:/queue/made\n\nsmuggled\0",
        "\0CONNECT\naccept-version:1.2\n\n\0SEND\ndestination:/queue/made\n\nsmuggled\0",
        "\r\nRPUSH made smuggled\r\n",
        "AMQP\0\0\x09\x01",
    ]
    for listener in broker.ports.keys() - {"sqs", "http", "pulsar_http"}:
        for request in [*map(post, bodies), b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"]:
            assert b"CONNECTED" not in converse(broker, request, listener)
    assert queue.counts() == (0, 0, 0)


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"POST / HTTP/1.1\r\nContent-Length: 8388609\r\n\r\n", 413),
        (b"POST / HTTP/1.1\r\nA: " + b"a" * 40_000, 431),
        (b"POST / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n", 400),
        (b"GET /?Action=ListQueues HTTP/1.0\r\nHost: " + b"a" * 261 + b"\r\n\r\n", 400),
        (b"\x16\x03\x01\x02\x00", 400),
    ],
    ids=["long body", "long head", "two lengths", "long host", "TLS"],
)
def test_bad_http_gets_an_error_and_is_closed(broker, sent, status):
    assert converse(broker, sent).startswith(b"HTTP/1.1 %d " % status)


def test_requests_behind_a_long_poll_are_answered_in_order(broker):
    answers = converse(
        broker,
        post(CREATE)
        + post("Action=SendMessage&MessageBody=first&DelaySeconds=1")
        + post("Action=ReceiveMessage&WaitTimeSeconds=20")
        + post("Action=ListQueues", "Connection: close\r\n"),
    ).split(b"HTTP/1.1 200")
    assert b"<Body>first</Body>" in answers[3]
    assert b"<ListQueuesResult>" in answers[4]


def test_a_long_pipeline_is_answered_to_its_end(broker):
    sends = post("Action=SendMessage&MessageBody=a") * 500
    last = post("Action=ListQueues", "Connection: close\r\n")
    assert converse(broker, post(CREATE) + sends + last).count(b"HTTP/1.1 200") == 502


def test_a_chunked_body_follows_100_continue(broker):
    with socket.create_connection(broker.address("sqs"), PATIENCE_SECONDS) as client:
        client.sendall(b"POST / HTTP/1.1\r\nExpect: 100-continue\r\n")
        client.sendall(b"Transfer-Encoding: chunked\r\n\r\n")
        assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(b"7\r\nAction=\r\na\r\nListQueues\r\n0\r\n\r\n")
        assert client.recv(100).startswith(b"HTTP/1.1 200")


def test_a_get_names_the_queue_by_its_path(broker, sqs):
    queue = sqs.queue("made")
    target = queue.url.removeprefix(endpoint_of(broker)) + "?Action=SendMessage&MessageBody=a+%26"
    assert ask(broker, "GET", target, None)[0].status == 200
    assert queue.bodies() == ["a &"]


@pytest.mark.parametrize(
    ("action", "body", "shape", "code"),
    [
        ("GetQueueUrl", '{"QueueName": "a"}', "QueueDoesNotExist", "NonExistentQueue"),
        ("Dance", "{}", "InvalidAction", "InvalidAction"),
        ("ListQueues", "{", "SerializationException", "MalformedInput"),
    ],
)
def test_an_error_has_its_shape_and_its_code(broker, action, body, shape, code):
    response, text = ask(broker, body=body, headers={"X-Amz-Target": f"AmazonSQS.{action}"})
    assert response.status == 400
    assert json.loads(text)["__type"] == f"com.amazonaws.sqs#{shape}"
    assert response.getheader("x-amzn-query-error").endswith(f"{code};Sender")


def test_an_answer_has_no_empty_map_and_no_md5_of_nothing(broker, sqs):
    """The PHP SDK throws at either."""
    queue = sqs.queue()
    queue.send("plain")
    request = json.dumps({"QueueUrl": queue.url, "MessageAttributeNames": ["All"]})
    headers = {"X-Amz-Target": "AmazonSQS.ReceiveMessage"}
    (message,) = json.loads(ask(broker, body=request, headers=headers)[1])["Messages"]
    assert message.keys() == {"MessageId", "ReceiptHandle", "MD5OfBody", "Body"}
    assert ask(broker, body=request, headers=headers)[1] == "{}"
