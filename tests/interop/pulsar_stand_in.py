"""A Pulsar broker that says yes to everything, and sends what a test tells it to."""

import queue
import socketserver
import threading
from collections import defaultdict

from broker import HOST, PATIENCE_SECONDS
from pulsar_socket import MAGIC, Command, PulsarSocket, crc32c, encode, frame, sized

PARTITIONED_METADATA, PARTITIONED_METADATA_RESPONSE = 21, 22
REDIRECT, CONNECT = 0, 1


class Connection(PulsarSocket, socketserver.BaseRequestHandler):
    def __init__(self, request, address, server):
        self.socket, self.stream = request, request.makefile("rb")
        socketserver.BaseRequestHandler.__init__(self, request, address, server)

    def handle(self):
        with self.stream:
            for found in iter(self.read, None):
                self.answer(found.command, found.fields)
                self.server.heard[found.command].put(found.fields)

    def answer(self, command, fields):
        if command == Command.CONNECT:
            self.write(Command.CONNECTED, {1: "stand-in", 2: 20})
        elif command == PARTITIONED_METADATA:
            self.write(PARTITIONED_METADATA_RESPONSE, {1: self.server.partitions, 2: fields[2]})
        elif command == Command.LOOKUP:
            self.write(Command.LOOKUP_RESPONSE, self.server.look_up(fields[1]) | {4: fields[2]})
        elif command == Command.SUBSCRIBE:
            self.server.consumer = (self, fields[4])
            self.write(Command.SUCCESS, {1: fields[5]})
        elif command == Command.CLOSE_CONSUMER:
            self.write(Command.SUCCESS, {1: fields[2]})


class StandIn(socketserver.ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False

    def __init__(self):
        super().__init__((HOST, 0), Connection)
        self.url = "pulsar://{}:{}".format(*self.server_address)
        self.partitions = 0
        self.look_up = lambda _topic: {1: self.url, 3: CONNECT}
        self.consumer = None
        self.heard = defaultdict(queue.SimpleQueue, {it: queue.SimpleQueue() for it in Command})
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def next(self, command):
        """The fields of the next such command, from any connection."""
        return self.heard[command].get(timeout=PATIENCE_SECONDS)

    def deliver(self, entry, payload, metadata=None, fields=None):
        """To the newest consumer, whatever its permits."""
        _, consumer = self.consumer
        checked = sized(encode({1: "p", 2: entry, 3: 1, **(metadata or {})})) + payload
        fields = {1: consumer, 2: {1: 7, 2: entry}, **(fields or {})}
        self.say(frame(Command.MESSAGE, fields, MAGIC + crc32c(checked) + checked))

    def say(self, text):
        self.consumer[0].socket.sendall(text)
