"""Fixtures that give each test brokers of its own."""

import itertools
from contextlib import ExitStack

import pytest

from broker import Broker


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
