"""Qpid Proton's view of the queues that the SDK's AMQP 1.0 transports use."""

from contextlib import closing

import pytest

from amqp10_proton import Peer
from broker import Broker
from sdk_brokers import Target, door_url

CONFIG = r"""
[limits]
message_size = "4MiB"

[users.admin]
password = "admin"
access_keys.admin = "admin"
full_rights = true

[users.no-dead-letters]
password = "secret"
access_keys.no-dead-letters = "secret"
permissions."/" = { configure = ".", write = '^q\w+$', read = "." }

[policies.short]
pattern = "^short"
max_length = 1
overflow = "reject-publish"
"""
TRANSPORTS = ["artemis", "sb"]


class Stage:
    """A queue, and Proton in the dialect of the transport."""

    def __init__(self, broker, peer, transport):
        self.broker, self.peer, self.transport = broker, peer, transport
        self.url = self.url_as("admin:admin")
        self.queue = Target(transport, self.url).new_queue()

    def url_as(self, login):
        return door_url(self.broker, self.transport, login)

    def address(self, suffix=""):
        return ("sb://koine/" if self.transport == "sb" else "") + self.queue + suffix

    def put(self, *bodies, **fields):
        with closing(self.peer.sender(self.address())) as sender:
            for body in bodies:
                sender.send(body, **fields)

    def take(self, suffix=""):
        with closing(self.peer.receiver(self.address(suffix))) as receiver:
            receiver.settle(message := receiver.take())
        return message

    def fail(self, count):
        """Raises the delivery count of the one message."""
        with closing(self.peer.receiver(self.address())) as receiver:
            for _ in range(count):
                receiver.fail(receiver.take())

    def bodies(self, suffix=""):
        """Removes all that are ready."""
        with closing(self.peer.receiver(self.address(suffix))) as receiver:
            return [it.encode() if isinstance(it, str) else it for it in receiver.bodies()]


@pytest.fixture(scope="module")
def guarded_broker(tmp_path_factory):
    with closing(Broker(tmp_path_factory.mktemp("broker"), config=CONFIG)) as broker:
        broker.start()
        yield broker


@pytest.fixture
def stage_for(guarded_broker):
    with closing(Peer(guarded_broker.address("amqp"), user="admin", password="admin")) as peer:
        yield lambda transport: Stage(guarded_broker, peer, transport)


@pytest.fixture
def artemis(stage_for):
    return stage_for("artemis")


@pytest.fixture
def bus(stage_for):
    return stage_for("sb")


@pytest.fixture(params=TRANSPORTS)
def stage(request, stage_for):
    return stage_for(request.param)
