"""A connection of stomp.py that a test can wait on."""

import queue

import stomp

from broker import PATIENCE_SECONDS

CONNECTIONS = {"1.0": stomp.Connection10, "1.1": stomp.Connection11, "1.2": stomp.Connection12}
PASSWORD = "se:cr\\et"


class StompClient(stomp.ConnectionListener):
    def __init__(self, broker, version):
        self.version = version
        self._messages = queue.Queue()
        self._receipts = queue.Queue()
        self.connection = CONNECTIONS[version]([broker.address("stomp")], auto_decode=False)
        self.connection.set_listener("test", self)
        self.connection.connect("ann", PASSWORD, wait=True)

    def on_message(self, frame):
        self._messages.put(frame)

    def on_receipt(self, frame):
        self._receipts.put(frame)

    def take(self):
        return self._messages.get(timeout=PATIENCE_SECONDS)

    def ask(self, method, *arguments, **keywords):
        """Calls a method of the connection, and waits for its receipt."""
        getattr(self.connection, method)(*arguments, receipt="asked", **keywords)
        assert self._receipts.get(timeout=PATIENCE_SECONDS).headers["receipt-id"] == "asked"

    def ack(self, message, **keywords):
        names = {"1.0": ["message-id"], "1.1": ["message-id", "subscription"], "1.2": ["ack"]}
        self.ask("ack", *(message.headers[name] for name in names[self.version]), **keywords)
