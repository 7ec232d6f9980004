"""Fixtures that give each test brokers of its own."""

import itertools
from contextlib import ExitStack, closing, suppress

import pika
import pytest

from amqp_raw import RawClient
from bmq_socket import MODERN, BmqSocket
from broker import Broker
from certificates import make_pems
from console_browser import chromium, open_console  # noqa: F401
from faulty_disk import faults, faulty_disk_library  # noqa: F401
from redis_socket import RedisSocket, real_redis
from sdk_brokers import probe, shared_broker, start_probe, target  # noqa: F401
from sdk_stores import database, postgres, store_url  # noqa: F401
from shell import Shell
from sqs_clients import Boto3, endpoint_of
from stomp_socket import StompSocket


@pytest.fixture
def start_broker(tmp_path):
    """`start_broker(*options, config=None)` returns a running `Broker` with no data.

    After the test each one is stopped, and one that crashed or stops uncleanly fails the test.
    """
    numbers = itertools.count(1)
    with ExitStack() as cleanup:

        def start(*arguments, config=None):
            started = Broker(tmp_path / f"broker-{next(numbers)}", *arguments, config=config)
            # pytest shows what is printed here only for a test that failed.
            cleanup.callback(lambda: print(f"Log of {started.directory}:\n{started.log}"))
            cleanup.callback(started.close)
            started.start()
            return started

        yield start


@pytest.fixture
def broker(start_broker):
    """A running broker with the default configuration."""
    return start_broker()


@pytest.fixture(scope="session")
def pems(tmp_path_factory):
    """A directory of certificates and their keys."""
    return make_pems(tmp_path_factory.mktemp("pems"))


@pytest.fixture
def stomp_socket():
    """`stomp_socket(broker)` returns a `StompSocket` that has sent nothing."""
    opened = []

    def open_socket(broker):
        opened.append(StompSocket(broker))
        return opened[-1]

    yield open_socket
    for client in opened:
        client.close()


@pytest.fixture
def stomp_client(broker, stomp_socket):
    """`stomp_client(headers=None)` returns a `StompSocket` that is connected to `broker`."""

    def connect(headers=None):
        client = stomp_socket(broker)
        client.connect(headers)
        return client

    return connect


@pytest.fixture
def connect_pika(broker):
    """`connect_pika(**parameters)` returns a blocking connection to `broker`."""
    connections = []

    def connect(**parameters):
        parameters = pika.ConnectionParameters(*broker.address("amqp"), **parameters)
        connections.append(pika.BlockingConnection(parameters))
        return connections[-1]

    yield connect
    for connection in connections:
        # The test may have closed it, or ended the broker under it.
        with suppress(pika.exceptions.AMQPError):
            connection.close()


@pytest.fixture
def channel(connect_pika):
    """A pika channel on a connection of its own."""
    return connect_pika().channel()


@pytest.fixture
def confirmed(channel):
    """`channel`, on which a publish returns once it is confirmed."""
    channel.confirm_delivery()
    return channel


@pytest.fixture(params=["stop", "kill"])
def restart(request, broker, connect_pika, channel):
    """`restart()` returns a confirming channel to `broker`, after a clean stop or `kill -9`."""

    def start_again():
        nonlocal channel
        if request.param == "stop":
            # The broker would wait for it to answer, and pika answers only when it is called.
            channel.connection.close()
        getattr(broker, request.param)()
        broker.start()
        channel = connect_pika().channel()
        channel.confirm_delivery()
        return channel

    return start_again


@pytest.fixture
def connect_raw_amqp(broker):
    """`connect_raw_amqp()` returns a `RawClient` connected to `broker`."""
    with ExitStack() as cleanup:
        yield lambda: cleanup.enter_context(closing(RawClient(broker.address("amqp"))))


@pytest.fixture
def bmq_socket():
    """`bmq_socket(broker, identity)` returns a `BmqSocket`. With None it has sent nothing."""
    with ExitStack() as cleanup:

        def connect(broker, identity=MODERN):
            client = cleanup.enter_context(closing(BmqSocket(broker)))
            if identity is not None:
                assert client.negotiate(identity)["result"]["category"] == "E_SUCCESS"
            return client

        yield connect


@pytest.fixture
def redis_socket():
    """`redis_socket(broker)` returns a `RedisSocket` that has sent nothing."""
    with ExitStack() as cleanup:
        yield lambda broker: cleanup.enter_context(closing(RedisSocket(broker.address("redis"))))


@pytest.fixture
def redis(broker, redis_socket):
    """A `RedisSocket` to `broker`."""
    return redis_socket(broker)


@pytest.fixture
def original(tmp_path_factory):
    """A `RedisSocket` to a new redis-server."""
    with real_redis(tmp_path_factory.mktemp("redis")) as at, closing(RedisSocket(at)) as client:
        yield client


@pytest.fixture
def start_shell(broker):
    """`start_shell(*options)` returns a `Shell` for `broker` that has been given no command."""
    with ExitStack() as cleanup:
        yield lambda *options: cleanup.enter_context(closing(Shell(broker, *options)))


@pytest.fixture
def open_shell(start_shell):
    """`open_shell(flags, uri=..., **arguments)` returns a `Shell` that has the queue open."""

    def start_and_open(*flags, **arguments):
        shell = start_shell()
        shell.ok("start")
        shell.open(*flags, **arguments)
        return shell

    return start_and_open


@pytest.fixture
def sqs(broker):
    """boto3, as a `Client` of `broker`."""
    return Boto3(endpoint_of(broker))
