"""The tests of Node's amqplib that need a broker. They come in its npm package."""

import json

from broker import Broker, BrokerExitedError
from installing import WORK, ConformanceError, call, installing, is_installed, require_program
from suite import Suite, Tally, output_of

VERSION = "0.10.9"
HOME = WORK / f"amqplib-{VERSION}"
MODULES = HOME / "node_modules"
PACKAGES = (f"amqplib@{VERSION}", "mocha@9.2.2", "claire@0.4.1")
FILES = ("channel_api.js", "callback_api.js", "connect.js")
# Some tests ignore URL and dial this port, on localhost and on [::1].
PORT = 5672


def install() -> None:
    require_program("node", "nodejs")
    if is_installed(HOME):
        return
    require_program("npm", "npm")
    with installing(HOME):
        call("npm", "install", "--prefix", HOME, "--ignore-scripts", "--no-audit", *PACKAGES)


def run(broker: Broker) -> Tally:
    broker.arguments += ["--bind", "127.0.0.1", "--bind", "::1"]
    # A configured port that is taken stops Koine, so the tests never reach another broker.
    broker.config = f"listeners.amqp.port = {PORT}"
    broker.ephemeral_ports = False
    try:
        broker.start()
    except BrokerExitedError as error:
        raise ConformanceError(f"it needs port {PORT} on 127.0.0.1 and ::1, but {error}") from error

    report = broker.directory / "report.json"
    options = ["--ui=tdd", "--exit", "--timeout=10000"]
    options += ["--reporter=json", f"--reporter-option=output={report}"]
    files = [MODULES / "amqplib/test" / name for name in FILES]
    output_of(
        ["node", MODULES / "mocha/bin/_mocha", *options, *files],
        broker.directory,
        {"URL": f"amqp://{broker.host}:{PORT}"},
    )
    if not report.exists():
        raise ConformanceError("the suite ended without its report")
    results = json.loads(report.read_text())
    passed, failed, skipped = (
        [test["fullTitle"] for test in results[kind]] for kind in ("passes", "failures", "pending")
    )
    # Mocha lists a test twice if it fails after it has reported success.
    return Tally([name for name in passed if name not in failed], failed, skipped)


SUITE = Suite(
    "amqplib",
    f"amqplib {VERSION}, its broker tests",
    bar=76,
    install=install,
    run=run,
)
