"""Pulsar's WebSocket API, with websocket-client."""

import json
from base64 import b64decode, b64encode
from urllib.parse import urlencode

import websocket

from broker import PATIENCE_SECONDS


def open_websocket(server, listener, path, **options):
    url = "ws://{}:{}{}".format(*server.address(listener), path)
    return websocket.create_connection(url, PATIENCE_SECONDS, **options)


def payloads(messages):
    return [b64decode(message["payload"]) for message in messages]


class JsonSocket:
    """`role` is producer, consumer or reader. A consumer's subscription is `s`."""

    def __init__(self, topic, role, headers=None, **query):
        path = f"/ws/v2/{role}/{topic.path}" + ("/s" if role == "consumer" else "")
        if query:
            path += f"?{urlencode(query)}"
        self.socket = open_websocket(topic.server, "pulsar_http", path, header=headers)

    def close(self):
        self.socket.close()
        self.socket.shutdown()

    def write(self, **fields):
        self.socket.send(json.dumps(fields))

    def read(self):
        opcode, text = self.socket.recv_data()
        assert opcode == websocket.ABNF.OPCODE_TEXT, text
        return json.loads(text)

    def take(self, count):
        return [self.read() for _ in range(count)]

    def send(self, body, **fields):
        """Returns the receipt."""
        self.write(payload=b64encode(body).decode(), **fields)
        receipt = self.read()
        assert receipt["result"] == "ok", receipt
        return receipt

    def ack(self, message):
        self.write(messageId=message["messageId"])

    def nack(self, message):
        self.write(type="negativeAcknowledge", messageId=message["messageId"])

    def is_quiet(self):
        """Whether the answer to a question comes before any message."""
        self.write(type="isEndOfTopic")
        return self.read() == {"endOfTopic": False}
