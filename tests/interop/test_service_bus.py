"""The Service Bus dialect, with Microsoft's SDKs for Python and JavaScript."""

import base64
import hmac
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from urllib.parse import quote_plus

import pytest
from azure.servicebus import (
    NEXT_AVAILABLE_SESSION,
    ServiceBusMessage,
    ServiceBusMessageState,
    ServiceBusReceiveMode,
    ServiceBusSubQueue,
    exceptions,
)

from amqp10_proton import Peer, RefusedError
from broker import PATIENCE_SECONDS, BrokerExitedError, wait_until
from data_tools import tool
from door_clients import client_of
from node_scenarios import run_node, scenarios_of
from service_bus_config import (
    KEY,
    KEY_NAME,
    connection_string,
    emulator_config,
    entity,
    rule,
    start_with_config,
)

DEAD_LETTERS = {"sub_queue": ServiceBusSubQueue.DEAD_LETTER}


@pytest.fixture
def broker(start_broker, tmp_path):
    return start_with_config(start_broker, tmp_path, "--user", f"{KEY_NAME}:{KEY}")


@pytest.fixture
def client(broker):
    with client_of(broker) as connected:
        yield connected


def send(client, queue, *bodies, **fields):
    with client.get_queue_sender(queue) as sender:
        sender.send_messages([ServiceBusMessage(body, **fields) for body in bodies])


def take(receiver):
    [message] = receiver.receive_messages(1, PATIENCE_SECONDS)
    return message


def peeked(receiver):
    return [str(message) for message in receiver.peek_messages(100, sequence_number=1)]


@pytest.mark.parametrize("scenario", scenarios_of("service_bus_scenarios.js"))
def test_with_javascript(broker, scenario):
    run_node("service_bus_scenarios.js", scenario, connection_string(broker))


def test_a_message_keeps_its_properties_and_is_completed(client):
    fields = {
        "message_id": "m",
        "correlation_id": "c",
        "subject": "s",
        "content_type": "text/x",
        "reply_to": "r",
        "to": "t",
    }
    sent = ServiceBusMessage(
        "x" * 300_000, application_properties={"n": 1}, time_to_live=timedelta(hours=1), **fields
    )
    client.get_queue_sender("q").send_messages(sent)
    message = take(receiver := client.get_queue_receiver("q"))
    assert {name: getattr(message, name) for name in fields} == fields
    assert (str(message), message.application_properties) == (str(sent), {b"n": 1})
    assert (message.sequence_number, message.delivery_count) == (1, 0)
    assert message.expires_at_utc == message.enqueued_time_utc + timedelta(hours=1)
    assert (
        timedelta(seconds=30) < message.locked_until_utc - datetime.now(UTC) <= timedelta(minutes=1)
    )
    receiver.complete_message(message)
    assert peeked(receiver) == []


def test_a_batch_is_as_many_messages(client):
    sender = client.get_queue_sender("q")
    batch = sender.create_message_batch()
    for number in range(300):
        batch.add_message(ServiceBusMessage(str(number), subject=f"s{number}"))
    sender.send_messages(batch)
    receiver = client.get_queue_receiver(
        "q", receive_mode=ServiceBusReceiveMode.RECEIVE_AND_DELETE, prefetch_count=50
    )
    taken = [take(receiver) for _ in range(300)]
    assert [(str(it), it.subject) for it in taken] == [(str(at), f"s{at}") for at in range(300)]
    assert peeked(receiver) == []


def test_names_match_in_any_case(client):
    send(client, "Orders", "a")
    assert peeked(client.get_queue_receiver("ORDERS")) == ["a"]
    client.get_topic_sender("EVENTS").send_messages(ServiceBusMessage("b"))
    assert peeked(client.get_subscription_receiver("Events", "ALL")) == ["b"]


def test_abandoning_counts_until_the_message_is_a_dead_letter(client):
    send(client, "q", "poison")
    receiver = client.get_queue_receiver("q")
    for count in range(10):
        message = take(receiver)
        assert message.delivery_count == count
        receiver.abandon_message(message)
    dead = take(client.get_queue_receiver("q", **DEAD_LETTERS))
    assert (str(dead), dead.dead_letter_reason) == ("poison", "MaxDeliveryCountExceeded")


def test_a_dead_letter_has_its_reason_and_can_die_no_more(client):
    send(client, "q", "bad", application_properties={"kept": 1})
    receiver = client.get_queue_receiver("q")
    receiver.dead_letter_message(take(receiver), "Invalid", "no amount")
    dead = take(dead_letters := client.get_queue_receiver("q", **DEAD_LETTERS))
    assert (dead.dead_letter_reason, dead.dead_letter_error_description) == ("Invalid", "no amount")
    assert dead.application_properties[b"kept"] == 1
    dead_letters.abandon_message(dead)
    dead_letters.complete_message(take(dead_letters))
    assert peeked(dead_letters) == []


def test_a_lock_expires_unless_it_is_renewed(client):
    send(client, "brief", "slow")
    first, second = (client.get_queue_receiver("brief") for _ in range(2))
    message = take(first)
    was_until = message.locked_until_utc
    wait_until(lambda: first.renew_message_lock(message) > was_until + timedelta(seconds=1.2))
    assert take(second).delivery_count == 1
    assert datetime.now(UTC) >= message.locked_until_utc
    # Past the SDK's own check of the time.
    message._expiry = datetime.now(UTC) + timedelta(hours=1)
    with pytest.raises(exceptions.MessageLockLostError):
        first.renew_message_lock(message)
    assert take(client.get_queue_receiver("brief", **DEAD_LETTERS)).dead_letter_reason


def test_a_lock_outlasts_its_receiver(client):
    send(client, "q", "held", "free")
    with client.get_queue_receiver("q") as first:
        take(first)
    assert str(take(client.get_queue_receiver("q"))) == "free"


def test_scheduled_messages_can_be_seen_and_cancelled(client):
    sender, receiver = client.get_queue_sender("q"), client.get_queue_receiver("q")
    later = datetime.now(UTC) + timedelta(hours=1)
    numbers = sender.schedule_messages([ServiceBusMessage("a"), ServiceBusMessage("b")], later)
    sender.cancel_scheduled_messages(numbers[0])
    [waiting] = receiver.peek_messages(5)
    assert (str(waiting), waiting.sequence_number) == ("b", numbers[1])
    assert waiting.state == ServiceBusMessageState.SCHEDULED
    with pytest.raises(exceptions.MessageNotFoundError):
        sender.cancel_scheduled_messages(numbers[0])
    soon = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=2)
    sender.send_messages(ServiceBusMessage("soon", scheduled_enqueue_time_utc=soon))
    assert str(take(receiver)) == "soon"
    assert datetime.now(UTC) >= soon


def test_peeking_pages_through_a_backlog_and_takes_nothing(client):
    send(client, "q", *map(str, range(600)))
    receiver = client.get_queue_receiver("q")
    locked = take(receiver)
    pages = [receiver.peek_messages(1000, sequence_number=start) for start in (1, 251, 501, 601)]
    assert [str(it) for page in pages for it in page] == list(map(str, range(600)))
    receiver.complete_message(locked)


@pytest.mark.parametrize("how", ["kill", "restart", "export"])
def test_deferred_messages_and_session_state_are_durable(broker, client, how):
    send(client, "q", "later", "next")
    receiver = client.get_queue_receiver("q")
    receiver.defer_message(message := take(receiver))
    client.get_queue_receiver("sessions", session_id="s").session.set_state(b"\0state")
    client.close()
    broker.kill() if how == "kill" else broker.stop()
    if how == "export":
        lines = tool(broker, "export").stdout
        broker.data_dir = broker.directory / "imported"
        assert tool(broker, "import", "-", stdin=lines).returncode == 0
    broker.start()
    with client_of(broker) as again:
        receiver = again.get_queue_receiver("q")
        assert str(take(receiver)) == "next"
        assert (
            receiver.peek_messages(1, sequence_number=1)[0].state == ServiceBusMessageState.DEFERRED
        )
        [deferred] = receiver.receive_deferred_messages(message.sequence_number)
        receiver.complete_message(deferred)
        assert (str(deferred), peeked(receiver)) == ("later", ["next"])
        assert (
            again.get_queue_receiver("sessions", session_id="s").session.get_state() == b"\0state"
        )


def test_asking_for_a_message_that_is_not_deferred_loses_no_other(client):
    send(client, "q", "deferred", "active")
    receiver = client.get_queue_receiver("q")
    receiver.defer_message(take(receiver))
    deleting = client.get_queue_receiver("q", receive_mode=ServiceBusReceiveMode.RECEIVE_AND_DELETE)
    with pytest.raises(exceptions.MessageNotFoundError):
        deleting.receive_deferred_messages([1, 2])
    receiver.abandon_message(*receiver.receive_deferred_messages(1))
    assert [str(it) for it in deleting.receive_deferred_messages(1)] == ["deferred"]
    assert peeked(receiver) == ["active"]


def test_a_session_is_for_one_receiver_at_a_time(client):
    for session in "abab":
        send(client, "sessions", session, session_id=session)
    with client.get_queue_receiver("sessions", session_id="a") as named:
        with pytest.raises(exceptions.SessionCannotBeLockedError):
            client.get_queue_receiver("sessions", session_id="a").__enter__()
        with client.get_queue_receiver("sessions", session_id=NEXT_AVAILABLE_SESSION) as free:
            assert (free.session.session_id, peeked(free)) == ("b", ["b", "b"])
        named.complete_message(take(named))
        assert named.session.get_state() is None
        assert named.session.renew_lock() > datetime.now(UTC)
        take(named)
    with client.get_queue_receiver("sessions", session_id="a") as again:
        assert take(again).delivery_count == 0


def test_waiting_for_any_session_times_out(client):
    with pytest.raises(exceptions.OperationTimeoutError):
        client.get_queue_receiver(
            "sessions", session_id=NEXT_AVAILABLE_SESSION, max_wait_time=1
        ).__enter__()


def test_an_expired_session_goes_to_whoever_waits(client):
    send(client, "brief-sessions", "job", session_id="s")
    take(client.get_queue_receiver("brief-sessions", session_id="s"))
    waiting = client.get_queue_receiver("brief-sessions", session_id=NEXT_AVAILABLE_SESSION)
    assert take(waiting).delivery_count == 1


def test_sessions_are_required_or_refused_as_configured(client):
    with pytest.raises(exceptions.ServiceBusError, match="requires a SessionId"):
        send(client, "sessions", "lost")
    with pytest.raises(exceptions.ServiceBusError, match="requires sessions"):
        take(client.get_queue_receiver("sessions"))
    with pytest.raises(exceptions.ServiceBusError, match="has no sessions"):
        take(client.get_queue_receiver("brief", session_id="s"))


def test_duplicates_are_dropped_where_that_is_configured(broker, client):
    for queue in ("unique", "q"):
        send(client, queue, "first", "second", message_id="same")
    client.close()
    broker.restart()
    with client_of(broker) as again:
        send(again, "unique", "third", message_id="same")
        assert [peeked(again.get_queue_receiver(it)) for it in ("unique", "q")] == [
            ["first"],
            ["first", "second"],
        ]


def test_an_expired_message_becomes_a_dead_letter(client):
    send(client, "expiring", "stale")
    assert (
        take(client.get_queue_receiver("expiring", **DEAD_LETTERS)).dead_letter_reason
        == "TTLExpiredException"
    )


def test_each_subscription_gets_what_its_rules_take(client):
    sender = client.get_topic_sender("events")
    for body, size, colour in [("small red", 1, "red"), ("large blue", 9, "blue")]:
        properties = {"size": size, "colour": colour}
        sender.send_messages(
            ServiceBusMessage(body, subject="order", application_properties=properties)
        )
    receivers = {
        it: client.get_subscription_receiver("events", it) for it in ("all", "large", "red")
    }
    receivers["red"].dead_letter_message(take(receivers["red"]))
    assert [peeked(it) for it in receivers.values()] == [
        ["small red", "large blue"],
        ["large blue"],
        [],
    ]
    assert (
        str(take(client.get_subscription_receiver("events", "red", **DEAD_LETTERS))) == "small red"
    )
    with pytest.raises(exceptions.ServiceBusError, match="is a topic"):
        take(client.get_queue_receiver("events"))


def test_a_jms_subscription_of_the_same_name_harms_none(broker, client):
    client.get_topic_sender("events").send_messages(ServiceBusMessage("kept"))
    terms = {"capabilities": ["topic", "shared", "global"], "durable": True}
    with closing(Peer(broker.address("amqp"), user=KEY_NAME, password=KEY)) as peer:
        peer.receiver("other", "all|1", **terms).close()
        peer.receiver("events", "red|1", **terms).close()
    client.get_topic_sender("events").send_messages(ServiceBusMessage("not red"))
    receivers = [client.get_subscription_receiver("events", it) for it in ("all", "red")]
    assert list(map(peeked, receivers)) == [["kept", "not red"], []]


def test_costly_rules_are_all_tried(start_broker, tmp_path):
    rules = [rule("r", SqlFilter={"SqlExpression": "p LIKE '%needle%'"})]
    topic = entity("t") | {"Subscriptions": [entity(f"s{at}", rules) for at in range(250)]}
    broker = start_with_config(start_broker, tmp_path, config=emulator_config(topics=[topic]))
    with client_of(broker) as client:
        message = ServiceBusMessage("unwanted", application_properties={"p": "x" * 60_000})
        client.get_topic_sender("t").send_messages(message)
        assert peeked(client.get_subscription_receiver("t", "s249")) == []


def test_only_the_holder_of_a_session_gets_its_deferred_messages(broker, client):
    send(client, "sessions", "deferred", session_id="s")
    holder = client.get_queue_receiver("sessions", session_id="s")
    holder.defer_message(take(holder))
    with closing(Peer(broker.address("amqp"), user=KEY_NAME, password=KEY)) as peer:
        replies = peer.receiver("sessions/$management")
        operation = {"operation": "com.microsoft:receive-by-sequence-number"}
        request = {"sequence-numbers": [1], "session-id": "s"}
        peer.sender("sessions/$management").send(request, properties=operation)
        assert replies.take().properties["statusCode"] == 410
    holder.complete_message(*holder.receive_deferred_messages(1))


def test_a_wrong_key_is_refused(broker):
    with (
        client_of(broker, "wrong") as client,
        pytest.raises(exceptions.ServiceBusAuthenticationError),
    ):
        send(client, "q", "never")


def put_token(peer, path, expiry, key=KEY):
    resource = quote_plus(f"sb://localhost/{path}")
    signature = base64.b64encode(
        hmac.digest(key.encode(), f"{resource}\n{expiry}".encode(), "sha256")
    )
    replies = peer.receiver("$cbs")
    token = f"SharedAccessSignature sr={resource}&sig={quote_plus(signature)}&se={expiry}"
    token += f"&skn={KEY_NAME}"
    peer.sender("$cbs").send(token, properties={"operation": "put-token"})
    return replies.take().properties["status-code"]


def test_a_token_covers_its_own_entity_until_it_expires(broker):
    with closing(Peer(broker.address("amqp"))) as peer:
        assert put_token(peer, "q", int(time.time()) - 1) == 401
        assert put_token(peer, "q", int(time.time()) + 3) == 202
        receiver = peer.receiver("q/$DeadLetterQueue")
        with pytest.raises(RefusedError, match="no valid token covers"):
            peer.receiver("q2")
        with pytest.raises(RefusedError, match="no valid token covers"):
            receiver.take()
        assert put_token(peer, "", int(time.time()) + 60) == 202
        peer.sender("q2").send("now covered")


def test_what_the_configuration_asks_for_in_vain_is_listed(start_broker, tmp_path):
    acting = rule("r", SqlFilter={"SqlExpression": "1=1"}, Action={"SqlExpression": "SET a = 1"})
    config = emulator_config(
        [entity("q", ForwardTo="other", Unheard=1), entity("quiet", ForwardTo="")],
        [entity("t") | {"Subscriptions": [entity("s", [acting])]}],
    )
    commented = "\ufeff// As in the emulator's own sample.\r\n" + config
    log = start_with_config(start_broker, tmp_path, config=commented).log
    assert [word in log for word in ("ForwardTo", "Unheard", "action of rule 'r'", "quiet")] == [
        True,
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("subscription", "complaint"),
    [
        (
            entity("s", LockDuration="1 minute"),
            "Subscriptions[0].Properties.LockDuration must be a duration",
        ),
        (entity("s", MaxDeliveryCount=0), "MaxDeliveryCount must be 1 or more"),
        (
            entity("s", [rule("r", SqlFilter={"SqlExpression": "sys.Nope = 1"})]),
            "unknown system property",
        ),
        (entity("s", [rule("r", CorrelationFilter={"Lable": "x"})]), "Lable is not a field"),
    ],
)
def test_a_bad_configuration_names_its_place(start_broker, tmp_path, subscription, complaint):
    config = emulator_config(topics=[entity("t") | {"Subscriptions": [subscription]}])
    with pytest.raises(BrokerExitedError) as failure:
        start_with_config(start_broker, tmp_path, config=config)
    assert complaint in failure.value.log
