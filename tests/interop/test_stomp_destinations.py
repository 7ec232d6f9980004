"""RabbitMQ's and Artemis's kinds of STOMP destination."""

import pytest

MULTICAST = {"subscription-type": "MULTICAST"}


def test_three_forms_name_one_queue(stomp_client):
    client = stomp_client()
    client.send("orders", b"1")
    client.send("/queue/orders", b"2")
    client.send("/amq/queue/orders", b"3")
    assert client.drain("/queue/orders") == [b"1", b"2", b"3"]


@pytest.mark.parametrize("command", ["SEND", "SUBSCRIBE"])
@pytest.mark.parametrize(
    ("destination", "reason"),
    [
        ("/amq/queue/missing", "does not exist"),
        ("/exchange/missing/k", "does not exist"),
        ("/queue/amq.mine", "reserved"),
        ("amq.mine", "reserved"),
        ("/temp-queue/n", "reply-to"),
        ("/queues/q", "must be"),
        ("/queue/", "must be"),
        ("q" * 256, "255 bytes"),
        ("/topic/" + "k" * 256, "255 bytes"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_destination_is_refused(stomp_client, command, destination, reason):
    assert reason in stomp_client().refusal(command, {"destination": destination, "id": "s"})


def test_each_topic_subscriber_gets_what_matches_from_then_on(stomp_client):
    producer, narrow, wide = stomp_client(), stomp_client(), stomp_client()
    producer.send("/topic/eu.de", b"early")
    narrow.subscribe("/topic/eu.*")
    wide.subscribe("/exchange/amq.topic/#")
    producer.send("/topic/us.ny", b"us")
    producer.send("/exchange/amq.topic/eu.de", b"eu")
    message = narrow.take()
    assert (message.body, message["destination"]) == (b"eu", "/topic/eu.de")
    assert [wide.take().body, wide.take().body] == [b"us", b"eu"]


@pytest.mark.parametrize(
    ("destination", "durable"),
    [
        ("/topic/news", {"durable": "true", "auto-delete": "false"}),
        ("/topic/news", {"durable": "true", "auto-delete": "false", "x-queue-name": "mine"}),
        ("/topic/news", {"durable-subscription-name": "mine"}),
        ("news", {**MULTICAST, "durable-subscription-name": "mine"}),
    ],
)
@pytest.mark.parametrize("is_reading", [True, False])
def test_a_durable_subscription_lasts_until_it_is_ended(
    broker, stomp_client, destination, durable, is_reading
):
    client = stomp_client({"client-id": "app"})
    client.subscribe(destination, durable)
    client.ask("UNSUBSCRIBE", {"id": "s"})
    client.send(destination, b"while away")
    broker.kill()
    broker.start()

    client = stomp_client({"client-id": "app"})
    client.subscribe(destination, durable)
    assert client.take().body == b"while away"
    if is_reading:
        client.ask("UNSUBSCRIBE", {"id": "s", **durable})
    else:
        client.ask("UNSUBSCRIBE", {"id": "s"})
        client.ask("UNSUBSCRIBE", {"id": "s", "destination": destination, **durable})
    client.send(destination, b"after the end")
    client.subscribe(destination, durable)
    client.send(destination, b"anew")
    assert client.take().body == b"anew"


def test_a_multicast_address_copies_to_those_who_are_subscribed(stomp_client):
    producer, typed, untyped = stomp_client(), stomp_client(), stomp_client()
    producer.send("news", b"early", headers={"destination-type": "MULTICAST"})
    typed.subscribe("news", MULTICAST)
    untyped.subscribe("news")
    producer.send("news", b"now")
    assert typed.take().body == untyped.take().body == b"now"


def test_anycast_consumers_share(stomp_client):
    producer, first, second = stomp_client(), stomp_client(), stomp_client()
    first.subscribe("jobs", {"subscription-type": "ANYCAST"})
    second.subscribe("/queue/jobs")
    producer.send("jobs", b"1", b"2", headers={"destination-type": "ANYCAST"})
    assert {first.take().body, second.take().body} == {b"1", b"2"}


@pytest.mark.parametrize(
    ("command", "headers", "reason"),
    [
        ("SEND", {"destination": "news", "destination-type": "ANYCAST"}, "is MULTICAST"),
        ("SEND", {"destination": "jobs", "destination-type": "BROADCAST"}, "must be"),
        ("SUBSCRIBE", {"destination": "jobs", **MULTICAST}, "is ANYCAST"),
        ("SUBSCRIBE", {"destination": "/queue/news"}, "is MULTICAST"),
        ("SUBSCRIBE", {"destination": "news", "durable-subscription-name": "n"}, "client-id"),
        ("SUBSCRIBE", {"destination": "news", "durable": "true"}, "durable-subscription-name"),
    ],
)
def test_a_request_that_does_not_suit_its_address(stomp_client, command, headers, reason):
    client = stomp_client()
    client.send("news", b"", headers={"destination-type": "MULTICAST"})
    client.send("jobs", b"")
    assert reason in client.refusal(command, {**headers, "id": "s"})


def test_a_temp_queue_takes_replies_while_its_connection_lasts(stomp_client):
    requester, service = stomp_client(), stomp_client()
    service.subscribe("rpc")
    requester.send("rpc", b"1", b"2", headers={"reply-to": "/temp-queue/answers"})
    [reply_to] = {service.take()["reply-to"], service.take()["reply-to"]}
    service.send(reply_to, b"answer")
    reply = requester.take()
    assert (reply.body, reply["subscription"]) == (b"answer", "/temp-queue/answers")

    requester.ask("DISCONNECT")
    service.send(reply_to, b"too late, and no error")
    by_name = reply_to.replace("/reply-queue/", "/amq/queue/")
    assert "does not exist" in service.refusal("SEND", {"destination": by_name})


def test_a_1_0_subscription_needs_no_id_and_may_be_padded(stomp_client):
    client = stomp_client({"accept-version": "1.0"})
    client.ask("SUBSCRIBE", {"destination": " /queue/q", "ack": " client"})
    client.send("q", b"1")
    message = client.take()
    assert (message["destination"], message.values("subscription")) == ("/queue/q", [])
    client.ask("UNSUBSCRIBE", {"destination": "/queue/q"})
    assert client.drain("q") == [b"1"]


def test_a_subscription_id_cannot_be_used_twice(stomp_client):
    client = stomp_client()
    client.subscribe("a")
    assert "already" in client.refusal("SUBSCRIBE", {"destination": "b", "id": "s"})
