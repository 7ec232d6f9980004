"""Data that an earlier Koine stored must open for ever. tests/fixtures has how it was made."""

import base64
import json
import tarfile
import time
from pathlib import Path

import pika
import pytest

from amqp_pika import Consumer, bodies, drain, get, wait_for_ready
from broker import Broker
from data_tools import confirming, exported, report, store_of, tool

FIXTURES = Path(__file__).parents[1] / "fixtures"

# An exchange, and a key that its binding to the queue `routed` takes.
ROUTES = {
    "by-direct": "key",
    "by-fanout": "",
    "by-topic": "a.b.c",
    "by-headers": "",
    "by-regexp": "abcz",
    "by-x-consistent-hash": "any",
    "outer": "",
    "later": "",
}


@pytest.fixture
def format_1(tmp_path):
    broker = Broker(tmp_path)
    with tarfile.open(FIXTURES / "format-1.tar.xz") as archive:
        for member in archive:
            if member.isfile():
                path = tmp_path / member.name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())
    yield broker
    broker.close()


def in_both_eras(*endings):
    return [era + ending for era in (b"checkpoint", b"tail") for ending in endings]


def require_messages(channel):
    orders = drain(channel, "orders")
    assert bodies(orders) == in_both_eras(b" amqp \x00\xff", b" stomp")
    assert orders[0].redelivered
    for amqp, stomp in (orders[:2], orders[2:]):
        assert amqp.properties.message_id == "m-1"
        assert amqp.properties.headers == {"count": 7, "tags": ["a"]}
        assert stomp.properties.headers["colour"] == "red"
    assert bodies(drain(channel, "urgent")) == in_both_eras(b" high") + in_both_eras(b" low")
    dead = drain(channel, "dead")
    assert bodies(dead) == in_both_eras(b" rejected")
    for letter in dead:
        [death] = letter.properties.headers["x-death"]
        assert (death["queue"], death["reason"], death["count"]) == ("work", "rejected", 1)
    channel.basic_qos(prefetch_count=10)
    events = Consumer(channel, "events", arguments={"x-stream-offset": "first"}).take(2)
    assert bodies(events) == in_both_eras(b" event")
    assert [event.properties.headers["x-stream-offset"] for event in events] == [0, 1]


def require_topology(channel):
    red = pika.BasicProperties(headers={"colour": "red"})
    for exchange, key in ROUTES.items():
        channel.basic_publish(exchange, key, exchange.encode(), red)
    for exchange in ("by-direct", "by-topic", "by-headers", "by-regexp"):
        channel.basic_publish(exchange, "other", b"unroutable")
    assert bodies(drain(channel, "routed")) == [exchange.encode() for exchange in ROUTES]
    channel.basic_publish("", "work", b"refused")
    channel.basic_reject(get(channel, "work").tag, requeue=False)
    wait_for_ready(channel, "dead", 1)
    channel.queue_declare("urgent", durable=True, arguments={"x-max-priority": 5})
    channel.queue_declare("last", passive=True)


def require_everything(broker):
    broker.start()
    with confirming(broker) as channel:
        require_messages(channel)
        require_topology(channel)
    broker.stop()
    delayed = [line for line in exported(broker) if line["type"] == "delayed"]
    assert [base64.b64decode(it["body"]["base64"]) for it in delayed] == in_both_eras(b" delayed")
    assert all(it["resume_at"] == "later" and it["due_ms"] > time.time() * 1000 for it in delayed)


def test_f29_format_1_opens(format_1):
    assert report(format_1, "check")["ok"]
    require_everything(format_1)


def test_format_1_survives_export_and_import(format_1):
    lines = exported(format_1)
    format_1.data_dir = format_1.directory / "imported"
    text = "\n".join(map(json.dumps, lines))
    assert tool(format_1, "import", "-", stdin=text).returncode == 0
    assert exported(format_1) == lines
    require_everything(format_1)


def test_a_work_group_that_delivered_in_format_1_is_known_to_be_in_use(format_1):
    format_1.start()
    format_1.stop()
    queues = {line["name"]: line for line in exported(format_1) if line["type"] == "queue"}
    assert [queues[name].get("worked", True) for name in ("orders", "dead")] == [True, False]


def test_format_1_survives_a_repair(format_1):
    (store_of(format_1) / "manifest").unlink()
    assert report(format_1, "repair")["original"]
    require_everything(format_1)
