"""Lists that are also the queues of other doors."""

import pika
import pytest

from amqp_pika import Consumer, bodies, drain, get, has_queue, ready_count
from broker import wait_until
from redis_socket import NULL, OK


@pytest.fixture
def jobs(confirmed):
    """A durable queue that AMQP has declared."""
    confirmed.queue_declare("jobs", durable=True)


def publish(channel, queue, *messages):
    for body in messages:
        channel.basic_publish("", queue, body)


def test_bodies_pass_unchanged_in_every_direction(jobs, redis, confirmed, stomp_client):
    body, stomp = bytes(range(256)), stomp_client()
    confirmed.basic_publish("", "jobs", body, pika.BasicProperties(headers={"dropped": 1}))
    stomp.send("jobs", b"by stomp")
    assert redis("LPOP", "jobs", 2) == [body, b"by stomp"]

    redis("RPUSH", "jobs", body, b"for stomp")
    assert get(confirmed, "jobs", auto_ack=True).body == body
    assert stomp.drain("jobs") == [b"for stomp"]


def test_a_redis_worker_and_an_amqp_worker_take_turns(jobs, broker, redis, redis_socket, channel):
    inbox, worker, popped = Consumer(channel, "jobs", auto_ack=True), redis_socket(broker), []
    for number in range(0, 6, 2):
        worker.block("BLPOP", "jobs", 0)
        redis("RPUSH", "jobs", number, number + 1)
        popped.append(worker.read()[1])
    assert sorted(popped + bodies(inbox.take(3))) == [b"%d" % number for number in range(6)]


def test_a_blocked_client_gets_what_another_door_sends_to_a_new_queue(redis, confirmed):
    redis.block("BRPOP", "new", 0)
    publish(confirmed, "new", b"a")
    assert redis.read() == [b"new", b"a"]


def test_a_blocked_client_outlasts_the_deletion_of_its_queue(jobs, redis, confirmed, stomp_client):
    redis.block("BLPOP", "jobs", 0)
    confirmed.queue_delete("jobs")
    stomp_client().send("jobs", b"a")
    assert redis.read() == [b"jobs", b"a"]


def test_a_message_that_is_being_worked_on_is_not_in_the_list(jobs, redis, confirmed):
    publish(confirmed, "jobs", b"a", b"b")
    taken = get(confirmed, "jobs")
    assert redis("LRANGE", "jobs", 0, -1) == [b"b"]
    confirmed.basic_nack(taken.tag)
    assert ready_count(confirmed, "jobs") == 2
    assert redis("LRANGE", "jobs", 0, -1) == [b"a", b"b"]


@pytest.mark.parametrize(("push", "pop"), [("RPUSH", "LPOP"), ("LPUSH", "RPOP")])
def test_the_first_push_says_which_end_is_the_oldest(
    jobs, broker, redis, redis_socket, connect_pika, push, pop
):
    redis.pipeline([push, "jobs", "first"], [pop, "jobs"])
    broker.kill()
    broker.start()
    redis, channel = redis_socket(broker), connect_pika().channel()
    channel.confirm_delivery()

    publish(channel, "jobs", b"a")
    redis(push, "jobs", "b")
    publish(channel, "jobs", b"c")
    assert redis(pop, "jobs") == b"a"
    redis(f"{pop[0]}PUSH", "jobs", "put back")
    assert bodies(drain(channel, "jobs")) == [b"put back", b"b", b"c"]


@pytest.mark.parametrize("pop", [["RPOP", "jobs"], ["RPOPLPUSH", "jobs", "taken"]])
def test_so_does_the_first_pop(jobs, redis, confirmed, pop):
    publish(confirmed, "jobs", b"a", b"b")
    assert redis(*pop) == b"a"


def test_a_policy_outranks_the_first_push(start_broker, redis_socket, stomp_socket):
    broker = start_broker(config='policies.celery = {pattern = "^jobs$", oldest_end = "right"}')
    redis, stomp = redis_socket(broker), stomp_socket(broker)
    stomp.connect()
    redis("RPUSH", "jobs", "urgent")
    stomp.send("jobs", b"a", b"b")
    assert redis("LRANGE", "jobs", 0, -1) == [b"b", b"a", b"urgent"]


def test_other_doors_keep_the_tokens_of_a_laravel_queue_in_step(redis, confirmed):
    def tokens():
        return redis("LRANGE", "queues:mail:notify", 0, -1)

    confirmed.queue_declare("queues:mail", durable=True)
    redis.block("BLPOP", "queues:mail:notify", 0)
    publish(confirmed, "queues:mail", b"a")
    assert redis.read() == [b"queues:mail:notify", b"1"]
    assert redis("LPOP", "queues:mail") == b"a"

    redis.pipeline(["RPUSH", "queues:mail", "b"], ["RPUSH", "queues:mail:notify", 1])
    publish(confirmed, "queues:mail", b"c")
    assert tokens() == [b"1", b"1"]
    taken = get(confirmed, "queues:mail")
    wait_until(lambda: tokens() == [b"1"], "a token to go")
    confirmed.basic_nack(taken.tag)
    wait_until(lambda: tokens() == [b"1", b"1"], "the token to come back")


@pytest.mark.parametrize(
    "name", ["mail", "queues:a:notify", "queues:a:delayed", "queues:a:reserved"]
)
def test_other_queues_get_no_tokens(redis, confirmed, name):
    confirmed.queue_declare(name, durable=True)
    publish(confirmed, name, b"a")
    assert redis.pipeline(["LLEN", name], ["LLEN", f"{name}:notify"]) == [1, 0]


def test_del_empties_a_shared_queue_and_keeps_its_bindings(jobs, redis, confirmed):
    confirmed.queue_bind("jobs", "amq.direct", "key")
    publish(confirmed, "jobs", b"a")
    assert redis.pipeline(["DEL", "jobs"], ["EXISTS", "jobs"], ["LPOP", "jobs"]) == [1, 0, NULL]
    confirmed.basic_publish("amq.direct", "key", b"b")
    assert redis("LPOP", "jobs") == b"b"


def test_rename_and_set_are_refused_and_flushdb_passes_by(jobs, redis, confirmed):
    publish(confirmed, "jobs", b"a")
    redis("RPUSH", "own", "b")
    for request in ["RENAME", "jobs", "other"], ["RENAME", "own", "jobs"], ["SET", "jobs", "c"]:
        assert "other protocols" in redis.error(*request)
    assert redis("LLEN", "own") == 1
    assert redis("FLUSHDB") == OK
    assert redis.pipeline(["LRANGE", "jobs", 0, -1], ["LLEN", "own"]) == [[b"a"], 0]


def test_only_database_0_shares_names_and_an_unshared_list_goes_when_empty(redis, connect_pika):
    redis.pipeline(["RPUSH", "gone", "a"], ["LPOP", "gone"], ["SELECT", 1], ["RPUSH", "one", "a"])
    assert not has_queue(connect_pika(), "gone")
    assert not has_queue(connect_pika(), "one")


def test_a_full_queue_refuses_a_push_and_a_move(redis, confirmed):
    arguments = {"x-max-length": 1, "x-overflow": "reject-publish"}
    confirmed.queue_declare("full", durable=True, arguments=arguments)
    redis.pipeline(["RPUSH", "full", "a"], ["RPUSH", "own", "b"])
    assert redis.error("RPUSH", "full", "c").startswith("OOM")
    assert redis.error("RPOPLPUSH", "own", "full").startswith("OOM")
    assert redis.pipeline(["LPOP", "full", 9], ["LPOP", "own", 9]) == [[b"a"], [b"b"]]


@pytest.mark.parametrize("take", [["LPOP", "jobs"], ["LMOVE", "jobs", "taken", "LEFT", "RIGHT"]])
def test_an_expired_message_is_not_taken(jobs, redis, confirmed, take):
    # Behind one that lives, so that it is still there when it has expired.
    publish(confirmed, "jobs", b"a")
    confirmed.basic_publish("", "jobs", b"stale", pika.BasicProperties(expiration="0"))
    publish(confirmed, "jobs", b"b")
    assert redis.pipeline(["MULTI"], take, take, take, ["EXEC"])[-1] == [b"a", b"b", NULL]


@pytest.mark.parametrize("take", [["LPOP", "jobs"], ["LMOVE", "jobs", "taken", "LEFT", "RIGHT"]])
def test_high_priority_does_not_starve_the_rest_of_a_quorum_queue(redis, confirmed, take):
    confirmed.queue_declare("jobs", durable=True, arguments={"x-queue-type": "quorum"})
    publish(confirmed, "jobs", b"normal")
    for _ in range(3):
        confirmed.basic_publish("", "jobs", b"high", pika.BasicProperties(priority=9))
    assert redis.pipeline(*[take] * 4) == [b"high", b"high", b"normal", b"high"]
