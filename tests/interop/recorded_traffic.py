"""Publishers and consumers at four doors, which turn to any broker when they lose theirs."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from broker import wait_until
from history import Kind
from recorded_clients import FAILURES, Amqp, Kafka, Redis, Sqs, await_closing, label

# What is `kept` is read only at the end, so it must outlast every fault.
QUEUES = {
    Amqp: ("amqp-live", "amqp-kept", "amqp-narrow"),
    Kafka: ("kafka-live", "kafka-kept"),
    Redis: ("redis-live", "redis-kept"),
    Sqs: ("sqs-live", "sqs-kept"),
}
PAUSE_SECONDS = 0.03
PROGRESS_COUNT = 3


def filler(chance):
    """Some take several of the journal's rows."""
    return chance.randbytes(chance.choices((8, 200, 10_000), (10, 10, 1))[0]).hex().encode()


class Traffic:
    def __init__(self, brokers, hosts, history, seed):
        self._brokers, self._history, self._seed = brokers, history, seed
        self._queues = [
            (door, host, it) for door in QUEUES for host in hosts for it in QUEUES[door]
        ]
        self._publishing_ends, self._consuming_ends = threading.Event(), threading.Event()
        self._pool = ThreadPoolExecutor(2 * len(self._queues))
        self._publishers = [self._start_publisher(door, host) for door in QUEUES for host in hosts]
        self._consumers = [self._start_consumer(*it) for it in self._queues if "kept" not in it[2]]

    def await_progress(self):
        """Until every queue has had more confirms, and every consumer more settlements."""
        counts = self._history.counts
        goals = {
            (kind, label(host, queue)): counts[kind, label(host, queue)] + PROGRESS_COUNT
            for door, host, queue in self._queues
            for kind in ([Kind.CONFIRMED] if "kept" in queue else [Kind.CONFIRMED, door.settlement])
        }

        def behind():
            self._raise_errors()
            return [f"{key[1]} {key[0]}" for key, goal in goals.items() if counts[key] < goal]

        try:
            wait_until(lambda: not behind(), "progress")
        except AssertionError as error:
            error.add_note(f"There was too little of: {behind()}")
            raise

    def drain(self):
        """Goes on while deliveries come. What never does is for the checker to report."""
        self._publishing_ends.set()
        for publisher in self._publishers:
            publisher.result()
        self._consumers += [self._start_consumer(*it) for it in self._queues if "kept" in it[2]]
        with suppress(AssertionError):
            while owed := self._history.owed():
                wait_until(lambda: self._history.owed() < owed)
        self._raise_errors()

    def close(self):
        self._publishing_ends.set()
        self._consuming_ends.set()
        self._pool.shutdown()
        await_closing()

    def _raise_errors(self):
        for worker in self._publishers + self._consumers:
            if worker.done():
                worker.result()

    def _start_publisher(self, door, host):
        chance = random.Random(f"{self._seed} {door.__name__} {host}")

        def publish(client):
            for queue in QUEUES[door]:
                for _ in range(3 if "narrow" in queue else 1):
                    client.publish(queue, filler(chance))

        ends = self._publishing_ends
        return self._pool.submit(self._work, door, host, publish, chance, ends, PAUSE_SECONDS)

    def _start_consumer(self, door, host, queue):
        chance = random.Random(f"{self._seed} {queue} {host}")
        pause = 0 if "kept" in queue else PAUSE_SECONDS
        ends = self._consuming_ends
        return self._pool.submit(
            self._work, door, host, lambda client: client.consume(queue), chance, ends, pause
        )

    def _work(self, door, host, step, chance, ends, pause):
        while not ends.wait(PAUSE_SECONDS):
            broker = chance.choice(self._brokers)
            with suppress(*FAILURES), closing(door(broker, host, self._history)) as client:
                while not ends.wait(pause):
                    step(client)
