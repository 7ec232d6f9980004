"""What Kafka does and Koine does not is not advertised, and a client that asks is told."""

import logging

import pytest
from confluent_kafka import KafkaError, KafkaException

from broker import PATIENCE_SECONDS
from kafka_confluent import poll_until
from kafka_messages import api_key
from kafka_records import CONTROL, TRANSACTIONAL, batch
from kafka_socket import VERSIONS, Code, only

pytest_plugins = ["kafka_fixtures"]

TRANSACTION_COORDINATOR = 1
DROPPED_BY_KAFKA = ("CreateTopics", "DeleteTopics", "DescribeConfigs")


def test_exactly_what_is_served_is_advertised(kafka_door):
    listed = kafka_door.ask("ApiVersions", 0).api_keys
    from_zero = {"Produce", *DROPPED_BY_KAFKA}
    assert {it.api_key: (it.min_version, it.max_version) for it in listed} == {
        api_key(api): (0 if api in from_zero else first, last)
        for api, (first, last) in VERSIONS.items()
    }


@pytest.mark.parametrize("version", [0, 1])
def test_the_versions_that_kafka_has_dropped_are_served_as_advertised(kafka_door, version):
    assert kafka_door.try_create("t", 1, {"retention.ms": 5000}, version).error_code == Code.NONE
    assert only(kafka_door.describe_configs("t", ["retention.ms"], 0).configs).value == "5000"
    assert kafka_door.delete("t", 0) == Code.NONE


@pytest.mark.parametrize("version", [1, 2])
def test_there_is_no_transaction_coordinator(kafka_door, version):
    answer = kafka_door.ask("FindCoordinator", version, key="t", key_type=TRANSACTION_COORDINATOR)
    assert answer.error_code == Code.TRANSACTIONAL_ID_AUTHORIZATION_FAILED
    assert "transaction" in answer.error_message.lower()


def test_a_transactional_id_gets_no_producer_id(kafka_door):
    answer = kafka_door.ask("InitProducerId", transactional_id="t", transaction_timeout_ms=1000)
    assert answer.error_code == Code.TRANSACTIONAL_ID_AUTHORIZATION_FAILED
    assert answer.producer_id == -1


@pytest.mark.parametrize("attributes", [TRANSACTIONAL, CONTROL])
def test_a_batch_of_a_transaction_is_not_stored(kafka_door, attributes):
    topic, producer = kafka_door.create(), (kafka_door.new_producer_id(), 0, 0)
    result = kafka_door.produce(topic, batch(b"a", attributes=attributes, producer=producer))
    assert result.error_code == Code.TRANSACTIONAL_ID_AUTHORIZATION_FAILED
    assert kafka_door.watermarks(topic) == (0, 0)


def test_a_transactional_producer_fails_at_its_start_and_does_not_retry(broker, kafka_producer):
    producer = kafka_producer(broker.address("kafka"), {"transactional.id": "t"})
    with pytest.raises(KafkaException) as raised:
        producer.init_transactions(PATIENCE_SECONDS)
    error = raised.value.args[0]
    assert (error.code(), error.fatal()) == (KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED, True)
    assert "transactions" in error.str().lower()


@pytest.mark.parametrize("policy", ["compact", "compact,delete", "delete, compact"])
def test_a_compacted_topic_is_not_created(kafka_door, policy):
    result = kafka_door.try_create("table", configs={"cleanup.policy": policy})
    assert result.error_code == Code.INVALID_CONFIG
    assert "compact" in result.error_message.lower()
    assert kafka_door.try_create("table", configs={"cleanup.policy": "delete"}).error_code == 0


def test_a_topic_is_not_made_compacted_later(kafka_door):
    topic = kafka_door.create()
    result = kafka_door.change_configs(topic, {"retention.ms": 5000, "cleanup.policy": "compact"})
    assert result.error_code == Code.INVALID_CONFIG
    assert kafka_door.configs(topic)["retention.ms"] == "604800000"


def test_a_second_replica_is_refused(kafka_door):
    def create(replicas):
        wanted = {"name": "orders", "num_partitions": 1, "replication_factor": replicas}
        return only(kafka_door.ask("CreateTopics", topics=[wanted]).topics)

    refused = create(2)
    assert refused.error_code == Code.INVALID_REPLICATION_FACTOR
    assert "replica" in refused.error_message.lower()
    assert create(-1).error_code == Code.NONE


def test_a_consumer_of_the_newer_group_protocol_finds_it_missing(
    kafka_door, kafka_consumer, caplog
):
    # librdkafka tries for ever, and gives the reason only when it is asked to debug.
    caplog.set_level(logging.DEBUG, "rdkafka")
    settings = {"group.protocol": "consumer", "debug": "cgrp"}
    settings["logger"] = logging.getLogger("rdkafka")
    consumer = kafka_consumer(kafka_door.address, settings=settings)
    consumer.subscribe([kafka_door.create()])
    reason = "ConsumerGroupHeartbeatRequest not supported by broker"
    poll_until([consumer], lambda: reason in caplog.text, "the client's reason")
    assert kafka_door.group_names() == set()
