"""What each client of the soak does in one life, which is one process."""

import itertools
import os
import random
import time
from contextlib import closing
from functools import partial

from broker import KOINE, wait_until
from door_clients import DOORS
from history import Kind
from management import Management
from soak_consumers import CONSUMERS
from soak_ledger import Ledger

PUBLISH_PAUSE_SECONDS = 0.1
WORK_SECONDS = 0.03
POLL_PAUSE_SECONDS = 0.5
POLLED_PATHS = ("/metrics", "/api/v1/queues", "/api/overview", "/api/connections")
# The name of the client, of its queue and of its user.
BULK = "bulk"
BULK_RATE = 1000
BULK_SIZE = 4096
BULK_ROUND_SECONDS = 10


def queue_of(door):
    """The one that this door's consumer reads."""
    return f"to-{door.lower()}"


class Clients:
    """`roles` gives, by a client's name, a function of the number of its life."""

    def __init__(self, broker, ledgers, seed):
        self._broker, self._seed = broker, seed
        self._open_ledger = partial(Ledger, ledgers, began=time.monotonic())
        self.publishers = {f"{it}-publisher": partial(self._publish, it) for it in DOORS}
        self.publishers[BULK] = self._send_bulk
        self.consumers = {f"{it}-consumer": partial(self._consume, it) for it in DOORS}
        self.roles = self.publishers | self.consumers | {"poller": self._poll}

    def _publish(self, door, life):
        """To its own door's queue, and in each life to that of another."""
        names = list(DOORS)
        other = names[(names.index(door) + 1 + life % (len(names) - 1)) % len(names)]
        senders = [DOORS[door](self._broker, queue_of(it)) for it in (door, other)]
        ledger = self._open_ledger(f"{door}-publisher", life)
        chance = random.Random(f"{self._seed} {door} {life}")
        for number, sender in enumerate(itertools.cycle(senders)):
            [size] = chance.choices((8, 500, 20_000), (20, 20, 1))
            body = f"{door}-{life}-{number} {chance.randbytes(size).hex()}".encode()
            ledger.note(Kind.ATTEMPTED, sender.name, body)
            sender.send(body, {})
            ledger.note(Kind.CONFIRMED, sender.name, body)
            time.sleep(PUBLISH_PAUSE_SECONDS)

    def _consume(self, door, life):
        ledger = self._open_ledger(f"{door}-consumer", life)

        def work(body):
            # The wait comes first, so that a message held at a kill is lost unless it comes again.
            time.sleep(WORK_SECONDS)
            ledger.note(Kind.DELIVERED, queue_of(door), body)

        CONSUMERS[door](DOORS[door](self._broker, queue_of(door)), work)

    def _poll(self, life):
        ledger = self._open_ledger("poller", life)
        api = Management(self._broker)
        for path in itertools.cycle(POLLED_PATHS):
            api.get(path)
            ledger.note(Kind.CONFIRMED, path, b"")
            time.sleep(POLL_PAUSE_SECONDS)

    def _send_bulk(self, life):
        """One round, which checks its own messages and says so by its exit status."""
        clear_bulk(self._broker)
        url = "amqp://{0}:{0}@{1}:{2}".format(BULK, *self._broker.address("amqp"))
        options = [f"--queue={BULK}", f"--rate={BULK_RATE}", f"--size={BULK_SIZE}"]
        options += [f"--seconds={BULK_ROUND_SECONDS}", f"--backlog={BULK_RATE}", "--timeout=60"]
        os.execv(KOINE, [KOINE, "bench", url, "--quiet", "--json", *options])


def clear_bulk(broker):
    """Removes what a killed round left, once the broker has read the last of it."""
    api = Management(broker)
    wait_until(
        lambda: all(it["user"] != BULK for it in api.read("connections")), "the last round to go"
    )
    api.purge(BULK)


def make_queues(broker):
    """Each door makes its own queue and group, which then holds whatever any door sends."""
    Management(broker).put("queues", "/", BULK, durable=True)
    for name, door in DOORS.items():
        with closing(door(broker, queue_of(name))) as client:
            client.send(b"first", {})
        with closing(door(broker, queue_of(name))) as client:
            client.listen()
            client.take()
