"""Sends the same requests to Koine and to RabbitMQ 4, and compares every answer.

Prints PASS or FAIL for the sweep of arguments and for each seed. Exits with 1 after a FAIL.
docs/rabbitmq-differences.md lists what is normalised, and which requests are left out.
"""

import argparse
import json
import signal
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

import rabbitmq_install
from broker import Broker
from child import Child
from differential_client import Client
from differential_steps import RandomSteps, Step, argument_steps
from rabbitmq_broker import RabbitMQ

STEPS_PER_SEED = 150
CATCH_UP_SECONDS_MAX = 10
# RabbitMQ carries these out after it has answered.
ASYNCHRONOUS = ("publish", "settle")


class Koine(Broker):
    name = "Koine"

    def __init__(self, program: Path, directory: Path) -> None:
        super().__init__(directory)
        self._program = program

    def _launch(self) -> None:
        ready_file = self.directory / "ready.json"
        options = [f"--data-dir={self.data_directory}", f"--ready-file={ready_file}"]
        command = [str(self._program), "serve", "--ephemeral-ports", *options]
        self._children.append(Child(command, self.directory / "koine.log"))
        self._wait_until(ready_file.exists)
        self.port = json.loads(ready_file.read_text())["amqp"]


def settled_counts(clients: list[Client]) -> list[object]:
    """Each broker's counts, once they have agreed twice running or time has run out."""
    deadline = time.monotonic() + CATCH_UP_SECONDS_MAX
    agreements = 0
    while True:
        counts: list[object] = [client.counts() for client in clients]
        agreements = agreements + 1 if counts[0] == counts[1] else 0
        if agreements == 2 or time.monotonic() > deadline:
            return counts


def first_difference(steps: Iterable[Step], koine_port: int, rabbitmq_port: int) -> str | None:
    with closing(Client(koine_port)) as koine, closing(Client(rabbitmq_port)) as rabbitmq:
        for number, step in enumerate(steps):
            answers = [koine.send(step), rabbitmq.send(step)]
            if answers[0] == answers[1] and step.method in ASYNCHRONOUS:
                answers = settled_counts([koine, rabbitmq])
            if answers[0] != answers[1]:
                return (
                    f"  step {number}: {step}\n  Koine:    {answers[0]}\n  RabbitMQ: {answers[1]}"
                )
    return None


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--rabbitmq", type=Path, required=True, metavar="PREFIX", help="a conda environment or /usr"
    )
    add("--koine", type=Path, required=True, metavar="PATH", help="the program to test")
    add("--seeds", type=int, default=20, metavar="N", help="how many random sequences to run")
    add("--first-seed", type=int, default=0, metavar="N")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    cases = {"arguments": argument_steps()}
    cases |= {f"seed-{seed}": RandomSteps(seed).take(STEPS_PER_SEED) for seed in seeds}
    with ExitStack() as cleanup:
        directories = [Path(cleanup.enter_context(tempfile.TemporaryDirectory())) for _ in range(2)]
        koine = Koine(options.koine.resolve(), directories[0])
        rabbitmq = RabbitMQ(rabbitmq_install.find(options.rabbitmq), directories[1])
        for broker in (koine, rabbitmq):
            cleanup.callback(broker.kill)
            broker.start()
        status = 0
        for name, steps in cases.items():
            difference = first_difference(steps, koine.port, rabbitmq.port)
            print(f"FAIL {name}\n{difference}" if difference else f"PASS {name}", flush=True)
            status |= difference is not None
    return status


if __name__ == "__main__":
    # The brokers are in sessions of their own, so only our unwinding stops them.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
