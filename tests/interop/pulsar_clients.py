"""What the tests with pulsar-client say again and again."""

import json
import os
import queue
import uuid
from contextlib import closing
from http.client import HTTPConnection

import pulsar
import pytest
from pulsar import ConsumerType, InitialPosition, MessageId

from broker import HOST, PATIENCE_SECONDS, wait_until

# "BINARY,HTTP". With it set, the tests that take `topic` run on the Pulsar at those ports.
PULSAR_PORTS = os.environ.get("PULSAR_PORTS")
PATIENCE_MS = int(PATIENCE_SECONDS * 1000)
NAMESPACE = "public/default"
MARKER = b"marker"
SCHEMES = {
    "pulsar": "pulsar",
    "pulsars": "pulsar+ssl",
    "pulsar_http": "http",
    "pulsar_https": "https",
}

TYPES = [
    ConsumerType.Exclusive,
    ConsumerType.Failover,
    ConsumerType.Shared,
    ConsumerType.KeyShared,
]
# Only `flush` ends such a batch, so a test knows what is in it.
BATCHING = {"batching_enabled": True, "batching_max_publish_delay_ms": PATIENCE_MS}


def pulsar_differs(reason):
    """docs/pulsar.md lists each. It is not run there, where it would only wait in vain."""
    return pytest.mark.xfail(PULSAR_PORTS is not None, reason=reason, run=False)


def name_of(value):
    """Names a test's parameter that is one of the client's enumerations."""
    return getattr(value, "name", None)


class RealPulsar:
    """Stands in for a `Broker`."""

    def address(self, listener):
        binary, http = map(int, PULSAR_PORTS.split(","))
        return HOST, {"pulsar": binary, "pulsar_http": http}[listener]


def open_client(server, listener="pulsar", **options):
    url = "{}://{}:{}".format(SCHEMES[listener], *server.address(listener))
    # Its threads write at any time, also between tests, when pytest captures nothing.
    return pulsar.Client(url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error), **options)


def ask_http(server, method, path, body=None, headers=None):
    """The status, and the answer: parsed if it is JSON."""
    headers = {"Content-Type": "application/json", **(headers or {})}
    with closing(HTTPConnection(*server.address("pulsar_http"), PATIENCE_SECONDS)) as connection:
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        response = connection.getresponse()
        text = response.read().decode()
    # Pulsar calls its bare "ok" JSON too.
    is_json = text.startswith(("{", "[")) and "json" in response.getheader("Content-Type", "")
    return response.status, json.loads(text) if is_json else text


def admin(server, method, path, body=None):
    """For a request that must succeed."""
    status, answer = ask_http(server, method, f"/admin/v2/{path}", body)
    assert status == (200 if method == "GET" else 204), answer
    return answer


def send_all(producer, messages, **options):
    """Sends without waiting in between, and returns the ids once all are confirmed.

    A message is a body, or a body and its own options.
    """
    receipts = queue.Queue()
    for message in messages:
        body, own = message if isinstance(message, tuple) else (message, {})
        # The id is the callback's only while it runs.
        producer.send_async(
            body, lambda result, at: receipts.put((result, at.serialize())), **options, **own
        )
    producer.flush()
    answers = [receipts.get(timeout=PATIENCE_SECONDS) for _ in messages]
    assert {result for result, _ in answers} <= {pulsar.Result.Ok}
    return [MessageId.deserialize(at) for _, at in answers]


def take(source, count):
    """The next messages of a consumer or a reader."""
    receive = source.read_next if isinstance(source, pulsar.Reader) else source.receive
    return [receive(PATIENCE_MS) for _ in range(count)]


def take_one(source):
    return take(source, 1)[0]


def data(messages):
    return [message.data() for message in messages]


def position(message_id):
    return message_id.ledger_id(), message_id.entry_id(), message_id.batch_index()


def read_to_end(reader):
    messages = []
    while reader.has_message_available():
        messages.append(take_one(reader))
    return messages


def take_from_any(consumers, count):
    """Waits for `count` messages in all, and returns each consumer's share."""
    shares = [[] for _ in consumers]

    def poll():
        for consumer, share in zip(consumers, shares, strict=True):
            try:
                while True:
                    share.append(consumer.receive(0))
            except pulsar.Timeout:
                pass
        return sum(map(len, shares)) >= count

    wait_until(poll, f"{count} messages")
    return shares


class Topic:
    """A topic's name, and a client to use it with. Options are those of the client."""

    def __init__(self, server, client, name=None, namespace=NAMESPACE):
        self.server = server
        self.client = client
        self.name = name or f"t-{uuid.uuid4()}"
        self.path = f"persistent/{namespace}/{self.name}"
        self.url = f"persistent://{namespace}/{self.name}"

    def beside(self, suffix):
        return Topic(self.server, self.client, self.name + suffix)

    def producer(self, **options):
        return self.client.create_producer(self.url, **options)

    def subscribe(self, kind=ConsumerType.Exclusive, name="s", **options):
        """Unlike the client's own default, a new subscription starts at the oldest message."""
        options = {"initial_position": InitialPosition.Earliest, **options}
        return self.client.subscribe(self.url, name, kind, **options)

    def reader(self, start=MessageId.earliest, **options):
        return self.client.create_reader(self.url, start, **options)

    def send(self, messages, **options):
        """`options` are the producer's."""
        with closing(self.producer(**options)) as producer:
            return send_all(producer, messages)

    def rest(self, source):
        """The bodies that are still to come, found by sending a marker after them."""
        self.send([MARKER])
        return list(iter(lambda: take_one(source).data(), MARKER))

    def admin(self, method, suffix="", body=None):
        return admin(self.server, method, self.path + suffix, body)

    def status(self, method, suffix="", body=None):
        return ask_http(self.server, method, f"/admin/v2/{self.path}{suffix}", body)[0]

    def partition(self, count):
        self.admin("PUT", "/partitions", count)

    def subscription(self, name="s"):
        return self.admin("GET", "/stats")["subscriptions"][name]

    def wait_for(self, name="s", **figures):
        """Until the subscription's statistics hold these."""
        wait_until(lambda: figures.items() <= self.subscription(name).items(), str(figures))
