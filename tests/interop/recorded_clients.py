"""Real clients that write what they are told into a `History`.

Each talks to one broker, as the user that is named after its virtual host. It raises one of
`FAILURES` when it loses that broker, and never sends a message twice.
"""

import logging
import threading
import time
from contextlib import suppress
from functools import cache

import confluent_kafka
import pika
import redis
from botocore.exceptions import BotoCoreError
from confluent_kafka import KafkaError, KafkaException
from redis.backoff import NoBackoff
from redis.retry import Retry

from broker import PATIENCE_SECONDS
from history import Kind
from kafka_confluent import FROM_START, QUICK, bootstrap, sasl
from logins import amqp_login
from sqs_clients import Boto3, SqsError, endpoint_of

FAILURES = (
    OSError,
    pika.exceptions.AMQPError,
    pika.adapters.utils.connection_workflow.AMQPConnectorException,
    KafkaException,
    redis.RedisError,
    BotoCoreError,
    SqsError,
)
PASSWORD = "fault-secret"
BATCH_SIZE = 100
WAIT_SECONDS = 0.2

# It would log each lost connection with its traceback.
logging.getLogger("pika").setLevel(logging.CRITICAL)


_closers = []


def await_closing():
    """Call it while the brokers still run."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while _closers:
        _closers.pop().join(deadline - time.monotonic())


def user_of(host):
    return "root" if host == "/" else host


def config_for(hosts):
    others = [host for host in hosts if host != "/"]
    return f"virtual_hosts = {others!r}\n" + "".join(
        f"[users.{user_of(host)}]\npassword = {PASSWORD!r}\nfull_rights = true\n"
        f"default_host = {host!r}\naccess_keys.{user_of(host)} = {PASSWORD!r}\n"
        for host in hosts
    )


def label(host, queue):
    """A queue's name in the history."""
    return f"{user_of(host)}/{queue}"


class Client:
    """`publish` sends one message to a queue. `consume` takes and settles what comes soon."""

    settlement = Kind.SETTLED

    def __init__(self, broker, host, history):
        self.broker, self.host, self.history = broker, host, history
        self.user = user_of(host)

    def attempt(self, queue, filler):
        return self.history.attempt(label(self.host, queue), filler)

    def note(self, kind, queue, body, offset=None):
        self.history.add(kind, label(self.host, queue), body, offset)


class Amqp(Client):
    """Confirms, and acknowledgements in transactions. A `narrow` queue refuses a second message."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        try:
            self._connection = amqp_login(self.broker, self.user, PASSWORD, self.host)
        except ValueError as error:
            # That is how pika tells of a socket that was reset as soon as it had connected.
            raise ConnectionResetError from error
        self._channels = {}
        self._arrived = []

    def publish(self, queue, filler):
        if queue not in self._channels:
            self._open(queue).confirm_delivery()
        body = self.attempt(queue, filler)
        try:
            self._channels[queue].basic_publish("", queue, body)
        except pika.exceptions.NackError:
            self.note(Kind.REFUSED, queue, body)
        else:
            self.note(Kind.CONFIRMED, queue, body)

    def consume(self, queue):
        def arrive(channel, method, properties, body):
            self.note(Kind.DELIVERED, queue, body)
            self._arrived.append((method.delivery_tag, body))

        if queue not in self._channels:
            channel = self._open(queue)
            channel.basic_qos(prefetch_count=1 if "narrow" in queue else BATCH_SIZE)
            channel.tx_select()
            channel.basic_consume(queue, arrive)
        self._connection.process_data_events(WAIT_SECONDS)
        taken, self._arrived = self._arrived, []
        if taken:
            self._channels[queue].basic_ack(taken[-1][0], multiple=True)
            self._channels[queue].tx_commit()
        for _, body in taken:
            self.note(Kind.SETTLED, queue, body)

    def close(self):
        with suppress(*FAILURES):
            self._connection.close()

    def _open(self, queue):
        limit = {"x-max-length": 1, "x-overflow": "reject-publish"} if "narrow" in queue else None
        self._channels[queue] = channel = self._connection.channel()
        channel.queue_declare(queue, durable=True, arguments=limit)
        return channel


class Kafka(Client):
    """`acks=all`, and a static member of a group, so that a later one fences its commits."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._producer = self._consumer = self._error = None
        self._uncommitted = {}
        self._settings = sasl(self.user, PASSWORD) | {
            "bootstrap.servers": bootstrap(self.broker.address("kafka")),
            "error_cb": self._fail,
            "log_level": 0,
        }

    def publish(self, queue, filler):
        def report(error, message):
            if error is None:
                self.note(Kind.CONFIRMED, queue, message.value(), message.offset())
            # The library's own codes are negative.
            elif error.code() > 0:
                self.note(Kind.REFUSED, queue, message.value())
            else:
                self._fail(error)

        if self._producer is None:
            own = {"acks": "all", "retries": 0, "linger.ms": 0, "message.timeout.ms": 5000}
            self._producer = confluent_kafka.Producer(self._settings | own)
        self._producer.produce(queue, self.attempt(queue, filler), on_delivery=report)
        while self._producer.flush(WAIT_SECONDS) > 0:
            self._check()
        self._check()

    def consume(self, queue):
        def committed(error, partitions):
            if error is None and partitions[0].error is None:
                for offset in [it for it in self._uncommitted if it < partitions[0].offset]:
                    self.note(Kind.SETTLED, queue, self._uncommitted.pop(offset), offset)

        if self._consumer is None:
            own = {"group.id": queue, "group.instance.id": "only", "on_commit": committed}
            own |= {"enable.auto.commit": False, "allow.auto.create.topics": True}
            own |= {"session.timeout.ms": 6000}
            self._consumer = confluent_kafka.Consumer(self._settings | own | FROM_START | QUICK)
            self._consumer.subscribe([queue])
        messages = self._consumer.consume(BATCH_SIZE, WAIT_SECONDS / 4)
        for message in messages:
            if message.error():
                raise KafkaException(message.error())
            self.note(Kind.DELIVERED, queue, message.value(), message.offset())
            self._uncommitted[message.offset()] = message.value()
        if messages:
            self._consumer.commit(messages[-1])
        self._check()

    def close(self):
        if self._producer is not None:
            self._producer.purge()
            self._producer.flush(0)
        if self._consumer is not None:
            # With its broker gone, it waits for its last commit to time out.
            self._uncommitted = {}
            closer = threading.Thread(target=self._close_consumer, daemon=True)
            closer.start()
            _closers.append(closer)

    def _close_consumer(self):
        with suppress(KafkaException):
            self._consumer.close()

    def _fail(self, error: KafkaError):
        self._error = error

    def _check(self):
        if self._error is not None:
            raise KafkaException(self._error)


class Redis(Client):
    """A job is moved to a second list while it is worked on, so a lost answer loses none."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._client = redis.Redis(
            *self.broker.address("redis"),
            username=self.user,
            password=PASSWORD,
            socket_timeout=PATIENCE_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )
        self._client.ping()

    def publish(self, queue, filler):
        body = self.attempt(queue, filler)
        try:
            self._client.rpush(queue, body)
        except redis.ResponseError:
            self.note(Kind.REFUSED, queue, body)
        else:
            self.note(Kind.CONFIRMED, queue, body)

    def consume(self, queue):
        working = f"{queue}:working"
        pipeline = self._client.pipeline(transaction=False)
        for _ in range(min(self._client.llen(queue), BATCH_SIZE)):
            pipeline.lmove(queue, working)
        *_, taken = pipeline.blmove(queue, working, WAIT_SECONDS).lrange(working, 0, -1).execute()
        for body in taken:
            self.note(Kind.DELIVERED, queue, body)
            pipeline.lrem(working, 1, body)
        pipeline.execute()
        for body in taken:
            self.note(Kind.SETTLED, queue, body)

    def close(self):
        self._client.close()


class Sqs(Client):
    settlement = Kind.DELETED
    # Making a client is slow, and boto3's session is not for several threads.
    _making = threading.Lock()
    _made = staticmethod(cache(Boto3))

    def __init__(self, *arguments):
        super().__init__(*arguments)
        with self._making:
            self._client = self._made(endpoint_of(self.broker), (self.user, PASSWORD))
        self._queue = cache(self._client.queue)

    def publish(self, queue, filler):
        target = self._queue(queue)
        body = self.attempt(queue, filler)
        try:
            target.send(body.decode())
        except SqsError:
            self.note(Kind.REFUSED, queue, body)
        else:
            self.note(Kind.CONFIRMED, queue, body)

    def consume(self, queue):
        messages = self._queue(queue).receive(WaitTimeSeconds=1, VisibilityTimeout=2)
        bodies = [message["Body"].encode() for message in messages]
        for body in bodies:
            self.note(Kind.DELIVERED, queue, body)
        entries = [
            {"Id": str(index), "ReceiptHandle": message["ReceiptHandle"]}
            for index, message in enumerate(messages)
        ]
        if entries:
            for done in (
                self._queue(queue).DeleteMessageBatch(Entries=entries).get("Successful", [])
            ):
                self.note(Kind.DELETED, queue, bodies[int(done["Id"])])

    def close(self):
        pass
