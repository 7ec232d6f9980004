"""Fixtures for the tests of the operators' features, which name this module in `pytest_plugins`."""

import uuid
from contextlib import ExitStack, closing

import pytest

from broker import Broker
from data_tools import confirming
from door_clients import DOORS
from operator_api import Api
from sdk_stores import write_registry

ORDER = {"type": "object", "required": ["amount"], "properties": {"amount": {"type": "integer"}}}


@pytest.fixture(scope="module")
def operated(request, tmp_path_factory):
    """One broker for a file's tests, with that file's `CONFIG` and a registry.json of `ORDER`."""
    directory = tmp_path_factory.mktemp("operated")
    write_registry(directory, ORDER)
    with closing(Broker(directory, config=getattr(request.module, "CONFIG", None))) as broker:
        broker.start()
        yield broker


@pytest.fixture
def api(operated):
    return Api(operated)


@pytest.fixture
def name():
    """An unused name for a queue. A prefix brings it under a policy."""
    return f"q{uuid.uuid4().hex[:12]}"


@pytest.fixture
def amqp(operated):
    """A pika channel on which a publish returns once it is confirmed."""
    with confirming(operated) as channel:
        yield channel


@pytest.fixture
def closed_later():
    """`closed_later(client)` gives it back, and closes it after the test."""
    with ExitStack() as cleanup:
        yield lambda client: cleanup.enter_context(closing(client))


@pytest.fixture
def open_door(operated, closed_later):
    """`open_door(door, queue)` returns the client of one of `DOORS`."""
    return lambda door, queue: closed_later(DOORS[door](operated, queue))
