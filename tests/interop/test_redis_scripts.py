"""Lua scripts, beside a real redis-server."""

import hashlib
import random
from pathlib import Path

import pytest

from broker import wait_until
from redis_socket import NULL, OK, Marked

LINES = (Path(__file__).parent / "redis_scripts.lua").read_text().splitlines()
SCRIPTS = [line for line in LINES if line and not line.startswith("--")]


def compare(redis, original, requests):
    replies = zip(requests, redis.pipeline(*requests), original.pipeline(*requests), strict=True)
    found = [f"{it}:\n  {ours}\n  {theirs}" for it, ours, theirs in replies if ours != theirs]
    if found:
        pytest.fail("\n".join(found[:20]))


@pytest.mark.parametrize("protocol", [2, 3])
def test_scripts_give_the_replies_of_redis(redis, original, protocol):
    for client in redis, original:
        client("HELLO", protocol)
    requests = [["EVAL", script, 2, "k1", "k2", b"\0\xff"] for script in SCRIPTS]
    compare(redis, original, requests)


def test_the_script_commands_give_the_replies_of_redis(redis, original):
    push = "return redis.call('RPUSH', KEYS[1], 1)"
    digest = hashlib.sha1(push.encode()).hexdigest()
    shebangs = ["#!lua", "#!lua flags=no-writes,allow-oom", "#!lua flags=x", "#!lua x=1", "#!js"]
    requests = [
        ["EVALSHA", digest, 1, "k"],
        ["SCRIPT", "LOAD", push],
        ["SCRIPT", "LOAD", "+"],
        ["SCRIPT", "EXISTS", digest, "0" * 40, "short"],
        ["EVALSHA", digest.upper(), 1, "k"],
        ["EVALSHA_RO", digest, 1, "k"],
        ["EVAL_RO", "return redis.call('LLEN', 'k')", 0],
        *(["EVAL", push, count, "k"] for count in (-1, 2, "x")),
        *([verb, f"{line}\n{push}", 1, "k"] for line in shebangs for verb in ("EVAL", "EVAL_RO")),
        ["EVAL", "#!lua", 0],
        ["SCRIPT", "KILL"],
        ["SCRIPT", "FLUSH", "later"],
        ["SCRIPT", "FLUSH", "async"],
        ["SCRIPT", "EXISTS", digest],
        ["EVAL", push, 1, "k"],
        ["SCRIPT", "EXISTS", digest],
        ["SCRIPT", "NOTHING"],
        ["SCRIPT"],
    ]
    compare(redis, original, requests)


def random_text(rng, pieces, most):
    return "".join(rng.choices(pieces, k=rng.randint(0, most)))


def test_random_patterns_match_as_in_redis(redis, original):
    script = """
        local text, pattern, all = ARGV[1], ARGV[2], {}
        pcall(function() for a, b in text:gmatch(pattern) do all[#all + 1] = {a, b} end end)
        return {all, {pcall(string.find, text, pattern)}, {pcall(string.match, text, pattern, 2)},
                {pcall(string.gsub, text, pattern, '<%1>')}}
    """
    pieces = [
        *"aab1 .*+-?^$()[]%",
        "%a",
        "%D",
        "%1",
        "%b()",
        "%f[a]",
        "[a-c]",
        "[^a]",
        "(.-)",
        "()",
    ]
    rng = random.Random(1)
    requests = [
        ["EVAL", script, 0, random_text(rng, "aab1 ()]-", 8), random_text(rng, pieces, 5)]
        for _ in range(4000)
    ]
    compare(redis, original, requests)


def test_random_json_is_read_and_refused_as_in_redis(redis, original):
    pieces = [*'[]{}[],,:" \\-.e01', '"a"', '"b":', "true", "nul", "null", "\\u00e9", "inf", "12"]
    rng = random.Random(1)
    script = "return cjson.encode(cjson.decode(ARGV[1]))"
    requests = [["EVAL", script, 0, random_text(rng, pieces, 6)] for _ in range(4000)]
    compare(redis, original, requests)


def test_a_blocking_command_answers_a_script_at_once(redis):
    assert redis("EVAL", "return type(redis.call('BLPOP', 'missing', 0))", 0) == b"boolean"


def test_scripts_run_inside_a_transaction(redis):
    add = ["EVAL", "return redis.call('RPUSH', KEYS[1], ARGV[1])", 1, "jobs"]
    replies = redis.pipeline(["MULTI"], [*add, "a"], [*add, "b"], ["EXEC"])
    assert replies == [OK, Marked("+QUEUED"), Marked("+QUEUED"), [1, 2]]


def test_a_failed_script_keeps_its_earlier_writes_across_a_kill(broker, redis, redis_socket):
    assert "late" in redis.error("EVAL", "redis.call('RPUSH', 'jobs', 'a') error('late')", 0)
    broker.kill()
    broker.start()
    assert redis_socket(broker)("LRANGE", "jobs", 0, -1) == [b"a"]


# It writes several batches' worth, to a list and to the key space.
FILL = """
    local round = redis.call('INCR', 'begun')
    for i = 1, 200 do redis.call('RPUSH', 'filled', ('x'):rep(1000)) end
    if ARGV[1] == 'hang' then redis.log(redis.LOG_WARNING, 'halfway') while true do end end
    redis.call('SET', 'ended', round)
"""


@pytest.mark.parametrize("last", ["hang", "finish"])
def test_a_kill_leaves_all_of_a_script_or_none(start_broker, redis_socket, last):
    broker = start_broker(config='limits = {batch_size = "64KiB", script_time = "1m"}')
    redis = redis_socket(broker)
    redis.send(*[["EVAL", FILL, 0]] * 30)
    for _ in range(30 if last == "hang" else 3):
        assert redis.read() == NULL
    if last == "hang":
        redis.send(["EVAL", FILL, 0, "hang"])
        wait_until(lambda: "halfway" in broker.log, "the script to have written")
    broker.kill()
    broker.start()

    begun, ended, length = redis_socket(broker).pipeline(
        ["GET", "begun"], ["GET", "ended"], ["LLEN", "filled"]
    )
    assert int(begun) == int(ended) == length / 200
    assert int(ended) in ([30] if last == "hang" else range(3, 31))


def test_a_script_may_use_a_key_that_it_finds_in_a_job(redis):
    script = """
        local job = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, 1)[1]
        redis.call('ZREM', KEYS[1], job)
        return redis.call('LPUSH', 'queue:' .. cjson.decode(job).queue, job)
    """
    job = b'{"queue":"mail"}'
    redis("ZADD", "schedule", 5, job)
    assert redis("EVAL", script, 1, "schedule", 10) == 1
    assert redis("RPOP", "queue:mail") == job


def test_replies_of_other_types_reach_a_script_as_in_redis(redis, original):
    calls = ["'HGETALL', 'h'", "'SMEMBERS', 's'", "'ZSCORE', 'z', 'm'", "'MGET', 'none', 'text'"]
    calls += ["'ZRANGE', 'z', 0, -1, 'WITHSCORES'", "'TYPE', 'h'", "'LPUSH', 'h', 1", "'SELECT', 1"]
    requests = [
        ["HSET", "h", "f", 1],
        ["SADD", "s", "m"],
        ["ZADD", "z", 1.5, "m"],
        ["SET", "text", 1],
    ]
    requests += [
        ["EVAL", f"redis.setresp({protocol}) return cjson.encode({{redis.call({call})}})", 0]
        for protocol in (2, 3)
        for call in calls
    ]
    compare(redis, original, [*requests, ["GET", "text"]])
