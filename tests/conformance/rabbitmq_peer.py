"""Runs the benchmark's RabbitMQ in the current directory, and prints its URL once it is ready.

It ends when its input does. It is a program because the benchmark's modules have names that clash
with the harness's.
"""

import signal
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

import rabbitmq_install
from rabbitmq_broker import RabbitMQ


def main() -> None:
    installation = rabbitmq_install.fetch()
    if sys.argv[1:] == ["--install"]:
        return
    rabbitmq = RabbitMQ(installation, Path.cwd())
    try:
        rabbitmq.start()
        print(rabbitmq.url, flush=True)
        sys.stdin.read()
    finally:
        rabbitmq.kill()


if __name__ == "__main__":
    # RabbitMQ is in a session of its own, so only our unwinding stops it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    main()
