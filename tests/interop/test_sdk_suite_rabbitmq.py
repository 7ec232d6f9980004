"""The RabbitMQ section of BabelQueue's conformance suite, as pika sees it."""

from amqp_pika import get
from babelqueue_suite import cases, fixture
from sdk_brokers import door_url


@cases("rabbitmq", "property_projection")
def test_property_projection(broker, channel, probe, case):
    body = fixture(case["envelope_file"])
    probe.open(door_url(broker, "amqp")).send("orders", body)
    delivery = get(channel, "orders")
    assert delivery.body == body
    assert {it: getattr(delivery.properties, it) for it in case["properties"]} == case["properties"]
    assert delivery.properties.headers == case["headers"]
    assert (delivery.properties.delivery_mode, delivery.properties.content_encoding) == (2, "utf-8")
