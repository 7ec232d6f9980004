"""The Kafka door's keys in the configuration file."""

import pytest

from broker import BrokerExitedError
from kafka_confluent import send
from kafka_records import batch
from kafka_socket import Code, only

pytest_plugins = ["kafka_fixtures"]

BROKER_RESOURCE = 4


def told_addresses(client):
    """In the metadata, and as the coordinator."""
    answers = only(client.ask("Metadata").brokers), client.ask("FindCoordinator", key="g")
    return {(it.host, it.port) for it in answers}


def broker_configs(client):
    node = only(client.ask("Metadata").brokers).node_id
    resource = {"resource_type": BROKER_RESOURCE, "resource_name": str(node)}
    answer = client.ask("DescribeConfigs", resources=[resource | {"configuration_keys": None}])
    return {it.name: it.value for it in only(answer.results).configs}


def test_a_client_is_told_the_address_that_it_connected_to(start_broker, kafka_socket):
    hosts = ["127.0.0.1", "127.0.0.2"]
    port = start_broker(*(f"--bind={host}" for host in hosts)).ports["kafka"]
    for host in hosts:
        assert told_addresses(kafka_socket((host, port))) == {(host, port)}


@pytest.mark.parametrize(
    ("advertised", "told"),
    [("kafka.example:19092", ("kafka.example", 19092)), ("[::1]:65535", ("::1", 65535))],
)
def test_an_advertised_address_replaces_it(start_broker, kafka_socket, advertised, told):
    broker = start_broker(config=f'listeners.kafka.advertised = "{advertised}"')
    assert told_addresses(kafka_socket(broker.address("kafka"))) == {told}


def test_default_partitions_serve_wherever_a_client_names_no_count(start_broker, kafka_socket):
    client = kafka_socket(start_broker(config="kafka.default_partitions = 4").address("kafka"))
    client.metadata("unasked", create=True)
    client.try_create("unnamed", partitions=-1)
    client.try_create("named", partitions=2)
    counts = {name: len(client.metadata(name).partitions) for name in client.topic_names()}
    assert counts == {"unasked": 4, "unnamed": 4, "named": 2}
    assert broker_configs(client)["num.partitions"] == "4"


def test_without_auto_creation_a_topic_must_be_asked_for(
    start_broker, kafka_socket, kafka_producer
):
    client = kafka_socket(start_broker(config="kafka.auto_create_topics = false").address("kafka"))
    for version in (0, 8):
        assert client.metadata("t", version, True).error_code == Code.UNKNOWN_TOPIC_OR_PARTITION
    assert client.produce("t", batch(b"a")).error_code == Code.UNKNOWN_TOPIC_OR_PARTITION
    assert client.topic_names() == set()
    assert broker_configs(client)["auto.create.topics.enable"] == "false"
    assert only(send(kafka_producer(client.address), client.create("t"), [b"a"])).offset() == 0


@pytest.mark.parametrize(
    "line",
    [
        'listeners.kafka.advertised = "no-port"',
        'listeners.kafka.advertised = ":9092"',
        'listeners.kafka.advertised = "host:0"',
        'listeners.kafka.advertised = "host:65536"',
        "listeners.kafka.advertised = 9092",
        'listeners.amqp.advertised = "host:5672"',
        "kafka.default_partitions = 0",
        "kafka.default_partitions = 1_000_000_000",
        'kafka.auto_create_topics = "yes"',
        "kafka.default_partition = 1",
    ],
)
def test_a_wrong_setting_stops_the_start_and_is_named(start_broker, line):
    with pytest.raises(BrokerExitedError) as raised:
        start_broker(config=line)
    assert raised.value.status == 1
    assert line.split()[0] in raised.value.log
