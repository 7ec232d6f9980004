"""The Kafka door over TLS."""

import random

import pytest

from certificates import client_context, tls_config
from kafka_confluent import FROM_START, QUICK, payloads, sasl, send, take
from kafka_socket import only

pytest_plugins = ["kafka_fixtures"]


def test_a_group_reads_over_tls_alone(start_broker, pems, kafka_producer, kafka_consumer):
    config = tls_config(pems, ["kafka"], client_ca="ca.pem") + "[listeners.kafka]\nenabled = false"
    broker = start_broker("--user", "app:app-secret", config=config)
    assert "kafka" not in broker.ports
    files = {"ca": "ca.pem", "certificate": "client.pem", "key": "client.key"}
    settings = sasl("app", protocol="SASL_SSL")
    settings |= {f"ssl.{name}.location": str(pems / file) for name, file in files.items()}
    sent = [random.Random(size).randbytes(size) for size in (0, 16 * 1024 + 1, 900_000)]
    send(kafka_producer(broker.address("kafkas"), settings), "orders", sent)
    consumer = kafka_consumer(broker.address("kafkas"), settings=settings | FROM_START | QUICK)
    consumer.subscribe(["orders"])
    assert payloads(take(consumer, 3)) == sent


@pytest.mark.parametrize("advertising", ["kafka", "kafkas"])
def test_each_listener_advertises_its_own_address(start_broker, pems, kafka_socket, advertising):
    table = "[listeners.kafka]\n" if advertising == "kafka" else ""
    broker = start_broker(
        config=tls_config(pems, ["kafka"]) + f'{table}advertised = "kafka.example:1"'
    )
    clients = {name: kafka_socket(broker.address(name)) for name in ("kafka", "kafkas")}
    secure = clients["kafkas"]
    secure.socket = client_context(pems).wrap_socket(secure.socket, server_hostname=broker.host)
    for name, client in clients.items():
        told = only(client.ask("Metadata").brokers)
        expected = ("kafka.example", 1) if name == advertising else client.address
        assert (told.host, told.port) == expected
