"""kafkajs, which shares no code with the other clients."""

import pytest

from kafka_confluent import bootstrap
from node_scenarios import run_node, scenarios_of

pytest_plugins = ["kafka_fixtures"]


@pytest.mark.parametrize("scenario", scenarios_of("kafka_scenarios.js"))
def test_with_kafkajs(kafka, kafka_group, scenario):
    topic = kafka.create(partitions=2)
    run_node("kafka_scenarios.js", scenario, bootstrap(kafka.address), topic, kafka_group)
