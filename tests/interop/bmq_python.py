"""A session of Bloomberg's Python client that a test can wait on."""

import os
import queue

import blazingmq
from blazingmq import AckStatus, QueueOptions

from broker import PATIENCE_SECONDS

# The library would prefer this to the address that it is given.
os.environ.pop("BMQ_BROKER_URI", None)


class BmqClient:
    def __init__(self, broker, **options):
        self._events = queue.Queue()
        self._messages = queue.Queue()
        self.session = blazingmq.Session(
            self._events.put,
            lambda message, _: self._messages.put(message),
            broker="tcp://{}:{}".format(*broker.address("bmq")),
            timeout=PATIENCE_SECONDS,
            **options,
        )

    def read(self, uri, **options):
        self.session.open_queue(uri, read=True, options=QueueOptions(**options))
        return self

    def write(self, uri):
        self.session.open_queue(uri, write=True)
        return self

    def post(self, uri, *bodies, **options):
        acks = queue.Queue()
        for body in bodies:
            self.session.post(uri, body, on_ack=acks.put, **options)
        acks = [acks.get(timeout=PATIENCE_SECONDS) for _ in bodies]
        assert {ack.status for ack in acks} == {AckStatus.SUCCESS}
        return [ack.guid for ack in acks]

    def take(self, count=1):
        return [self._messages.get(timeout=PATIENCE_SECONDS) for _ in range(count)]

    def bodies(self, count=1):
        return [message.data for message in self.take(count)]

    def await_event(self, kind):
        while not isinstance(self._events.get(timeout=PATIENCE_SECONDS), kind):
            pass
