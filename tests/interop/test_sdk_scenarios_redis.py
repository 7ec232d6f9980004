"""BabelQueue's scenarios 1 to 4: a delay, a killed worker, a late ack and a shared queue."""

import json
import re
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest
from redis import Redis

from broker import PATIENCE_SECONDS
from sdk_brokers import door_url, with_options
from sdk_scenario_legs import leg, side_by_side, work

PAIRS = [("python", "cpp"), ("cpp", "python")]
RECOVERIES = [(layout, *pair) for layout in ("legacy", "zset") for pair in PAIRS]


class Queue:
    """A new one, whose keys redis-py watches."""

    def __init__(self, broker, layout):
        self.name = f"q{uuid.uuid4().hex}"
        self.address = broker.address("redis")
        self.layout = layout
        self.url = door_url(broker, {"legacy": "redis", "zset": "redis-zset"}[layout])

    def work(self, probe, retry_after=90, **options):
        work(probe, with_options(self.url, retry_after=retry_after), self.name, **options)

    def producer(self, probe):
        return probe.producer(self.url, queue=self.name)

    def sizes(self):
        """Of those keys that are not empty."""
        with closing(Redis(*self.address)) as redis:
            if self.layout == "legacy":
                sizes = {
                    "ready": redis.llen(self.name),
                    "processing": redis.llen(f"{self.name}:processing"),
                    "deadlines": redis.zcard(f"{self.name}:processing:deadlines"),
                }
            else:
                sizes = {
                    "ready": redis.llen(f"queues:{self.name}"),
                    "reserved": redis.zcard(f"queues:{self.name}:reserved"),
                    "delayed": redis.zcard(f"queues:{self.name}:delayed"),
                }
        return {key: size for key, size in sizes.items() if size}


def delay(broker, publisher_lang, consumer_lang):
    queue = Queue(broker, "zset")
    with leg(publisher_lang) as publisher, leg(consumer_lang) as consumer:
        queue.work(consumer, deliveries=2)
        publish = queue.producer(publisher)
        # Once this has come through, the consumer is known to be waiting.
        assert publish({}) == consumer.next_job()["meta"]["id"]

        published_at = time.monotonic()
        job_id = publish({"order_id": 1042}, delay_ms=2000)

        job = consumer.next_job()
        assert (job["meta"]["id"], job["meta"]["lang"]) == (job_id, publisher_lang)
        assert 1.0 <= job["at"] - published_at <= 3.5
        assert consumer.done() == 2
    assert queue.sizes() == {}


def recovery(broker, layout, first_lang, second_lang):
    queue = Queue(broker, layout)
    with leg(first_lang) as first, leg(second_lang) as second:
        job_id = queue.producer(first)({"order_id": 1042})
        # A deadline is rounded down. Late in a second, the time that the first worker takes to
        # report its job could be missing from the four seconds.
        time.sleep(1 - time.time() % 1)
        queue.work(first, retry_after=5, hold=True)
        held = first.next_job()
        first.kill()
        reserved = {"reserved": 1} if layout == "zset" else {"processing": 1, "deadlines": 1}
        assert queue.sizes() == reserved

        queue.work(second, retry_after=5, deliveries=1)

        again = second.next_job()
        assert (held["meta"]["id"], again["meta"]["id"]) == (job_id, job_id)
        assert again["at"] - held["at"] >= 4.0
        assert (held["attempts"], again["attempts"]) == (0, 1 if layout == "zset" else 0)
        assert second.done() == 1
    assert queue.sizes() == {}


def late_ack(broker, slow_lang, heir_lang):
    queue = Queue(broker, "legacy")
    with leg(slow_lang) as slow, leg(heir_lang) as heir:
        job_id = queue.producer(heir)({"order_id": 1042})
        queue.work(slow, retry_after=3, hold=True)
        first = slow.next_job()
        queue.work(heir, retry_after=60, hold=True)
        second = heir.next_job()
        assert (first["meta"]["id"], second["meta"]["id"]) == (job_id, job_id)
        assert second["attempts"] == first["attempts"]

        slow("let_go")
        slow("stop")
        assert slow.done() == 1
        (warning,) = slow.warnings
        assert re.search("reservation .*expired", warning)
        assert queue.sizes() == {"processing": 1, "deadlines": 1}

        heir("let_go")
        heir("stop")
        assert heir.done() == 1
        assert heir.warnings == []
    assert queue.sizes() == {}


def shared_queue(broker, *langs):
    queue = Queue(broker, "zset")
    handled = []

    def consume(worker):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while len(handled) < 40 and time.monotonic() < deadline:
            for job in worker.rest("job"):
                time.sleep(0.3)
                worker("let_go")
                handled.append(json.loads(job["envelope"])["meta"]["id"])
            time.sleep(0.005)
        worker("stop")
        return worker.done()

    with leg(langs[0]) as one, leg(langs[1]) as other, ThreadPoolExecutor() as pool:
        producers = [queue.producer(one), queue.producer(other)]
        published = [publish({"n": n}) for n in range(20) for publish in producers]
        assert queue.sizes() == {"ready": 40}

        for worker in (one, other):
            queue.work(worker, hold=True)
        counts = list(pool.map(consume, (one, other)))

        assert sorted(handled) == sorted(set(published))
        assert sum(counts) == 40
        assert min(counts) >= 1
        assert one.warnings + other.warnings == []
    assert queue.sizes() == {}


@pytest.fixture(scope="module")
def delays(shared_broker):
    return side_by_side(partial(delay, shared_broker), PAIRS)


@pytest.fixture(scope="module")
def recoveries(shared_broker):
    return side_by_side(partial(recovery, shared_broker), RECOVERIES)


@pytest.fixture(scope="module")
def late_acks(shared_broker):
    return side_by_side(partial(late_ack, shared_broker), PAIRS)


@pytest.mark.parametrize("case", PAIRS, ids="-".join)
def test_1_a_delayed_job_comes_on_time(delays, case):
    delays[case].result()


@pytest.mark.parametrize("case", RECOVERIES, ids="-".join)
def test_2_the_job_of_a_killed_worker_goes_to_another(recoveries, case):
    recoveries[case].result()


@pytest.mark.parametrize("case", PAIRS, ids="-".join)
def test_3_a_late_ack_leaves_the_next_reservation_alone(late_acks, case):
    late_acks[case].result()


def test_4_two_sdks_share_a_queue_in_laravels_layout(shared_broker):
    shared_queue(shared_broker, "python", "cpp")
