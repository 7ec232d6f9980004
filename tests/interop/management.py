"""What the tests of RabbitMQ's management API share."""

from urllib.parse import quote

import pytest
from pika.exceptions import AMQPConnectionError, ConnectionClosedByBroker

from amqp_pika import run_until
from logins import amqp_login
from operator_api import Api

ALL = {"configure": ".*", "write": ".*", "read": ".*"}
# RabbitMQ's hash of "guest", which unlike Argon2id is quick to check.
GUEST_HASH = "gcWIbSxVI6U1+JtldB1VXMmWvaW4mzc3NaXHkMLFwG1zybf2"


def path(*parts):
    return "/api/" + "/".join(quote(part, safe="") for part in parts)


class Management(Api):
    """A path is given as its parts, and a keyword argument of `put` is a field of the body."""

    def read(self, *parts, **query):
        return self.get(path(*parts), **query)

    def names(self, *parts, **query):
        return [item["name"] for item in self.read(*parts, **query)]

    def status(self, method, *parts, body=None, **query):
        return self.ask(method, path(*parts), body, **query)[0].status

    def put(self, *parts, **fields):
        self.call("PUT", path(*parts), fields)

    def post(self, *parts, **fields):
        return self.call("POST", path(*parts), fields)

    def remove(self, *parts, **query):
        self.call("DELETE", path(*parts), **query)

    def add_user(self, name, tags="", hosts=(), permissions=ALL):
        """Its password is "guest". Gives its own client."""
        self.put("users", name, password_hash=GUEST_HASH, tags=tags)
        for host in hosts:
            self.put("permissions", host, name, **permissions)
        return Management(self.broker, f"{name}:guest")

    def set_policy(self, name, pattern, host="/", kind="policies", **rules):
        definition = {key.replace("_", "-"): value for key, value in rules.items()}
        self.put(kind, host, name, pattern=pattern, definition=definition)

    def send(self, queue, payload, host="/", exchange="amq.default", **properties):
        message = {"routing_key": queue, "payload": payload, "payload_encoding": "string"}
        answer = self.post("exchanges", host, exchange, "publish", properties=properties, **message)
        return answer["routed"]

    def take(self, queue, ackmode="ack_requeue_true", host="/", **more):
        wishes = {"count": 100, "ackmode": ackmode, "encoding": "auto"} | more
        return self.post("queues", host, queue, "get", **wishes)

    def payloads(self, queue, ackmode="ack_requeue_true", **more):
        return [message["payload"] for message in self.take(queue, ackmode, **more)]

    def rules(self, queue, host="/"):
        """Those that hold."""
        return self.queue(queue, vhost=host)["rules"]


def can_log_in(broker, user, password="guest", host="/"):
    try:
        amqp_login(broker, user, password, host).close()
    except AMQPConnectionError:
        return False
    return True


def expect_closing(connection):
    with pytest.raises(ConnectionClosedByBroker) as closing:
        run_until(connection, lambda: False, "the broker to close the connection")
    assert closing.value.reply_code == 320
