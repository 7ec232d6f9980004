"""What the tests with confluent-kafka say again and again."""

from contextlib import suppress

from confluent_kafka import KafkaError, KafkaException

from broker import PATIENCE_SECONDS, wait_until

# A member learns of a rebalance from its next heartbeat, which by default takes three seconds.
QUICK = {"heartbeat.interval.ms": 100, "fetch.wait.max.ms": 50}
FROM_START = {"auto.offset.reset": "earliest"}


def bootstrap(address):
    return "{}:{}".format(*address)


def discard(producer):
    """Closes it without waiting for what a failed test left unsent."""
    producer.purge()
    # One that met a fatal error raises it again.
    with suppress(KafkaException):
        producer.close()


def deliver(producer, topic, messages):
    """Each message is a value or the arguments of `produce`. Returns the delivery reports."""
    reports = []
    for message in messages:
        arguments = message if isinstance(message, dict) else {"value": message}
        producer.produce(topic, on_delivery=lambda _, it: reports.append(it), **arguments)
    assert producer.flush(PATIENCE_SECONDS) == 0
    return reports


def send(producer, topic, messages):
    reports = deliver(producer, topic, messages)
    assert [it.error() for it in reports if it.error()] == []
    return reports


def next_event(consumer):
    """A message or an error."""
    [event] = wait_until(lambda: consumer.consume(1, 0.02), "a message or an error")
    return event


def take(consumer, count):
    messages = [next_event(consumer) for _ in range(count)]
    assert [it.error() for it in messages if it.error()] == []
    return messages


def take_to_end(consumer):
    """Requires `enable.partition.eof` and one partition. Returns the messages and the end."""
    messages = []
    while not (event := next_event(consumer)).error():
        messages.append(event)
    assert event.error().code() == KafkaError._PARTITION_EOF
    return messages, event.offset()


def payloads(messages):
    return [message.value() for message in messages]


def share_of(consumer):
    return {it.partition for it in consumer.assignment()}


def poll_until(consumers, predicate, what):
    """Lets consumers that expect no message take part in rebalances."""

    def step():
        assert [consumer.poll(0) for consumer in consumers] == [None] * len(consumers)
        return predicate()

    wait_until(step, what)


def wait_for_even_shares(consumers, partitions):
    def are_even():
        shares = [share_of(consumer) for consumer in consumers]
        sizes = {len(share) for share in shares}
        return sizes == {partitions // len(shares)} and len(set().union(*shares)) == partitions

    poll_until(consumers, are_even, f"{len(consumers)} even shares")


def sasl(user, password=None, protocol="SASL_PLAINTEXT"):
    return {
        "security.protocol": protocol,
        "sasl.mechanism": "PLAIN",
        "sasl.username": user,
        "sasl.password": password or f"{user}-secret",
    }
