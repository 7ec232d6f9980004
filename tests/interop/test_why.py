"""Each reason that the API gives for a queue's not moving, staged with real clients."""

import json
import re
from datetime import UTC, datetime
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import pika
import pulsar
import pytest
from azure.servicebus import ServiceBusMessage
from pika.exceptions import NackError

import kafka_confluent
from amqp10_proton import Peer
from amqp_pika import Consumer, fill, get, numbered
from bmq_python import BmqClient
from broker import PATIENCE_SECONDS, wait_until
from data_tools import confirming
from door_clients import client_of
from faulty_disk import fill_disk
from logins import amqp_login
from operator_api import DESCRIPTION, HOUR_MS, Api, each, now_ms, queue_path
from pulsar_clients import take
from sdk_probe import URN, envelope
from service_bus_config import start_with_config
from sqs_clients import Boto3, endpoint_of
from stomp_python import StompClient

pytest_plugins = ["operator_fixtures"]

CONFIG = """
[policies.slow]
pattern = "^slow-"
attempts = 4
backoff = "1h"
backoff_jitter = 0

[policies.strict]
pattern = "^strict-"
schema_registry = "registry.json"

[domains.small]
max_queue_messages = 2

[domains.wary]
max_delivery_attempts = 3
"""
ADDRESS = r"at 127\.0\.0\.1:\d+"
AGE = r"[\d.]+ m?s"


def finding(api, queue, cause, **fields):
    """Waits for a finding of that cause, with those fields."""
    seen = []

    def find():
        seen[:] = api.why(queue)
        return [it for it in seen if (fields | {"cause": cause}).items() <= it.items()]

    try:
        return wait_until(find, f"{cause} with {fields}")[0]
    except AssertionError as error:
        error.add_note(f"It says {seen}")
        raise


def assert_says(found, pattern):
    assert re.fullmatch(pattern, found["text"]), found["text"]


def causes(api, queue):
    return each("cause", api.why(queue))


def assert_not_stuck(api, queue):
    assert [it["text"] for it in api.why(queue) if it["severity"] == "stuck"] == []
    assert api.queue(queue)["status"] != "stalled"


def clock(milliseconds):
    return datetime.fromtimestamp(milliseconds // 1000, UTC).strftime("at %H:%M:%S UTC")


def publish(channel, queue, count, **properties):
    for body in numbered(count):
        channel.basic_publish("", queue, body, pika.BasicProperties(**properties))


@pytest.fixture
def sqs(operated):
    return Boto3(endpoint_of(operated))


@pytest.fixture
def bmq(operated):
    """`bmq()` returns a new `BmqClient`."""
    clients = []
    yield lambda: clients.append(BmqClient(operated)) or clients[-1]
    for client in clients:
        client.session.stop()


def test_every_cause_is_staged_here():
    staged = re.findall(r'finding\(\s*\w+, [\w."/]+, "(\w+)"', Path(__file__).read_text())
    described = DESCRIPTION["components"]["schemas"]["Finding"]["properties"]["cause"]["enum"]
    assert set(staged) == set(described)


def test_an_empty_queue_says_whether_anything_has_come(api, amqp, name):
    fill(amqp, name, [])
    found = finding(api, name, "empty", severity="fine", since=None)
    assert found["text"] == "Nothing is waiting. No message has come since the broker started."
    publish(amqp, name, 1)
    get(amqp, name, auto_ack=True)
    assert_says(
        finding(api, name, "empty"), rf"Nothing is waiting\. The last message came {AGE} ago\."
    )


def test_a_stream_is_not_said_to_be_bare(api, amqp, name):
    amqp.queue_declare(name, durable=True, arguments={"x-queue-type": "stream"})
    publish(amqp, name, 3)
    assert "The stream keeps 3 messages for readers." in finding(api, name, "empty")["text"]


def test_no_consumer_has_come_or_the_last_has_gone(api, amqp, name):
    fill(amqp, name, numbered(3))
    found = finding(api, name, "no_consumer", severity="stuck", count=3, group="")
    assert found["text"] == (
        "3 messages are ready, and there is no consumer. None has come since the broker started."
    )
    assert api.queue(name)["status"] == "stalled"

    other = amqp.connection.channel()
    Consumer(other, name).take(3)
    before = now_ms()
    other.close()
    found = finding(api, name, "no_consumer", count=3)
    assert_says(found, rf".* The last, on the amqp door, was seen {AGE} ago\.")
    assert before <= found["since"] <= now_ms()


def test_dead_letters_are_to_be_redriven_and_not_consumed(api, amqp, name):
    fill(amqp, f"{name}.dlq", numbered(1))
    assert "koine redrive" in finding(api, f"{name}.dlq", "no_consumer")["advice"]


def test_a_full_prefetch_names_its_consumer_and_is_stuck_after_a_while(operated, api, amqp, name):
    fill(amqp, name, numbered(5))
    with amqp_login(operated, client_properties={"connection_name": "billing"}) as connection:
        channel = connection.channel()
        channel.basic_qos(prefetch_count=2)
        before = now_ms()
        Consumer(channel, name, consumer_tag="hung").take(2)
        found = finding(api, name, "prefetch_full", count=3)
        assert before <= found["since"] <= now_ms()
        assert found["consumer"].items() >= {"name": "hung", "state": "full", "prefetch": 2}.items()

        found = finding(api, name, "prefetch_full", severity="stuck", since=found["since"])
        assert now_ms() - found["since"] >= 5000
        assert_says(
            found,
            r"3 messages are ready, but the prefetch of consumer 'hung' "
            rf"\(amqp client 'billing' {ADDRESS}(, user 'guest')?\) has been full for [\d.]+ s: "
            r"it holds 2 unsettled messages, which is its limit of 2\.",
        )
        assert causes(api, name) == ["prefetch_full"]


def assert_full(api, queue, door, consumer, ready=3, held=2):
    found = finding(api, queue, "prefetch_full", count=ready)
    assert (found["consumer"]["client"]["door"], found["consumer"]["unsettled"]) == (door, held)
    assert_says(
        found,
        rf"{ready} messages are ready.*, but the prefetch of {consumer} has been full for {AGE}: "
        rf"it holds {held} unsettled messages, which is .*",
    )


def test_a_full_stomp_subscription(operated, api, amqp, name):
    fill(amqp, name, numbered(5))
    client = StompClient(operated, "1.2")
    client.ask("subscribe", name, "s1", ack="client-individual", headers={"prefetch-count": 2})
    assert_full(api, name, "stomp", rf"consumer 's1' \(stomp client {ADDRESS}.*\)")
    client.connection.disconnect()


def test_a_full_blazingmq_reader(api, amqp, bmq, name):
    fill(amqp, name, numbered(5))
    bmq().read(f"bmq://koine/{name}", max_unconfirmed_messages=2).take(2)
    assert_full(api, name, "bmq", rf"the bmq client .*{ADDRESS}.*")


def test_an_amqp10_receiver_with_no_credit_and_then_with_all_of_it_used(
    operated, api, amqp, name, closed_later
):
    fill(amqp, name, numbered(5))
    receiver = closed_later(Peer(operated.address("amqp"), "app")).receiver(name, "link")
    who = rf"consumer 'link' \(amqp\S* client 'app' {ADDRESS}.*\)"
    assert_says(
        finding(api, name, "no_credit", count=5),
        rf"5 messages are ready, but {who} has no credit: it has asked for no message for {AGE}\.",
    )
    receiver.take()
    receiver.take()
    assert_full(api, name, finding(api, name, "prefetch_full")["consumer"]["client"]["door"], who)


def test_a_full_pulsar_consumer(api, open_door, name):
    topic = open_door("Pulsar", name).topic
    topic.send(numbered(5))
    topic.subscribe(pulsar.ConsumerType.Shared, consumer_name="c1", receiver_queue_size=2)
    assert_full(api, name, "pulsar", rf"consumer 'c1' \(pulsar client 'Pulsar-.*' {ADDRESS}.*\)")
    assert finding(api, name, "prefetch_full")["group"] == "s"


def test_a_pulsar_consumer_on_standby_is_not_blamed_while_the_active_one_works(
    api, open_door, name
):
    topic = open_door("Pulsar", name).topic
    topic.send(numbered(2000), block_if_queue_full=True)
    options = {"kind": pulsar.ConsumerType.Failover, "receiver_queue_size": 2}
    active = topic.subscribe(consumer_name="a", **options)
    topic.subscribe(consumer_name="b", **options)

    def has_long_been_on_standby():
        active.acknowledge(*take(active, 1))
        assert_not_stuck(api, name)
        [group] = api.queue(name)["groups"]
        return now_ms() - max(each("since", group["members"])) > 5100

    wait_until(has_long_been_on_standby)


def test_many_full_consumers_are_counted(api, amqp, name):
    fill(amqp, name, numbered(7))
    amqp.basic_qos(prefetch_count=1)
    for _ in range(5):
        Consumer(amqp, name).take(1)
    findings = api.why(name)
    assert each("cause", findings) == ["prefetch_full"] * 3
    assert findings[-1]["text"].endswith("The same goes for 2 other consumers.")


def test_a_consumer_that_does_not_read_its_socket(operated, api, amqp, name):
    fill(amqp, name, [bytes(2**20)] * 20)
    with amqp_login(operated) as connection:
        connection.channel().basic_consume(name, lambda *_: None, True, consumer_tag="deaf")
        assert_says(
            finding(api, name, "not_reading"),
            r"\d+ messages are ready, but consumer 'deaf' .* is not reading what it has been .*",
        )


def test_a_consumer_rests_while_it_has_a_suspect(api, amqp, name):
    queue = f"wary/{name}"
    fill(amqp, queue, numbered(3))
    amqp.basic_nack(get(amqp, queue).tag)
    Consumer(amqp, queue, consumer_tag="careful").take(1)
    found = finding(api, queue, "resting", count=2, severity="waiting")
    assert "consumer 'careful'" in found["text"]


def test_no_filter_matches(api, amqp, name):
    fill(amqp, name, [])
    Consumer(amqp, name, auto_ack=True, arguments={"x-filter": 'region == "eu"'})
    Consumer(amqp, name, auto_ack=True, arguments={"x-selector": "region = 'us'"})
    publish(amqp, name, 2, headers={"region": "eu"})
    publish(amqp, name, 3, headers={"region": "asia"})
    assert finding(api, name, "no_filter_matches", count=3, severity="stuck")["text"] == (
        "No consumer's filter matches 3 messages. "
        "The filters are: `region = 'us'`, `region == \"eu\"`."
    )
    assert causes(api, name) == ["no_filter_matches"]


@pytest.mark.parametrize("size", [10, 8000, 700_000])
def test_a_backlog_that_has_left_memory_is_examined(start_broker, size):
    count = min(2000, 8 * 2**20 // size)
    broker = start_broker(config='limits.cache_size = "1MiB"')
    with amqp_login(broker) as connection:
        fill(connection.channel(), "q", [bytes(size)] * count)
    broker.restart()
    api = Api(broker)
    with confirming(broker) as channel:
        Consumer(channel, "q", arguments={"x-filter": "wanted == true"})
        for _ in range(3):
            [found] = api.why("q")
            assert_says(found, r"No consumer's filter matches at least \d+ messages?\. .*")


def test_a_strict_higher_priority_holds_messages_back(api, bmq, name):
    uri = f"bmq://koine/{name}"
    bmq().read(uri, consumer_priority=5, max_unconfirmed_messages=1)
    bmq().read(uri, consumer_priority=1)
    bmq().write(uri).post(uri, *numbered(4))
    found = finding(api, name, "strict_priority", count=3)
    assert (found["consumer"]["priority"], found["consumer"]["unsettled"]) == (5, 1)
    assert_says(
        found,
        rf"3 messages are held for the bmq client .*, which has the strict higher priority 5 and "
        rf"has been full for {AGE}\. So 1 consumer of lower priority, with room, gets none\.",
    )


def test_a_single_active_consumer_keeps_others_on_standby(api, amqp, name):
    fill(amqp, name, numbered(3), arguments={"x-single-active-consumer": True})
    amqp.basic_qos(prefetch_count=1)
    Consumer(amqp, name, consumer_tag="first").take(1)
    Consumer(amqp, name, consumer_tag="second")
    assert_says(
        finding(api, name, "single_active", count=2),
        r"The queue has a single active consumer, so 1 other on standby gets nothing\. "
        r"The active one is consumer 'first' .*",
    )
    assert finding(api, name, "prefetch_full")["consumer"]["name"] == "first"


def assert_due(found, before, delay_ms):
    assert before + delay_ms <= found["until"] <= now_ms() + delay_ms + 1
    assert clock(found["until"]) in found["text"]


def test_messages_with_an_sqs_delay(api, sqs, name):
    queue = sqs.queue(name)
    queue.send("late", DelaySeconds=900)
    before = now_ms()
    queue.send("sooner", DelaySeconds=600)
    found = finding(api, name, "delayed", count=2, severity="waiting")
    assert_says(found, r"2 messages are delayed\. The next is due at .* UTC, in (9|10) min.*")
    assert_due(found, before, 600_000)
    assert api.queue(name)["status"] == "waiting"


def test_messages_behind_a_delaying_exchange(api, amqp, name):
    amqp.exchange_declare(name, "x-delayed-message", arguments={"x-delayed-type": "direct"})
    for queue in (name, f"{name}-other"):
        fill(amqp, queue, [])
        amqp.queue_bind(queue, name, queue)
    before = now_ms()
    amqp.basic_publish(name, name, b"", pika.BasicProperties(headers={"x-delay": HOUR_MS}))
    assert_due(finding(api, name, "delayed", count=1), before, HOUR_MS)
    assert causes(api, f"{name}-other") == ["empty"]


def test_more_delayed_messages_than_are_looked_at_are_not_miscounted(broker, channel):
    channel.exchange_declare("x", "x-delayed-message", arguments={"x-delayed-type": "fanout"})
    fill(channel, "q", [])
    channel.queue_bind("q", "x")
    for _ in range(2100):
        channel.basic_publish("x", "", b"", pika.BasicProperties(headers={"x-delay": HOUR_MS}))
    channel.basic_qos()
    [found] = Api(broker).why("q")
    assert_says(found, r"At least 2,0\d\d messages are delayed\. .*")


def test_messages_that_back_off(api, amqp, name):
    queue = f"slow-{name}"
    fill(amqp, queue, numbered(2))
    before = now_ms()
    for _ in range(2):
        amqp.basic_nack(get(amqp, queue).tag)
    found = finding(api, queue, "backing_off", count=2, severity="waiting")
    assert_says(
        found,
        r"2 messages are backing off after failing\. "
        r"The next is tried again .*, as attempt 2 of 4\.",
    )
    assert_due(found, before, HOUR_MS)


def fifo_of(sqs, name, count):
    queue = sqs.queue(f"{name}.fifo", fifo=True, ContentBasedDeduplication="true")
    for number in range(count):
        queue.send(str(number), MessageGroupId="ann")
    return queue


def test_a_fifo_group_is_blocked_by_its_message_in_flight(api, sqs, name):
    queue = fifo_of(sqs, name, 3)
    before = now_ms()
    queue.take(VisibilityTimeout=600)
    found = finding(api, queue.name, "key_blocked", count=2)
    assert_says(
        found,
        r"The ordering key or session 'ann' is blocked, with 2 messages behind it: "
        rf"the sqs client {ADDRESS}.* has held it for {AGE}\. Its lease ends at .*",
    )
    assert before + 599_000 <= found["until"] <= now_ms() + 601_000
    assert "pulled" not in causes(api, queue.name)


def test_a_fifo_group_is_blocked_by_a_backoff(api, sqs, name):
    queue = fifo_of(sqs, f"slow-{name}", 4)
    before = now_ms()
    first, second = queue.receive(2)
    queue.hide(first, 0)
    queue.delete(second)
    found = finding(api, queue.name, "key_blocked", count=2, severity="waiting")
    assert "an earlier message has failed, and is tried again" in found["text"]
    assert_due(found, before, HOUR_MS)


def test_a_jms_group_waits_for_its_consumer_although_another_is_free(
    operated, api, name, closed_later
):
    peer = closed_later(Peer(operated.address("amqp")))
    sender = peer.sender(name)
    for number in range(3):
        sender.send(number, group_id="ann")
    peer.receiver(name, "holder").take()
    assert peer.receiver(name, "free").drain() == []
    assert_says(
        finding(api, name, "key_blocked", count=2),
        r"The ordering key or session 'ann' is blocked, with 2 messages behind it: "
        rf"consumer 'holder' .* has held it for {AGE}\.",
    )


def test_service_bus_sessions_are_held_or_have_no_receiver(start_broker, tmp_path):
    broker = start_with_config(start_broker, tmp_path)
    api = Api(broker)
    with client_of(broker) as client:
        messages = [ServiceBusMessage("", session_id=it) for it in "aaabbbb"]
        client.get_queue_sender("sessions").send_messages(messages)
        receiver = client.get_queue_receiver("sessions", session_id="a")
        assert len(receiver.receive_messages(1, PATIENCE_SECONDS)) == 1
        held = finding(api, "sessions", "key_blocked", count=2)
        assert_says(held, rf".* 'a' is blocked, .*: consumer .* has held it for {AGE}\.")
        assert held["consumer"]["unsettled"] == 1
        free = finding(api, "sessions", "key_blocked", count=4, severity="stuck")
        assert_says(free, r".* 'b' is blocked, .*: no receiver has accepted that session\.")


def test_deferred_messages(api, open_door, name):
    door = open_door("ServiceBus", name)
    door.send(b"later", {})
    door.listen()
    door.receiver.defer_message(*door.receiver.receive_messages(1, PATIENCE_SECONDS))
    assert finding(api, name, "deferred", count=1)["text"].startswith("1 message is deferred")


def test_messages_in_flight_name_who_has_held_one_longest(api, amqp, name):
    fill(amqp, name, numbered(2))
    Consumer(amqp, name, consumer_tag="busy").take(2)
    assert_says(
        finding(api, name, "unsettled", count=2, severity="fine"),
        rf"2 messages are in flight\. The oldest has been with consumer 'busy' .* for {AGE}\.",
    )
    assert_not_stuck(api, name)


@pytest.mark.parametrize("door", ["Redis", "Sqs"])
def test_a_queue_that_is_polled_is_not_stuck(api, open_door, name, door):
    client = open_door(door, name)
    for body in numbered(3):
        client.send(body, {})
    client.take()
    assert_says(
        finding(api, name, "pulled", count=2),
        rf"2 messages are ready\. Clients poll this queue, "
        rf"and the last was the {client.listener} client .*, {AGE} ago\.",
    )
    assert_not_stuck(api, name)


def test_a_redis_worker_that_moves_its_jobs_is_seen(api, open_door, name):
    client = open_door("Redis", name).client
    client.rpush(name, *numbered(3))
    client.blmove(name, f"{name}:held", 1)
    finding(api, name, "pulled", count=2)
    assert_not_stuck(api, name)
    assert api.queue(name)["counts"]["delivered"] == 1


def test_a_message_that_a_consumer_is_about_to_get_is_flowing(operated, name, closed_later):
    channel = closed_later(amqp_login(operated)).channel()
    fill(channel, name, [])
    Consumer(channel, name, auto_ack=True)
    http = closed_later(HTTPConnection(*operated.address("http"), PATIENCE_SECONDS))

    def why(_):
        # The broker then reads both in one turn, before it dispatches.
        with operated.paused():
            channel.basic_publish("", name, b"")
            http.request("GET", queue_path(name, "why"))
        return json.load(http.getresponse())["findings"]

    racing = SimpleNamespace(why=why)
    found = finding(racing, name, "flowing", severity="fine")
    assert found["text"] == "1 message is ready, and a consumer has room for more."


def test_a_kafka_group_is_not_stuck_while_it_is_read_and_is_idle_once_it_has_left(
    operated, api, open_door, name
):
    door = open_door("Kafka", name)
    for body in numbered(4):
        door.send(body, {})
    door.listen()
    first, _ = kafka_confluent.take(door.consumer, 2)
    found = finding(api, name, "pulled", group="g", count=4)
    assert_says(
        found,
        r"Group 'g' is 4 messages behind, and is being read by the kafka client 'rdkafka' "
        rf"{ADDRESS}.* It has committed nothing new since the broker started\.",
    )
    assert_not_stuck(api, name)

    door.consumer.commit(first, asynchronous=False)
    assert_says(
        finding(api, name, "pulled", count=3), rf".* It last committed something new {AGE} ago\."
    )
    assert_not_stuck(api, name)

    door.consumer.close()
    door.consumer = None
    found = finding(api, name, "idle_group", group="g", count=3, severity="stuck")
    assert_says(
        found,
        r"Group 'g' is idle, and keeps a backlog of 3 messages on disk\. "
        rf"Its last client, on the kafka door, was seen {AGE} ago\.",
    )
    assert "It expires by itself on " in found["advice"]
    assert causes(api, name) == ["idle_group"]
    assert api.queue(name)["status"] == "stalled"


def test_a_queue_that_only_a_kafka_group_reads_is_not_stuck(api, amqp, open_door, name):
    fill(amqp, name, numbered(2))
    door = open_door("Kafka", name)
    door.listen()
    door.take()
    door.take()
    found = finding(api, name, "no_consumer", count=2)
    assert "used only through its named groups" in found["text"]
    assert_not_stuck(api, name)


def test_an_idle_pulsar_subscription_is_told_from_one_that_is_read(api, open_door, name):
    door = open_door("Pulsar", name)
    door.topic.subscribe(name="forgotten").close()
    door.listen()
    for body in numbered(3):
        door.send(body, {})
        door.take()
    found = finding(api, name, "idle_group", group="forgotten", count=3)
    assert "on the pulsar door" in found["text"]
    wait_until(lambda: causes(api, name) == ["idle_group"])


def test_a_topic_with_no_subscription(operated, api, name, closed_later):
    closed_later(Peer(operated.address("amqp"))).sender(name, capabilities=["topic"]).send("lost")
    assert finding(api, name, "no_subscription")["text"].startswith("This topic has no subscr")


@pytest.mark.parametrize(("rule", "limit"), [("max-length", 2), ("max-length-bytes", 2)])
def test_a_length_limit_blocks_publishers(api, amqp, name, rule, limit):
    fill(amqp, name, [b"a"], arguments={f"x-{rule}": limit, "x-overflow": "reject-publish"})
    assert causes(api, name) == ["no_consumer"]
    publish(amqp, name, 1)
    with pytest.raises(NackError):
        publish(amqp, name, 1)
    assert finding(api, name, "publishers_blocked", severity="stuck", count=2)["text"] == (
        f"Publishers are blocked: the queue has reached its {rule} of 2, and refuses new messages."
    )
    assert causes(api, name) == ["publishers_blocked", "no_consumer"]


def test_a_length_limit_drops_the_oldest(api, amqp, name):
    fill(amqp, name, [], arguments={"x-max-length": 2})
    publish(amqp, name, 3)
    assert "at its max-length of 2" in finding(api, name, "dropping", count=2)["text"]


def test_a_quota_blocks_publishers(api, bmq, name):
    uri, queue = f"bmq://small/{name}", f"small/{name}"
    writer = bmq().write(uri)
    writer.post(uri, b"a")
    assert causes(api, queue) == ["no_consumer"]
    writer.post(uri, b"b")
    assert "its domain has reached its limit" in finding(api, queue, "publishers_blocked")["text"]


def test_qpids_capacity_blocks_publishers(operated, api, amqp, name):
    fill(amqp, name, [], arguments={"x-qpid-capacity": 10})
    api.publish(name, "more than ten bytes")
    assert "passed its capacity of 10 bytes" in finding(api, name, "publishers_blocked")["text"]


def test_a_full_disk_blocks_publishers(start_broker, faults):
    broker = start_broker()
    api = Api(broker)
    fill_disk(broker, faults, "q")
    assert finding(api, "q", "disk_full", severity="stuck") == api.why("q")[0]
    (faults / "full").unlink()
    wait_until(lambda: "disk_full" not in causes(api, "q"))


def test_a_schema_has_kept_messages_out(api, amqp, name):
    queue = f"strict-{name}"
    fill(amqp, queue, [])
    for body in (b"plain", envelope({"amount": "ten"})):
        with pytest.raises(NackError):
            amqp.basic_publish("", queue, body)
    assert_says(
        finding(api, queue, "invalid_messages", count=2),
        r"The queue's schema has kept out 2 messages, the latest because "
        rf"its data does not fit the schema of {URN}: amount: .*",
    )


def test_dead_letters_wait_for_a_full_queue(api, amqp, name):
    dead = f"{name}.dead"
    fill(amqp, dead, [b"in the way"], arguments={"x-max-length": 1, "x-overflow": "reject-publish"})
    rules = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": dead}
    fill(amqp, name, [], arguments=rules)
    publish(amqp, name, 1, expiration="0")
    found = finding(api, name, "dead_letters_blocked", count=1, severity="stuck")
    assert f"the queue '{dead}' is full" in found["text"]
    assert each("state", api.messages(name)) == ["dying"]
    assert api.queue(name)["status"] == "waiting"
    get(amqp, dead, auto_ack=True)
    finding(api, name, "empty")
