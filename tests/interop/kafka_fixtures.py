"""Fixtures of the Kafka tests, which load them with `pytest_plugins`.

`kafka_address` and all that builds on it serve the scenarios. With KAFKA_BOOTSTRAP set to HOST:PORT
they run on the Kafka there, which must be one node that needs no login.
"""

import os
from contextlib import ExitStack, closing

import pytest
from confluent_kafka import Consumer, Producer

from broker import Broker, wait_until
from kafka_confluent import bootstrap, discard
from kafka_socket import Code, KafkaSocket, unique


@pytest.fixture(scope="module")
def kafka_address(tmp_path_factory):
    if other := os.environ.get("KAFKA_BOOTSTRAP"):
        host, _, port = other.rpartition(":")
        yield host, int(port)
        return
    with closing(Broker(tmp_path_factory.mktemp("kafka"))) as broker:
        broker.start()
        yield broker.address("kafka")


@pytest.fixture
def kafka_socket():
    """`kafka_socket(address)` returns a `KafkaSocket` that has sent nothing."""
    with ExitStack() as cleanup:
        yield lambda address: cleanup.enter_context(closing(KafkaSocket(address)))


@pytest.fixture
def kafka(kafka_address, kafka_socket):
    """A `KafkaSocket` to the server of the scenarios."""
    return kafka_socket(kafka_address)


@pytest.fixture
def kafka_door(broker, kafka_socket):
    """A `KafkaSocket` to `broker`, for what only Koine does."""
    return kafka_socket(broker.address("kafka"))


@pytest.fixture
def kafka_topic(kafka):
    """The name of a new topic with one partition."""
    return kafka.create()


@pytest.fixture
def kafka_group(kafka):
    """An unused group name, whose coordinator is ready: Kafka makes that on first demand."""
    name = unique("g")
    wait_until(lambda: kafka.ask("FindCoordinator", key=name).error_code == Code.NONE)
    wait_until(lambda: kafka.describe_group(name).error_code == Code.NONE)
    return name


@pytest.fixture
def kafka_producer():
    """`kafka_producer(address, settings)` returns confluent-kafka's producer."""
    with ExitStack() as cleanup:

        def make(address, settings=None):
            producer = Producer({"bootstrap.servers": bootstrap(address)} | (settings or {}))
            cleanup.callback(discard, producer)
            return producer

        yield make


@pytest.fixture
def kafka_consumer():
    """`kafka_consumer(address, group, settings)` returns confluent-kafka's consumer."""
    with ExitStack() as cleanup:

        def make(address, group=None, settings=None):
            required = {"bootstrap.servers": bootstrap(address), "group.id": group or unique("g")}
            return cleanup.enter_context(closing(Consumer(required | (settings or {}))))

        yield make


@pytest.fixture(params=["stop", "kill"])
def kafka_restart(request, broker, kafka_door, kafka_socket):
    """`kafka_restart()` returns a `KafkaSocket` to `broker`, after a clean stop or `kill -9`."""

    client = kafka_door

    def start_again():
        nonlocal client
        if request.param == "stop":
            # The broker would wait a second for it to close.
            client.close()
        getattr(broker, request.param)()
        broker.start()
        client = kafka_socket(broker.address("kafka"))
        return client

    return start_again


@pytest.fixture
def kafka_login(broker, kafka_socket):
    """`kafka_login(user)` returns a `KafkaSocket` to `broker`. The password is USER-secret."""

    def log_in(user):
        client = kafka_socket(broker.address("kafka"))
        assert client.log_in(user, f"{user}-secret").error_code == Code.NONE
        return client

    return log_in
