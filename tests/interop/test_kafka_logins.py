"""SASL PLAIN at the Kafka door."""

import struct
from contextlib import closing

import pytest
from confluent_kafka import KafkaError
from kafka import KafkaProducer

from broker import PATIENCE_SECONDS, Broker, wait_until
from kafka_confluent import FROM_START, QUICK, bootstrap, payloads, sasl, send, take
from kafka_socket import Code, only

pytest_plugins = ["kafka_fixtures"]


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    users = ["--user", "admin:admin-secret", "--user", "app:app-secret"]
    with closing(Broker(tmp_path_factory.mktemp("logins"), *users)) as shared:
        shared.start()
        yield shared


@pytest.mark.parametrize("version", [0, 1])
def test_a_login_in_sasl_authenticate(kafka_door, version):
    assert kafka_door.ask("ApiVersions", 0).error_code == Code.NONE
    answer = kafka_door.log_in("admin", "admin-secret", version)
    assert (answer.error_code, answer.auth_bytes) == (Code.NONE, b"")
    assert version == 0 or answer.session_lifetime_ms == 0
    assert kafka_door.append(kafka_door.create(), b"a") == 0


def test_after_the_first_handshake_version_the_login_is_a_bare_frame(kafka_door):
    answer = kafka_door.ask("SaslHandshake", 0, mechanism="PLAIN")
    assert (answer.error_code, answer.mechanisms) == (Code.NONE, ["PLAIN"])
    kafka_door.send_frame(b"admin\0admin\0admin-secret")
    assert kafka_door.receive_frame() == b""
    assert kafka_door.append(kafka_door.create(), b"a") == 0


def test_a_wrong_password_in_a_bare_frame_closes_the_connection(kafka_door):
    kafka_door.ask("SaslHandshake", 0, mechanism="PLAIN")
    kafka_door.send_frame(b"\0admin\0wrong")
    assert kafka_door.is_closed()


def test_requests_behind_a_login_wait_for_it(kafka_door):
    kafka_door.send("SaslHandshake", mechanism="PLAIN")
    kafka_door.send("SaslAuthenticate", auth_bytes=b"\0admin\0admin-secret")
    kafka_door.send("Metadata")
    assert [kafka_door.receive().error_code for _ in range(2)] == [Code.NONE] * 2
    assert kafka_door.receive().brokers


@pytest.mark.parametrize(
    "token",
    [
        b"\0admin\0wrong-secret",
        b"\0nobody\0admin-secret",
        b"\0admin\0",
        b"admin\0app\0app-secret",
        b"admin\0admin-secret",
        b"",
    ],
)
def test_a_wrong_login_is_told_and_nothing_behind_it_is_done(
    broker, kafka_door, kafka_login, token
):
    kafka_door.ask("SaslHandshake", mechanism="PLAIN")
    with broker.paused():
        kafka_door.send("SaslAuthenticate", auth_bytes=token)
        kafka_door.send("Metadata", topics=[{"name": "unwanted"}])
    answer = kafka_door.receive()
    assert answer.error_code == Code.SASL_AUTHENTICATION_FAILED
    assert answer.error_message
    assert kafka_door.is_closed()
    assert "unwanted" not in kafka_login("admin").topic_names()
    assert "-secret" not in broker.log + answer.error_message


def test_a_failed_login_is_logged(broker, kafka_door):
    kafka_door.log_in("stranger", "wrong")
    wait_until(lambda: "failed to log in as 'stranger'" in broker.log)


@pytest.mark.parametrize("mechanism", ["SCRAM-SHA-256", "GSSAPI", "OAUTHBEARER", ""])
def test_another_mechanism_is_told_of_plain(kafka_door, mechanism):
    answer = kafka_door.ask("SaslHandshake", mechanism=mechanism)
    assert (answer.error_code, answer.mechanisms) == (Code.UNSUPPORTED_SASL_MECHANISM, ["PLAIN"])


@pytest.mark.parametrize("api", ["Metadata", "Produce", "Fetch", "ListGroups", "InitProducerId"])
@pytest.mark.parametrize("has_shaken_hands", [False, True])
def test_nothing_is_answered_before_the_login(kafka_door, api, has_shaken_hands):
    if has_shaken_hands:
        kafka_door.ask("SaslHandshake", mechanism="PLAIN")
    kafka_door.send(api)
    assert kafka_door.is_closed()


def test_a_large_request_is_not_awaited_before_the_login(start_broker, kafka_socket):
    broker = start_broker("--user", "a:b", config='limits.handshake_time = "10m"')
    client = kafka_socket(broker.address("kafka"))
    client.socket.sendall(struct.pack(">i", 1 << 20))
    assert client.is_closed()


def test_a_client_that_does_not_log_in_is_dropped(start_broker, kafka_socket):
    broker = start_broker("--user", "a:b", config='limits.handshake_time = "100ms"')
    assert kafka_socket(broker.address("kafka")).is_closed()


def test_a_second_login_is_refused(kafka_login):
    answers = (
        kafka_login("app").ask("SaslHandshake", mechanism="PLAIN"),
        kafka_login("app").ask("SaslAuthenticate", auth_bytes=b"\0admin\0admin-secret"),
    )
    assert [it.error_code for it in answers] == [Code.ILLEGAL_SASL_STATE] * 2


def test_with_no_user_defined_any_login_passes(start_broker, kafka_producer):
    producer = kafka_producer(start_broker().address("kafka"), sasl("anyone"))
    assert only(send(producer, "orders", [b"a"])).offset() == 0


def test_librdkafka_and_kafka_python_log_in(broker, kafka_producer, kafka_consumer):
    address = broker.address("kafka")
    send(kafka_producer(address, sasl("app")), "orders", [b"a"])
    login = {"sasl_plain_username": "app", "sasl_plain_password": "app-secret"}
    login |= {"security_protocol": "SASL_PLAINTEXT", "sasl_mechanism": "PLAIN"}
    with closing(KafkaProducer(bootstrap_servers=bootstrap(address), **login)) as producer:
        producer.send("orders", b"b").get(PATIENCE_SECONDS)
    consumer = kafka_consumer(address, settings=sasl("app") | FROM_START | QUICK)
    consumer.subscribe(["orders"])
    assert payloads(take(consumer, 2)) == [b"a", b"b"]


def test_librdkafka_reports_a_wrong_password(broker, kafka_producer):
    errors = []
    settings = sasl("app", "wrong") | {"error_cb": errors.append}
    producer = kafka_producer(broker.address("kafka"), settings)
    wait_until(lambda: producer.poll(0) and errors, "an error")
    assert errors[0].code() == KafkaError._AUTHENTICATION
