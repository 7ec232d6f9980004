"""The SDK's sqs:// and kafka:// transports on moto and on a real Kafka. Koine takes no part."""

import json

import kafka_peer
import scenarios
from broker import Broker
from installing import HERE, ROOT, ConformanceError
from suite import Suite, Tally, started

CONTRACT = "test_sdk_contract.py"


def run_on_moto(broker: Broker) -> Tally:
    (directory := broker.directory / "moto").mkdir()
    with started([ROOT / "build/venv/bin/python", HERE / "moto_serve.py"], directory) as moto:
        assert moto.stdout
        if not (address := moto.stdout.readline().strip()):
            raise ConformanceError(f"moto did not start: see {directory}")
        brokers = {"sqs": f"sqs://test:test@us-east-1?endpoint=http://{address}"}
        return scenarios.run([CONTRACT], broker.directory, {"SDK_BROKERS": json.dumps(brokers)})


def install_kafka() -> None:
    kafka_peer.java()
    scenarios.install()


def run_on_kafka(broker: Broker) -> Tally:
    files = [CONTRACT, "test_sdk_kafka.py", "test_sdk_suite_kafka.py"]
    with kafka_peer.real_kafka() as address:
        brokers = {"kafka": f"kafka://{address}"}
        return scenarios.run(files, broker.directory, {"SDK_BROKERS": json.dumps(brokers)})


SUITES = (
    Suite("sdk-moto", "The SDK's transport contract, on moto", 22, scenarios.install, run_on_moto),
    Suite(
        "sdk-kafka",
        f"The SDK's transport contract and Kafka tests, on Kafka {kafka_peer.VERSION} itself",
        184,
        install_kafka,
        run_on_kafka,
    ),
)
