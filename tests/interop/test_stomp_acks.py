"""STOMP acknowledgements, credit and transactions."""

import pytest

TX = {"transaction": "t"}


def take_three(client, mode):
    client.send("q", b"1", b"2", b"3")
    client.subscribe("q", {"ack": mode})
    return [client.take()["ack"] for _ in range(3)]


@pytest.mark.parametrize(
    ("mode", "left"), [("client", [b"3"]), ("client-individual", [b"1", b"3"])]
)
def test_what_is_not_acknowledged_goes_back(stomp_client, mode, left):
    client = stomp_client()
    client.ask("ACK", {"id": take_three(client, mode)[1]})
    client.ask("DISCONNECT")
    assert stomp_client().drain("q") == left


def test_a_cumulative_ack_covers_only_its_subscription(stomp_client):
    client = stomp_client()
    client.send("other", b"held")
    client.subscribe("other", {"id": "other", "ack": "client"})
    client.take()
    client.ask("ACK", {"id": take_three(client, "client")[2]})
    client.ask("DISCONNECT")
    assert stomp_client().drain("other") == [b"held"]


def test_an_ack_may_repeat_the_headers_of_its_message(stomp_client):
    client = stomp_client()
    client.send("q", b"body", headers={"content-length": 4})
    client.subscribe("q", {"ack": "client"})
    client.ask("ACK", dict(line.split(":", 1) for line in client.take().lines))
    client.ask("UNSUBSCRIBE", {"id": "s"})
    assert client.drain("q") == []


def test_a_late_ack_settles_nothing(stomp_client):
    client = stomp_client()
    ids = take_three(client, "client")
    client.ask("ACK", {"id": ids[1]})
    client.ask("NACK", {"id": ids[0]})
    client.ask("UNSUBSCRIBE", {"id": "s"})
    client.ask("ACK", {"id": ids[2]})
    assert client.drain("q") == [b"3"]


def test_nack_requeues_unless_told_not_to(stomp_client):
    client = stomp_client()
    client.send("q", b"1")
    client.subscribe("q", {"ack": "client-individual"})
    first = client.take()
    client.ask("NACK", {"id": first["ack"]})
    again = client.take()
    assert (first["redelivered"], again["redelivered"], again.body) == ("false", "true", b"1")
    client.ask("NACK", {"id": again["ack"], "requeue": "false"})
    client.ask("UNSUBSCRIBE", {"id": "s"})
    assert client.drain("q") == []


@pytest.mark.parametrize(
    ("credit", "held"),
    [
        ({"prefetch-count": 2}, 2),
        ({"prefetch-count": 0}, 4),
        ({"activemq.prefetchSize": 1}, 1),
        ({"consumer-window-size": 25}, 3),
        ({"consumer-window-size": 0}, 1),
        ({"consumer-window-size": -1}, 4),
    ],
)
def test_credit_limits_what_a_subscription_holds(stomp_client, credit, held):
    client = stomp_client()
    bodies = [b"message %02d" % number for number in range(4)]
    client.send("q", *bodies)
    # Its priority means that the other consumer gets only what this one has no credit for.
    client.subscribe("q", {"ack": "client", "x-priority": 1, **credit})
    assert [client.take().body for _ in range(held)] == bodies[:held]
    other = stomp_client()
    other.subscribe("q")
    if held < len(bodies):
        assert other.take().body == bodies[held]
    else:
        other.send("q", b"more")
        assert client.take().body == b"more"


def test_sends_appear_at_commit_and_never_after_abort(stomp_client):
    client, other = stomp_client(), stomp_client()
    for name in ("committed", "aborted", "forgotten"):
        client.ask("BEGIN", {"transaction": name})
        client.send("q", name.encode(), headers={"transaction": name})
    assert other.drain("q") == []
    client.ask("ABORT", {"transaction": "aborted"})
    client.ask("COMMIT", {"transaction": "committed"})
    assert "already open" in client.refusal("BEGIN", {"transaction": "forgotten"})
    assert other.drain("q") == [b"committed"]


@pytest.mark.parametrize(("end", "left"), [("COMMIT", [b"3"]), ("ABORT", [b"1", b"2", b"3"])])
def test_acks_in_a_transaction_outlast_their_subscription(stomp_client, end, left):
    client = stomp_client()
    ids = take_three(client, "client")
    client.ask("BEGIN", TX)
    client.ask("ACK", {"id": ids[1], **TX})
    client.ask("UNSUBSCRIBE", {"id": "s"})
    client.ask(end, TX)
    assert client.drain("q") == left


def test_an_aborted_ack_can_be_given_again(stomp_client):
    client = stomp_client()
    ids = take_three(client, "client-individual")
    client.ask("BEGIN", TX)
    for message in ids:
        client.ask("ACK", {"id": message, **TX})
    client.ask("ABORT", TX)
    client.ask("ACK", {"id": ids[1]})
    client.ask("DISCONNECT")
    assert stomp_client().drain("q") == [b"1", b"3"]


def test_what_had_a_receipt_survives_a_kill(broker, stomp_client):
    client = stomp_client()
    ids = take_three(client, "client-individual")
    client.ask("BEGIN", TX)
    client.ask("ACK", {"id": ids[0], **TX})
    client.send("q", b"4", headers=TX)
    client.ask("COMMIT", TX)
    client.ask("ACK", {"id": ids[2]})
    broker.kill()
    broker.start()
    assert stomp_client().drain("q") == [b"2", b"4"]
