"""A member of a group, in a process of its own so that it can be killed.

Usage: kafka_worker.py BOOTSTRAP TOPIC NAME DIARY. All members append to one diary, so it shows the
order of events across them. SIGTERM makes it leave the group.
"""

import json
import signal
import sys
from threading import Event

from confluent_kafka import Consumer

# The shortest session that a broker allows.
SETTINGS = {
    "session.timeout.ms": 6000,
    "heartbeat.interval.ms": 100,
    "auto.commit.interval.ms": 100,
    "reconnect.backoff.max.ms": 200,
    "auto.offset.reset": "earliest",
    # A record may be committed only once the diary has it.
    "enable.auto.offset.store": False,
}


def work(bootstrap, topic, name, diary):
    def write(event, *details):
        diary.write(json.dumps([name, event, *details]).encode() + b"\n")

    leaving = Event()
    signal.signal(signal.SIGTERM, lambda *_: leaving.set())
    consumer = Consumer({"bootstrap.servers": bootstrap, "group.id": "workers"} | SETTINGS)
    consumer.subscribe(
        [topic],
        on_assign=lambda _, share: write("share", [it.partition for it in share]),
        on_revoke=lambda *_: write("share", []),
    )
    while not leaving.is_set():
        record = consumer.poll(0.02)
        if record is not None and not record.error():
            write("record", record.partition(), record.offset(), int(record.value()))
            consumer.store_offsets(record)
    consumer.close()


if __name__ == "__main__":
    with open(sys.argv[4], "ab", buffering=0) as file:
        work(*sys.argv[1:4], file)
