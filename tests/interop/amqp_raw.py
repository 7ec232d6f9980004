"""An AMQP 0-9-1 client that sends exactly what a test gives it, and reads only when told to."""

import socket
import struct

import pika.frame
from pika.spec import Basic, Channel, Confirm, Connection

from broker import PATIENCE_SECONDS

METHOD, HEADER, BODY = 1, 2, 3
PROTOCOL_HEADER = b"AMQP\0\0\x09\x01"
HEARTBEAT = b"\x08\0\0\0\0\0\0\xce"
FRAME_MAX = 131072
FRAME_OVERHEAD = 8
NO_PROPERTIES = b"\0\0"
CAPABILITIES = {
    "authentication_failure_close": True,
    "connection.blocked": True,
    "consumer_cancel_notify": True,
}


def frame(kind, channel, payload):
    return struct.pack(">BHI", kind, channel, len(payload)) + payload + b"\xce"


def method(channel, request):
    return pika.frame.Method(channel, request).marshal()


def header(channel, body_size, properties=NO_PROPERTIES, class_id=60):
    return frame(HEADER, channel, struct.pack(">HHQ", class_id, 0, body_size) + properties)


def publish(queue, body, properties=NO_PROPERTIES, channel=1, frame_max=FRAME_MAX):
    """The frames of one message for the default exchange."""
    step = frame_max - FRAME_OVERHEAD
    frames = [method(channel, Basic.Publish(routing_key=queue))]
    frames.append(header(channel, len(body), properties))
    frames += [frame(BODY, channel, body[at : at + step]) for at in range(0, len(body), step)]
    return b"".join(frames)


def sized(payload):
    return struct.pack(">I", len(payload)) + payload


def with_headers(fields):
    """Properties that hold only the header table with these encoded fields."""
    return b"\x20\0" + sized(fields)


def start_ok(mechanism="PLAIN", response=b"\0guest\0guest", capabilities=CAPABILITIES):
    return Connection.StartOk({"capabilities": capabilities}, mechanism, response)


class RawClient:
    """A connected socket on which nothing has been said yet."""

    def __init__(self, address):
        self.socket = socket.create_connection(address, PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.largest_frame = 0
        self._input = bytearray()

    def close(self):
        self.socket.close()

    def greet(self):
        self.send(PROTOCOL_HEADER)
        return self.expect(Connection.Start)

    def open(self, heartbeat=0, frame_max=FRAME_MAX, confirms=False, **login):
        """Does the handshake and opens channel 1. `login` is for `start_ok`."""
        self.greet()
        tune = self.call(0, start_ok(**login), Connection.Tune)
        self.send(method(0, Connection.TuneOk(tune.channel_max, frame_max, heartbeat)))
        self.call(0, Connection.Open(), Connection.OpenOk)
        self.call(1, Channel.Open(), Channel.OpenOk)
        if confirms:
            self.call(1, Confirm.Select(), Confirm.SelectOk)
        return self

    def send(self, data):
        self.socket.sendall(data)

    def call(self, channel, request, reply_type):
        self.send(method(channel, request))
        return self.expect(reply_type)

    def flood(self, data, size_max):
        """Sends `data` over and over until the broker stops reading, and returns how many bytes
        went. A socket that stays full for half a second counts as no longer read."""
        sent = 0
        self.socket.settimeout(0.5)
        try:
            while sent < size_max:
                sent += self.socket.send(memoryview(data)[sent % len(data) :])
        except TimeoutError:
            pass
        finally:
            self.socket.settimeout(PATIENCE_SECONDS)
        return sent

    def read_frame(self):
        """The next frame, whole, or None once the broker has closed the socket."""
        if not self._fill(7):
            return None
        size = int.from_bytes(self._input[3:7]) + FRAME_OVERHEAD
        if not self._fill(size):
            return None
        whole = bytes(self._input[:size])
        del self._input[:size]
        assert whole[-1] == 0xCE
        self.largest_frame = max(self.largest_frame, size)
        return whole

    def read_method(self):
        """The next method, past any heartbeats, or None once the broker has closed the socket."""
        whole = self._read_past_heartbeats()
        return whole and pika.frame.decode_frame(whole)[1].method

    def expect(self, method_type):
        received = self.read_method()
        assert isinstance(received, method_type), f"expected {method_type.NAME}, got {received}"
        return received

    def read_content(self):
        """The encoded properties and the body that follow a delivery."""
        head = self._read_past_heartbeats()
        assert head[0] == HEADER
        body = bytearray()
        while len(body) < int.from_bytes(head[11:19]):
            piece = self._read_past_heartbeats()
            assert piece[0] == BODY
            body += piece[7:-1]
        return head[19:-1], bytes(body)

    def read_delivery(self):
        """A `basic.deliver` and its body."""
        return self.expect(Basic.Deliver), self.read_content()[1]

    def read_confirms(self, last):
        """Reads until publish number `last` is confirmed."""
        while self.expect(Basic.Ack).delivery_tag < last:
            pass

    def read_to_end(self):
        """All that comes until the broker closes the socket."""
        while self._fill(len(self._input) + 1):
            pass
        return bytes(self._input)

    def _read_past_heartbeats(self):
        while (whole := self.read_frame()) == HEARTBEAT:
            pass
        return whole

    def _fill(self, size):
        while len(self._input) < size:
            try:
                received = self.socket.recv(256 * 1024)
            except ConnectionResetError:
                return False
            if not received:
                return False
            self._input += received
        return True
