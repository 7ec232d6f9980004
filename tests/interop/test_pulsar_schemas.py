"""A Pulsar topic's schemas: stored by version, and given back."""

import json

import pulsar
import pytest
from pulsar.schema import Integer, JsonSchema, Record, String, StringSchema

from pulsar_clients import BATCHING, NAMESPACE, ask_http, take, take_one
from pulsar_socket import Command, Error, decode

pytest_plugins = ["pulsar_fixtures"]

JSON_TYPE = 2


def order_type(**more):
    """Versions of one record must have one name."""
    return type(Record)("Order", (Record,), {"item": String(), **more})


Order, CountedOrder = order_type(), order_type(count=Integer(default=None, required_default=True))


def version_of(message):
    return int.from_bytes(message.schema_version().encode())


@pytest.fixture
def ask_for_schema(topic, pulsar_socket):
    """This client asks only for Avro's schemas, and that takes another library."""
    raw = pulsar_socket(topic.server)
    raw.connect()

    def ask(version=None):
        fields = {1: 1, 2: topic.url} | ({} if version is None else {3: version.to_bytes(8)})
        return raw.ask(Command.GET_SCHEMA, fields, Command.GET_SCHEMA_RESPONSE)

    return ask


@pytest.mark.parametrize("options", [{}, BATCHING], ids=["alone", "batched"])
def test_records_arrive_with_the_version_of_their_schema(topic, options):
    consumer = topic.subscribe(schema=JsonSchema(Order))
    topic.send([Order(item="tea")], schema=JsonSchema(Order), **options)
    topic.send([CountedOrder(item="jam", count=2)], schema=JsonSchema(CountedOrder), **options)
    topic.send([Order(item="oil")], schema=JsonSchema(Order), **options)
    messages = take(consumer, 3)
    assert messages[0].value() == Order(item="tea")
    assert [version_of(message) for message in messages] == [0, 1, 0]


def test_each_version_is_given_back(topic, ask_for_schema):
    for record in (Order, CountedOrder):
        topic.producer(schema=JsonSchema(record)).close()
    for asked, version, record in [(0, 0, Order), (1, 1, CountedOrder), (None, 1, CountedOrder)]:
        answer = ask_for_schema(asked)
        schema = decode(answer[4])
        assert answer[5] == version.to_bytes(8)
        assert (schema[4], json.loads(schema[3])) == (JSON_TYPE, record.schema())


def test_a_client_that_looks_up_over_http_gets_schemas_there(topic):
    path = f"/admin/v2/schemas/{NAMESPACE}/{topic.name}/schema"
    assert ask_http(topic.server, "GET", path)[0] == 404
    for record in (Order, CountedOrder):
        topic.producer(schema=JsonSchema(record)).close()
    for suffix, version, record in [("/0", 0, Order), ("", 1, CountedOrder)]:
        status, answer = ask_http(topic.server, "GET", path + suffix)
        assert status == 200
        assert (answer["version"], answer["type"], answer["properties"]) == (version, "JSON", {})
        assert json.loads(answer["data"]) == record.schema()


def test_a_topic_without_a_schema_says_so(topic, ask_for_schema):
    topic.send([b"bytes"])
    assert ask_for_schema()[2] == Error.TOPIC_NOT_FOUND


def test_a_schema_of_another_type_is_refused(topic):
    topic.send(["text"], schema=StringSchema())
    with pytest.raises(pulsar.IncompatibleSchema):
        topic.producer(schema=JsonSchema(Order))
    with pytest.raises(pulsar.IncompatibleSchema):
        topic.subscribe(schema=JsonSchema(Order))
    assert take_one(topic.subscribe(schema=StringSchema())).value() == "text"


def test_a_client_with_no_schema_may_use_any_topic(topic):
    topic.send(["typed"], schema=StringSchema())
    topic.send([b"raw"])
    assert topic.rest(topic.subscribe()) == [b"typed", b"raw"]


def test_partitions_share_their_topics_schema(topic):
    topic.partition(2)
    topic.beside("-partition-0").send(["text"], schema=StringSchema())
    with pytest.raises(pulsar.IncompatibleSchema):
        topic.beside("-partition-1").producer(schema=JsonSchema(Order))


def test_a_schema_goes_with_its_topic(topic):
    topic.send(["text"], schema=StringSchema())
    topic.admin("DELETE")
    topic.send([Order(item="tea")], schema=JsonSchema(Order))
    assert take_one(topic.subscribe(schema=JsonSchema(Order))).value() == Order(item="tea")
