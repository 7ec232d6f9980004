"""Fixtures for the tests of clusters, which name this module in `pytest_plugins`."""

from contextlib import ExitStack, closing

import pytest

from cluster import running_cluster
from postgres_server import Postgres


@pytest.fixture(scope="session")
def journal_server():
    """A PostgreSQL that syncs, and has no standby."""
    with closing(Postgres()) as server:
        server.start()
        yield server


@pytest.fixture
def start_cluster(tmp_path, journal_server):
    """`start_cluster(names, config="", **options)` returns a `Cluster` whose hosts are served."""
    with ExitStack() as cleanup:
        yield lambda *arguments, **options: cleanup.enter_context(
            running_cluster(tmp_path, journal_server, *arguments, **options)
        )
