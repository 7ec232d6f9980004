"""Koine and a real redis-server get the same requests, and must give the same replies."""

import pytest

from redis_comparison import compare, compare_contents, compare_in_transaction
from redis_requests import Requests


@pytest.mark.parametrize("protocol", [2, 3])
@pytest.mark.parametrize("seed", range(2))
def test_random_commands_across_restarts(broker, redis_socket, original, protocol, seed):
    requests = Requests(2 * seed + protocol)
    original("HELLO", protocol)
    for end in (broker.kill, broker.stop, None):
        redis = redis_socket(broker)
        redis("HELLO", protocol)
        compare_contents(redis, original)
        for _ in range(6):
            compare(redis, original, [requests.next() for _ in range(400)])
            for _ in range(4):
                queued = [requests.next() for _ in range(12)]
                compare_in_transaction(redis, original, queued, requests.some(requests.key))
        if end:
            end()
            broker.start()
    compare_contents(redis, original)


def test_each_command_has_the_arity_and_the_keys_that_redis_gives_it(redis, original):
    ours = redis("COMMAND")
    theirs = original("COMMAND", "INFO", *(command[0] for command in ours))
    assert [it[:2] + it[3:6] for it in ours] == [it[:2] + it[3:6] for it in theirs]


def test_a_small_collection_comes_in_the_order_that_programs_rely_on(redis, original):
    requests = [["HSET", "h", "z", 1, "a", 2, "m", 3], ["HDEL", "h", "z"], ["HSET", "h", "z", 4]]
    requests += [["HGETALL", "h"], ["SADD", "s", 10, -1, 9], ["SMEMBERS", "s"]]
    assert redis.pipeline(*requests) == original.pipeline(*requests)


def test_wrong_requests_get_the_same_errors(redis, original):
    requests = [
        *(["nothing"], ["nothing", "a", "b\r\nc"], ["client|id"], ["CLIENT", "nothing"]),
        *(["GET"], ["GET", "a", "b"], ["CLIENT"], ["CLIENT", "SETNAME", "a b"]),
        *(["HELLO", 4], ["HELLO", "x"], ["HELLO", 3, "x"], ["PING", "a", "b"]),
        *(["EXEC"], ["DISCARD"], ["MULTI"], ["MULTI"], ["WATCH", "a"], ["SET", "a", 1], ["EXEC"]),
        *(["MULTI"], ["SET", "a", 2], ["nothing"], ["EXEC"], ["GET", "a"]),
        *(["MULTI"], ["SET", "a", 3], ["DISCARD"], ["GET", "a"]),
        *(["MULTI"], ["SET", "a", 4], ["RESET"], ["EXEC"], ["GET", "a"]),
    ]
    compare(redis, original, requests)


@pytest.mark.parametrize("protocol", [2, 3])
def test_a_subscriber_hears_the_same(redis, original, protocol):
    def converse(client):
        client("HELLO", protocol)
        client.send(["SUBSCRIBE", "a", "b", "a"], ["PSUBSCRIBE", "[ab]*"], ["PING"], ["GET", "a"])
        client.send(["PUBSUB", "NUMSUB", "a", "c"], ["PUBSUB", "NUMPAT"], ["UNSUBSCRIBE", "b", "c"])
        client.send(["UNSUBSCRIBE"], ["PUNSUBSCRIBE"], ["PUNSUBSCRIBE"], ["ECHO", "end"])
        return list(iter(client.read, b"end"))

    assert converse(redis) == converse(original)
