"""STOMP on a bare socket, for tests that choose every byte."""

import itertools
import socket
from collections import deque
from dataclasses import dataclass

from broker import PATIENCE_SECONDS


@dataclass
class Frame:
    """Its header lines are as they were on the wire, escapes and all."""

    command: str
    lines: list[str]
    body: bytes

    def values(self, name):
        return [line[len(name) + 1 :] for line in self.lines if line.startswith(name + ":")]

    def __getitem__(self, name):
        [value] = self.values(name)
        return value


def encode(command, headers=None, body=b""):
    lines = "".join(f"{name}:{value}\n" for name, value in (headers or {}).items())
    return f"{command}\n{lines}\n".encode() + body + b"\0"


class StompSocket:
    def __init__(self, broker):
        self.socket = socket.create_connection(broker.address("stomp"), PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")
        self._messages = deque()
        self._receipts = itertools.count(1)

    def close(self):
        self.stream.close()
        self.socket.close()

    def write(self, command, headers=None, body=b""):
        self.socket.sendall(encode(command, headers, body))

    def read(self):
        """The next frame, or None once the broker has closed the connection."""
        while (command := self.stream.readline()) == b"\n":
            pass
        if not command:
            return None
        lines = [line[:-1].decode() for line in iter(self._line, b"\n")]
        frame = Frame(command[:-1].decode(), lines, b"")
        if frame.values("content-length"):
            frame.body = self.stream.read(int(frame["content-length"]))
            assert self.stream.read(1) == b"\0"
        else:
            while (byte := self.stream.read(1)) != b"\0":
                assert byte, "the connection closed inside a body"
                frame.body += byte
        return frame

    def connect(self, headers=None):
        self.write("CONNECT", {"accept-version": "1.2", **(headers or {})})
        connected = self.read()
        assert connected.command == "CONNECTED", connected
        return connected

    def ask(self, command, headers=None, body=b""):
        """Sends a frame and waits for its receipt. Messages that come first are kept."""
        receipt = str(next(self._receipts))
        self.write(command, {**(headers or {}), "receipt": receipt}, body)
        while (frame := self.read()).command == "MESSAGE":
            self._messages.append(frame)
        assert frame.command == "RECEIPT", frame
        assert frame["receipt-id"] == receipt

    def send(self, destination, *bodies, headers=None):
        for body in bodies:
            self.ask("SEND", {"destination": destination, **(headers or {})}, body)

    def subscribe(self, destination, headers=None):
        self.ask("SUBSCRIBE", {"destination": destination, "id": "s", **(headers or {})})

    def take(self):
        frame = self._messages.popleft() if self._messages else self.read()
        assert frame.command == "MESSAGE", frame
        return frame

    def drain(self, destination):
        """The bodies that are ready in a queue, found by sending a marker after them."""
        self.send(destination, b"marker")
        self.subscribe(destination, {"id": "drain"})
        bodies = list(iter(lambda: self.take().body, b"marker"))
        self.ask("UNSUBSCRIBE", {"id": "drain"})
        return bodies

    def error(self):
        """Requires an ERROR, and then the end of the connection."""
        frame = self.read()
        assert frame.command == "ERROR", frame
        assert self.read() is None
        return frame

    def refusal(self, command, headers=None, body=b""):
        """Sends a frame that must be refused, and gives the reason."""
        self.write(command, {**(headers or {}), "receipt": "refused"}, body)
        frame = self.error()
        assert frame["receipt-id"] == "refused"
        return frame.body.decode()

    def _line(self):
        line = self.stream.readline()
        assert line, "the connection closed inside a head"
        return line
