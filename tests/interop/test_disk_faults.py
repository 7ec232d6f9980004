"""A real broker on a disk that stalls, fails or fills up. See faulty_disk.c."""

import select

import pytest
from pika.spec import Basic, Channel, Connection, Queue, Tx

from amqp_pika import bodies, drain, fill, get, wait_for_ready
from amqp_raw import HEARTBEAT, method, publish
from broker import wait_until
from faulty_disk import stalled
from redis_socket import MOVE_DUE_JOBS, NULL, OK, Marked

MIB = 2**20


@pytest.fixture
def broker(start_broker, faults):
    return start_broker()


@pytest.fixture
def assert_held(faults, connect_raw_amqp):
    """`assert_held(*clients)` checks that a sync waits, and that the broker serves a transient
    queue meanwhile but sends these clients nothing."""

    def check(*clients):
        wait_until((faults / "stalled").exists, "a sync to begin")
        bystander = connect_raw_amqp().open(confirms=True)
        bystander.call(1, Queue.Declare(queue="transient"), Queue.DeclareOk)
        bystander.send(publish("transient", b"unhindered"))
        bystander.read_confirms(1)
        bystander.call(1, Basic.Get(queue="transient", no_ack=True), Basic.GetOk)
        assert select.select([client.socket for client in clients], [], [], 0)[0] == []

    return check


def test_confirm_and_delivery_wait_for_the_sync(channel, connect_raw_amqp, faults, assert_held):
    fill(channel, "orders", [])
    publisher, consumer = connect_raw_amqp().open(confirms=True), connect_raw_amqp().open()
    consumer.call(1, Basic.Consume(queue="orders"), Basic.ConsumeOk)
    with stalled(faults):
        publisher.send(publish("orders", b"hello"))
        assert_held(publisher, consumer)
    publisher.read_confirms(1)
    assert consumer.read_delivery()[1] == b"hello"


@pytest.mark.parametrize(
    ("requests", "reply"),
    [
        ([Queue.Declare(queue="new", durable=True)], Queue.DeclareOk),
        ([Queue.Bind(queue="orders", exchange="amq.direct")], Queue.BindOk),
        ([Queue.Purge(queue="orders")], Queue.PurgeOk),
        ([Queue.Delete(queue="orders")], Queue.DeleteOk),
        ([Basic.Ack(1), Tx.Commit()], Tx.CommitOk),
    ],
    ids=["declare", "bind", "purge", "delete", "commit"],
)
def test_an_answer_waits_for_the_sync(
    channel, connect_raw_amqp, faults, assert_held, requests, reply
):
    fill(channel, "orders", [b"held", b"ready"])
    client = connect_raw_amqp().open()
    client.call(1, Tx.Select(), Tx.SelectOk)
    client.call(1, Basic.Get(queue="orders"), Basic.GetOk)
    client.read_content()
    with stalled(faults):
        client.send(b"".join(method(1, request) for request in requests))
        assert_held(client)
    client.expect(reply)


def test_a_close_waits_for_the_sync_of_its_acks(channel, connect_raw_amqp, faults, assert_held):
    fill(channel, "orders", [b"hello"])
    client = connect_raw_amqp().open()
    client.call(1, Basic.Get(queue="orders"), Basic.GetOk)
    client.read_content()
    with stalled(faults):
        client.send(method(1, Basic.Ack(1)) + method(1, Channel.Close(200, "", 0, 0)))
        assert_held(client)
    client.expect(Channel.CloseOk)


def test_f8_a_failed_sync_ends_the_broker_without_a_confirm(
    broker, connect_pika, connect_raw_amqp, faults
):
    fill(connect_pika().channel(), "orders", [b"confirmed"])
    publisher = connect_raw_amqp().open(confirms=True)
    with stalled(faults):
        publisher.send(publish("orders", b"in doubt"))
        wait_until((faults / "stalled").exists, "a sync to begin")
        (faults / "fail").touch()

    assert broker.wait_for_exit() == 1
    assert "Input/output error" in broker.log
    # Neither an ack nor a nack: the message may or may not be there.
    assert not isinstance(publisher.read_method(), Basic.Ack | Basic.Nack)

    broker.start()
    recovered = bodies(drain(connect_pika().channel(), "orders"))
    assert recovered in ([b"confirmed"], [b"confirmed", b"in doubt"])


def test_f22_a_stalled_sync_holds_publishers_back_and_heartbeats_go_on(
    broker, channel, connect_raw_amqp, faults
):
    fill(channel, "orders", [])
    publisher = connect_raw_amqp().open(heartbeat=1, confirms=True)
    message = publish("orders", bytes(64 * 1024))
    memory_before = broker.rss
    with stalled(faults):
        sent = publisher.flood(message, 256 * MIB)
        assert sent < 64 * MIB
        assert broker.rss - memory_before < 32 * MIB
        # Longer than a client may be silent. This one is not: the broker is not reading it.
        assert [publisher.read_frame() for _ in range(5)] == [HEARTBEAT] * 5

    publisher.send(message[sent % len(message) :])
    count = sent // len(message) + 1
    publisher.read_confirms(count)
    declared = publisher.call(1, Queue.Declare(queue="orders", passive=True), Queue.DeclareOk)
    assert declared.message_count == count


def numbered_body(number):
    return number.to_bytes(4) * (MIB // 4)


def publish_until_blocked(publisher):
    """Returns how many messages were confirmed. One more is waiting."""
    for number in range(256):
        publisher.send(publish("orders", numbered_body(number)))
        answer = publisher.read_method()
        if answer != Basic.Ack(number + 1):
            assert answer == Connection.Blocked("low on disk")
            return number
    raise AssertionError("the disk never filled")


@pytest.fixture
def blocked(channel, connect_raw_amqp, faults):
    """A publisher that has filled the disk, and the number of messages that it got in."""
    # A new broker has set its reserve aside once it takes a message.
    fill(channel, "orders", [b"first"])
    get(channel, "orders", auto_ack=True)
    publisher = connect_raw_amqp().open(confirms=True)
    (faults / "full").touch()
    return publisher, publish_until_blocked(publisher)


def test_f11_publishing_resumes_when_the_disk_has_room_again(channel, faults, blocked):
    publisher, count = blocked
    assert get(channel, "orders", auto_ack=True).body == numbered_body(0)
    (faults / "full").unlink()

    publisher.expect(Connection.Unblocked)
    publisher.read_confirms(count + 1)
    assert bodies(drain(channel, "orders")) == [numbered_body(it) for it in range(1, count + 1)]


def test_f11_consumers_drain_a_full_disk_and_so_unblock_publishers(connect_raw_amqp, blocked):
    publisher, count = blocked
    consumer = connect_raw_amqp().open()
    consumer.call(1, Queue.Declare(queue="orders", durable=True), Queue.DeclareOk)
    consumer.call(1, Basic.Consume(queue="orders"), Basic.ConsumeOk)
    for number in range(count + 1):
        deliver, body = consumer.read_delivery()
        assert body == numbered_body(number)
        consumer.send(method(1, Basic.Ack(deliver.delivery_tag)))

    publisher.expect(Connection.Unblocked)
    publisher.read_confirms(count + 1)


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_f11_the_broker_starts_on_a_full_disk(broker, connect_raw_amqp, blocked, end):
    _, count = blocked
    getattr(broker, end)()
    broker.start()

    client = connect_raw_amqp().open(confirms=True)
    assert client.call(1, Queue.Purge(queue="orders"), Queue.PurgeOk).message_count == count
    client.send(publish("orders", b"there is room again"))
    while (answer := client.read_method()) != Basic.Ack(1):
        assert isinstance(answer, Connection.Blocked | Connection.Unblocked)


def test_f11_a_blocked_publisher_that_hangs_up_gives_back_what_it_holds(
    channel, connect_raw_amqp, blocked
):
    _, count = blocked
    worker = connect_raw_amqp().open(heartbeat=1)
    worker.call(1, Basic.Get(queue="orders"), Basic.GetOk)
    worker.read_content()
    worker.send(publish("orders", numbered_body(0)))
    worker.expect(Connection.Blocked)
    worker.close()
    wait_for_ready(channel, "orders", count)


def test_what_shows_a_redis_write_waits_for_its_sync(broker, redis_socket, faults, assert_held):
    writer, worker, listener, reader = (redis_socket(broker) for _ in range(4))
    listener("SUBSCRIBE", "done")
    worker.block("BZPOPMIN", "due", 0)
    with stalled(faults):
        writer.send(["SET", "result", 1], ["ZADD", "due", 1, "job"], ["PUBLISH", "done", "job"])
        wait_until(lambda: b"blocked_clients:0" in reader("INFO"), "the writes to be applied")
        reader.send(["GET", "result"])
        assert_held(writer, worker, listener, reader)
    assert [client.read() for client in (writer, worker, listener, reader)] == [
        *(OK, [b"due", b"job", b"1"], [b"message", b"done", b"job"], b"1")
    ]


def fill_disk_over_redis(redis, faults):
    (faults / "full").touch()
    wait_until(lambda: isinstance(redis("RPUSH", "filler", bytes(MIB)), Marked), "the disk to fill")


def test_on_a_full_disk_a_script_finishes_a_move(redis, faults):
    redis("ZADD", "due", 1, b"a" * MIB, 2, b"b" * MIB, 3, b"c" * MIB)
    fill_disk_over_redis(redis, faults)
    assert redis("EVAL", MOVE_DUE_JOBS, 0) == redis("LLEN", "jobs") == 3


def test_on_a_full_disk_a_script_does_not_start_a_move_that_cannot_fit(redis, faults):
    for number in range(3):
        redis("ZADD", "due", 0, bytes([number]) * 8 * MIB)
    fill_disk_over_redis(redis, faults)
    assert "disk is full" in redis.error("EVAL", MOVE_DUE_JOBS, 0)
    assert redis.pipeline(["ZCARD", "due"], ["LLEN", "jobs"]) == [3, 0]


def test_scripts_wait_once_they_have_used_up_the_reserve(broker, redis, redis_socket, faults):
    fill_disk_over_redis(redis, faults)
    script = """
        redis.call('DEL', 'first')
        redis.call('RPUSH', 'jobs', ('x'):rep(9e5))
        redis.log(redis.LOG_WARNING, 'pushed')
    """
    redis.send(*[["EVAL", script, 0]] * 60)
    wait_until(lambda: "pushed" in broker.log, "the first script")
    bystander = redis_socket(broker)
    assert [bystander("ECHO", "turn") for _ in range(200)] == [b"turn"] * 200
    assert broker.log.count("pushed") < 50

    (faults / "full").unlink()
    assert [redis.read() for _ in range(60)] == [NULL] * 60
    assert redis("LLEN", "jobs") == 60


def test_a_full_disk_refuses_only_the_redis_commands_that_add(redis, faults):
    redis.pipeline(["ZADD", "due", 1, "job"], ["RPUSH", "jobs", "job"])
    fill_disk_over_redis(redis, faults)
    assert "disk is full" in redis.error("SET", "text", bytes(MIB))
    taken = redis.pipeline(["ZPOPMIN", "due"], ["LPOP", "jobs"], ["DEL", "filler"])
    assert taken == [[b"job", b"1"], b"job", 1]

    (faults / "full").unlink()
    wait_until(lambda: redis("SET", "text", bytes(MIB)) == OK, "writes to resume")
