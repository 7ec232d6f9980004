"""Pulsar's protocol on a bare socket, for tests that choose every byte.

A protobuf message is a dict from field number to value; a list is a repeated field.
"""

import itertools
import socket
import struct
from dataclasses import dataclass
from enum import IntEnum

from broker import PATIENCE_SECONDS


class Command(IntEnum):
    CONNECT = 2
    CONNECTED = 3
    SUBSCRIBE = 4
    PRODUCER = 5
    SEND = 6
    SEND_RECEIPT = 7
    SEND_ERROR = 8
    MESSAGE = 9
    ACK = 10
    FLOW = 11
    SUCCESS = 13
    ERROR = 14
    CLOSE_PRODUCER = 15
    CLOSE_CONSUMER = 16
    PRODUCER_SUCCESS = 17
    PING = 18
    PONG = 19
    REDELIVER = 20
    LOOKUP = 23
    LOOKUP_RESPONSE = 24
    GET_LAST_MESSAGE_ID = 29
    GET_SCHEMA = 34
    GET_SCHEMA_RESPONSE = 35
    ACK_RESPONSE = 38
    NEW_TXN = 50
    END_TXN = 56
    TC_CLIENT_CONNECT = 62


class Error(IntEnum):
    AUTHENTICATION = 3
    CHECKSUM = 9
    TOPIC_NOT_FOUND = 11
    NOT_ALLOWED = 22


MAGIC = b"\x0e\x01"


def varint(number):
    head, low = divmod(number, 128)
    return bytes([low | 128]) + varint(head) if head else bytes([low])


def encode(fields):
    encoded = b""
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                encoded += varint(number << 3) + varint(value % 2**64)
            else:
                text = encode(value) if isinstance(value, dict) else value
                text = text.encode() if isinstance(text, str) else text
                encoded += varint(number << 3 | 2) + varint(len(text)) + text
    return encoded


def decode(encoded):
    """Nested messages stay bytes, and a repeated field gives its last value."""
    stream = iter(encoded)

    def number(byte):
        return byte & 127 | number(next(stream)) << 7 if byte & 128 else byte

    fields = {}
    for byte in stream:
        field, kind = divmod(number(byte), 8)
        assert kind in {0, 2}, f"field {field} has wire type {kind}"
        value = number(next(stream))
        fields[field] = bytes(itertools.islice(stream, value)) if kind == 2 else value
    return fields


def _crc_of_byte(value):
    for _ in range(8):
        value = value >> 1 ^ (0x82F63B78 if value & 1 else 0)
    return value


CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def crc32c(text):
    crc = 0xFFFFFFFF
    for byte in text:
        crc = CRC_TABLE[(crc ^ byte) & 255] ^ crc >> 8
    return struct.pack(">I", crc ^ 0xFFFFFFFF)


def sized(text):
    return struct.pack(">I", len(text)) + text


def split_sized(text):
    end = 4 + int.from_bytes(text[:4])
    return text[4:end], text[end:]


def frame(command, fields, tail=b""):
    return sized(sized(encode({1: command, command: fields})) + tail)


def send_frame(sequence, payload, metadata=None, producer=1, fields=None):
    metadata = {1: f"raw-{producer}", 2: sequence, 3: 1_700_000_000_000, **(metadata or {})}
    checked = sized(encode(metadata)) + payload
    fields = {1: producer, 2: sequence, **(fields or {})}
    return frame(Command.SEND, fields, MAGIC + crc32c(checked) + checked)


@dataclass
class Frame:
    command: int
    fields: dict
    payload: bytes = b""


class PulsarSocket:
    def __init__(self, server):
        self.socket = socket.create_connection(server.address("pulsar"), PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")

    def close(self):
        self.stream.close()
        self.socket.close()

    def write(self, command, fields):
        self.socket.sendall(frame(command, fields))

    def send(self, sequence, payload, metadata=None):
        """As producer 1. Returns the fields of the message's id."""
        self.socket.sendall(send_frame(sequence, payload, metadata))
        return decode(self.expect(Command.SEND_RECEIPT).fields[3])

    def read(self):
        """The next frame, or None once the broker has closed the connection."""
        try:
            size = self.stream.read(4)
        except ConnectionResetError:
            return None
        if not size:
            return None
        head, tail = split_sized(self.stream.read(int.from_bytes(size)))
        base = decode(head)
        found = Frame(base[1], decode(base[base[1]]))
        if tail:
            assert tail[:6] == MAGIC + crc32c(tail[6:])
            found.payload = split_sized(tail[6:])[1]
        return found

    def expect(self, command):
        found = self.read()
        assert found, "the broker closed the connection"
        assert found.command == command, found
        return found

    def ask(self, command, fields, answer):
        self.write(command, fields)
        return self.expect(answer).fields

    def until_closed(self):
        """The commands that come before the end of the connection."""
        return [found.command for found in iter(self.read, None)]

    def is_quiet(self):
        """Whether the answer to a ping comes before anything else."""
        self.write(Command.PING, {})
        return self.read().command == Command.PONG

    def connect(self, fields=None):
        return self.ask(Command.CONNECT, {1: "tests", 4: 21, **(fields or {})}, Command.CONNECTED)

    def create_producer(self, topic, producer=1):
        fields = {1: topic.url, 2: producer, 3: producer, 4: f"raw-{producer}"}
        self.ask(Command.PRODUCER, fields, Command.PRODUCER_SUCCESS)

    def subscribe(self, topic, kind=0, epoch=0):
        """As consumer 1 of `s`, from the oldest message."""
        fields = {1: topic.url, 2: "s", 3: kind, 4: 1, 5: 100, 13: 1, 19: epoch}
        self.ask(Command.SUBSCRIBE, fields, Command.SUCCESS)
