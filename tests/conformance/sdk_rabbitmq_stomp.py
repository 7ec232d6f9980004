"""The SDK's transport contract on RabbitMQ's STOMP plugin. Koine takes no part."""

import json
import socket

import scenarios
from broker import HOST, Broker, wait_until
from sdk_redis_rabbitmq import CONTRACT, install_rabbitmq, real_rabbitmq
from suite import Suite, Tally


def listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


def run(broker: Broker) -> Tally:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    home = broker.directory / "rabbitmq"
    (home / "conf.d").mkdir(parents=True)
    (home / "conf.d/stomp.conf").write_text(f"stomp.listeners.tcp.1 = {HOST}:{port}\n")
    (home / "enabled_plugins").write_text("[rabbitmq_stomp].\n")
    with real_rabbitmq(home):
        wait_until(lambda: listens(port), "the STOMP plugin")
        brokers = json.dumps({"stomp": f"stomp://guest:guest@{HOST}:{port}"})
        return scenarios.run([CONTRACT], broker.directory, {"SDK_BROKERS": brokers})


SUITE = Suite(
    "sdk-rabbitmq-stomp",
    "The SDK's transport contract over STOMP, on RabbitMQ 4",
    22,
    install_rabbitmq,
    run,
)
