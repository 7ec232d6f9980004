"""Just enough AMQP 0-9-1 to publish delayed messages and to time their arrival.

Every publish has one layout and so has every delivery, so each costs one call of `struct`.
"""

import socket
import struct
import time
from collections.abc import Iterator, Sequence

from broker import LOOPBACK, PROTOCOL_HEADER
from workspace import BenchError

SILENCE_SECONDS_MAX = 120
RECEIVE_SIZE = 1 << 20
FRAME_HEAD = struct.Struct(">BHI")
METHOD, HEADER, BODY = 1, 2, 3
END = b"\xce"
NAME = b"\x07delayed"
NO_ARGUMENTS = bytes(4)
# A body is the time at which the message is due, in nanoseconds since the epoch.
DUE = struct.Struct(">Q")
CLOSES = ((10, 50), (20, 40))
ACK = (60, 80)


def _frame(kind: int, payload: bytes, channel: int = 1) -> bytes:
    return FRAME_HEAD.pack(kind, channel, len(payload)) + payload + END


def _method(class_id: int, method_id: int, fields: bytes) -> bytes:
    channel = 0 if class_id == 10 else 1
    return _frame(METHOD, struct.pack(">HH", class_id, method_id) + fields, channel)


def _long(text: bytes) -> bytes:
    return struct.pack(">I", len(text)) + text


class DelayClient:
    """Declares the exchange and the queue `delayed`, and consumes from it."""

    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection((LOOPBACK, port), SILENCE_SECONDS_MAX)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._input = b""
        self._published = 0
        self._call(PROTOCOL_HEADER)
        login = b"\x05PLAIN" + _long(b"\0guest\0guest") + b"\x05en_US"
        self._call(_method(10, 11, NO_ARGUMENTS + login))
        self._call(_method(10, 31, struct.pack(">HIH", 1, 131072, 0)) + _method(10, 40, b"\1/\0\0"))
        self._call(_method(20, 10, b"\0"))
        durable, routing = b"\2", _long(b"\x0ex-delayed-typeS" + _long(b"direct"))
        self._call(_method(40, 10, b"\0\0" + NAME + b"\x11x-delayed-message" + durable + routing))
        self._call(_method(50, 10, b"\0\0" + NAME + durable + NO_ARGUMENTS))
        self._call(_method(50, 20, b"\0\0" + 3 * NAME + b"\0" + NO_ARGUMENTS))
        self._call(_method(85, 10, b"\0"))

    def close(self) -> None:
        self._socket.close()

    def publish(self, due_times: Sequence[int]) -> None:
        """Returns once all are confirmed. A delay is rounded up to a whole millisecond."""
        headers = _long(b"\x07x-delayI" + bytes(4))
        header = _frame(HEADER, struct.pack(">HHQH", 60, 0, DUE.size, 0x2000) + headers)
        before_delay = _method(60, 40, b"\0\0" + 2 * NAME + b"\0") + header[:-5]
        before_due = END + FRAME_HEAD.pack(BODY, 1, DUE.size)
        pack = struct.Struct(f">{len(before_delay)}si{len(before_due)}sQc").pack
        now = time.time_ns()
        self._socket.sendall(
            b"".join(
                pack(before_delay, -((now - due) // 1_000_000), before_due, due, END)
                for due in due_times
            )
        )
        self._published += len(due_times)
        confirmed = 0
        while confirmed < self._published:
            reply = self._next_method()
            class_id, method_id, confirmed = struct.unpack_from(">HHQ", reply)
            if (class_id, method_id) != ACK:
                raise BenchError(f"a delayed message was not confirmed: {reply!r}")

    def arrivals(self, count: int) -> Iterator[tuple[int, int]]:
        """When each of `count` messages was due, and when it was read."""
        no_ack = b"\2"
        self._call(_method(60, 20, b"\0\0" + 2 * NAME + no_ack + NO_ARGUMENTS))
        size = 0
        for _ in (METHOD, HEADER, BODY):
            size = self._end_of_frame_at(size)
        delivery = struct.Struct(f">{size - DUE.size - len(END)}xQx")
        while count > 0:
            self._fill(size)
            now = time.time_ns()
            whole = len(self._input) // size
            taken, self._input = self._input[: whole * size], self._input[whole * size :]
            count -= whole
            yield from ((due, now) for (due,) in delivery.iter_unpack(taken))

    def _call(self, request: bytes) -> None:
        self._socket.sendall(request)
        self._next_method()

    def _next_method(self) -> bytes:
        end = self._end_of_frame_at(0)
        payload, self._input = self._input[FRAME_HEAD.size : end - 1], self._input[end:]
        if struct.unpack_from(">HH", payload) in CLOSES:
            raise BenchError(f"the broker refused: {payload[7:-4].decode(errors='replace')}")
        return payload

    def _end_of_frame_at(self, start: int) -> int:
        self._fill(start + FRAME_HEAD.size)
        size: int = FRAME_HEAD.unpack_from(self._input, start)[2]
        end = start + FRAME_HEAD.size + size + len(END)
        self._fill(end)
        return end

    def _fill(self, size: int) -> None:
        while len(self._input) < size:
            received = self._socket.recv(RECEIVE_SIZE)
            if not received:
                raise BenchError("the broker closed the connection")
            self._input += received
