"""Apache Qpid's broker-independent Python tests, for AMQP 0-8 and 0-9."""

import re
import shutil
from functools import partial
from xml.etree import ElementTree

from broker import Broker
from installing import HERE, WORK, ConformanceError, call, installing, is_installed
from suite import Suite, Tally, output_of

VERSION = "1.36.0-1"
HOME = WORK / f"qpid-python-{VERSION}"
PROGRAMS = HOME / "python/bin"
CONDA_PROGRAMS = ("micromamba", "mamba", "conda")

QUERY_TESTS = frozenset(
    f"qpid_tests.broker_0_9.query.QueryTests.test_{name}"
    for name in (
        "exchange_query",
        "binding_query_direct",
        "binding_query_fanout",
        "binding_query_header",
        "binding_query_topic",
    )
)


def install() -> None:
    if is_installed(HOME):
        return
    conda = next(filter(None, map(shutil.which, CONDA_PROGRAMS)), None)
    if conda is None:
        raise ConformanceError(
            "the Qpid suites need Python 2.7 from conda-forge: put micromamba, mamba or conda on "
            "PATH, or name the other suites"
        )
    with installing(HOME):
        source = ["--override-channels", "--channel", "conda-forge"]
        call(conda, "create", "--yes", "--prefix", PROGRAMS.parent, *source, "python=2.7", "pip")
        call(PROGRAMS / "python", "-m", "pip", "install", f"qpid-python=={VERSION}")


def run(variant: str, modules: list[str], broker: Broker) -> Tally:
    broker.start()
    host, port = broker.address("amqp")
    report = broker.directory / "report.xml"
    options = ["--broker", f"{host}:{port}", "--xml", str(report)]
    # How long to wait for a message that must come. The default of 1 s fails on a busy machine.
    options += ["--define", "qpid.recv_timeout=5"]
    for module in modules:
        options += ["--module", f"qpid_tests.{module}", f"qpid_tests.{module}.*"]
    launch = [HERE / "qpid/launch.py", PROGRAMS / "qpid-python-test"]
    output, _ = output_of([PROGRAMS / "python", "-E", *launch, variant, *options], broker.directory)
    totals = re.search(r"^Totals: .* (\d+) passed", output, re.MULTILINE)
    if totals is None:
        raise ConformanceError("the suite ended without its totals")

    tally = Tally()
    for case in ElementTree.parse(report).iter("testcase"):
        name = f"{case.get('classname')}.{case.get('name')}"
        if case.find("failure") is not None:
            tally.failed.append(name)
        elif case.find("skipped") is not None:
            tally.skipped.append(name)
        else:
            tally.passed.append(name)
    if len(tally.passed) != int(totals[1]):
        raise ConformanceError(f"the suite's report and its totals disagree: {totals[0]}")
    return tally


SUITES = (
    Suite(
        "qpid",
        f"qpid-python {VERSION} as shipped, on 0-9",
        bar=65,
        install=install,
        run=partial(run, "shipped", ["broker_0_8", "broker_0_9"]),
        cannot_pass=QUERY_TESTS,
    ),
    Suite(
        "qpid-0-8",
        f"qpid-python {VERSION}, `broker_0_8` on 0-8",
        bar=50,
        install=install,
        run=partial(run, "0-8", ["broker_0_8"]),
    ),
    Suite(
        "qpid-query",
        f"qpid-python {VERSION}, the query tests with their methods added to the client",
        bar=len(QUERY_TESTS),
        install=install,
        run=partial(run, "query", ["broker_0_9.query"]),
    ),
)
