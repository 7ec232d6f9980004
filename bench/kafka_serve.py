"""Runs a real Kafka on loopback with no data, prints its address, and serves until it is signalled.

The conformance suites use it, as their modules' names clash with the benchmark's.
"""

import argparse
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from kafka_broker import Kafka
from workspace import WORK, BenchError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", metavar="NAME=VALUE", help="for server.properties")
    settings = parser.parse_args().settings
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK, prefix="run-") as directory:
        kafka = Kafka(Path(directory), settings)
        try:
            kafka.start()
            print(kafka.bootstrap, flush=True)
            while True:
                kafka.check_alive()
                time.sleep(1)
        finally:
            kafka.kill()


if __name__ == "__main__":
    # Kafka is in a session of its own, so only our unwinding stops it.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            main()
    except BenchError as failure:
        sys.exit(str(failure))
