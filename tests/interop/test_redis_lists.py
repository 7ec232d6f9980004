"""Lists as Redis's own clients see them."""

import random

import pytest

from redis_socket import NULL, NULL_ARRAY, OK, Marked


def random_request(rng):
    def key():
        return rng.choice("abc")

    def element():
        return rng.choice(["x", "y", "z", "", b"\0\xff", rng.randrange(1000)])

    def number():
        if rng.random() < 0.05:
            return rng.choice(["x", "", 1.5, 2**63 - 1, 1 - 2**63, 2**63])
        return rng.randint(-6, 6)

    def end():
        return rng.choice(["LEFT", "right"] * 10 + ["up"])

    def some(make, most):
        return [make() for _ in range(rng.randint(1, most))]

    def several_keys():
        keys = some(key, 3)
        return [len(keys) if rng.random() < 0.9 else number(), *keys]

    def option(name):
        return [name, number()] if rng.random() < 0.4 else []

    side, timeout = rng.choice("LR"), rng.choice([0.001] * 10 + [-1, "soon"])
    makers = [
        *[lambda: [f"{side}PUSH", key(), *some(element, 5)]] * 4,
        lambda: [f"{side}PUSHX", key(), *some(element, 2)],
        lambda: [f"{side}POP", key(), *option("")[1:]],
        lambda: ["LLEN", key()],
        lambda: ["LINDEX", key(), number()],
        lambda: ["LRANGE", key(), number(), number()],
        lambda: ["LRANGE", key(), 0, -1],
        lambda: ["LSET", key(), number(), element()],
        lambda: ["LINSERT", key(), rng.choice(["BEFORE", "after", "in"]), element(), element()],
        lambda: ["LREM", key(), number(), element()],
        lambda: ["LPOS", key(), element(), *option("RANK"), *option("COUNT"), *option("MAXLEN")],
        lambda: ["LTRIM", key(), rng.choice([0, 1, number()]), rng.choice([-1, -2, number()])],
        lambda: ["LMOVE", key(), key(), end(), end()],
        lambda: ["RPOPLPUSH", key(), key()],
        lambda: ["LMPOP", *several_keys(), end(), *option("COUNT")],
    ]
    blocking = [
        lambda: [f"B{side}POP", *some(key, 3), timeout],
        lambda: ["BLMOVE", key(), key(), end(), end(), timeout],
        lambda: ["BRPOPLPUSH", key(), key(), timeout],
        lambda: ["BLMPOP", timeout, *several_keys(), end(), *option("COUNT")],
    ]
    return rng.choice(blocking if rng.random() < 0.05 else makers)()


@pytest.mark.parametrize("seed", range(4))
def test_random_commands_get_the_replies_of_redis_across_kills(
    broker, redis_socket, original, seed
):
    rng = random.Random(seed)
    for _ in range(3):
        requests = [random_request(rng) for _ in range(1500)]
        requests += [["LRANGE", key, 0, -1] for key in "abc"]
        if seed % 2:
            requests = [["MULTI"], *requests, ["EXEC"]]
        ours, theirs = redis_socket(broker).pipeline(*requests), original.pipeline(*requests)
        if seed % 2:
            requests, ours, theirs = requests[1:-1], ours[-1], theirs[-1]
        for request, our, their in zip(requests, ours, theirs, strict=True):
            assert our == their, request
        broker.kill()
        broker.start()


def test_blocked_clients_are_served_in_the_order_they_came(broker, redis, redis_socket):
    first, second, third, fourth = (redis_socket(broker) for _ in range(4))
    first.block("BRPOP", "other", "jobs", 0)
    second.block("BLMOVE", "jobs", "taken", "LEFT", "LEFT", 0)
    third.block("BLMPOP", 0, 1, "jobs", "LEFT", "COUNT", 2)
    fourth.block("BLPOP", "taken", 0)

    assert redis("RPUSH", "jobs", *"abcde") == 5

    assert first.read() == [b"jobs", b"e"]
    assert second.read() == b"a"
    assert third.read() == [b"jobs", [b"b", b"c"]]
    assert fourth.read() == [b"taken", b"a"]
    assert redis("LRANGE", "jobs", 0, -1) == [b"d"]


@pytest.mark.parametrize("pop", [["LPOP", "jobs", 1], ["BLPOP", "jobs", 0.01]])
def test_a_pop_right_behind_a_push_does_not_overtake_a_blocked_client(
    broker, redis, redis_socket, pop
):
    waiting = redis_socket(broker)
    waiting.block("BLPOP", "jobs", 0)
    assert redis.pipeline(["RPUSH", "jobs", "a"], pop) == [1, NULL_ARRAY]
    assert waiting.read() == [b"jobs", b"a"]


def test_a_blocked_client_sees_nothing_of_what_a_script_takes_back(broker, redis, redis_socket):
    waiting = redis_socket(broker)
    waiting.block("BLPOP", "jobs", 0)
    script = "redis.call('RPUSH', 'jobs', 'a') return redis.call('LPOP', 'jobs')"
    assert redis("EVAL", script, 0) == b"a"
    redis("RPUSH", "jobs", "b")
    assert waiting.read() == [b"jobs", b"b"]


def test_a_client_that_leaves_while_blocked_takes_nothing(broker, redis, redis_socket):
    leaving = redis_socket(broker)
    leaving.block("BLPOP", "jobs", 0)
    leaving.close()
    # Its end of file is read no later than this.
    assert redis_socket(broker)("PING") == Marked("+PONG")
    redis("RPUSH", "jobs", "a")
    assert redis("LPOP", "jobs") == b"a"


def test_requests_behind_a_blocked_one_wait_for_it(broker, redis, redis_socket):
    waiting = redis_socket(broker)
    waiting.block("BLPOP", "jobs", 0)
    waiting.send(["LPOP", "jobs"], ["LPOP", "jobs"])
    redis("RPUSH", "jobs", "a", "b")
    assert [waiting.read() for _ in range(3)] == [[b"jobs", b"a"], b"b", NULL]


def test_a_list_that_has_left_memory_is_served_at_both_ends_and_in_the_middle(
    start_broker, redis_socket
):
    broker = start_broker(config='limits.cache_size = "1MiB"')
    elements = [b"%06d" % number * 20 for number in range(50_000)]
    redis_socket(broker)("RPUSH", "long", *elements)
    broker.restart()
    redis = redis_socket(broker)

    assert redis("LREM", "long", 1, elements.pop(3)) == 1
    assert redis("LREM", "long", -1, elements.pop(-3)) == 1
    assert redis("LPOS", "long", elements[30_000]) == 30_000
    assert redis("LSET", "long", 20_000, "new") == OK
    elements[20_000] = b"new"
    assert redis("RPOP", "long") == elements.pop()
    assert redis("LPOP", "long", 100_000) == elements


def test_a_walk_is_limited_in_time_and_one_near_an_end_is_short(start_broker, redis_socket):
    redis = redis_socket(start_broker(config='limits.script_time = "10ms"'))
    redis("RPUSH", "long", "first", *[b"x"] * 10**6, "last")
    assert "stopped after 10 ms" in redis.error("LREM", "long", 0, "x")
    assert redis("LREM", "long", 1, "first") == redis("LREM", "long", -1, "last") == 1
    assert redis("LLEN", "long") == 10**6


def test_a_pop_with_a_count_stops_at_32_mib(redis):
    element = bytes(12 * 2**20)
    for _ in range(4):
        redis("RPUSH", "large", element)
    assert len(redis("LPOP", "large", 4)) == 3
    assert redis("LLEN", "large") == 1


def test_the_number_of_lists_is_limited_and_a_refused_move_loses_nothing(
    start_broker, redis_socket
):
    redis = redis_socket(start_broker(config="limits.lists = 2"))
    redis.pipeline(["RPUSH", "a", 1, 2], ["RPUSH", "b", 1])
    assert redis.error("RPUSH", "c", 1).startswith("OOM")
    assert redis.error("LMOVE", "a", "c", "LEFT", "LEFT").startswith("OOM")
    assert redis.error("BLPOP", "c", 0).startswith("OOM")
    assert redis("LRANGE", "a", 0, -1) == [b"1", b"2"]
    redis("LPOP", "b")
    assert redis("RPUSH", "c", 1) == 1


SHUFFLE = """
    local element = redis.call('LPOP', KEYS[1])
    if element then redis.call('RPUSH', KEYS[2], element) end
"""


@pytest.mark.parametrize(
    "move",
    [
        lambda source, target: ["LMOVE", source, target, "LEFT", "RIGHT"],
        lambda source, target: ["EVAL", SHUFFLE, 2, source, target],
    ],
    ids=["lmove", "script"],
)
def test_a_kill_amid_moves_neither_loses_nor_repeats_an_element(start_broker, redis_socket, move):
    broker = start_broker(config='limits.batch_size = "64KiB"')
    elements = [b"%04d" % number * 100 for number in range(5000)]
    redis_socket(broker)("RPUSH", "from", *elements)
    answered = 0
    for count in random.Random(1).choices(range(1, 300), k=5):
        redis = redis_socket(broker)
        redis.send(*[move("from", "to")] * 1000)
        for _ in range(count):
            redis.read()
        broker.kill()
        answered += count
        broker.start()
        left, moved = redis_socket(broker).pipeline(
            ["LRANGE", "from", 0, -1], ["LRANGE", "to", 0, -1]
        )
        assert moved + left == elements
        assert len(moved) >= answered


def test_a_key_of_another_type_is_refused_as_in_redis(redis, original):
    rng = random.Random(1)
    requests = [["SET", "a", "text"], *(random_request(rng) for _ in range(2000))]
    ours, theirs = redis.pipeline(*requests), original.pipeline(*requests)
    for request, our, their in zip(requests, ours, theirs, strict=True):
        assert our == their, request


def test_a_blocked_client_waits_through_another_type_and_a_rename(broker, redis, redis_socket):
    waiting = redis_socket(broker)
    waiting.block("BLPOP", "jobs", 0)
    assert redis("SET", "jobs", "text") == OK
    redis("RPUSH", "new", "a")
    assert redis("RENAME", "new", "jobs") == OK
    assert waiting.read() == [b"jobs", b"a"]


def test_memory_usage_estimates_lists_and_other_keys(redis):
    redis.pipeline(["RPUSH", "list", *[bytes(1000)] * 20], ["HSET", "task", "body", bytes(20_000)])
    for key in ("list", "task"):
        assert 20_000 < redis("MEMORY", "USAGE", key, "SAMPLES", 5) < 21_000
    assert redis("EVAL", "return redis.call('MEMORY', 'USAGE', 'missing') == false", 0) == 1
