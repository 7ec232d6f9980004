"""Fixtures for the tests of the Pulsar door, which name this module in `pytest_plugins`."""

from contextlib import ExitStack, closing, suppress

import pulsar
import pytest

from broker import Broker
from pulsar_clients import PULSAR_PORTS, RealPulsar, Topic, open_client
from pulsar_socket import PulsarSocket
from pulsar_websocket import JsonSocket


@pytest.fixture(scope="module")
def pulsar_server(tmp_path_factory):
    """One for a file's tests, which keep apart by their topics' names."""
    if PULSAR_PORTS:
        yield RealPulsar()
        return
    with closing(Broker(tmp_path_factory.mktemp("pulsar"))) as broker:
        broker.start()
        yield broker


@pytest.fixture
def connect_pulsar():
    """`connect_pulsar(server, listener="pulsar", **options)` returns a `pulsar.Client`."""
    clients = []

    def connect(server, listener="pulsar", **options):
        clients.append(open_client(server, listener, **options))
        return clients[-1]

    yield connect
    for client in clients:
        # The test may have closed it, or ended the broker under it.
        with suppress(pulsar.PulsarException):
            client.close()


@pytest.fixture
def topic(pulsar_server, connect_pulsar):
    """A `Topic` that does not exist yet."""
    return Topic(pulsar_server, connect_pulsar(pulsar_server))


@pytest.fixture
def pulsar_socket():
    """`pulsar_socket(server)` returns a `PulsarSocket` that has sent nothing."""
    with ExitStack() as cleanup:
        yield lambda server: cleanup.enter_context(closing(PulsarSocket(server)))


@pytest.fixture
def json_socket():
    """`json_socket(topic, role, **query)` returns an open `JsonSocket`."""
    with ExitStack() as cleanup:
        yield lambda *at, **query: cleanup.enter_context(closing(JsonSocket(*at, **query)))
