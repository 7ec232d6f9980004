"""BabelQueue's eight scenarios on Koine, with its Python SDK, Laravel and the C++ SDK."""

import laravel_suite
import scenarios
from broker import KOINE, Broker
from suite import Suite, Tally

BROKERS = ("redis", "kafka", "pulsar", "artemis", "sqs")


def install() -> None:
    scenarios.install()
    laravel_suite.install()


def run(broker: Broker) -> Tally:
    files = [*(f"test_sdk_scenarios_{name}.py" for name in BROKERS), "sdk_scenarios_laravel.py"]
    # They start brokers of their own, from another directory.
    return scenarios.run(files, broker.directory, {"KOINE": str(KOINE)})


SUITES = (
    Suite(
        "babelqueue-scenarios",
        "BabelQueue's 8 scenarios, with babelqueue 1.24.0 for Python, Laravel and the C++ SDK",
        48,
        install,
        run,
    ),
)
