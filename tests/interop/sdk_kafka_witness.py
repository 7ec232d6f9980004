"""Looks into Kafka's topics with another client than the SDK."""

import uuid
from contextlib import contextmanager

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

import kafka_confluent
from broker import PATIENCE_SECONDS
from sdk_brokers import OTHERS, door_url, with_options


def new_name():
    return f"t{uuid.uuid4().hex[:12]}"


def headers_of(record):
    return {name: value.decode() for name, value in record.headers() or []}


class Witness:
    def __init__(self, url):
        self.address = url.removeprefix("kafka://")
        self._settings = {"bootstrap.servers": self.address}
        self._producer = Producer(self._settings | {"linger.ms": 0, "enable.idempotence": True})
        self._admin = AdminClient(self._settings)
        self._consumer = self._join("witness")

    def url(self, tiers=(), **options):
        """With a group of its own, unless one is given."""
        if tiers:
            options = {"retry_tiers_ms": ",".join(map(str, tiers)), **options}
            options.setdefault("reinject_group", new_name())
        return with_options(f"kafka://{self.address}", **{"group": new_name(), **options})

    def create(self, topic, partitions=1, **config):
        future = self._admin.create_topics([NewTopic(topic, partitions, config=config)])[topic]
        future.result(PATIENCE_SECONDS)
        return topic

    def topics(self, prefix):
        return sorted(it for it in self._admin.list_topics().topics if it.startswith(prefix))

    def write(self, topic, *records):
        """Each is a value or the arguments of `produce`."""
        self._producer.list_topics(topic)
        kafka_confluent.send(self._producer, topic, records)

    def read(self, topic, count=None):
        """The first `count` of the first partition, or all that it has now."""
        partition = TopicPartition(topic, 0, 0)
        if count is None:
            count = self._consumer.get_watermark_offsets(partition)[1]
        self._consumer.assign([partition])
        records = kafka_confluent.take(self._consumer, count)
        self._consumer.unassign()
        return records

    def committed(self, group, topic):
        """In the first partition, or None."""
        consumer = self._join(group)
        [partition] = consumer.committed([TopicPartition(topic, 0)], PATIENCE_SECONDS)
        consumer.close()
        return partition.offset if partition.offset >= 0 else None

    def close(self):
        del self._admin
        self._consumer.close()
        kafka_confluent.discard(self._producer)

    def _join(self, group):
        settings = {"group.id": group, "enable.auto.commit": False, "fetch.wait.max.ms": 10}
        return Consumer(self._settings | settings)


@contextmanager
def witness_of(request):
    """Of the Kafka that `SDK_BROKERS` names, or else of the file's Koine."""
    url = OTHERS.get("kafka") or door_url(request.getfixturevalue("shared_broker"), "kafka")
    witness = Witness(url)
    try:
        yield witness
    finally:
        witness.close()
