"""The brokers that the SDK's tests run on: Koine's doors, or others that the environment names."""

import json
import os
import uuid
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

import boto3
import pytest

from broker import Broker
from sdk_probe import Probe

# Each transport's listener, and its URL.
DOORS = {
    "memory": ("amqp", "memory://"),
    "redis": ("redis", "redis://{login}{at}/0"),
    "redis-zset": ("redis", "redis://{login}{at}/0?laravel=1"),
    "amqp": ("amqp", "amqp://{login}{at}/"),
    "sqs": ("sqs", "sqs://{login}us-east-1?endpoint=http://{at}"),
    "sb": ("amqp", "sb://{login}{at}"),
    "pulsar": ("pulsar", "pulsar://{login}{at}"),
    "kafka": ("kafka", "kafka://{login}{at}"),
    "artemis": ("amqp", "artemis://{login}{at}"),
    "stomp": ("stomp", "stomp://{login}{at}"),
}
# From a transport's name to the URL of a broker that is not Koine, as JSON.
OTHERS = json.loads(os.environ.get("SDK_BROKERS", "{}"))
TRANSPORTS = list(OTHERS or DOORS)


def door_url(broker, transport, login=""):
    """`login` is `user:password`."""
    listener, template = DOORS[transport]
    # No SQS client goes without a key.
    login = login or ("test:test" if transport == "sqs" else "")
    return template.format(
        at="{}:{}".format(*broker.address(listener)), login=login and f"{login}@"
    )


def with_options(url, **options):
    query = "&".join(f"{name}={value}" for name, value in options.items())
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url


@dataclass(frozen=True)
class Target:
    transport: str
    url: str

    def new_queue(self):
        """An unused name. On SQS, which makes no queue by itself, it and its `-dlq` are made."""
        name = f"q{uuid.uuid4().hex[:12]}"
        if self.transport == "sqs":
            with closing(self.boto3()) as client:
                client.create_queue(QueueName=name)
                client.create_queue(QueueName=self.dead_letters_of(name))
        return name

    def dead_letters_of(self, queue):
        return queue + ("-dlq" if self.transport == "sqs" else ".dlq")

    def boto3(self):
        (endpoint,) = parse_qs(urlsplit(self.url).query)["endpoint"]
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
        return boto3.client("sqs", endpoint_url=endpoint, region_name="us-east-1", **keys)


@pytest.fixture(scope="module")
def shared_broker(tmp_path_factory):
    """One Koine for a file's tests, each of which has queues of its own."""
    with closing(Broker(tmp_path_factory.mktemp("broker"))) as broker:
        broker.start()
        yield broker


@pytest.fixture(params=TRANSPORTS)
def target(request):
    name = request.param
    return Target(
        name, OTHERS.get(name) or door_url(request.getfixturevalue("shared_broker"), name)
    )


@pytest.fixture
def start_probe():
    started = []

    def start():
        started.append(Probe())
        return started[-1]

    yield start
    for probe in started:
        probe.close()


@pytest.fixture
def probe(start_probe):
    return start_probe()
