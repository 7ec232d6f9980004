"""Checks of our own with RabbitMQ's Java client, whose tests are not published with it."""

from broker import Broker
from installing import (
    HERE,
    WORK,
    ConformanceError,
    call,
    installing,
    is_installed,
    require_program,
)
from suite import Suite, Tally, started

VERSION = "5.35.0"
HOME = WORK / f"amqp-client-{VERSION}"
COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:2.8:copy"
ARTIFACTS = (f"com.rabbitmq:amqp-client:{VERSION}", "org.slf4j:slf4j-api:1.7.36")
HOSTS = ("/", "/test")
CHECKS_PER_HOST = 7


def install() -> None:
    require_program("javac", "default-jdk-headless")
    if is_installed(HOME):
        return
    require_program("mvn", "maven")
    with installing(HOME):
        for artifact in ARTIFACTS:
            options = [f"-Dartifact={artifact}", f"-DoutputDirectory={HOME}"]
            call("mvn", "--batch-mode", COPY_GOAL, *options, cwd=HOME)


def run(broker: Broker) -> Tally:
    broker.config = 'virtual_hosts = ["/test"]\n'
    broker.start()
    host, port = broker.address("amqp")
    # The client recovers to the address that it knows.
    broker.config += f"listeners.amqp.port = {port}\n"
    broker.ephemeral_ports = False

    tally = Tally()
    command = ["java", "-cp", f"{HOME}/*", str(HERE / "java/Checks.java"), host, str(port), *HOSTS]
    with started(command, broker.directory) as process:
        assert process.stdin
        assert process.stdout
        for line in process.stdout:
            word, _, name = line.strip().partition(" ")
            if word == "RESTART":
                broker.kill()
                broker.start()
                print(file=process.stdin, flush=True)
            else:
                (tally.passed if word == "PASS" else tally.failed).append(name)
        if process.wait() != 0:
            raise ConformanceError(f"the checks ended with status {process.returncode}")
    return tally


SUITE = Suite(
    "java",
    f"amqp-client {VERSION}, our checks on `/` and `/test`",
    bar=CHECKS_PER_HOST * len(HOSTS),
    install=install,
    run=run,
)
