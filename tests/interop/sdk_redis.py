"""Fixtures that run a test of the SDK's Redis transport on Koine and on redis-server."""

from contextlib import closing
from dataclasses import dataclass

import pytest
import redis

from redis_socket import real_redis
from sdk_brokers import with_options


@dataclass(frozen=True)
class Server:
    address: tuple[str, int]
    client: redis.Redis

    def url(self, database=0, **options):
        return with_options("redis://{}:{}/{}".format(*self.address, database), **options)


@pytest.fixture(scope="module")
def real_address(tmp_path_factory):
    with real_redis(tmp_path_factory.mktemp("redis")) as address:
        yield address


def emptied(address):
    with closing(redis.Redis(*address)) as client:
        client.flushall()
        yield Server(address, client)


@pytest.fixture(params=["koine", "real"])
def server(request, shared_broker, real_address):
    yield from emptied(real_address if request.param == "real" else shared_broker.address("redis"))


@pytest.fixture
def real_server(real_address):
    yield from emptied(real_address)
