"""The SDK's transport contract on a real Artemis, over AMQP 1.0 and over STOMP."""

import json
from functools import partial

import real_artemis
import scenarios
from broker import HOST, Broker
from suite import Suite, Tally


def install() -> None:
    real_artemis.install()
    scenarios.install()


def run(transport: str, broker: Broker) -> Tally:
    """Koine takes no part."""
    with real_artemis.running(broker.directory) as port:
        brokers = json.dumps({transport: f"{transport}://{HOST}:{port}"})
        return scenarios.run(["test_sdk_contract.py"], broker.directory, {"SDK_BROKERS": brokers})


SUITES = tuple(
    Suite(
        name,
        f"The SDK's transport contract over {protocol}, on Artemis {real_artemis.VERSION} itself",
        22,
        install,
        partial(run, transport),
    )
    for name, transport, protocol in (
        ("sdk-artemis", "artemis", "AMQP 1.0"),
        ("sdk-artemis-stomp", "stomp", "STOMP"),
    )
)
