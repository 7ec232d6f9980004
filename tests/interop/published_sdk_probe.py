"""A program that runs the published Python SDK on the orders that tests/probe takes.

It is given the C++ SDK's URLs, and passes their options as arguments where Python wants that.
"""

import json
import logging
import os
import sys
import threading
from contextlib import ExitStack
from urllib.parse import parse_qsl, urlsplit

from babelqueue import BabelQueue, EnvelopeCodec
from babelqueue.kafka_retry import RetryReinjector
from babelqueue.kafka_transport import KafkaTransport
from babelqueue.pulsar_transport import PulsarTransport
from babelqueue.redis_transport import RedisTransport
from babelqueue.transport import make_transport

# pulsar-client logs to standard output, where only answers and events may go.
OUTPUT = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
os.environ |= {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def write(**line):
    OUTPUT.write(json.dumps(line).encode() + b"\n")
    OUTPUT.flush()


class Warnings(logging.Handler):
    def emit(self, record):
        write(event="warning", text=self.format(record))


class LabellingProducer:
    """The SDK cannot give a new Kafka record a key or a header, but it takes any producer."""

    def __init__(self, url, key, headers):
        from confluent_kafka import Producer

        self.producer = Producer({"bootstrap.servers": urlsplit(url).netloc})
        self.key, self.headers = key, headers
        self.poll, self.flush = self.producer.poll, self.producer.flush

    def produce(self, topic, headers, **record):
        headers = [*headers, *self.headers.items()]
        self.producer.produce(topic, key=self.key, headers=headers, **record)


def split_options(url):
    address, _, query = url.partition("?")
    return address, dict(parse_qsl(query))


def tiers_of(options):
    return [int(it) for it in options["retry_tiers_ms"].split(",")]


# A client is imported only by the process that needs it, because there are many processes.
def open_transport(url):
    address, options = split_options(url)
    match urlsplit(url).scheme:
        case "redis":
            # The SDK would hand its own options on to redis-py, which refuses them.
            retry_after = int(options.get("retry_after", 90))
            is_laravel = "laravel" in options
            return RedisTransport(address, laravel_compat=is_laravel, retry_after=retry_after)
        case "kafka":
            return KafkaTransport(
                address, group_id=options["group"], retry_tiers_ms=tiers_of(options)
            )
        case "pulsar":
            import pulsar

            client = pulsar.Client(address, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error))
            kind = getattr(pulsar.ConsumerType, options.get("subscription_type", "shared").title())
            return PulsarTransport(client=client, consumer_type=kind)
        case _:
            return make_transport(url)


class Working:
    """Reports each job as the event `job`, and its own end as `done`."""

    def __init__(self, url, urns, deliveries=0, fail_below=0, hold=False, **options):
        self.app = BabelQueue(transport=open_transport(url), **options)
        for urn in urns:
            self.app.register(urn, self.handle)
        self.deliveries, self.fail_below, self.holds = deliveries, fail_below, hold
        self.passes = threading.Semaphore(0)
        self.is_stopping = False
        self.thread = threading.Thread(target=self.run)
        self.thread.start()

    def run(self):
        count = 0
        while not self.is_stopping and (not self.deliveries or count < self.deliveries):
            count += self.app.consume(max_messages=1)
        self.app.transport.close()
        write(event="done", deliveries=count)

    def handle(self, _data, _meta, envelope):
        write(event="job", envelope=json.dumps(envelope))
        if self.holds:
            self.passes.acquire()
        if envelope["attempts"] < self.fail_below:
            raise RuntimeError("told to fail")

    def end(self):
        self.is_stopping = True
        self.passes.release()
        self.thread.join()


class Orders:
    """A method for each."""

    def __init__(self, cleanup):
        self.cleanup = cleanup
        self.producers = []
        self.working = None

    def producer(self, url, queue):
        self.producers.append(BabelQueue(transport=open_transport(url), queue=queue))
        self.cleanup.callback(self.producers[-1].transport.close)
        return len(self.producers) - 1

    def publish(self, producer, urn, data, delay_ms=0, **options):
        app = self.producers[producer]
        if not delay_ms:
            return app.publish(urn, json.loads(data), **options)
        envelope = EnvelopeCodec.make(urn, json.loads(data), queue=app.queue, **options)
        app.transport.publish_delayed(app.queue, EnvelopeCodec.encode(envelope), delay_ms / 1000)
        return envelope["meta"]["id"]

    def publish_keyed(self, url, queue, urn, key, headers):
        transport = KafkaTransport(producer=LabellingProducer(url, key, headers))
        job_id = BabelQueue(transport=transport, queue=queue).publish(urn, {})
        transport.close()
        return job_id

    def work(self, **order):
        self.working = Working(**order)
        self.cleanup.callback(self.working.end)

    def let_go(self):
        self.working.passes.release()

    def stop(self):
        self.working.is_stopping = True

    def reinject(self, url, queues):
        address, options = split_options(url)
        reinjector = RetryReinjector(
            address,
            work_topics=queues,
            retry_tiers_ms=tiers_of(options),
            group_id=options["reinject_group"],
        )
        thread = threading.Thread(target=reinjector.run)
        thread.start()
        self.cleanup.callback(thread.join)
        self.cleanup.callback(reinjector.stop)


def main():
    logging.getLogger("babelqueue").addHandler(Warnings(logging.WARNING))
    threading.excepthook = lambda it: write(event="done", error=repr(it.exc_value))
    with ExitStack() as cleanup:
        orders = Orders(cleanup)
        for line in sys.stdin:
            order = json.loads(line)
            write(reply=getattr(orders, order.pop("op"))(**order))


if __name__ == "__main__":
    main()
