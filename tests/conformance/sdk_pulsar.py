"""The SDK's Pulsar transport on a real Pulsar. Koine takes no part."""

import json

import pulsar_peer
import scenarios
from broker import HOST, Broker
from suite import Suite, Tally

FILES = ("test_sdk_contract.py", "test_sdk_pulsar.py")


def install() -> None:
    pulsar_peer.install()
    scenarios.install()


def run(broker: Broker) -> Tally:
    with pulsar_peer.real_pulsar(broker.directory) as ports:
        environment = {
            "SDK_BROKERS": json.dumps({"pulsar": f"pulsar://{HOST}:{ports[0]}"}),
            "PULSAR_PORTS": ",".join(map(str, ports)),
        }
        return scenarios.run(FILES, broker.directory, environment)


SUITES = (
    Suite(
        "sdk-pulsar",
        f"The SDK's transport contract and its Pulsar tests, on Pulsar {pulsar_peer.VERSION}",
        55,
        install,
        run,
    ),
)
