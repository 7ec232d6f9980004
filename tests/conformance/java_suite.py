"""Checks of our own with RabbitMQ's Java client, whose tests are not published with it."""

from broker import Broker
from installing import (
    HERE,
    WORK,
    ConformanceError,
)
from suite import Suite, Tally, started
from toolchains import install_jars

VERSION = "5.35.0"
HOME = WORK / f"amqp-client-{VERSION}"
HOSTS = ("/", "/test")
CHECKS_PER_HOST = 7


def install() -> None:
    install_jars(HOME, f"com.rabbitmq:amqp-client:{VERSION}")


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
