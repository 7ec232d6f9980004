"""What the tests of the SDK's Pulsar transport say again and again."""

from sdk_brokers import with_options

SUBSCRIPTION = "babelqueue"


def url_of(topic, login="", **options):
    host, port = topic.server.address("pulsar")
    return with_options(f"pulsar://{login and f'{login}@'}{host}:{port}", **options)


def redeliver(probe, topic, count):
    """Raises the redelivery count of the topic's one message, and leaves it unacknowledged."""
    # It stays open, with no permit: a real Pulsar forgets the counts with its last consumer.
    transport = probe.open(url_of(topic))
    for _ in range(count):
        transport.give_back(transport.receive(topic.name))


def backlog(topic):
    return topic.subscription(SUBSCRIPTION)["msgBacklog"]
