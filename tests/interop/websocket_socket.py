"""WebSocket on a bare socket, for tests that choose every byte."""

import socket
import struct
from enum import IntEnum
from http.client import parse_headers

from broker import PATIENCE_SECONDS

# The example of RFC 6455.
KEY, ACCEPT = "dGhlIHNhbXBsZSBub25jZQ==", "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="
MASK = b"\x37\xfa\x21\x3d"


class Opcode(IntEnum):
    CONTINUATION = 0
    TEXT = 1
    BINARY = 2
    CLOSE = 8
    PING = 9
    PONG = 10


def head(opcode, size, final=True, masked=True, reserved=0):
    first, bit = final << 7 | reserved << 4 | opcode, masked << 7
    if size < 126:
        start = struct.pack(">BB", first, bit | size)
    elif size < 1 << 16:
        start = struct.pack(">BBH", first, bit | 126, size)
    else:
        start = struct.pack(">BBQ", first, bit | 127, size)
    return start + MASK * masked


def frame(opcode, payload=b"", masked=True, **options):
    size = len(payload)
    if masked:
        mask = (MASK * (size // 4 + 1))[:size]
        payload = (int.from_bytes(payload) ^ int.from_bytes(mask)).to_bytes(size)
    return head(opcode, size, masked=masked, **options) + payload


class WebSocket:
    def __init__(self, address, path):
        self.address = address
        self.path = path
        self.socket = socket.create_connection(address, PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")

    def close(self):
        self.stream.close()
        self.socket.close()

    def shake(self, changes=None, method="GET", following=b""):
        """Returns the status and the headers. A change to None leaves a header out."""
        headers = {
            "Host": "{}:{}".format(*self.address),
            "Upgrade": "websocket",
            "Connection": "Upgrade",
            "Sec-WebSocket-Key": KEY,
            "Sec-WebSocket-Version": "13",
        } | (changes or {})
        lines = "".join(f"{name}: {it}\r\n" for name, it in headers.items() if it is not None)
        self.write(f"{method} {self.path} HTTP/1.1\r\n{lines}\r\n".encode() + following)
        return int(self.stream.readline().split()[1]), parse_headers(self.stream)

    def open(self, changes=None):
        status, headers = self.shake(changes)
        assert status == 101
        return headers

    def write(self, *parts):
        self.socket.sendall(b"".join(parts))

    def read(self):
        """The next frame's opcode and payload, or None once the broker has closed the socket."""
        try:
            start = self.stream.read(2)
        except ConnectionResetError:
            return None
        if not start:
            return None
        first, size = start
        assert first >> 4 == 8, "the frame is a fragment, or has reserved bits"
        assert size < 128, "the frame is masked"
        if size >= 126:
            width, least = (2, 126) if size == 126 else (8, 1 << 16)
            size = int.from_bytes(self.stream.read(width))
            assert size >= least, "the length is not in its shortest form"
        return first & 15, self.stream.read(size)

    def closing_code(self):
        """Requires a close frame, and then the end of the connection."""
        found = self.read()
        assert found, "the broker closed the socket with no close frame"
        opcode, payload = found
        assert opcode == Opcode.CLOSE, payload
        assert self.read() is None
        return int.from_bytes(payload[:2]) if payload else None
