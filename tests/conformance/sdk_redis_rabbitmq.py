"""The SDK's transport contract on redis-server and on RabbitMQ. Koine takes no part."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import scenarios
from broker import Broker
from installing import HERE, ConformanceError, call
from redis_socket import real_redis
from suite import Suite, Tally, started

CONTRACT = "test_sdk_contract.py"
RABBITMQ_PEER = [sys.executable, str(HERE / "rabbitmq_peer.py")]


def run_on_redis(broker: Broker) -> Tally:
    with real_redis(broker.directory) as (host, port):
        url = f"redis://{host}:{port}/0"
        brokers = json.dumps({"redis": url, "redis-zset": f"{url}?laravel=1"})
        return scenarios.run([CONTRACT], broker.directory, {"SDK_BROKERS": brokers})


def install_rabbitmq() -> None:
    scenarios.install()
    call(*RABBITMQ_PEER, "--install")


@contextmanager
def real_rabbitmq(directory: Path) -> Iterator[str]:
    """Its URL."""
    directory.mkdir(exist_ok=True)
    with started(RABBITMQ_PEER, directory) as peer:
        assert peer.stdout is not None
        try:
            if not (url := peer.stdout.readline().strip()):
                raise ConformanceError(f"RabbitMQ did not start: see {directory / 'suite.err'}")
            yield url
        finally:
            # To kill it would leave RabbitMQ running.
            peer.communicate()


def run_on_rabbitmq(broker: Broker) -> Tally:
    with real_rabbitmq(broker.directory / "rabbitmq") as url:
        environment = {"SDK_BROKERS": json.dumps({"amqp": url})}
        return scenarios.run([CONTRACT, "test_sdk_amqp.py"], broker.directory, environment)


SUITES = (
    Suite(
        "sdk-redis",
        "The SDK's transport contract in both layouts, on Debian's Redis",
        44,
        scenarios.install,
        run_on_redis,
    ),
    Suite(
        "sdk-rabbitmq",
        "The SDK's transport contract and its AMQP 0-9-1 tests, on RabbitMQ 4",
        45,
        install_rabbitmq,
        run_on_rabbitmq,
    ),
)
