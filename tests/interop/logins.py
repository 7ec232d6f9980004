"""Logs in at each door with an ordinary client."""

import queue
from contextlib import contextmanager

import pika
import stomp

from broker import PATIENCE_SECONDS


def amqp_login(broker, user="guest", password="guest", virtual_host="/", listener="amqp", **more):
    credentials = pika.PlainCredentials(user, password)
    return pika.BlockingConnection(
        pika.ConnectionParameters(*broker.address(listener), virtual_host, credentials, **more)
    )


class StompError(Exception):
    """The broker sent ERROR."""


class StompSession(stomp.ConnectionListener):
    """A stomp.py connection whose answers are waited for."""

    def __init__(self, connection):
        self.connection = connection
        self._frames = queue.Queue()
        self.on_connected = self.on_message = self.on_receipt = self.on_error = self._frames.put
        connection.set_listener("session", self)

    def next_frame(self):
        frame = self._frames.get(timeout=PATIENCE_SECONDS)
        if frame.cmd == "ERROR":
            raise StompError(frame.headers["message"])
        return frame

    def send(self, destination, body, **headers):
        self.connection.send(destination, body, receipt="sent", **headers)
        assert self.next_frame().cmd == "RECEIPT"

    def receive_from(self, destination):
        self.connection.subscribe(destination, id=destination)
        return self.next_frame().body


@contextmanager
def stomp_login(broker, user="guest", password="guest", virtual_host=None, authority=None):
    """Over TLS if the certificate of an `authority` is given."""
    addresses = [broker.address("stomps" if authority else "stomp")]
    connection = stomp.Connection12(addresses, vhost=virtual_host, auto_decode=False)
    if authority:
        connection.set_ssl(addresses, ca_certs=authority)
    session = StompSession(connection)
    try:
        connection.connect(user, password)
        session.next_frame()
        yield session
    finally:
        connection.transport.disconnect_socket()
