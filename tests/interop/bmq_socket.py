"""BlazingMQ's protocol on a bare socket, with control messages in JSON."""

import itertools
import json
import socket
import struct
import zlib
from collections import deque
from dataclasses import dataclass

from broker import PATIENCE_SECONDS

CONTROL, PUT, CONFIRM, PUSH, ACK, HEARTBEAT_REQUEST, HEARTBEAT_RESPONSE = 1, 2, 3, 4, 5, 11, 12
READ, WRITE = 2, 4
NO_PRIORITY = -(2**31)
INT32, STRING = 4, 6

MODERN = {
    "sdkLanguage": "E_CPP",
    "features": "PROTOCOL_ENCODING:JSON;MPS:MESSAGE_PROPERTIES_EX",
    "guidInfo": {"clientId": "0123456789AB"},
}
# It makes no GUIDs, and knows neither heartbeats nor new-style properties.
OLD_JAVA = {"sdkLanguage": "E_JAVA", "features": "PROTOCOL_ENCODING:JSON"}

_guid_numbers = itertools.count(1)


@dataclass
class Push:
    queue_id: int
    guid: bytes
    subscription: int
    is_new_style: bool
    # Its properties, if it has any, and then its payload.
    data: bytes


@dataclass
class Ack:
    status: int
    correlation_id: int
    guid: bytes


def padded(data):
    count = 4 - len(data) % 4
    return data + bytes([count]) * count


def event(kind, body=b""):
    encoding = 0x20 if kind == CONTROL else 0
    return struct.pack(">IBBBx", 8 + len(body), 0x40 | kind, 2, encoding) + body


def control(message):
    return event(CONTROL, padded(json.dumps(message).encode()))


def properties_area(properties, new_style=True):
    """Of strings and 32-bit integers."""
    slots = data = b""
    for name, value in properties.items():
        is_text = isinstance(value, str)
        encoded = value.encode() if is_text else struct.pack(">i", value)
        place = len(data) if new_style else len(encoded)
        slots += struct.pack(">IH", (STRING if is_text else INT32) << 26 | place, len(name))
        data += name.encode() + encoded
    area = padded(struct.pack(">IH", 0, len(properties)) + slots + data)
    return struct.pack(">I", 0x1B << 24 | len(area) // 4) + area[4:]


def new_guid():
    return (1 << 126 | next(_guid_numbers)).to_bytes(16)


def put(payload, area=b"", *, queue_id=0, guid=None, new_style=True, compress=None):
    """One message of a PUT event. `compress` is `zlib.compress`, or a stand-in for it."""
    if compress is None:
        data = area + payload
    else:
        data = area + compress(payload) if new_style else zlib.compress(area + payload)
    data = padded(data)
    first = (3 if area else 1) << 28 | (36 + len(data)) // 4
    second = (compress is not None) << 5 | 9
    fields = (first, second, queue_id, guid or new_guid(), 0, new_style)
    return struct.pack(">III16sIHxx", *fields) + data


def subscription(number, text="", messages=1000, priority=0):
    limits = {"maxUnconfirmedMessages": messages, "maxUnconfirmedBytes": 2**25}
    return {
        "sId": number,
        "expression": {"version": "E_VERSION_1" if text else "E_UNDEFINED", "text": text},
        "consumers": [{**limits, "consumerPriority": priority, "consumerPriorityCount": 1}],
    }


def payloads(pushes):
    return [push.data for push in pushes]


class BmqSocket:
    def __init__(self, broker):
        self.socket = socket.create_connection(broker.address("bmq"), PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")
        self._pushes = deque()
        self._acks = deque()
        self._replies = deque()
        self._request_ids = itertools.count(1)

    def close(self):
        self.stream.close()
        self.socket.close()

    def write(self, data):
        self.socket.sendall(data)

    def read_event(self):
        """Its type and body, or None once the broker has closed the connection."""
        if not (header := self.stream.read(8)):
            return None
        size, kind = struct.unpack(">IB3x", header)
        return kind & 0x3F, self.stream.read(size - 8)

    def negotiate(self, identity):
        self.write(control({"clientIdentity": {"clientType": "E_TCPCLIENT", **identity}}))
        return self._next(self._replies)["brokerResponse"]

    def request(self, name, body):
        request_id = next(self._request_ids)
        self.write(control({"rId": request_id, name: body}))
        reply = self._next(self._replies)
        assert reply.pop("rId") == request_id
        return reply

    def ask(self, name, body):
        reply = self.request(name, body)
        assert name + "Response" in reply, reply
        return reply[name + "Response"]

    def refusal(self, name, body):
        status = self.request(name, body)["status"]
        return status["category"], status["message"]

    def open(self, uri, flags=READ | WRITE, queue_id=0, sub_id=None):
        return self.ask("openQueue", handle(uri, flags, queue_id, sub_id))

    def configure(self, *subscriptions, queue_id=0, app_id="__default"):
        self.ask("configureStream", stream(*subscriptions, queue_id=queue_id, app_id=app_id))

    def read(self, uri, *subscriptions):
        self.open(uri)
        self.configure(*subscriptions or [subscription(1)])
        return self

    def send(self, *puts):
        """Sends them in one event, and gives their ACKs."""
        self.write(event(PUT, b"".join(puts)))
        return [self._next(self._acks) for _ in puts]

    def post(self, *bodies, **properties):
        """Gives the statuses of the ACKs."""
        area = properties_area(properties) if properties else b""
        return [ack.status for ack in self.send(*(put(body, area) for body in bodies))]

    def take(self, count=1):
        return [self._next(self._pushes) for _ in range(count)]

    def arrived(self):
        """All that the broker had to push: its turn ends between two round trips."""
        for _ in range(2):
            self.refusal("adminCommand", {})
        return self.take(len(self._pushes))

    def confirm(self, *pushes, sub_id=0):
        entries = [struct.pack(">I16sI", push.queue_id, push.guid, sub_id) for push in pushes]
        self.write(event(CONFIRM, b"\x16\0\0\0" + b"".join(entries)))

    def _next(self, inbox):
        while not inbox:
            received = self.read_event()
            assert received, "the broker closed the connection"
            self._sort(*received)
        return inbox.popleft()

    def _sort(self, kind, body):
        if kind == CONTROL:
            self._replies.append(json.loads(body[: -body[-1]]))
        elif kind == ACK:
            for first, guid, _ in struct.iter_unpack(">I16sI", body[4:]):
                self._acks.append(Ack(first >> 24, first & 0xFFFFFF, guid))
        elif kind == PUSH:
            words, queue_id, guid, schema, number = struct.unpack_from(">I4xI16sH6xI", body)
            assert (words & 0xFFFFFFF) * 4 == len(body)
            self._pushes.append(Push(queue_id, guid, number, schema != 0, body[40 : -body[-1]]))
        else:
            assert kind == HEARTBEAT_REQUEST
            self.write(event(HEARTBEAT_RESPONSE))


def handle(uri, flags=READ | WRITE, queue_id=0, sub_id=None):
    parameters = {"uri": uri, "qId": queue_id, "flags": flags}
    parameters |= {"readCount": int(bool(flags & READ)), "writeCount": int(bool(flags & WRITE))}
    if sub_id is not None:
        parameters["subIdInfo"] = {"subId": sub_id, "appId": uri.partition("?id=")[2]}
    return {"handleParameters": parameters}


def stream(*subscriptions, queue_id=0, app_id="__default"):
    return {"qId": queue_id, "streamParameters": {"appId": app_id, "subscriptions": subscriptions}}
