"""Past a limit comes a quick and clear refusal, and those within it go on unharmed."""

import json
import re
import socket
from contextlib import ExitStack, closing, suppress

import pika
import pytest

from broker import PATIENCE_SECONDS, Broker, BrokerExitedError, wait_until
from logins import StompError, amqp_login, stomp_login

SURPLUS_MAX = 16


def silent_client(broker, listener="amqp"):
    return socket.create_connection(broker.address(listener), PATIENCE_SECONDS)


def try_login(broker):
    with suppress(pika.exceptions.AMQPConnectionError):
        return amqp_login(broker)


def test_past_the_connection_limit_each_door_says_so_until_somebody_leaves(start_broker):
    broker = start_broker(config="limits.connections = 2")
    with amqp_login(broker) as first:
        with stomp_login(broker):
            with pytest.raises(pika.exceptions.AMQPConnectionError, match=r"530.*connection limit"):
                amqp_login(broker)
            with pytest.raises(StompError, match="connection limit"), stomp_login(broker):
                pass
            first.channel().queue_declare("unharmed")
        wait_until(lambda: try_login(broker), "the free place").close()


def test_only_a_few_wait_to_be_told_and_not_for_long(start_broker):
    broker = start_broker(config='[limits]\nconnections = 1\nhandshake_time = "10m"')
    with amqp_login(broker), ExitStack() as stack:
        waiting = [stack.enter_context(silent_client(broker)) for _ in range(SURPLUS_MAX)]
        with silent_client(broker) as one_more:
            assert one_more.recv(1) == b""
        assert "took too long" not in broker.log
        assert [client.recv(1) for client in waiting] == [b""] * SURPLUS_MAX
        assert broker.log.count("took too long") == SURPLUS_MAX


def test_f24_out_of_descriptors_connections_are_refused_and_every_journal_rolls(tmp_path):
    hosts = ["/", *(f"host-{number}" for number in range(5))]
    broker = Broker(tmp_path, config=f"virtual_hosts = {json.dumps(hosts[1:])}")
    broker.launcher = ["prlimit", "--nofile=150"]
    body = bytes(1024 * 1024)
    with closing(broker), ExitStack() as stack:
        broker.start()
        room = int(re.search(r"leaves room for (\d+) connections", broker.log)[1])
        channels = [
            stack.enter_context(amqp_login(broker, virtual_host=it)).channel() for it in hosts
        ]
        for _ in range(room - len(hosts)):
            stack.enter_context(amqp_login(broker))
        with pytest.raises(pika.exceptions.AMQPConnectionError, match="connection limit"):
            amqp_login(broker)
        for _ in range(150):
            stack.enter_context(silent_client(broker))

        # More than three segments for each host, and more than its cache, so they are read again.
        for channel in channels:
            channel.confirm_delivery()
            channel.queue_declare("orders", durable=True)
            for _ in range(28):
                channel.basic_publish("", "orders", body)
        for channel in channels:
            assert all(channel.basic_get("orders", auto_ack=True)[2] == body for _ in range(28))
    assert "Too many open files" not in broker.log


def test_too_few_descriptors_to_serve_anybody_stop_the_start(tmp_path):
    broker = Broker(tmp_path)
    broker.launcher = ["prlimit", "--nofile=32"]
    with closing(broker), pytest.raises(BrokerExitedError, match=r"only 32 files.*ulimit -n"):
        broker.start()


@pytest.mark.parametrize(
    ("listener", "sent"), [("amqp", b""), ("amqp", b"AMQP\0\0\x09\x01"), ("stomp", b"CONNECT\n")]
)
def test_an_unfinished_handshake_is_dropped_and_a_finished_one_is_not(start_broker, listener, sent):
    broker = start_broker(config='limits.handshake_time = "1s"')
    with amqp_login(broker) as established, silent_client(broker, listener) as client:
        client.sendall(sent)
        while client.recv(4096):
            pass
        assert broker.log.count("its handshake took too long") == 1
        established.channel().queue_declare("unharmed")


def test_past_the_queue_limit_each_door_refuses_until_a_queue_goes(start_broker):
    broker = start_broker(config="limits.queues = 2")
    with amqp_login(broker) as connection:
        channel = connection.channel()
        for name in ["first", "second", "first"]:
            channel.queue_declare(name)
        with pytest.raises(pika.exceptions.ChannelClosedByBroker, match=r"406.*limit"):
            connection.channel().queue_declare("third")
        with stomp_login(broker) as session, pytest.raises(StompError, match="limit"):
            session.send("third", b"")
        channel.queue_delete("first")
        channel.queue_declare("third")
