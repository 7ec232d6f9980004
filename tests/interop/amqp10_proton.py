"""Qpid Proton, with each step waiting for the broker's answer."""

import uuid
from contextlib import suppress

import proton
from proton import Data, Delivery, Described, Endpoint, Message, Terminus, symbol, ulong
from proton.handlers import IncomingMessageHandler
from proton.reactor import LinkOption
from proton.utils import BlockingConnection

from broker import PATIENCE_SECONDS

SELECTOR = symbol("apache.org:selector-filter:string")
NO_LOCAL = ulong(0x0000468C00000003)


class RefusedError(Exception):
    def __init__(self, condition):
        self.name = condition.name if condition else None
        super().__init__(f"{self.name}: {condition.description if condition else ''}")


def described_filters(filters):
    return {symbol(f"f{at}"): Described(*entry) for at, entry in enumerate(filters.items())}


class Terms(LinkOption):
    """What a link asks of the broker's terminus."""

    def __init__(self, capabilities=(), filters=None, durable=False, browse=False, **link):
        self.capabilities, self.filters = capabilities, filters
        self.durable, self.browse, self.link = durable, browse, link

    def apply(self, link):
        terminus = link.source if link.is_receiver else link.target
        if self.capabilities:
            names = map(symbol, self.capabilities)
            terminus.capabilities.put_object(proton.Array(proton.UNDESCRIBED, Data.SYMBOL, *names))
        if self.filters:
            terminus.filter.put_dict(described_filters(self.filters))
        if self.durable:
            terminus.durability = Terminus.DELIVERIES
            terminus.expiry_policy = Terminus.EXPIRE_NEVER
        if self.browse:
            terminus.distribution_mode = Terminus.DIST_MODE_COPY
        for name, value in self.link.items():
            setattr(link, name, value)


class Link:
    def __init__(self, peer, link):
        self.peer, self.link = peer, link
        peer.wait(lambda: not link.state & Endpoint.REMOTE_UNINIT)
        self.terminus = link.remote_source if link.is_receiver else link.remote_target
        if self.terminus.type == Terminus.UNSPECIFIED:
            self.wait(lambda: False)

    def wait(self, is_done):
        self.peer.wait(lambda: is_done() or self.link.state & Endpoint.REMOTE_CLOSED)
        if not is_done():
            raise RefusedError(self.link.remote_condition)

    def close(self):
        self.link.close()
        self.peer.wait(lambda: self.link.state & Endpoint.REMOTE_CLOSED)
        if self.link.remote_condition:
            raise RefusedError(self.link.remote_condition)


class Sender(Link):
    def offer(self, body, transaction=None, **fields):
        """Gives the delivery once the broker has settled it."""
        delivery = self.link.send(Message(body, **{"durable": True} | fields))
        if transaction is not None:
            delivery.local.data = [transaction]
            delivery.update(0x34)
        self.wait(lambda: delivery.settled)
        return delivery

    def send(self, body, **fields):
        delivery = self.offer(body, **fields)
        if delivery.remote_state == Delivery.REJECTED:
            raise RefusedError(delivery.remote.condition)
        assert delivery.remote_state in {Delivery.ACCEPTED, 0x34}

    def send_all(self, bodies):
        for body in bodies:
            self.send(body)


class Inbox(IncomingMessageHandler):
    def __init__(self):
        super().__init__(auto_accept=False)
        self.messages = []
        self.is_detached = False

    def on_message(self, event):
        if isinstance(event.message.body, memoryview):
            # It is of a buffer that Proton is about to free.
            event.message.body = bytes(event.message.body)
        event.message.delivery = event.delivery
        self.messages.append(event.message)

    def on_link_remote_detach(self, _):
        self.is_detached = True


class Receiver(Link):
    def __init__(self, peer, link, inbox):
        self.inbox = inbox
        super().__init__(peer, link)

    def take(self):
        """The next message, unsettled. Gives credit for it if there is none."""
        if not self.inbox.messages and not self.link.credit:
            self.link.flow(1)
        self.wait(lambda: self.inbox.messages)
        return self.inbox.messages.pop(0)

    def drain(self):
        """All that the broker has for it now, unsettled."""
        self.link.drain(1000)
        self.wait(lambda: not self.link.credit and not self.link.queued)
        self.link.drain_mode = False
        taken, self.inbox.messages = self.inbox.messages, []
        return taken

    def bodies(self, count=0):
        """Waits for `count` messages, then drains. Accepts them all."""
        taken = [self.take() for _ in range(count)] + self.drain()
        for message in taken:
            self.settle(message)
        return [message.body for message in taken]

    def settle(self, message, outcome=Delivery.ACCEPTED, **fields):
        for name, value in fields.items():
            setattr(message.delivery.local, name, value)
        message.delivery.update(outcome)
        message.delivery.settle()
        self.peer.flush()

    def fail(self, message, **fields):
        self.settle(message, Delivery.MODIFIED, failed=True, **fields)

    def detach(self):
        self.link.detach()
        self.peer.wait(lambda: self.inbox.is_detached)


class Transaction:
    def __init__(self, peer):
        link = peer.container.create_sender(peer.conn, name=str(uuid.uuid4()), handler=Inbox())
        link.target.type = Terminus.COORDINATOR
        link.target.capabilities.put_object(symbol("amqp:local-transactions"))
        self.peer, self.coordinator = peer, Sender(peer, link)
        [self.id] = self.coordinator.offer(
            Described(symbol("amqp:declare:list"), [None])
        ).remote.data

    def accept(self, message):
        message.delivery.local.data = [self.id, Described(ulong(0x24), [])]
        message.delivery.update(0x34)
        message.delivery.settle()
        self.peer.flush()

    def discharge(self, fail):
        self.coordinator.send(Described(symbol("amqp:discharge:list"), [self.id, fail]))


class Peer(BlockingConnection):
    def __init__(self, address, container_id=None, **options):
        container = proton.reactor.Container()
        container.container_id = container_id or str(uuid.uuid4())
        url = "amqp://{}:{}".format(*address)
        super().__init__(url, PATIENCE_SECONDS, container, allow_insecure_mechs=True, **options)

    def sender(self, address, dynamic=False, **terms):
        link = self.container.create_sender(
            self.conn, address, name=str(uuid.uuid4()), handler=Inbox(), options=Terms(**terms)
        )
        link.target.dynamic = dynamic
        return Sender(self, link)

    def receiver(self, address, name=None, dynamic=False, **terms):
        inbox = Inbox()
        link = self.container.create_receiver(
            self.conn, address, None, name or str(uuid.uuid4()), dynamic, inbox, Terms(**terms)
        )
        return Receiver(self, link, inbox)

    def flush(self):
        """Proton writes credit before dispositions, so what must come first is sent alone."""
        self.wait(lambda: self.conn.transport.pending() <= 0)

    def close(self):
        # The test may have ended the broker under it.
        with suppress(proton.ProtonException):
            super().close()
