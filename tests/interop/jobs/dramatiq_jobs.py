"""Dramatiq, whose every step is a script."""

import os
import signal
import sys

import dramatiq
from diary import perform
from dramatiq.brokers.redis import RedisBroker

broker = RedisBroker(
    host="127.0.0.1",
    port=int(os.environ["REDIS_PORT"]),
    heartbeat_timeout=2000,
    maintenance_chance=1_000_000,
)
dramatiq.set_broker(broker)


@dramatiq.actor(min_backoff=100, max_backoff=100)
def job(name):
    perform(name)


if sys.argv[1] == "work":
    broker.emit_after("process_boot")
    dramatiq.Worker(broker, worker_threads=1, worker_timeout=100).start()
    signal.pause()
else:
    for name, delay in (word.split("=") for word in sys.argv[2:]):
        job.send_with_options(args=[name], delay=1000 * int(delay) or None)
