"""Which request of the Kafka door needs which right."""

import pytest
from confluent_kafka import KafkaError

from kafka_confluent import deliver, sasl, send
from kafka_records import batch, values
from kafka_socket import EARLIEST, Code, Member, only

pytest_plugins = ["kafka_fixtures"]

# A name says which rights `app` has on it: `cw-t` may be configured and written, but not read.
CONFIG = """
[users.app]
password = "app-secret"
permissions."/" = { configure = "^c", write = "^c?w", read = "^c?w?r" }
"""
SHOP = """
virtual_hosts = ["shop"]

[users.clerk]
password = "clerk-secret"
default_host = "shop"
permissions.shop = { configure = ".", write = ".", read = "." }
"""
NAMES = ["c-t", "w-t", "r-t", "cw-t", "cr-t", "wr-t", "none-t"]


@pytest.fixture
def broker(start_broker):
    return start_broker("--user", "admin:admin-secret", config=CONFIG)


@pytest.fixture
def admin(kafka_login):
    client = kafka_login("admin")
    for name in NAMES:
        client.append(client.create(name), b"first")
    return client


def test_a_user_sees_the_topics_and_groups_of_its_default_host(broker, kafka_login):
    broker.config = SHOP
    broker.restart()
    admin, clerk = kafka_login("admin"), kafka_login("clerk")
    admin.append(admin.create("r-t"), b"first")
    assert Member(admin, "readers", "r-t").settle_alone().commit("r-t", 1) == Code.NONE
    assert clerk.topic_names() == clerk.group_names() == set()
    assert clerk.append(clerk.create("r-t"), b"own") == 0
    assert clerk.committed("readers", "r-t").committed_offset == -1
    assert values(admin.read("r-t")) == [b"first"]


OPERATIONS = {
    "produce": ("w", lambda on, it: on.produce(it, batch(b"a")).error_code),
    "fetch": ("r", lambda on, it: on.fetch(it).error_code),
    "find a time": ("r", lambda on, it: on.list_offset(it, 0).error_code),
    "commit": ("r", lambda on, it: on.commit("readers", it, 1)),
    "create": ("c", lambda on, it: on.try_create(f"{it}-new").error_code),
    "grow": ("c", lambda on, it: on.grow(it, 2)),
    "delete": ("c", lambda on, it: on.delete(it)),
    "change settings": ("c", lambda on, it: on.change_configs(it, {"retention.ms": 1}).error_code),
}


@pytest.mark.parametrize(("right", "operation"), OPERATIONS.values(), ids=OPERATIONS.keys())
def test_an_operation_needs_its_right_and_no_other(admin, kafka_login, right, operation):
    app, all_the_others = kafka_login("app"), "cwr".replace(right, "") + "-t"
    assert operation(app, all_the_others) == Code.TOPIC_AUTHORIZATION_FAILED
    assert admin.topic_names() == set(NAMES)
    assert admin.watermarks(all_the_others) == (0, 1)
    assert operation(app, f"{right}-t") == Code.NONE


def test_deleting_records_needs_the_rights_to_configure_and_to_read(admin, kafka_login):
    app = kafka_login("app")
    for name in ("cw-t", "wr-t"):
        assert app.delete_records(name, 1).error_code == Code.TOPIC_AUTHORIZATION_FAILED
        assert admin.watermarks(name) == (0, 1)
    assert app.delete_records("cr-t", 1).low_watermark == 1


def test_a_topic_without_any_right_is_hidden_whether_or_not_it_exists(admin, kafka_login):
    app = kafka_login("app")
    admin.commit("readers", "none-t", 1)
    assert app.topic_names() == set(NAMES) - {"none-t"}
    for name in ("none-t", "none-missing"):
        assert {
            app.metadata(name).error_code,
            app.describe_configs(name).error_code,
            app.list_offset(name, EARLIEST).error_code,
            app.committed("readers", name).error_code,
            app.fetch(name).error_code,
        } == {Code.TOPIC_AUTHORIZATION_FAILED}
    assert app.ask("OffsetFetch", group_id="readers", topics=None).topics == []


def test_a_group_is_not_deleted_by_a_user_who_may_not_read_its_topics(admin, kafka_login):
    admin.commit("readers", "none-t", 1)
    assert kafka_login("app").delete_group("readers") != Code.NONE
    assert admin.committed("readers", "none-t").committed_offset == 1


def test_auto_creation_needs_the_right_to_configure(broker, admin, kafka_producer):
    producer = kafka_producer(broker.address("kafka"), sasl("app"))
    assert only(send(producer, "cw-new", [b"a"])).offset() == 0
    for refused in ("w-new", "r-t"):
        error = only(deliver(producer, refused, [b"a"])).error()
        assert error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED
    assert admin.topic_names() == {*NAMES, "cw-new"}
