"""A real client for each door, behind one way to send to a queue and to take from it.

`send` returns once the broker has confirmed. `take` waits for a message, settles it, and gives its
body and its headers as text. `fail`, where the protocol can say so, gives it back instead.
`close` returns once the broker has seen every settlement.
"""

import base64

import confluent_kafka
import pika
import pulsar
import redis
from azure.servicebus import ServiceBusClient, ServiceBusMessage

import kafka_confluent
from amqp10_proton import Peer
from bmq_python import BmqClient
from broker import PATIENCE_SECONDS
from pulsar_clients import Topic, open_client, take_one
from service_bus_config import KEY, connection_string
from sqs_clients import Boto3, endpoint_of, text
from stomp_python import StompClient

QUEUE = "orders"


def client_of(broker, key=KEY):
    return ServiceBusClient.from_connection_string(connection_string(broker, key), retry_total=0)


class Door:
    has_headers = True
    sends_empty_bodies = True
    id_header = "message-id"

    def send_with_id(self, body, message_id):
        self.send(body, {self.id_header: message_id})

    def listen(self):
        """Called before the first `take`."""


class Amqp(Door):
    listener = "amqp"

    def __init__(self, broker, name=QUEUE):
        self.name = name
        self.connection = pika.BlockingConnection(
            pika.ConnectionParameters(*broker.address("amqp"))
        )
        self.channel = self.connection.channel()
        self.channel.confirm_delivery()
        self.channel.queue_declare(self.name, durable=True)

    def send(self, body, headers):
        self.channel.basic_publish("", self.name, body, pika.BasicProperties(headers=headers))

    def send_with_id(self, body, message_id):
        self.channel.basic_publish("", self.name, body, pika.BasicProperties(message_id=message_id))

    def listen(self):
        self.deliveries = self.channel.consume(self.name, inactivity_timeout=PATIENCE_SECONDS)

    def take(self):
        method, properties, body = next(self.deliveries)
        self.channel.basic_ack(method.delivery_tag)
        return body, properties.headers or {}

    def fail(self):
        self.channel.basic_nack(next(self.deliveries)[0].delivery_tag)

    def close(self):
        self.connection.close()


class Artemis(Door):
    listener = "amqp"

    def __init__(self, broker, name=QUEUE):
        self.name = name
        self.peer = Peer(broker.address("amqp"))
        self.sender = self.peer.sender(self.name)

    def send(self, body, headers):
        self.sender.send(body, properties=headers, inferred=True)

    def send_with_id(self, body, message_id):
        self.sender.send(body, id=message_id, inferred=True)

    def listen(self):
        self.receiver = self.peer.receiver(self.name)

    def take(self):
        message = self.receiver.take()
        self.receiver.settle(message)
        body = message.body or b""
        return body.encode() if isinstance(body, str) else bytes(body), message.properties or {}

    def fail(self):
        self.receiver.fail(self.receiver.take())

    def close(self):
        self.peer.close()


class ServiceBus(Door):
    listener = "amqp"

    def __init__(self, broker, name=QUEUE):
        self.name = name
        self.client = client_of(broker)
        self.sender = self.client.get_queue_sender(self.name)

    def send(self, body, headers):
        self.sender.send_messages(ServiceBusMessage(body, application_properties=headers))

    def send_with_id(self, body, message_id):
        self.sender.send_messages(ServiceBusMessage(body, message_id=message_id))

    def listen(self):
        self.receiver = self.client.get_queue_receiver(self.name)

    def take(self):
        [message] = self.receiver.receive_messages(1, PATIENCE_SECONDS)
        self.receiver.complete_message(message)
        headers = {
            name.decode(): value.decode(errors="replace") if isinstance(value, bytes) else value
            for name, value in (message.application_properties or {}).items()
        }
        return b"".join(message.body or []), headers

    def fail(self):
        self.receiver.abandon_message(*self.receiver.receive_messages(1, PATIENCE_SECONDS))

    def close(self):
        self.client.close()


class Stomp(Door):
    listener = "stomp"
    id_header = "amqp-message-id"

    def __init__(self, broker, name=QUEUE):
        self.name = name
        self.client = StompClient(broker, "1.2")

    def send(self, body, headers):
        self.client.ask("send", self.name, body, headers=headers)

    def listen(self):
        self.client.ask("subscribe", self.name, "s", ack="client-individual")

    def take(self):
        message = self.client.take()
        self.client.ack(message)
        return message.body, message.headers

    def fail(self):
        self.client.ask("nack", self.client.take().headers["ack"])

    def close(self):
        self.client.connection.disconnect()


class BlazingMq(Door):
    listener = "bmq"
    sends_empty_bodies = False
    id_header = "message_id"

    def __init__(self, broker, name=QUEUE):
        self.name = name
        self.uri = f"bmq://koine/{name}"
        self.client = BmqClient(broker)
        self.is_open = False

    def send(self, body, headers):
        if not self.is_open:
            self.client.write(self.uri)
            self.is_open = True
        self.client.post(self.uri, body, properties=headers)

    def listen(self):
        self.client.read(self.uri)
        self.is_open = True

    def take(self):
        [message] = self.client.take()
        self.client.session.confirm(message)
        return message.data, message.properties

    def close(self):
        if self.is_open:
            self.client.session.close_queue(self.uri)
        self.client.session.stop()


class Sqs(Door):
    """SQS carries text only, so any other body travels encoded and marked."""

    listener = "sqs"
    mark = "koine-body-encoding"

    def __init__(self, broker, name=QUEUE):
        self.name = name
        self.client = Boto3(endpoint_of(broker))
        self.queue = self.client.queue(self.name)

    def send(self, body, headers):
        if not body:
            body, headers = b"-", headers | {self.mark: "empty"}
        elif b"\0" in body:
            body, headers = base64.b64encode(body), headers | {self.mark: "base64"}
        attributes = {name: text(value) for name, value in headers.items()}
        self.queue.send(body.decode(), MessageAttributes=attributes)

    def take(self):
        message = self.queue.take()
        self.queue.delete(message)
        attributes = message.get("MessageAttributes", {})
        headers = {name: value.get("StringValue") for name, value in attributes.items()}
        decode = {None: str.encode, "base64": base64.b64decode, "empty": lambda _: b""}
        return decode[headers.pop(self.mark, None)](message["Body"]), headers

    def fail(self):
        self.queue.hide(self.queue.take(), 0)

    def close(self):
        self.client.sdk.close()


class Redis(Door):
    listener = "redis"
    has_headers = False

    def __init__(self, broker, name=QUEUE):
        self.name = name
        self.client = redis.Redis(*broker.address("redis"), socket_timeout=2 * PATIENCE_SECONDS)

    def send(self, body, headers):
        self.client.rpush(self.name, body)

    def take(self):
        _, body = self.client.blpop([self.name], PATIENCE_SECONDS)
        return body, {}

    def close(self):
        self.client.close()


class Kafka(Door):
    listener = "kafka"

    def __init__(self, broker, name=QUEUE):
        self.name = name
        self.settings = {"bootstrap.servers": kafka_confluent.bootstrap(broker.address("kafka"))}
        self.producer = self.consumer = None

    def send(self, body, headers, key=None):
        if self.producer is None:
            self.producer = confluent_kafka.Producer(self.settings)
        kafka_confluent.send(
            self.producer, self.name, [{"value": body, "headers": headers, "key": key}]
        )

    def listen(self):
        group = {"group.id": "g", "enable.auto.commit": False}
        settings = self.settings | group | kafka_confluent.FROM_START | kafka_confluent.QUICK
        self.consumer = confluent_kafka.Consumer(settings)
        self.consumer.subscribe([self.name])

    def take(self):
        [self.last] = kafka_confluent.take(self.consumer, 1)
        self.consumer.commit(self.last, asynchronous=False)
        headers = self.last.headers() or []
        return self.last.value(), {name: it and it.decode(errors="replace") for name, it in headers}

    def close(self):
        for client in (self.producer, self.consumer):
            if client is not None:
                client.close()


class Pulsar(Door):
    listener = "pulsar"

    def __init__(self, broker, name=QUEUE):
        self.name = name
        self.topic = Topic(broker, open_client(broker), self.name)
        self.producer = None

    def send(self, body, headers, key=None):
        self.producer = self.producer or self.topic.producer()
        self.producer.send(body, headers, key)

    def listen(self):
        self.consumer = self.topic.subscribe(
            pulsar.ConsumerType.Shared, negative_ack_redelivery_delay_ms=1
        )

    def take(self):
        self.last = take_one(self.consumer)
        self.consumer.acknowledge(self.last)
        return self.last.data(), self.last.properties()

    def fail(self):
        self.consumer.negative_acknowledge(take_one(self.consumer))

    def close(self):
        self.topic.client.close()


DOORS = {
    it.__name__: it
    for it in (Amqp, Artemis, ServiceBus, Stomp, BlazingMq, Sqs, Redis, Kafka, Pulsar)
}
