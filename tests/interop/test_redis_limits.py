"""Past a limit a Redis client gets an error, nothing is lost, and the others are still served."""

import time

import pytest

from broker import wait_until
from redis_socket import MOVE_DUE_JOBS, OK, Marked

MIB = 2**20
PONG = Marked("+PONG")
TOO_LARGE = Marked("-ERR the reply is too large")


@pytest.fixture
def broker(start_broker):
    """It is too patient for a busy machine to matter."""
    return start_broker(config='limits = {script_time = "1m", script_memory = "512MiB"}')


def test_a_full_key_space_refuses_only_what_would_add_to_it(start_broker, redis_socket):
    redis = redis_socket(start_broker(config='limits.key_space_size = "64KiB"'))
    assert redis.pipeline(["ZADD", "due", 1, "a"], ["SET", "large", bytes(70_000)]) == [1, OK]

    for request in (["SET", "a", 1], ["ZADD", "due", 2, "b"], ["COPY", "large", "again"]):
        assert redis.error(*request).startswith("OOM"), request
    aborted = redis.pipeline(["MULTI"], ["DEL", "due"], ["INCR", "count"], ["EXEC"])[-1]
    assert aborted.text.startswith("-EXECABORT")
    assert redis.pipeline(["RPUSH", "jobs", 1], ["ZPOPMIN", "due"]) == [1, [b"a", b"1"]]

    assert redis.pipeline(["DEL", "large"], ["SET", "a", 1]) == [1, OK]


@pytest.mark.parametrize("move", [["RENAME"], ["RENAMENX"], ["SMOVE", "a"]])
def test_a_full_key_space_cannot_grow_by_longer_names(start_broker, redis_socket, move):
    redis = redis_socket(start_broker(config='limits.key_space_size = "64KiB"'))
    assert redis("SADD", "set", "a", bytes(70_000)) == 2
    assert redis.error(move[0], "set", "n" * 4096, *move[1:]).startswith("OOM")
    assert redis("SCARD", "set") == 2


def test_a_string_cannot_grow_past_the_size_of_a_message(start_broker, redis_socket):
    redis = redis_socket(start_broker(config='limits.message_size = "8KiB"'))
    assert redis("SETRANGE", "text", 8191, "x") == 8192
    assert "maximum allowed size" in redis.error("APPEND", "text", "x")
    assert "out of range" in redis.error("SETBIT", "text", 8 * 8192, 1)
    assert "too long" in redis.error("SET", "k" * 4097, 1)


def test_a_reply_that_is_too_large_is_refused_and_pops_nothing(redis):
    redis("SET", "large", bytes(16 * MIB))
    assert "too large" in redis.error("MGET", *["large"] * 1000)

    replies = redis.pipeline(["MULTI"], ["MGET", *["large"] * 17], ["DEL", "large"], ["EXEC"])
    assert replies[-1] == [TOO_LARGE, TOO_LARGE]
    assert redis("STRLEN", "large") == 16 * MIB


@pytest.mark.parametrize("pop", [["LPOP", "jobs"], ["EVAL", "return redis.call('LPOP','jobs')", 0]])
def test_a_transaction_whose_reply_fills_up_sends_all_that_it_popped(redis, pop):
    redis("SET", "large", bytes(15 * MIB))
    redis("RPUSH", "jobs", *[bytes(2 * MIB)] * 3)
    replies = redis.pipeline(["MULTI"], ["MGET", *["large"] * 17], pop, pop, pop, ["EXEC"])[-1]
    assert replies[1:] == [bytes(2 * MIB), TOO_LARGE, TOO_LARGE]
    assert redis("LLEN", "jobs") == 2


def test_a_client_that_reads_no_replies_is_paused_and_then_gets_them_all(
    broker, redis, redis_socket
):
    other = redis_socket(broker)
    redis("SET", "large", bytes(MIB))
    redis.send(["INCR", "stage"], *[["GET", "large"]] * 150, ["INCR", "stage"])
    wait_until(lambda: other("GET", "stage") == b"1", "the pipeline to start")
    assert [other("GET", "stage") for _ in range(50)] == [b"1"] * 50

    assert redis.read() == 1
    assert all(len(redis.read()) == MIB for _ in range(150))
    assert redis.read() == 2


def test_a_subscriber_that_does_not_read_is_closed_and_the_others_go_on(
    broker, redis, redis_socket
):
    idle, attentive = redis_socket(broker), redis_socket(broker)
    for subscriber in (idle, attentive):
        subscriber("SUBSCRIBE", "news")
    counts = []
    for _ in range(60):
        counts.append(redis("PUBLISH", "news", bytes(MIB)))
        assert len(attentive.read()[2]) == MIB
    assert counts[:32] == [2] * 32
    assert counts[-1] == 1
    assert "does not read" in broker.log


def fill_slow_key(redis):
    """Returns a request that takes milliseconds, and has a short reply."""
    redis("SADD", "large", *range(20_000))
    return ["SINTERCARD", 2, "large", "large"]


def test_a_pipeline_of_slow_commands_lets_others_in(broker, redis, redis_socket):
    other = redis_socket(broker)
    redis.send(["INCR", "stage"], *[fill_slow_key(other)] * 1000, ["INCR", "stage"])
    stage = wait_until(lambda: other("EXISTS", "stage") and other("GET", "stage"), "its start")
    assert stage == b"1"
    assert other("CLIENT", "KILL", "TYPE", "normal") == 1


def test_a_transaction_of_slow_commands_is_cut_short(start_broker, redis_socket):
    redis = redis_socket(start_broker(config='limits.script_time = "100ms"'))
    replies = redis.pipeline(["MULTI"], *[fill_slow_key(redis)] * 5000, ["EXEC"])[-1]
    assert replies[0] == 20_000
    assert replies[-1] == Marked("-ERR the transaction has run for too long")


def test_a_script_that_has_written_gets_more_time(start_broker, redis_socket):
    redis = redis_socket(start_broker(config='limits.script_time = "20ms"'))
    assert "after 100 ms" in redis.error("EVAL", "redis.call('INCR', 'n') while true do end", 0)
    assert "after 20 ms" in redis.error("EVAL", "redis.call('GET', 'n') while true do end", 0)


def test_a_pause_of_the_broker_does_not_use_up_the_time_of_a_script(start_broker, redis_socket):
    broker = start_broker(config='limits.script_time = "1s"')
    redis = redis_socket(broker)
    redis.send(["EVAL", "redis.log(redis.LOG_WARNING, 'begun') while true do end", 0])
    wait_until(lambda: "begun" in broker.log, "the script to start")
    with broker.paused():
        time.sleep(1.1)
        resumed_at = time.monotonic()
    assert "stopped" in redis.read().text
    assert time.monotonic() - resumed_at > 0.9


def test_a_script_may_store_again_all_that_it_has_removed(redis):
    for number in range(10):
        redis("ZADD", "due", 0, bytes([number]) * 15 * MIB)
    assert redis("EVAL", MOVE_DUE_JOBS, 0) == redis("LLEN", "jobs") == 10


def test_a_transaction_that_is_too_large_is_aborted(redis):
    replies = redis.pipeline(["MULTI"], *[["SET", "key", bytes(16 * MIB)]] * 4, ["EXEC"])
    assert replies[-2] == Marked("-ERR the transaction is too large")
    assert replies[-1].text.startswith("-EXECABORT")
    assert redis("DBSIZE") == 0


def test_a_pattern_that_backtracks_is_given_up(redis):
    redis.pipeline(*(["SET", "a" * 4000 + str(number), 1] for number in range(10)))
    assert "too long to match" in redis.error("KEYS", "*" + "a" * 2000 + "b")


def test_slow_matching_is_limited_in_time_however_many_names_there_are(start_broker, redis_socket):
    broker = start_broker(config='limits.script_time = "10ms"')
    redis, listener = redis_socket(broker), redis_socket(broker)
    # It takes just under the steps that each byte of a name is allowed.
    slow, name = "*aaaaaab", "a" * 4000
    redis.pipeline(*(["SET", f"{name}{number}", 1] for number in range(3000)))
    redis("SADD", "set", name * 3000)
    listener.pipeline(*(["PSUBSCRIBE", f"{slow}{number}"] for number in range(3000)))
    for request in (
        ["KEYS", slow],
        ["SCAN", 0, "MATCH", slow, "COUNT", 3000],
        ["SSCAN", "set", 0, "MATCH", slow],
        ["PUBLISH", name, 1],
    ):
        assert "too long to match" in redis.error(*request), request


@pytest.mark.parametrize("command", ["ZUNION", "ZINTER", "ZDIFF", "ZINTERCARD"])
def test_a_large_member_cannot_be_combined_with_itself_without_end(redis, command):
    redis("ZADD", "large", 1, bytes(8 * MIB))
    assert "too much to combine" in redis.error(command, 100_000, *["large"] * 100_000)


def test_past_the_connection_limit_a_client_is_told(start_broker, redis_socket):
    broker = start_broker(config="limits.connections = 1")
    first = redis_socket(broker)
    assert first("PING") == PONG
    assert redis_socket(broker).error("PING") == "ERR max number of clients reached"
    assert first("PING") == PONG
