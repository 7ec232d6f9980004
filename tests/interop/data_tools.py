"""Runs the offline tools on a broker's data, and damages it for them."""

import hashlib
import json
from contextlib import contextmanager

import pika

from amqp_pika import bodies, drain
from broker import run_koine

BLOCK_SIZE = 4096


def tool(broker, name, *arguments, stdin=""):
    return run_koine(
        name, "--data-dir", broker.data_dir, *arguments, cwd=broker.directory, stdin=stdin
    )


def report(broker, name, *arguments, status=0):
    result = tool(broker, name, "--json", *arguments)
    assert result.returncode == status, result.stdout + result.stderr
    return json.loads(result.stdout)


def exported(broker):
    result = tool(broker, "export", "--json")
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def queues_of(host_report):
    return {queue["name"]: queue for queue in host_report["queues"]}


def store_of(broker):
    return broker.data_dir / "host-%2F"


def segment(broker, number):
    return store_of(broker) / f"{number:012}.segment"


def fingerprint(directory):
    return {
        str(path.relative_to(directory)): path.is_file()
        and hashlib.sha1(path.read_bytes()).digest()
        for path in directory.rglob("*")
    }


def flip_bit(path, byte):
    with path.open("r+b") as file:
        file.seek(byte)
        [value] = file.read(1)
        file.seek(byte)
        file.write(bytes([value ^ 1]))


def damage_frame_with(path, text):
    """Breaks the header of the small frame that holds `text`, and returns where it starts."""
    start = path.read_bytes().index(text) // BLOCK_SIZE * BLOCK_SIZE
    flip_bit(path, start + 8)
    return start


@contextmanager
def confirming(broker):
    with pika.BlockingConnection(pika.ConnectionParameters(*broker.address("amqp"))) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        yield channel


def publish(broker, queue, messages, arguments=None):
    """Each message is confirmed before the next is sent, and so has a frame of its own."""
    with confirming(broker) as channel:
        channel.queue_declare(queue, durable=True, arguments=arguments)
        for body in messages:
            channel.basic_publish("", queue, body)


def drained(broker, queue):
    with confirming(broker) as channel:
        return bodies(drain(channel, queue))
