"""Kafka: our checks with its Java client, its tools and three Go clients; and on Kafka itself."""

import re
import shutil
import subprocess
from pathlib import Path

import kafka_peer
import kafka_verifiable
from broker import Broker
from installing import HERE, ROOT, WORK, call, installing, is_installed, require_program
from kafka_module_suites import FRANZ_GO, KAFKA_GO
from kafka_peer import VERSION
from suite import Suite, Tally, output_of
from toolchains import run_checks

SARAMA, KADM = "v1.62.0", "v1.20.0"
GO_HOME = WORK / f"kafka-checks-{FRANZ_GO.version}-{KAFKA_GO.version}-{SARAMA}"
SCENARIO = re.compile(r"^(PASSED|XFAIL|FAILED|ERROR|SKIPPED) (.*?)(?: - .*)?$", re.MULTILINE)


def bootstrap_of(broker: Broker) -> str:
    return "{}:{}".format(*broker.address("kafka"))


def start_without_users(broker: Broker) -> str:
    """A client on its default settings sends no credentials."""
    broker.arguments = []
    broker.restart()
    return bootstrap_of(broker)


def subdirectory(broker: Broker, name: str) -> Path:
    (broker.directory / name).mkdir()
    return broker.directory / name


def combined(*tallies: Tally) -> Tally:
    return Tally(
        [name for tally in tallies for name in tally.passed],
        [name for tally in tallies for name in tally.failed],
        [name for tally in tallies for name in tally.skipped],
    )


def install_java() -> None:
    kafka_peer.java()


def java_checks(bootstrap: str, directory: Path, *parts: str) -> Tally:
    program = HERE / "java/KafkaChecks.java"
    return run_checks([*kafka_peer.java(), program, bootstrap, *parts], directory)


def run_java(broker: Broker) -> Tally:
    anonymous = java_checks(start_without_users(broker), broker.directory, "portable", "refusals")
    broker.arguments = ["--user", "guest:guest"]
    broker.restart()
    logins = java_checks(bootstrap_of(broker), subdirectory(broker, "logins"), "logins")
    return combined(anonymous, logins)


def run_verifiable(broker: Broker) -> Tally:
    return kafka_verifiable.run(start_without_users(broker), broker.directory)


def install_go() -> None:
    require_program("go", "golang-go")
    if not is_installed(GO_HOME):
        with installing(GO_HOME):
            call("go", "mod", "init", "checks", cwd=GO_HOME)
            call(
                "go",
                "get",
                f"{FRANZ_GO.module}/pkg/kgo@{FRANZ_GO.version}",
                f"{FRANZ_GO.module}/pkg/kadm@{KADM}",
                f"{KAFKA_GO.module}@{KAFKA_GO.version}",
                f"github.com/IBM/sarama@{SARAMA}",
                cwd=GO_HOME,
            )
    shutil.copytree(HERE / "go/kafka", GO_HOME, dirs_exist_ok=True)
    call("go", "build", cwd=GO_HOME)


def go_checks(bootstrap: str, directory: Path) -> Tally:
    return run_checks([GO_HOME / "checks", bootstrap], directory)


def run_go(broker: Broker) -> Tally:
    return go_checks(start_without_users(broker), broker.directory)


def scenarios(bootstrap: str, directory: Path) -> Tally:
    files = sorted((ROOT / "tests/interop").glob("test_kafka_scenarios*.py"))
    assert files, "there are no Kafka scenarios"
    command = [ROOT / "build/venv/bin/python", "-m", "pytest", "-rA", *files]
    output, status = output_of(command, directory, {"KAFKA_BOOTSTRAP": bootstrap})
    tally = Tally()
    lists = {"PASSED": tally.passed, "XFAIL": tally.passed, "SKIPPED": tally.skipped}
    for word, name in SCENARIO.findall(output.partition("short test summary info")[2]):
        lists.get(word, tally.failed).append(name.rpartition("/")[2])
    if status != 0 and not tally.failed:
        tally.failed.append(f"pytest, with status {status}")
    return tally


def install_real() -> None:
    install_java()
    install_go()
    subprocess.run(
        ["bash", "-c", "source scripts/lib/setup.sh && set_up_test"], cwd=ROOT, check=True
    )


def run_on_kafka(broker: Broker) -> Tally:
    """Koine takes no part: this shows that the checks and the scenarios say what Kafka does."""
    with kafka_peer.real_kafka() as bootstrap:
        return combined(
            java_checks(bootstrap, subdirectory(broker, "java"), "portable"),
            kafka_verifiable.run(bootstrap, subdirectory(broker, "verifiable")),
            go_checks(bootstrap, subdirectory(broker, "go")),
            scenarios(bootstrap, broker.directory),
        )


SUITES = (
    Suite("kafka-java", f"kafka-clients {VERSION}, our checks", 36, install_java, run_java),
    Suite(
        "kafka-verifiable",
        f"kafka-tools {VERSION}, its verifiable producer and consumers through rebalances",
        12,
        install_java,
        run_verifiable,
    ),
    Suite(
        "kafka-go-checks",
        f"franz-go {FRANZ_GO.version}, kafka-go {KAFKA_GO.version} and sarama {SARAMA}, our checks",
        9,
        install_go,
        run_go,
    ),
    Suite(
        "kafka-real",
        f"Our Kafka scenarios and checks, run on Kafka {VERSION} itself",
        309,
        install_real,
        run_on_kafka,
    ),
)
