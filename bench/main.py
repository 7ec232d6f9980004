"""Measures Koine, beside RabbitMQ, Redis or Kafka where a bar is a ratio, and prints Markdown.

Exits with 1 if a bar is missed or a measurement fails.
"""

import argparse
import math
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import rabbitmq_install
import tables
from outcome import Row, Verdict
from rig import FULL_REPEATS, FULL_SECONDS, Rig
from workloads import BESIDE_RABBITMQ, GROUPS, NEED_RABBITMQ, ONLY_BY_NAME, Workload
from workspace import WORK, BenchError, say


def positive(convert: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = convert(text)
        if not 0 < value < math.inf:
            raise argparse.ArgumentTypeError("must be above 0")
        return value

    return number


def make_parser() -> argparse.ArgumentParser:
    listing = [
        f"{group}:\n" + "\n".join(f"  {each.name:<16}{each.title}" for each in workloads)
        for group, workloads in (*GROUPS.items(), ("only by name", ONLY_BY_NAME))
    ]
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="\n".join(listing),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="NAME",
        help="workloads or groups, as below (default: every group)",
    )
    add("--seconds", type=positive(float), default=FULL_SECONDS, help="length of a timed run")
    add("--runs", type=positive(int), default=FULL_REPEATS, help="runs to take the median of")
    add("--scale", type=positive(float), default=1, help="multiplies the scale group's counts")
    rival = parser.add_mutually_exclusive_group()
    rival.add_argument("--koine-only", action="store_true", help="leave the other brokers out")
    rival.add_argument(
        "--rabbitmq",
        type=Path,
        metavar="PREFIX",
        help="use the RabbitMQ in this conda environment, or in /usr, instead of fetching one",
    )
    return parser


def select(parser: argparse.ArgumentParser, names: Sequence[str]) -> list[Workload]:
    known = [(group, each) for group, workloads in GROUPS.items() for each in workloads]
    known += [(each.name, each) for each in ONLY_BY_NAME if each.name in names]
    if unknown := set(names) - set(GROUPS) - {each.name for _, each in known}:
        parser.error(f"no workload is called {min(unknown)}; --help lists them")
    return [each for group, each in known if not names or group in names or each.name in names]


def make_rig(options: argparse.Namespace, workloads: Sequence[Workload]) -> Rig:
    WORK.mkdir(parents=True, exist_ok=True)
    if options.koine_only or not any(each in NEED_RABBITMQ for each in workloads):
        rabbitmq = None
    elif options.rabbitmq is not None:
        rabbitmq = rabbitmq_install.find(options.rabbitmq)
    else:
        rabbitmq = rabbitmq_install.fetch()
    return Rig(rabbitmq, options.seconds, options.runs, options.scale, options.koine_only)


def measure(workload: Workload, rig: Rig) -> list[Row]:
    """One failure does not cost the results of the other workloads."""
    try:
        return workload.measure(rig)
    except (BenchError, OSError) as error:
        say(f"{workload.name} failed: {error}")
        return [Row(workload.title, Verdict.FAILED)]


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    workloads = select(parser, options.names)
    rig = make_rig(options, workloads)

    compared = [row for each in workloads if each in BESIDE_RABBITMQ for row in measure(each, rig)]
    alone = [row for each in workloads if each not in BESIDE_RABBITMQ for row in measure(each, rig)]

    print(tables.describe_rig(rig))
    for rows, reference in ((compared, "RabbitMQ"), (alone, "Against")):
        if rows:
            print(f"\n{tables.results_table(rows, reference)}")
    if rig.runs:
        print(f"\n{tables.runs_table(rig.runs)}")
    passed = all(row.verdict in (Verdict.MET, Verdict.NOT_JUDGED) for row in compared + alone)
    return 0 if passed else 1


if __name__ == "__main__":
    # The brokers are in sessions of their own, so only our unwinding stops them.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        sys.exit(main())
    except BenchError as failure:
        sys.exit(f"scripts/bench: {failure}")
    except KeyboardInterrupt:
        sys.exit("scripts/bench: interrupted")
