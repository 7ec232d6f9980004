"""What only the SDK's Redis transport does, on Koine and on redis-server."""

import json
import select
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from babelqueue import BabelQueue
from babelqueue.redis_transport import RedisTransport

from broker import HOST, wait_until
from sdk_probe import URN, SdkError, envelope
from sdk_redis import Server, real_address, real_server, server  # noqa: F401

# ruff: noqa: F811

both_layouts = pytest.mark.parametrize("laravel", [0, 1], ids=["legacy", "zset"])


def ready_key(laravel, queue="orders"):
    return f"queues:{queue}" if laravel else queue


@contextmanager
def configured(client, name, value):
    before = client.config_get(name)[name]
    client.config_set(name, value)
    try:
        yield
    finally:
        client.config_set(name, before)


@contextmanager
def relay(address):
    """Gives its address and an event. Once that is set, it hangs up in place of the next answer."""
    loses_answer = threading.Event()

    def carry(listener):
        with listener.accept()[0] as client, socket.create_connection(address) as upstream:
            while True:
                source = select.select([client, upstream], [], [])[0][0]
                data = source.recv(65536)
                if not data or (source is upstream and loses_answer.is_set()):
                    return
                (upstream if source is client else client).sendall(data)

    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=carry, args=[listener], daemon=True).start()
        yield listener.getsockname(), loses_answer


@both_layouts
def test_jobs_cross_to_and_from_the_python_sdk(probe, server, laravel):
    url, headers = server.url(laravel=laravel), {"note": 'é "quoted"\n'}
    arriving = {} if laravel else headers
    transport = RedisTransport(server.url(), laravel_compat=bool(laravel))
    app = BabelQueue(transport=transport, queue="orders")
    with closing(app.transport):
        job_id = probe.producer(url, queue="orders")({"n": 1}, headers=headers)
        message = app.transport.pop("orders")
        assert (json.loads(message.body)["meta"]["id"], message.headers) == (job_id, arriving)
        app.transport.ack(message)
        job_id = app.publish_with_headers(URN, {"title": "Café"}, headers)
    probe("work", url=url, queue="orders", deliveries=1)
    job = probe.next_job()
    assert (job["meta"]["id"], job["data"], job["headers"]) == (job_id, {"title": "Café"}, arriving)
    assert probe.done() == 1
    assert server.client.keys() == []


def test_the_path_chooses_the_database(probe, server):
    probe.open(server.url(3)).send("orders", body := envelope())
    assert probe.open(server.url(0)).poll("orders", 0) is None
    assert probe.open(server.url(3)).take("orders")["body"] == body


@pytest.mark.parametrize(
    ("rest", "error"),
    [
        ("/orders", "database's number"),
        ("/99", "out of range"),
        ("?retry_after=-1", "`retry_after` must be a whole number"),
        ("?migration_batch_size=0", "must be -1 or at least 1"),
        ("?prefix=jobs:", "without `laravel=1`"),
    ],
)
def test_a_wrong_url_is_refused(probe, real_server, rest, error):
    with pytest.raises(SdkError, match=error) as refusal:
        probe.open("redis://{}:{}".format(*real_server.address) + rest)
    assert refusal.value.kind == "refused"


def test_a_password_needs_no_user(probe, real_server):
    url = real_server.url()
    with configured(real_server.client, "requirepass", "s3cret"):
        probe.open(url.replace("//", "//:s3cret@")).send("orders", envelope())
        with pytest.raises(SdkError, match="NOAUTH") as refusal:
            probe.open(url)
    assert refusal.value.kind == "refused"


@both_layouts
@pytest.mark.parametrize("how", ["acknowledge", "give_back", "retry", "dead_letter"])
def test_a_late_settlement_changes_nothing(probe, real_server, laravel, how):
    slow = probe.open(real_server.url(laravel=laravel, retry_after=0))
    slow.send("orders", envelope())
    late = slow.receive("orders")
    other = probe.open(real_server.url(laravel=laravel))
    current = other.receive("orders")
    arguments = ["orders", late, envelope()] if how in {"retry", "dead_letter"} else [late]
    with pytest.raises(SdkError, match="reservation expired"):
        getattr(slow, how)(*arguments)
    other.acknowledge(current)
    assert real_server.client.keys() == []


@both_layouts
def test_a_settlement_whose_answer_was_lost_is_not_done_twice(probe, server, laravel):
    with relay(server.address) as (address, loses_answer):
        first = probe.open(Server(address, None).url(laravel=laravel))
        first.send("orders", envelope())
        delivery = first.receive("orders")
        loses_answer.set()
        with pytest.raises(SdkError) as failure:
            first.dead_letter("dead", delivery, record := envelope())
    assert failure.value.kind == "lost"
    probe.open(server.url(laravel=laravel)).dead_letter("dead", delivery, record)
    assert server.client.lrange(ready_key(laravel, "dead"), 0, -1) == [record]


@both_layouts
def test_a_message_whose_reservation_was_not_answered_comes_back(probe, server, laravel):
    other = probe.open(server.url(laravel=laravel))
    other.send("orders", body := envelope())
    with relay(server.address) as (address, loses_answer):
        first = probe.open(Server(address, None).url(laravel=laravel, retry_after=0))
        loses_answer.set()
        with pytest.raises(SdkError, match="lost"):
            first.poll("orders")
    wait_until(lambda: server.client.llen(ready_key(laravel)) == 0)
    assert json.loads(other.take("orders")["body"])["meta"] == json.loads(body)["meta"]


@both_layouts
def test_a_write_that_fails_leaves_the_message_reserved(probe, server, laravel):
    transport = probe.open(server.url(laravel=laravel))
    transport.send("orders", envelope())
    delivery = transport.receive("orders")
    server.client.set(ready_key(laravel, "dead"), "no list")
    with pytest.raises(SdkError, match="WRONGTYPE"):
        transport.dead_letter("dead", delivery, envelope())
    transport.acknowledge(delivery)
    assert server.client.keys() == [ready_key(laravel, "dead").encode()]


@both_layouts
def test_a_reservation_that_fails_leaves_the_message_ready(probe, server, laravel):
    transport = probe.open(server.url(laravel=laravel, retry_after="none"))
    transport.send("orders", body := envelope())
    server.client.set("queues:orders:reserved" if laravel else "orders:processing:deadlines", "x")
    with pytest.raises(SdkError, match="WRONGTYPE"):
        transport.poll("orders")
    assert server.client.lrange(ready_key(laravel), 0, -1) == [body]


@both_layouts
def test_equal_messages_that_are_held_together_are_each_moved(probe, server, laravel):
    transport = probe.open(server.url(laravel=laravel))
    transport.send("orders", *[b"same"] * 3)
    for delivery in [transport.receive("orders", window=3) for _ in range(3)]:
        transport.dead_letter("dead", delivery, b"same")
    assert server.client.lrange(ready_key(laravel, "dead"), 0, -1) == [b"same"] * 3
    assert server.client.keys("*orders*") == []


def test_a_recovered_job_differs_only_in_its_attempts(probe, server):
    body = envelope({"attempts": 0, "big": 2**63 - 1, "none": [], "path": "a/b"}, vendor=[])
    transport = probe.open(server.url(laravel=1, retry_after=0))
    transport.send("orders", body)
    assert transport.receive("orders")["body"] == body
    again = transport.receive("orders", window=2)["body"]
    assert again == body.replace(b'"attempts":0,"vendor"', b'"attempts":1,"vendor"')


def test_a_job_whose_attempts_redis_cannot_count_is_poison(probe, server):
    server.client.rpush("queues:orders", b'{"job":"urn:x"}')
    probe("work", url=server.url(laravel=1), queue="orders", deliveries=1)
    assert (probe.done(), probe.rest("job")) == (1, [])
    record = json.loads(server.client.lpop("queues:orders.dlq"))
    assert (record["job"], record["dead_letter"]["reason"]) == ("urn:x", "poison")


def test_a_frame_that_is_not_utf8_is_not_opened(probe, server):
    server.client.rpush("orders", element := b'{"__bq_frame":1,"headers":{"a":"\xff"},"body":"{}"}')
    assert probe.open(server.url()).take("orders")["body"] == element


@both_layouts
def test_an_idle_worker_blocks_and_is_woken(probe, real_server, laravel):
    client, transport = real_server.client, probe.open(real_server.url(laravel=laravel))
    client.config_resetstat()
    assert transport.poll("orders", 500) is None
    assert client.info("commandstats")["cmdstat_eval"]["calls"] <= 6
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(transport.poll, "orders", 20_000)
        wait_until(lambda: client.info("clients")["blocked_clients"] == 1)
        with client.pipeline() as both:
            both.rpush(ready_key(laravel), "first", "second").rpush("queues:orders:notify", 1)
            both.execute()
        assert waiting.result()["body"] == b"first"


@both_layouts
def test_a_server_that_is_full_refuses_more_and_can_be_drained(probe, real_server, laravel):
    transport = probe.open(real_server.url(laravel=laravel))
    transport.send("orders", body := envelope())
    with configured(real_server.client, "maxmemory", 1):
        with pytest.raises(SdkError, match="OOM") as refusal:
            transport.send("orders", envelope())
        assert refusal.value.kind == "refused"
        assert transport.take("orders")["body"] == body
        started = time.monotonic()
        assert transport.poll("orders", 200) is None
        assert time.monotonic() - started >= 0.2


@both_layouts
def test_a_primary_that_has_become_a_replica_is_lost(probe, real_server, laravel):
    transport = probe.open(real_server.url(laravel=laravel))
    with socket.socket() as silent:
        silent.bind((HOST, 0))
        real_server.client.replicaof(*silent.getsockname())
        try:
            with pytest.raises(SdkError, match="READONLY") as failure:
                transport.send("orders", envelope())
        finally:
            real_server.client.replicaof("NO", "ONE")
    assert failure.value.kind == "lost"
