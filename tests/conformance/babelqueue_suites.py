"""BabelQueue's own conformance suite, and its published Python SDK on every pair of doors."""

import json

import scenarios
from broker import Broker
from installing import HERE, RESULTS, ROOT, ConformanceError
from suite import Suite, Tally, output_of


def run_cases(broker: Broker) -> Tally:
    results = RESULTS / "results.json"
    results.unlink(missing_ok=True)
    files = sorted((ROOT / "tests/interop").glob("test_sdk_suite_*.py"))
    pytest = [ROOT / "build/venv/bin/python", "-m", "pytest", "-p", "babelqueue_results"]
    environment = {"PYTHONPATH": f"{ROOT / 'tests/interop'}:{HERE}", "RESULTS_FILE": str(results)}
    output_of([*pytest, "-m", "babelqueue", *files], broker.directory, environment)
    if not results.exists():
        raise ConformanceError(f"it did not finish: see {broker.directory}")
    tally = Tally()
    for section, cases in json.loads(results.read_text())["sections"].items():
        for name, case in cases.items():
            (tally.passed if case["status"] == "pass" else tally.failed).append(f"{section}/{name}")
    return tally


def run_matrix(broker: Broker) -> Tally:
    return scenarios.run(["test_sdk_door_matrix.py"], broker.directory, {})


def run_contract(broker: Broker) -> Tally:
    return scenarios.run(["test_sdk_contract.py"], broker.directory, {})


SUITES = (
    Suite(
        "babelqueue", "BabelQueue's suite 1.8.0, on the C++ SDK", 710, scenarios.install, run_cases
    ),
    Suite(
        "babelqueue-matrix",
        "babelqueue 1.24.0 for Python and the C++ SDK, over each pair of doors",
        49,
        scenarios.install,
        run_matrix,
    ),
    Suite(
        "sdk-koine", "The SDK's transport contract, on Koine", 220, scenarios.install, run_contract
    ),
)
