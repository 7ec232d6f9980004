"""Opening, keeping and closing an AMQP 0-9-1 connection."""

import select

import pika
import pytest
from pika.spec import Basic, Connection

from amqp_raw import HEARTBEAT, PROTOCOL_HEADER, method, sized, start_ok


def amqplain(user, password):
    return b"\x05LOGINS" + sized(user) + b"\x08PASSWORDS" + sized(password)


def test_the_greeting_offers_what_rabbitmq_clients_look_for(connect_raw_amqp):
    client = connect_raw_amqp()
    start = client.greet()
    tune = client.call(0, start_ok(), Connection.Tune)

    assert (start.version_major, start.version_minor, start.locales) == (0, 9, b"en_US")
    assert {b"PLAIN", b"AMQPLAIN"} <= set(start.mechanisms.split())
    assert start.server_properties.keys() >= {"cluster_name", "platform", "product", "version"}
    assert start.server_properties["product"] == "RabbitMQ"
    assert "koine_version" in start.server_properties
    assert {name for name, on in start.server_properties["capabilities"].items() if on} >= {
        "authentication_failure_close",
        "basic.nack",
        "connection.blocked",
        "consumer_cancel_notify",
        "consumer_priorities",
        "exchange_exchange_bindings",
        "per_consumer_qos",
        "publisher_confirms",
    }
    assert (tune.channel_max, tune.frame_max, tune.heartbeat) == (2047, 131072, 60)


class TestLogin:
    @pytest.fixture
    def broker(self, start_broker):
        return start_broker("--user", "alice:secret")

    def test_pika_logs_in_and_may_sign_its_messages(self, connect_pika):
        channel = connect_pika(credentials=pika.PlainCredentials("alice", "secret")).channel()
        channel.queue_declare("orders")
        channel.basic_publish("", "orders", b"", pika.BasicProperties(user_id="alice"))
        assert channel.basic_get("orders")[1].user_id == "alice"

    @pytest.mark.parametrize(
        ("mechanism", "response"),
        [
            ("PLAIN", b"\0alice\0secret"),
            ("PLAIN", b"alice\0alice\0secret"),
            ("AMQPLAIN", amqplain(b"alice", b"secret")),
        ],
    )
    def test_the_right_password_passes(self, connect_raw_amqp, mechanism, response):
        client = connect_raw_amqp().open(mechanism=mechanism, response=response)
        client.call(1, Basic.Qos(), Basic.QosOk)

    @pytest.mark.parametrize(
        ("mechanism", "response"),
        [
            ("PLAIN", b"\0alice\0wrong"),
            ("PLAIN", b"\0bob\0secret"),
            ("AMQPLAIN", amqplain(b"alice", b"")),
        ],
    )
    def test_a_wrong_login_is_refused(self, connect_raw_amqp, mechanism, response):
        client = connect_raw_amqp()
        client.greet()
        close = client.call(0, start_ok(mechanism, response), Connection.Close)
        assert (close.reply_code, close.reply_text) == (
            403,
            f"ACCESS_REFUSED - Login was refused using authentication mechanism {mechanism}. "
            "For details see the broker logfile.",
        )

    def test_a_refused_client_cannot_carry_on_with_the_handshake(self, connect_raw_amqp):
        client = connect_raw_amqp()
        client.greet()
        client.call(0, start_ok(response=b"\0alice\0wrong"), Connection.Close)
        client.send(method(0, start_ok(response=b"\0alice\0secret")))
        client.send(method(0, Connection.TuneOk()) + method(0, Connection.Open()))
        client.send(method(0, Connection.CloseOk()))
        assert client.read_to_end() == b""


@pytest.mark.parametrize(
    ("mechanism", "response", "code"),
    [("GSSAPI", b"", 503), ("PLAIN", b"guest", 502), ("AMQPLAIN", b"\x05LOG", 502)],
)
def test_a_login_that_cannot_be_read_is_refused(connect_raw_amqp, mechanism, response, code):
    client = connect_raw_amqp()
    client.greet()
    assert client.call(0, start_ok(mechanism, response), Connection.Close).reply_code == code


def test_an_unknown_virtual_host_is_refused(connect_pika):
    with pytest.raises(pika.exceptions.AMQPError, match=r"530.*NOT_ALLOWED - vhost nope not found"):
        connect_pika(virtual_host="nope")


@pytest.mark.parametrize(("channel_max", "frame_max"), [(1, 4095), (1, 131073), (2048, 4096)])
def test_tuning_beyond_the_offer_is_refused(connect_raw_amqp, channel_max, frame_max):
    client = connect_raw_amqp()
    client.greet()
    client.call(0, start_ok(), Connection.Tune)
    close = client.call(0, Connection.TuneOk(channel_max, frame_max), Connection.Close)
    assert close.reply_code == 530


@pytest.mark.parametrize("greeting", [b"GET / HTTP/1.1\r\n\r\n", b"AMQP\0\0\x09\x02", b"\n"])
def test_another_protocol_is_told_which_one_is_spoken(connect_raw_amqp, greeting):
    client = connect_raw_amqp()
    client.send(greeting)
    assert client.read_to_end() == PROTOCOL_HEADER


def test_heartbeats_both_ways_keep_an_idle_connection_open(connect_raw_amqp):
    client = connect_raw_amqp().open(heartbeat=1)
    # They come every half second, so these outlast the two seconds of silence that are allowed.
    for _ in range(5):
        assert client.read_frame() == HEARTBEAT
        client.send(HEARTBEAT)
    client.call(1, Basic.Qos(), Basic.QosOk)


def test_a_new_secret_is_answered(connect_raw_amqp):
    client = connect_raw_amqp().open()
    client.call(0, Connection.UpdateSecret("token", "renewed"), Connection.UpdateSecretOk)
    client.call(1, Basic.Qos(), Basic.QosOk)


def test_a_close_is_answered_and_the_socket_ends_only_later(connect_raw_amqp):
    client = connect_raw_amqp().open()
    client.call(0, Connection.Close(200, "bye", 0, 0), Connection.CloseOk)
    assert select.select([client.socket], [], [], 0.1)[0] == []
    assert client.read_to_end() == b""


def test_a_stopping_broker_says_so(broker, connect_raw_amqp):
    client = connect_raw_amqp().open()
    broker.stop()
    close = client.expect(Connection.Close)
    assert (close.reply_code, close.reply_text) == (
        320,
        "CONNECTION_FORCED - broker forced connection closure with reason 'shutdown'",
    )
