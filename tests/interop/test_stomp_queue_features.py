"""Expiry, delay, priority, limits, dead letters and streams, as a STOMP client asks for them."""

import time

import pytest

from amqp_pika import get, has_queue, ready_count, wait_for_ready
from logins import StompError, stomp_login
from operator_api import Api

DEAD_LETTERS = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"}
FULL_AT_ONE = {"x-max-length": 1, "x-overflow": "reject-publish"}
STREAM = {"x-queue-type": "stream"}
DELAY_MS = 300
HOUR_MS = 3_600_000


def now_ms():
    return int(time.time() * 1000)


@pytest.mark.parametrize("header", ["expiration", "expires", "x-message-ttl"])
def test_an_expired_message_is_dead_lettered_without_its_expiry(stomp_client, header):
    client = stomp_client()
    client.subscribe("dead")
    value = now_ms() + 20 if header == "expires" else 20
    forged = {"x-first-death-queue": "forged", "colour": "red"}

    client.send("q", b"late", headers={**DEAD_LETTERS, **forged, header: value})

    message = client.take()
    assert (message.body, message["colour"]) == (b"late", "red")
    assert (message["x-first-death-queue"], message["x-first-death-reason"]) == ("q", "expired")
    assert message.values("expiration") + message.values("expires") == []


def test_a_message_that_expires_later_or_never_is_delivered(stomp_client):
    client = stomp_client()
    client.send("q", b"never", headers={"expires": 0})
    client.send("q", b"later", headers={"expires": now_ms() + HOUR_MS})
    assert client.drain("q") == [b"never", b"later"]


def test_a_rejected_message_is_dead_lettered(stomp_client, channel):
    channel.queue_declare("dead")
    client = stomp_client()
    client.subscribe("q", {"ack": "client", **DEAD_LETTERS})
    client.send("q", b"bad")

    client.ask("NACK", {"id": client.take()["ack"], "requeue": "false"})

    wait_for_ready(channel, "dead", 1)
    assert get(channel, "dead").properties.headers["x-death"][0]["reason"] == "rejected"


def test_higher_priorities_leave_first(broker):
    with stomp_login(broker) as session:
        for priority in ("1", "9", "5"):
            session.send("q", priority, priority=priority, **{"x-max-priority": "9"})
        first = session.receive_from("q")
        assert [first, session.next_frame().body, session.next_frame().body] == [b"9", b"5", b"1"]


@pytest.mark.parametrize("in_transaction", [False, True])
@pytest.mark.parametrize("header", ["AMQ_SCHEDULED_DELAY", "AMQ_SCHEDULED_TIME"])
def test_a_scheduled_message_makes_its_queue_and_is_not_early(stomp_client, header, in_transaction):
    client = stomp_client()
    transaction = {"transaction": "t"} if in_transaction else {}
    due = now_ms() + DELAY_MS
    value = DELAY_MS if header == "AMQ_SCHEDULED_DELAY" else due
    client.ask("BEGIN", {"transaction": "t"})
    client.send("q", b"scheduled", headers={header: value, **transaction})
    client.ask("COMMIT", {"transaction": "t"})

    client.subscribe("/amq/queue/q")

    assert client.take().body == b"scheduled"
    assert now_ms() >= due


def test_a_moment_that_passes_inside_a_transaction_delays_nothing(stomp_client):
    client = stomp_client()
    client.subscribe("clock")
    moment = {"AMQ_SCHEDULED_TIME": now_ms() + DELAY_MS}
    client.ask("BEGIN", {"transaction": "t"})
    client.send("q", b"due", headers={**moment, "transaction": "t"})
    client.send("clock", b"", headers=moment)
    client.take()

    client.ask("COMMIT", {"transaction": "t"})

    assert client.drain("q") == [b"due"]


def test_a_delayed_exchange_obeys_x_delay(stomp_client, channel):
    channel.exchange_declare("later", "x-delayed-message", arguments={"x-delayed-type": "fanout"})
    client = stomp_client()
    client.subscribe("/exchange/later")
    due = now_ms() + DELAY_MS

    client.send("/exchange/later", b"delayed", headers={"x-delay": DELAY_MS})

    assert client.take().body == b"delayed"
    assert now_ms() >= due


@pytest.mark.parametrize(
    "arguments",
    [
        {"x-message-ttl": HOUR_MS, "x-expires": HOUR_MS, "x-max-priority": 3, **DEAD_LETTERS},
        {"x-max-length-bytes": 99, "x-single-active-consumer": True, **FULL_AT_ONE},
        {"x-queue-type": "quorum", "x-delivery-limit": 3},
        {**STREAM, "x-max-age": "7D"},
    ],
)
def test_amqp_declares_the_same_queue_with_the_same_arguments(stomp_client, channel, arguments):
    stomp_client().send("/queue/q", b"one", headers=arguments)
    assert channel.queue_declare("q", durable=True, arguments=arguments).method.message_count == 1
    stomp_client().subscribe("/queue/q", arguments)


@pytest.mark.parametrize("command", ["SEND", "SUBSCRIBE"])
@pytest.mark.parametrize(
    "header", [{"x-max-length": 2}, {"x-message-ttl": 5}, {"x-queue-type": "quorum"}]
)
def test_arguments_must_agree_with_the_queue(stomp_client, channel, command, header):
    channel.queue_declare("q", durable=True, arguments={"x-max-length": 1})
    reason = stomp_client().refusal(command, {"destination": "q", "id": "s", **header})
    assert f"inequivalent arg '{next(iter(header))}'" in reason
    assert ready_count(channel, "q") == 0


@pytest.mark.parametrize(
    ("command", "headers", "reason"),
    [
        ("SEND", {"x-message-ttl": "soon"}, "must be an integer"),
        ("SEND", {"x-max-length": -1}, "invalid arg 'x-max-length'"),
        ("SEND", {"x-queue-type": "quorum", "durable": "false"}, "non-durable"),
        ("SEND", {"x-max-length": 1, "destination-type": "MULTICAST"}, "no queue arguments"),
        ("SEND", {"expiration": -1}, "'expiration'"),
        ("SEND", {"priority": 256}, "'priority'"),
        ("SEND", {"AMQ_SCHEDULED_DELAY": "1s"}, "'AMQ_SCHEDULED_DELAY'"),
        ("SUBSCRIBE", {"x-stream-offset": "first"}, "needs a stream"),
        ("SUBSCRIBE", {**STREAM, "x-stream-offset": "offset=-1"}, "'x-stream-offset'"),
    ],
)
def test_a_wrong_header_makes_no_queue(stomp_client, channel, command, headers, reason):
    assert reason in stomp_client().refusal(command, {"destination": "q", "id": "s", **headers})
    assert not has_queue(channel.connection, "q")


def test_a_topic_subscription_gives_its_queue_the_arguments(stomp_client):
    client = stomp_client()
    lasting = {"durable": "true", "auto-delete": "false", "x-queue-name": "q", "x-max-length": 2}
    client.subscribe("/topic/news", lasting)
    client.ask("UNSUBSCRIBE", {"id": "s"})
    client.send("/topic/news", b"1", b"2", b"3")

    client.subscribe("/topic/news", lasting)

    assert [client.take().body, client.take().body] == [b"2", b"3"]


def test_a_full_queue_is_an_error_only_to_a_sender_that_asks(broker, stomp_client, channel):
    client = stomp_client()
    client.send("q", b"kept", headers=FULL_AT_ONE)
    client.write("SEND", {"destination": "q"}, b"dropped")
    client.ask("BEGIN", {"transaction": "t"})
    client.send("q", b"refused", headers={"transaction": "t"})

    assert "full queue" in client.refusal("COMMIT", {"transaction": "t"})
    with stomp_login(broker) as session, pytest.raises(StompError, match="full queue"):
        session.send("q", "refused")
    assert ready_count(channel, "q") == 1


def test_a_quorum_queue_counts_deliveries_up_to_its_limit(stomp_client):
    client = stomp_client()
    client.subscribe("dead", {"id": "dead"})
    limited = {"x-queue-type": "quorum", "x-delivery-limit": 1, **DEAD_LETTERS}
    client.subscribe("q", {"ack": "client", **limited})
    client.send("q", b"poison")

    for count in ([], ["1"]):
        message = client.take()
        assert message.values("x-delivery-count") == count
        client.ask("NACK", {"id": message["ack"]})

    assert client.take()["x-first-death-reason"] == "delivery_limit"


@pytest.mark.parametrize("ack", ["auto", "client"])
@pytest.mark.parametrize(
    ("start", "first"),
    [("first", 0), ("offset=1", 1), ("last", 2), ("next", 3), (None, 3), ("timestamp=1", 0)],
)
def test_a_stream_is_read_from_where_the_subscriber_says(stomp_client, start, first, ack):
    client = stomp_client()
    client.send("/queue/log", b"0", b"1", b"2", headers=STREAM)

    client.subscribe("/amq/queue/log", {"ack": ack} | ({"x-stream-offset": start} if start else {}))
    client.send("/queue/log", b"3")

    for offset in range(first, 4):
        message = client.take()
        assert (int(message.body), int(message["x-stream-offset"])) == (offset, offset)


def test_a_delayed_message_belongs_to_its_queue_while_it_waits(broker, stomp_client):
    stomp_client().send("q", b"later", headers={"AMQ_SCHEDULED_DELAY": HOUR_MS})
    api = Api(broker)
    assert api.queue("q")["delayed"] == 1
    assert api.purge("q", delayed=True) == 1


def test_a_delayed_message_outlives_a_queue_that_goes_by_itself(broker, stomp_client):
    api, client = Api(broker), stomp_client()
    client.subscribe("q", {"id": "first", "auto-delete": "true"})
    client.send("q", b"later", headers={"AMQ_SCHEDULED_DELAY": HOUR_MS})
    client.ask("UNSUBSCRIBE", {"id": "first"})
    assert not api.queues()
    assert api.get("/api/v1/overview")["delayed"] == 1
