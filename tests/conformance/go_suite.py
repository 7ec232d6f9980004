"""The integration tests of RabbitMQ's Go client. They come in its module."""

import re

from broker import Broker
from installing import WORK, call, installing, is_installed
from suite import Suite, Tally, output_of
from toolchains import copy_go_module, tally_go_tests

MODULE = "github.com/rabbitmq/amqp091-go"
VERSION = "v1.17.0"
HOME = WORK / f"amqp091-go-{VERSION}"
SOURCE = HOME / "source"
PROGRAM = HOME / "integration.test"

# The suite's ways to rabbitmqctl and to the management API.
NEEDS_RABBITMQ = re.compile(r"\b(rabbitmqctl\(|dropConnection\(|utils\.\w+\()")
TEST_FUNCTION = re.compile(r"^func (Test\w+)\(\w+ \*testing\.T\)(.*?)^}", re.MULTILINE | re.DOTALL)


def install() -> None:
    if is_installed(HOME):
        return
    with installing(HOME):
        copy_go_module(f"{MODULE}@{VERSION}", SOURCE)
        call("go", "test", "-c", "-vet=off", "-tags=integration", "-o", PROGRAM, cwd=SOURCE)


def integration_tests() -> dict[str, str]:
    """Each test's body, by its name."""
    texts = (path.read_text() for path in sorted(SOURCE.glob("*_test.go")))
    tagged = (text for text in texts if "//go:build integration" in text)
    return {name: body for text in tagged for name, body in TEST_FUNCTION.findall(text)}


def run(broker: Broker) -> Tally:
    tests = integration_tests()
    chosen = [name for name, body in tests.items() if not NEEDS_RABBITMQ.search(body)]
    left_out = [name for name in tests if name not in chosen]
    (broker.directory / "left-out.txt").write_text("".join(f"{name}\n" for name in left_out))

    broker.start()
    host, port = broker.address("amqp")
    output, status = output_of(
        [PROGRAM, "-test.v", f"-test.run=^({'|'.join(chosen)})$"],
        broker.directory,
        {"AMQP_URL": f"amqp://guest:guest@{host}:{port}/"},
    )
    tally = tally_go_tests(chosen, output)
    if status != 0 and not tally.failed:
        # It looks for leaked goroutines after the last test.
        tally.failed.append("TestMain")
    return tally


SUITE = Suite(
    "go",
    f"amqp091-go {VERSION}, its integration tests",
    bar=77,
    install=install,
    run=run,
)
