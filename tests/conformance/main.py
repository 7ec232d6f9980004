"""Installs the chosen suites, runs each against a fresh Koine, and judges the counts."""

import argparse
import os
import shutil
import subprocess
import sys

import amqp10_suites
import amqplib_suite
import babelqueue_suites
import cluster_suite
import differential_suite
import go_suite
import interop_report
import java_suite
import kafka_module_suites
import kafka_suites
import laravel_suite
import network
import pulsar_go_suite
import pulsar_suites
import qpid_suite
import results_table
import sdk_artemis
import sdk_pulsar
import sdk_rabbitmq_stomp
import sdk_redis_rabbitmq
import sdk_scenarios
import sdk_sqs_kafka
import soak_suite
from broker import KOINE, Broker
from installing import RESULTS, ROOT, WORK, ConformanceError, say
from suite import Suite, Tally

SUITES = {
    suite.name: suite
    for suite in (
        *qpid_suite.SUITES,
        *babelqueue_suites.SUITES,
        *sdk_redis_rabbitmq.SUITES,
        *sdk_sqs_kafka.SUITES,
        *sdk_scenarios.SUITES,
        sdk_rabbitmq_stomp.SUITE,
        *sdk_pulsar.SUITES,
        amqplib_suite.SUITE,
        go_suite.SUITE,
        java_suite.SUITE,
        differential_suite.SUITE,
        laravel_suite.SUITE,
        *amqp10_suites.SUITES,
        *sdk_artemis.SUITES,
        *kafka_suites.SUITES,
        *kafka_module_suites.SUITES,
        *pulsar_suites.SUITES,
        pulsar_go_suite.SUITE,
        cluster_suite.SUITE,
        soak_suite.SUITE,
    )
}


SDK_SUITES = [name for name in SUITES if name.startswith(("sdk-", "babelqueue"))]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/conformance",
        description="Runs other projects' test suites against Koine, writes the counts into "
        "docs/compatibility.md, and exits with 1 if a suite is below its bar.",
    )
    parser.add_argument(
        "suites",
        nargs="*",
        metavar="SUITE",
        help=f"{', '.join(SUITES)}, or sdk for all of the SDK's (default: all)",
    )
    # scripts/conformance takes this one and passes it on as KOINE.
    parser.add_argument("--koine", metavar="PATH", help="test this program, and build nothing")
    parser.add_argument("--installed", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if "sdk" in arguments.suites:
        arguments.suites = [name for name in arguments.suites if name != "sdk"] + SDK_SUITES
    if unknown := [name for name in arguments.suites if name not in SUITES]:
        parser.error(f"no such suite: {', '.join(unknown)}")
    return arguments


def prepare(suites: list[Suite]) -> None:
    if "KOINE" not in os.environ:
        subprocess.run([ROOT / "scripts/build"], stdout=sys.stderr, check=True)
    if not os.access(KOINE, os.X_OK):
        raise ConformanceError(f"{KOINE} is not a program")
    for suite in suites:
        suite.install()
    if "KOINE_PROBE" not in os.environ and any(suite.name in SDK_SUITES for suite in suites):
        script = "source scripts/lib/presets.sh && build_preset sanitize --target koine_probe"
        subprocess.run(["bash", "-c", script], cwd=ROOT, check=True)
    RESULTS.mkdir(parents=True, exist_ok=True)


def measure(suite: Suite) -> Tally:
    directory = WORK / "runs" / suite.name
    shutil.rmtree(directory, ignore_errors=True)
    say(f"running {suite.name}; its output is in {directory}")
    # With a user defined, a wrong password is refused, as some of the tests expect.
    broker = Broker(directory, "--user", "guest:guest")
    try:
        tally = suite.run(broker)
    finally:
        broker.close()
    results_table.record(suite, tally)
    shortfalls = suite.shortfalls(tally)
    verdict = "BELOW" if shortfalls else "meets"
    print(
        f"{suite.name}: {len(tally.passed)} passed, {len(tally.failed)} failed, "
        f"{len(tally.skipped)} skipped; {verdict} the bar of {suite.bar}",
        *(f"  {shortfall}" for shortfall in shortfalls),
        sep="\n",
        flush=True,
    )
    return tally


def try_to_measure(suite: Suite) -> Tally | None:
    """One suite's trouble does not keep the others from running."""
    try:
        return measure(suite)
    except (ConformanceError, AssertionError) as error:
        print(f"{suite.name}: no result: {error}", flush=True)
        return None


def main() -> int:
    arguments = parse_arguments()
    suites = [SUITES[name] for name in arguments.suites or SUITES]
    if arguments.installed:
        network.raise_loopback()
    else:
        prepare(suites)
        # Only now, because no registry can be reached from in there.
        network.isolate_if_allowed([sys.executable, *sys.argv, "--installed"])
    tallies = {suite.name: try_to_measure(suite) for suite in suites}
    interop_report.write(SUITES, tallies)
    verdicts = [tally and not SUITES[name].shortfalls(tally) for name, tally in tallies.items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ConformanceError, subprocess.CalledProcessError) as error:
        say(str(error))
        sys.exit(1)
