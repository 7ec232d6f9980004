"""Which operation needs which right, at each door."""

import pika
import pytest

from logins import StompError, amqp_login, stomp_login

# A name says which rights `app` has on it: `cw-x` may be configured and written, but not read.
CONFIG = """
virtual_hosts = ["shop", "vault"]

[users.app]
password = "app"
permissions."/" = { configure = "^c", write = "^c?w", read = "^c?w?r" }

[users.sender]
password = "sender"
default_host = "shop"
permissions.shop = { configure = "^new-", write = '^amq\\.default$' }
"""
NAMES = ["c", "w", "r", "cw", "cr", "wr", "cwr"]
AE = "alternate-exchange"


@pytest.fixture
def broker(start_broker):
    broker = start_broker("--user", "admin:admin", config=CONFIG)
    with amqp_login(broker, "admin", "admin") as connection:
        channel = connection.channel()
        for name in NAMES:
            channel.queue_declare(f"{name}-q")
            channel.exchange_declare(f"{name}-x")
    return broker


def publish(channel, exchange):
    channel.confirm_delivery()
    channel.basic_publish(exchange, "", b"")


def publish_in_transaction(channel, exchange):
    channel.tx_select()
    channel.basic_publish(exchange, "", b"")
    channel.tx_commit()


OPERATIONS = {
    "declare queue": ("configure", "queue", lambda on, it: on.queue_declare(it)),
    "delete queue": ("configure", "queue", lambda on, it: on.queue_delete(it)),
    "declare exchange": ("configure", "exchange", lambda on, it: on.exchange_declare(it)),
    "delete exchange": ("configure", "exchange", lambda on, it: on.exchange_delete(it)),
    "name as alternate": (
        "write",
        "exchange",
        lambda on, it: on.exchange_declare("cr-new", arguments={AE: it}),
    ),
    "name for dead letters": (
        "write",
        "exchange",
        lambda on, it: on.queue_declare("cr-new", arguments={"x-dead-letter-exchange": it}),
    ),
    "publish": ("write", "exchange", publish),
    "publish in a transaction": ("write", "exchange", publish_in_transaction),
    "bind to queue": ("write", "queue", lambda on, it: on.queue_bind(it, "r-x")),
    "unbind from queue": ("write", "queue", lambda on, it: on.queue_unbind(it, "r-x")),
    "bind to exchange": ("write", "exchange", lambda on, it: on.exchange_bind(it, "r-x")),
    "unbind from exchange": ("write", "exchange", lambda on, it: on.exchange_unbind(it, "r-x")),
    "bind a queue to source": ("read", "exchange", lambda on, it: on.queue_bind("w-q", it)),
    "bind an exchange to source": ("read", "exchange", lambda on, it: on.exchange_bind("w-x", it)),
    "get": ("read", "queue", lambda on, it: on.basic_get(it)),
    "consume": ("read", "queue", lambda on, it: on.basic_consume(it, print)),
    "purge": ("read", "queue", lambda on, it: on.queue_purge(it)),
}


@pytest.mark.parametrize(("right", "kind", "operation"), OPERATIONS.values(), ids=OPERATIONS.keys())
def test_an_operation_needs_its_right_and_no_other(broker, right, kind, operation):
    suffix = "-q" if kind == "queue" else "-x"
    all_the_others = "cwr".replace(right[0], "") + suffix
    with amqp_login(broker, "app", "app") as connection:
        operation(connection.channel(), right[0] + suffix)
        with pytest.raises(pika.exceptions.ChannelClosedByBroker) as refusal:
            operation(connection.channel(), all_the_others)
    assert refusal.value.reply_code == 403
    assert refusal.value.reply_text == (
        f"ACCESS_REFUSED - {right} access to {kind} '{all_the_others}' in vhost '/' "
        "refused for user 'app'"
    )


def test_the_default_exchange_is_called_amq_default(broker):
    with amqp_login(broker, "sender", "sender", "shop") as connection:
        publish(connection.channel(), "")
    with (
        amqp_login(broker, "app", "app") as connection,
        pytest.raises(pika.exceptions.ChannelClosedByBroker, match=r"exchange 'amq\.default'"),
    ):
        publish(connection.channel(), "")


def test_a_passive_declare_needs_no_right(broker):
    with amqp_login(broker, "app", "app") as connection:
        assert connection.channel().queue_declare("w-q", passive=True).method.queue == "w-q"


def test_a_host_without_permissions_is_closed_to_the_user(broker):
    text = "NOT_ALLOWED - access to vhost 'vault' refused for user 'app'"
    with pytest.raises(pika.exceptions.ProbableAccessDeniedError, match=f"530.*{text}"):
        amqp_login(broker, "app", "app", "vault")
    with (
        pytest.raises(StompError, match="'vault' refused"),
        stomp_login(broker, "app", "app", "vault"),
    ):
        pass


def test_a_queue_is_made_on_use_in_the_default_host_only_with_the_right_to_configure(broker):
    with stomp_login(broker, "sender", "sender") as session:
        session.send("new-orders", b"hello")
        with pytest.raises(StompError, match="access refused"):
            session.send("other", b"hello")
    with amqp_login(broker, "admin", "admin", "shop") as connection:
        assert connection.channel().basic_get("new-orders")[2] == b"hello"
        with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="NOT_FOUND"):
            connection.channel().queue_declare("other", passive=True)


@pytest.mark.parametrize(
    ("command", "headers", "lacking"),
    [
        ("SEND", {"destination": "cwr-q"}, "write access to exchange 'amq.default'"),
        ("SEND", {"destination": "/exchange/cr-x/k"}, "write access to exchange 'cr-x'"),
        (
            "SEND",
            {"destination": "/exchange/cr-x/k", "transaction": "t"},
            "write access to exchange 'cr-x'",
        ),
        ("SUBSCRIBE", {"destination": "cw-q"}, "read access to queue 'cw-q'"),
        ("SUBSCRIBE", {"destination": "wr-new"}, "configure access to queue 'wr-new'"),
        (
            "SUBSCRIBE",
            {"destination": "/exchange/r-x/k"},
            "configure access to queue 'stomp-subscription-",
        ),
        (
            "SUBSCRIBE",
            {"destination": "cw-topic", "subscription-type": "MULTICAST"},
            "read access to queue 'cw-topic'",
        ),
        (
            "UNSUBSCRIBE",
            {"destination": "cw-q", "durable-subscription-name": "d"},
            "read access to queue 'cw-q'",
        ),
    ],
)
def test_stomp_meets_the_same_checks(broker, stomp_socket, command, headers, lacking):
    client = stomp_socket(broker)
    client.connect({"login": "app", "passcode": "app", "client-id": "c"})
    client.ask("BEGIN", {"transaction": "t"})
    assert "access refused" in client.refusal(command, {"id": "s", **headers})
    assert lacking in broker.log
