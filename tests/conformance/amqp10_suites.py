"""AMQP 1.0: go-amqp's own tests, our checks with other clients, and the same on a real Artemis."""

import re
import shutil
from pathlib import Path

import real_artemis
import scenarios
from broker import HOST, Broker
from installing import HERE, WORK, call, installing, is_installed, require_program
from service_bus_config import CONFIG, KEY, KEY_NAME, connection_string
from suite import Suite, Tally, output_of
from toolchains import copy_go_module, install_jars, run_checks, tally_go_tests

GO_AMQP, GO_BUS, GO_RABBITMQ = "v1.7.0", "v1.11.0", "v0.4.0"
JMS, JAVA_BUS = "2.10.0", "7.17.19"

GO_AMQP_HOME = WORK / f"go-amqp-{GO_AMQP}"
GO_CHECKS_HOME = WORK / f"azservicebus-{GO_BUS}-rabbitmq-{GO_RABBITMQ}"
JMS_HOME = WORK / f"qpid-jms-{JMS}"
JAVA_BUS_HOME = WORK / f"azure-messaging-servicebus-{JAVA_BUS}"


def java(home: Path, program: str, argument: str) -> list[str | Path]:
    return ["java", "-cp", f"{home}/*", HERE / f"java/{program}.java", argument]


def url_of(broker: Broker) -> str:
    return "amqp://guest:guest@{}:{}".format(*broker.address("amqp"))


def start_as_service_bus(broker: Broker) -> None:
    (broker.directory / "Config.json").write_text(CONFIG)
    broker.arguments += ["--definitions", "Config.json", "--user", f"{KEY_NAME}:{KEY}"]
    broker.start()


def install_go_amqp() -> None:
    if is_installed(GO_AMQP_HOME):
        return
    with installing(GO_AMQP_HOME):
        copy_go_module(f"github.com/Azure/go-amqp@{GO_AMQP}", GO_AMQP_HOME)
        call("go", "test", "-c", "-vet=off", "-o", "integration.test", cwd=GO_AMQP_HOME)


def run_go_amqp(broker: Broker) -> Tally:
    source = (GO_AMQP_HOME / "integration_test.go").read_text()
    names = re.findall(r"^func (Test\w+)\(", source, re.MULTILINE)
    # Its tests connect with no credentials.
    broker.arguments = []
    broker.start()
    command: list[str | Path] = [
        GO_AMQP_HOME / "integration.test",
        "-test.v",
        f"-test.run=^({'|'.join(names)})$",
    ]
    address = "amqp://{}:{}".format(*broker.address("amqp"))
    return tally_go_tests(
        names, output_of(command, broker.directory, {"AMQP_BROKER_ADDR": address})[0]
    )


def install_go_checks() -> None:
    require_program("go", "golang-go")
    if not is_installed(GO_CHECKS_HOME):
        with installing(GO_CHECKS_HOME):
            call("go", "mod", "init", "checks", cwd=GO_CHECKS_HOME)
            call(
                "go",
                "get",
                f"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus@{GO_BUS}",
                f"github.com/rabbitmq/rabbitmq-amqp-go-client/pkg/rabbitmqamqp@{GO_RABBITMQ}",
                cwd=GO_CHECKS_HOME,
            )
    shutil.copy(HERE / "go/checks.go", GO_CHECKS_HOME)
    call("go", "build", cwd=GO_CHECKS_HOME)


def run_go_checks(broker: Broker) -> Tally:
    start_as_service_bus(broker)
    return run_checks(
        [GO_CHECKS_HOME / "checks", connection_string(broker), url_of(broker)], broker.directory
    )


def install_jms() -> None:
    install_jars(JMS_HOME, f"org.apache.qpid:qpid-jms-client:{JMS}")


def run_jms(broker: Broker) -> Tally:
    broker.start()
    url = "amqp://{}:{}".format(*broker.address("amqp"))
    return run_checks(java(JMS_HOME, "JmsChecks", url), broker.directory)


def install_java_bus() -> None:
    install_jars(JAVA_BUS_HOME, f"com.azure:azure-messaging-servicebus:{JAVA_BUS}")


def run_java_bus(broker: Broker) -> Tally:
    start_as_service_bus(broker)
    return run_checks(
        java(JAVA_BUS_HOME, "ServiceBusChecks", connection_string(broker)), broker.directory
    )


def install_artemis() -> None:
    install_jms()
    real_artemis.install()
    scenarios.install()


def run_on_artemis(broker: Broker) -> Tally:
    """Koine takes no part: this shows that the scenarios say what Artemis does."""
    directory = broker.directory / "jms"
    directory.mkdir()
    with real_artemis.running(broker.directory) as port:
        checks = run_checks(java(JMS_HOME, "JmsChecks", f"amqp://{HOST}:{port}"), directory)
        environment = {"ARTEMIS_PORT": str(port)}
        return checks + scenarios.run(["test_amqp10_artemis.py"], broker.directory, environment)


SUITES = (
    Suite("go-amqp", f"go-amqp {GO_AMQP}, its integration tests", 17, install_go_amqp, run_go_amqp),
    Suite(
        "go-checks",
        f"azservicebus {GO_BUS} and rabbitmq-amqp-go-client {GO_RABBITMQ}, our checks",
        6,
        install_go_checks,
        run_go_checks,
    ),
    Suite("jms", f"Qpid JMS {JMS}, our checks", 12, install_jms, run_jms),
    Suite(
        "java-bus",
        f"azure-messaging-servicebus {JAVA_BUS}, our checks",
        6,
        install_java_bus,
        run_java_bus,
    ),
    Suite(
        "artemis",
        f"Our Artemis scenarios, run on Artemis {real_artemis.VERSION} itself",
        48,
        install_artemis,
        run_on_artemis,
    ),
)
