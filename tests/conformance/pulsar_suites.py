"""Pulsar: our checks with its Java client, and those and our scenarios on Pulsar itself."""

from pathlib import Path

import pulsar_peer
import scenarios
from broker import HOST, Broker
from installing import HERE, WORK
from pulsar_peer import BOM, JAVA, LOGGER, VERSION
from suite import Suite, Tally
from toolchains import install_jars, run_checks

JAVA_HOME = WORK / f"pulsar-client-{VERSION}"
SCENARIOS = ("admin", "producers", "readers", "schemas", "subscriptions", "websocket")


def install_java() -> None:
    admin_and_client = f"org.apache.pulsar:pulsar-client-admin-original:{VERSION}"
    install_jars(JAVA_HOME, admin_and_client, LOGGER, bom=BOM)


def java_checks(ports: list[int], directory: Path, *parts: str) -> Tally:
    directory.mkdir()
    urls = [f"pulsar://{HOST}:{ports[0]}", f"http://{HOST}:{ports[1]}"]
    program = HERE / "java/PulsarChecks.java"
    return run_checks([*JAVA, "-cp", f"{JAVA_HOME}/*", program, *urls, *parts], directory)


def run_java(broker: Broker) -> Tally:
    def run(*parts: str) -> Tally:
        broker.restart()
        ports = [broker.ports["pulsar"], broker.ports["pulsar_http"]]
        return java_checks(ports, broker.directory / parts[0], *parts)

    logins = run("logins")
    # A client on its default settings sends no credentials.
    broker.arguments = []
    return run("portable", "refusals") + logins


def install_real() -> None:
    install_java()
    pulsar_peer.install()
    scenarios.install()


def run_on_pulsar(broker: Broker) -> Tally:
    """Koine takes no part: this shows that the checks and the scenarios say what Pulsar does."""
    files = [f"test_pulsar_{name}.py" for name in SCENARIOS]
    with pulsar_peer.real_pulsar(broker.directory) as ports:
        environment = {"PULSAR_PORTS": ",".join(map(str, ports))}
        checks = java_checks(ports, broker.directory / "java", "portable")
        return checks + scenarios.run(files, broker.directory, environment)


SUITES = (
    Suite("pulsar-java", f"pulsar-client {VERSION}, our checks", 47, install_java, run_java),
    Suite(
        "pulsar-real",
        f"Our Pulsar scenarios and checks, run on Pulsar {VERSION} itself",
        205,
        install_real,
        run_on_pulsar,
    ),
)
