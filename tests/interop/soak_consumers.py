"""For each door, a consumer that acknowledges a message only once `work` has returned.

Each is given a client of `door_clients`, and goes on until it is killed.
"""

import queue
from contextlib import suppress

import confluent_kafka
import proton
import pulsar
from azure.servicebus.exceptions import MessageLockLostError

from broker import PATIENCE_SECONDS
from kafka_confluent import FROM_START

PREFETCH = 10
# SQS and Service Bus hide what a dead consumer held for this long.
LEASE_SECONDS = 10


def amqp(door, work):
    door.channel.basic_qos(prefetch_count=PREFETCH)
    for method, _, body in door.channel.consume(door.name):
        work(body)
        door.channel.basic_ack(method.delivery_tag)


def artemis(door, work):
    door.listen()
    while True:
        with suppress(proton.Timeout):
            message = door.receiver.take()
            work(message.body.encode() if isinstance(message.body, str) else message.body)
            door.receiver.settle(message)


def service_bus(door, work):
    door.listen()
    while True:
        for message in door.receiver.receive_messages(1, PATIENCE_SECONDS):
            work(b"".join(message.body))
            # On a busy machine the lock may run out, and then the message comes again.
            with suppress(MessageLockLostError):
                door.receiver.complete_message(message)


def stomp(door, work):
    door.listen()
    while True:
        with suppress(queue.Empty):
            message = door.client.take()
            work(message.body)
            door.client.ack(message)


def blazing_mq(door, work):
    door.listen()
    while True:
        with suppress(queue.Empty):
            [message] = door.client.take()
            work(message.data)
            door.client.session.confirm(message)


def sqs(door, work):
    while True:
        for message in door.queue.receive(WaitTimeSeconds=20, VisibilityTimeout=LEASE_SECONDS):
            work(message["Body"].encode())
            door.queue.delete(message)


def redis(door, work):
    """A message waits in a second list while it is worked on, where the next life finds it."""
    working = f"{door.name}:working"
    while True:
        for body in door.client.lrange(working, 0, -1):
            work(body)
            door.client.lrem(working, 1, body)
        door.client.blmove(door.name, working, PATIENCE_SECONDS)


def kafka(door, work):
    # A static member takes over from its last life at once, with no wait for a timeout.
    group = {"group.id": "g", "group.instance.id": "only", "enable.auto.commit": False}
    consumer = confluent_kafka.Consumer(door.settings | group | FROM_START)
    consumer.subscribe([door.name])
    while True:
        message = consumer.poll()
        if message.error():
            raise confluent_kafka.KafkaException(message.error())
        work(message.value())
        consumer.commit(message)


def pulsar_shared(door, work):
    consumer = door.topic.subscribe(pulsar.ConsumerType.Shared, receiver_queue_size=PREFETCH)
    while True:
        message = consumer.receive()
        work(message.data())
        consumer.acknowledge(message)


CONSUMERS = {
    "Amqp": amqp,
    "Artemis": artemis,
    "ServiceBus": service_bus,
    "Stomp": stomp,
    "BlazingMq": blazing_mq,
    "Sqs": sqs,
    "Redis": redis,
    "Kafka": kafka,
    "Pulsar": pulsar_shared,
}
