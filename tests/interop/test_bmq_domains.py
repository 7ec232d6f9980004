"""What the configuration says about BlazingMQ's domains, and about its door's user."""

import pika
import pytest
from pika.exceptions import NackError

from amqp_pika import drain, numbered, wait_for_ready
from bmq_socket import READ, WRITE, handle, new_guid, payloads, put, stream, subscription
from broker import BrokerExitedError, wait_until
from data_tools import report

URI = "bmq://acme.jobs/q"
FAN_OUT = 'mode = "fanout"\napp_ids = ["a", "b"]\n'


@pytest.fixture
def configure(broker):
    """`configure(text)` restarts `broker` with that as the table of the domain `acme.jobs`."""

    def restart(text):
        broker.config = f'[domains."acme.jobs"]\n{text}'
        broker.restart()

    return restart


@pytest.fixture
def writer(broker, bmq_socket):
    def connect(uri=URI):
        client = bmq_socket(broker)
        client.open(uri, WRITE)
        return client

    return connect


@pytest.fixture
def reader(broker, bmq_socket):
    def connect(app_id=None):
        client = bmq_socket(broker)
        if app_id is None:
            return client.read(URI)
        client.open(f"{URI}?id={app_id}", READ, sub_id=1)
        client.configure(subscription(1), app_id=app_id)
        return client

    return connect


def test_a_quota_of_1000_admits_1000_until_one_is_confirmed(broker, configure, writer, reader):
    configure("max_queue_messages = 1000")
    assert writer().post(*numbered(1001)) == [0] * 1000 + [1]
    broker.restart()
    consumer = reader()
    [first, *_] = consumer.take(1000)
    assert consumer.post(b"a") == [1]
    consumer.confirm(first)
    wait_until(lambda: consumer.post(b"a") == [0], "room in the queue")
    assert consumer.post(b"a") == [1]


def test_the_quota_of_a_domain_holds_for_all_its_queues_and_doors(configure, writer, connect_pika):
    configure("max_domain_bytes = 10")
    assert writer().post(b"123456") == [0]
    assert writer("bmq://acme.jobs/other").post(b"12345", b"1234") == [2, 0]
    channel = connect_pika().channel()
    channel.confirm_delivery()
    with pytest.raises(NackError):
        channel.basic_publish("", "acme.jobs/q", b"1")


@pytest.mark.parametrize(("mode", "app_id"), [("", None), (FAN_OUT, "a")], ids=["one", "fanout"])
def test_an_expired_message_makes_room(configure, writer, reader, mode, app_id):
    configure(mode + 'message_ttl = "1s"\nmax_queue_messages = 1')
    consumer = reader(app_id)
    consumer.configure(app_id=app_id or "__default")
    producer = writer()
    assert producer.post(b"old") == [0]
    wait_until(lambda: producer.post(b"new") == [0], "the old message to expire")
    consumer.configure(subscription(2), app_id=app_id or "__default")
    assert b"old" not in payloads(consumer.arrived())


def test_only_a_lost_connection_uses_up_an_attempt(broker, configure, writer, reader):
    configure("max_delivery_attempts = 2")
    writer().post(b"poison")
    goodbyes = [("closeQueue", {**handle(URI), "isFinal": True}), ("disconnect", {})]
    for goodbye in [*goodbyes, None, *goodbyes, None]:
        consumer = reader()
        assert payloads(consumer.take()) == [b"poison"]
        if goodbye:
            consumer.ask(*goodbye)
        consumer.close()
    wait_until(lambda: "after 2 failed deliveries" in broker.log, "the message to be dropped")
    assert reader().arrived() == []


def test_without_deduplication_each_copy_is_confirmed_by_itself(configure, reader):
    configure('deduplication_time = "0s"')
    consumer, guid = reader(), new_guid()
    consumer.send(put(b"a", guid=guid), put(b"b", guid=guid))
    _, second = consumer.take(2)
    consumer.confirm(second)
    consumer.ask("disconnect", {})
    assert payloads(reader().arrived()) == [b"a"]


@pytest.mark.parametrize("mode", ["priority", "broadcast"])
def test_a_domain_keeps_only_what_its_subscription_takes(configure, reader, mode):
    configure(f'mode = "{mode}"\nsubscription = "x > 0"')
    consumer = reader()
    assert consumer.post(b"a", x=0) + consumer.post(b"b", x=1) == [0, 0]
    assert [push.data[-1:] for push in consumer.arrived()] == [b"b"]


def test_apps_have_subscriptions_and_follow_the_configuration(configure, writer, reader):
    configure(FAN_OUT + 'subscriptions.a = "x > 0"')
    producer = writer()
    producer.post(b"0", x=0)
    producer.post(b"1", x=1)
    assert len(reader("b").arrived()) == 2

    configure('mode = "fanout"\napp_ids = ["a", "c"]')
    writer().post(b"2", x=0)
    got = {app: [push.data[-1:] for push in reader(app).arrived()] for app in "abc"}
    assert got == {"a": [b"1", b"2"], "b": [], "c": [b"2"]}


def test_messages_and_apps_survive_an_export(broker, configure, writer, reader, tmp_path):
    configure(FAN_OUT)
    writer().post(b"kept", x=1)
    before = reader("a").take()
    broker.stop()
    report(broker, "export", tmp_path / "all.jsonl")
    broker.data_dir = tmp_path / "imported"
    report(broker, "import", tmp_path / "all.jsonl")
    broker.start()
    assert reader("a").take() == reader("b").take() == before


def test_a_message_outlives_its_time_while_it_is_held(configure, writer, reader):
    configure('message_ttl = "1s"\nmax_domain_messages = 2')
    holder, other = reader(), writer("bmq://acme.jobs/other")
    holder.post(b"held")
    holder.take()
    assert other.post(b"later") == [0]
    wait_until(lambda: other.post(b"a") == [0], "the later message to expire")
    assert other.post(b"b") == [1]
    holder.close()
    assert reader().arrived() == []


def test_a_change_of_mode_deletes_nothing(broker, bmq_socket, configure, writer, reader):
    configure(FAN_OUT)
    writer().post(b"kept")
    configure("")
    assert (
        "does not suit the domain's mode" in bmq_socket(broker).refusal("openQueue", handle(URI))[1]
    )
    configure(FAN_OUT)
    assert payloads(reader("a").take()) == [b"kept"]


def test_consumers_and_producers_are_counted_across_connections(broker, bmq_socket, configure):
    configure("max_consumers = 1\nmax_producers = 2")
    first, second = bmq_socket(broker), bmq_socket(broker)
    first.open(URI)
    assert "as many consumers" in second.refusal("openQueue", handle(URI, READ))[1]
    second.open(URI, WRITE)
    assert "as many producers" in second.refusal("openQueue", handle(URI, WRITE))[1]
    first.ask("disconnect", {})
    second.open(URI, READ)


def test_a_post_makes_a_transient_queue_durable(broker, channel, writer):
    channel.queue_declare("q")
    writer("bmq://koine/q").post(b"kept")
    broker.kill()
    broker.start()
    with pika.BlockingConnection(pika.ConnectionParameters(*broker.address("amqp"))) as connection:
        wait_for_ready(connection.channel(), "q", 1)
        assert drain(connection.channel(), "q")[0].body == b"kept"


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ("[domains.koine]", "set their rules under [policies]"),
        ('[domains."a/b"]', "must have a name of at most 128 letters"),
        ('domains.d.mode = "fanout"', "needs app_ids"),
        ('domains.d.app_ids = ["a"]', 'need mode = "fanout"'),
        ('domains.d.subscription = "x = 1"', "at offset 2"),
        (f'[domains.d]\n{FAN_OUT}subscriptions.c = "x"', "an app that is not in app_ids"),
        ('listeners.bmq.user = "nobody"', "no such user is defined"),
    ],
)
def test_a_wrong_setting_stops_the_start(start_broker, config, complaint):
    with pytest.raises(BrokerExitedError, match="exited with 1") as failure:
        start_broker(config=config)
    assert complaint in failure.value.log


def test_with_users_the_door_is_off(start_broker):
    broker = start_broker("--user", "alice:secret")
    assert "bmq" not in broker.ports
    assert "the bmq door is off" in broker.log


def test_the_door_has_the_rights_of_its_user(start_broker, bmq_socket):
    config = """
        listeners.bmq.user = "apps"
        [users.apps.permissions."/"]
        configure = "^(mine|unread)$"
        read = "^mine$"
    """
    client = bmq_socket(start_broker(config=config))
    client.open("bmq://koine/mine", READ)
    client.configure(subscription(1))
    client.open("bmq://koine/unread", READ, queue_id=1)
    for name, body in [
        ("configureStream", stream(subscription(2), queue_id=1)),
        ("openQueue", handle("bmq://koine/mine", WRITE)),
        ("openQueue", handle("bmq://koine/theirs", READ, queue_id=2)),
    ]:
        assert "needs a right" in client.refusal(name, body)[1]
    assert client.post(b"a") == [5]
