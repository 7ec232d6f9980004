"""Sends the differential test's steps to one broker, and writes down each answer."""

from contextlib import suppress
from typing import Any

import pika
from pika import exceptions

from differential_steps import Step, Table

LOOPBACK = "127.0.0.1"


class Client:
    def __init__(self, port: int) -> None:
        self._parameters = pika.ConnectionParameters(LOOPBACK, port, heartbeat=0)
        self._connection: Any = None
        # A refused request ends its channel. Gets have another, so that their tags outlive that.
        self._channel: Any = None
        self._taker: Any = None
        # The queue of each delivery tag.
        self._unsettled: dict[int, str] = {}
        self._is_quorum: dict[str, bool] = {}

    def close(self) -> None:
        if self._connection is not None:
            with suppress(exceptions.AMQPError):
                self._connection.close()

    def send(self, step: Step) -> object:
        self._reopen()
        options = step.options
        try:
            if own := getattr(self, f"_{step.method}", None):
                return own(**options)
            reply = getattr(self._channel, step.method)(**options).method
        except exceptions.ChannelClosedByBroker as error:
            return "channel closed", error.reply_code, error.reply_text
        except exceptions.ConnectionClosedByBroker as error:
            return "connection closed", error.reply_code, error.reply_text
        answer = _fields(reply)
        if step.method == "queue_declare":
            is_quorum = options.get("arguments", {}).get("x-queue-type") == "quorum"
            if self._is_quorum.setdefault(options["queue"], is_quorum):
                del answer["consumer_count"]
        if step.method == "queue_delete":
            self._is_quorum.pop(options["queue"], None)
        return answer

    def counts(self) -> dict[str, int]:
        """The ready messages of each queue."""
        self._reopen()
        return {
            queue: self._channel.queue_declare(queue, passive=True).method.message_count
            for queue in sorted(self._is_quorum)
        }

    def _reopen(self) -> None:
        if self._connection is None or self._connection.is_closed:
            self._connection = pika.BlockingConnection(self._parameters)
            self._channel = self._taker = None
        if self._channel is None or self._channel.is_closed:
            self._channel = self._connection.channel()
            self._channel.confirm_delivery()
        if self._taker is None or self._taker.is_closed:
            self._taker = self._connection.channel()
            self._unsettled = {}

    def _publish(self, properties: Table, **options: Any) -> object:
        try:
            self._channel.basic_publish(properties=pika.BasicProperties(**properties), **options)
        except exceptions.UnroutableError as error:
            (returned,) = error.messages
            return "returned", _message(returned.method, returned.properties, returned.body)
        except exceptions.NackError:
            return "nack"
        return "ack"

    def _get(self, queue: str, auto_ack: bool) -> object:
        if queue not in self._is_quorum:
            return self._channel.basic_get(queue, auto_ack)
        method, properties, body = self._taker.basic_get(queue, auto_ack)
        if method is None:
            return "empty"
        if not auto_ack:
            self._unsettled[method.delivery_tag] = queue
        return _message(method, properties, body)

    def _settle(self, how: str, choice: int, **flags: bool) -> object:
        """With nothing to settle, it names a tag that the broker never gave."""
        tags = list(self._unsettled) or [1_000_000]
        tag = tags[choice % len(tags)]
        queue = self._unsettled.get(tag, "")
        first = 0 if flags.get("multiple") else tag
        self._unsettled = {
            key: it for key, it in self._unsettled.items() if not first <= key <= tag
        }
        getattr(self._taker, how)(tag, **flags)
        # A refusal shows at the next request that has a reply.
        self._taker.basic_qos()
        if flags.get("requeue") and self._is_quorum.get(queue):
            return "returned and taken again", self._get(queue, auto_ack=False)
        return "settled", tag

    def _try_consume(self, queue: str, arguments: Table) -> object:
        self._channel.basic_qos(prefetch_count=1)
        self._channel.basic_consume(queue, lambda *_: None, arguments=arguments)
        self._channel.close()
        return "consuming"


def _fields(value: object) -> Table:
    return {name: field for name, field in vars(value).items() if field is not None}


def _message(method: object, properties: Any, body: bytes) -> Table:
    for death in (properties.headers or {}).get("x-death", []):
        death["time"] = type(death["time"]).__name__
    return {"body": body, **_fields(method), **_fields(properties)}
