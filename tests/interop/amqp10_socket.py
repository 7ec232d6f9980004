"""AMQP 1.0 frame by frame, for what no client library would send or show."""

import socket
import struct

from proton import Data, Described, uint, ulong

from broker import PATIENCE_SECONDS

HEADER, SASL_HEADER = b"AMQP\0\1\0\0", b"AMQP\3\1\0\0"
OPEN, BEGIN, ATTACH, FLOW, TRANSFER, DISPOSITION, DETACH, END, CLOSE = range(0x10, 0x19)
ACCEPTED, REJECTED, RELEASED = 0x24, 0x25, 0x26
WINDOW = uint(1 << 20)


def encode(value):
    data = Data()
    data.put_object(value)
    return data.encode()


def split(encoded):
    """The first value, and the bytes after it."""
    data = Data()
    size = data.decode(encoded)
    return data.get_object(), encoded[size:]


def described(code, *fields):
    return Described(ulong(code), list(fields))


def section(code, value):
    return encode(Described(ulong(code), value))


def frame(code, *fields, payload=b"", channel=0, kind=0):
    body = encode(described(code, *fields)) + payload
    return struct.pack(">IBBH", 8 + len(body), 2, kind, channel) + body


def condition_of(error):
    return str(error.value[0])


class Amqp10Socket:
    def __init__(self, broker):
        self.socket = socket.create_connection(broker.address("amqp"), PATIENCE_SECONDS)
        self.input = self.socket.makefile("rb")
        self.sent_count = 0

    def close(self):
        self.input.close()
        self.socket.close()

    def send(self, code, *fields, **options):
        self.socket.sendall(frame(code, *fields, **options))

    def read(self):
        """The code, fields and payload of the next frame that is not empty."""
        while (size := struct.unpack(">I4x", self.input.read(8))[0]) == 8:
            pass
        self.last_size = size
        performative, payload = split(self.input.read(size - 8))
        return performative.descriptor, performative.value, payload

    def expect(self, code):
        found, fields, _ = self.read()
        assert found == code, (found, fields)
        return fields

    def open(self, frame_size=None, idle_time=None, window=WINDOW, hostname=None):
        """With no SASL, and without waiting for the broker's header."""
        self.socket.sendall(
            HEADER
            + frame(
                OPEN,
                "raw",
                hostname,
                frame_size and uint(frame_size),
                None,
                idle_time and uint(idle_time),
            )
            + frame(BEGIN, None, uint(0), uint(window), WINDOW)
        )
        assert self.input.read(8) == HEADER
        return self.expect(OPEN), self.expect(BEGIN)

    def attach_sender(self, address, handle=0):
        self.send(
            ATTACH,
            f"s{handle}",
            uint(handle),
            False,
            None,
            None,
            described(0x28),
            described(0x29, address),
            None,
            None,
            uint(0),
        )
        return self.expect(ATTACH), self.expect(FLOW)

    def attach_receiver(self, address, handle=1):
        self.send(
            ATTACH,
            f"r{handle}",
            uint(handle),
            True,
            None,
            None,
            described(0x28, address),
            described(0x29),
        )
        return self.expect(ATTACH)

    def flow(self, credit, count=0, seen=0, window=WINDOW, drain=False, echo=False, handle=1):
        self.send(
            FLOW,
            uint(seen),
            uint(window),
            uint(0),
            WINDOW,
            uint(handle),
            uint(count),
            uint(credit),
            None,
            drain,
            echo,
        )

    def transfer(
        self, payload, more=False, aborted=False, settled=False, message_format=0, handle=0
    ):
        fields = [uint(handle), uint(self.sent_count), b"t", uint(message_format), settled, more]
        self.send(TRANSFER, *fields, None, None, False, aborted, payload=payload)
        self.sent_count += aborted or not more

    def put(self, payload, **options):
        """Gives the outcome."""
        self.transfer(payload, **options)
        return self.expect(DISPOSITION)[4]

    def take(self):
        """The payload of the next whole delivery."""
        payload, more = b"", True
        while more:
            code, fields, part = self.read()
            assert code == TRANSFER, (code, fields)
            payload, more = payload + part, fields[5]
        return payload
