"""Keys and lists through export, import, check and repair."""

import json

import pytest

from data_tools import damage_frame_with, drained, exported, report, segment, tool
from redis_comparison import compare, compare_contents
from redis_requests import Requests
from redis_socket import NULL

LONG = "k" * 300


def import_into(broker, lines):
    broker.close()
    return tool(broker, "import", "-", stdin="".join(json.dumps(line) + "\n" for line in lines))


def test_a_copy_of_random_data_answers_as_redis_does(broker, start_broker, redis_socket, original):
    requests = Requests(1)
    copy = broker
    for _ in range(3):
        redis = redis_socket(copy)
        compare(redis, original, [requests.next() for _ in range(1000)])
        large = ["ZADD", "large", *(word for n in range(3000) for word in (n / 7, f"{n:030}"))]
        compare(
            redis, original, [large, ["RPUSH", "", 1], ["RPUSH", LONG, 1], ["SADD", b"\xff", 1]]
        )
        copy.stop()
        lines = exported(copy)

        copy = start_broker()
        assert import_into(copy, lines).returncode == 0
        assert exported(copy) == lines
        copy.start()
        compare_contents(redis_socket(copy), original)


def test_a_list_keeps_its_order_its_oldest_end_and_its_privacy(broker, start_broker, redis):
    redis.pipeline(["LPUSH", "jobs", "b", "d"], ["RPUSH", "jobs", "a"])
    redis("LINSERT", "jobs", "AFTER", "d", "c")
    broker.stop()
    lines = exported(broker)
    [queue] = [line for line in lines if line["type"] == "queue"]
    assert queue["list"] == {"private": True, "oldest_end": "right"}

    copy = start_broker()
    assert import_into(copy, lines * 2).returncode == 0
    assert import_into(copy, [{"type": "message", "queue": "jobs", "body": "e"}]).returncode == 0
    assert import_into(copy, lines).returncode == 0
    copy.start()
    assert b"".join(drained(copy, "jobs")) == b"abcdabcdeabcd"


def test_lines_add_to_the_keys_that_are_there(broker, redis, redis_socket):
    redis.pipeline(["HSET", "hash", "a", 1], ["XADD", "stream", 5, "a", 1], ["SET", "text", 1])
    broker.stop()
    more = [
        {"type": "key", "name": "hash", "hash": [{"name": "b", "value": "2"}]},
        {"type": "key", "name": "text", "string": "2"},
    ]
    assert import_into(broker, exported(broker) + more).returncode == 0
    broker.start()
    looks = [["HVALS", "hash"], ["XLEN", "stream"], ["GET", "text"]]
    assert redis_socket(broker).pipeline(*looks) == [[b"1", b"2"], 1, b"2"]


def test_a_bad_line_is_named_and_changes_nothing(broker, redis):
    redis.pipeline(["XADD", "stream", 5, "a", 1], ["RPUSH", "jobs", 1])
    broker.stop()
    before = exported(broker)
    key, private = {"type": "key", "name": "stream"}, {"type": "queue", "list": {"private": True}}
    entry = {"id": {"time": 5}, "fields": [{"name": "other", "value": "1"}]}
    for line, complaint in [
        (key, "needs one of"),
        (key | {"string": "a", "set": ["a"]}, "needs one of"),
        (key | {"set": []}, "must not be empty"),
        (key | {"sorted_set": [{"member": "a", "score": "nan"}]}, "NaN"),
        (key | {"name": "k" * 4097, "string": "a"}, "too long"),
        (key | {"string": "a"}, "another type"),
        (key | {"entry": entry}, "a later entry"),
        (private | {"name": "\0"}, "hidden name"),
        (private | {"name": "\0\0\0\0\0plain"}, "hidden name"),
        ({"type": "queue", "name": "\0\0\0\0\1shared"}, "hidden name"),
        (private | {"name": "topic", "kind": "topic"}, "is a work queue"),
        ({"type": "message", "queue": "jobs", "held_by": [{"place": 0, "deliveries": 1}]}, "place"),
    ]:
        result = import_into(broker, [line])
        assert (result.returncode, complaint in result.stderr) == (1, True), result.stderr
    assert exported(broker) == before


def test_check_counts_keys_and_names_a_hidden_list(broker, redis):
    redis.pipeline(["MSET", "a", 1, "b", 2], ["SELECT", 3], ["RPUSH", "jobs", 1])
    broker.stop()
    text = tool(broker, "check").stdout
    assert "list 'jobs' of database 3: 1 message\n" in text
    assert "keys: 2\n" in text


@pytest.mark.parametrize("database", [0, 3])
def test_a_repair_applies_what_followed_a_lost_commit(broker, redis, redis_socket, database):
    redis("SELECT", database)
    redis.pipeline(["MSET", "retyped", 1, "target", 1, "source", 2, "kept", 3])
    redis.pipeline(["RPUSH", "old", "stale"], ["RPUSH", "new", "b"], ["LPUSH", "new", "a"])
    lost = [["DEL", "retyped", "target", "old"], ["SET", "lost", "in the damaged commit"]]
    redis.pipeline(["MULTI"], *lost, ["EXEC"])
    redis.pipeline(["SADD", "retyped", "a"], ["RENAME", "source", "target"], ["DEL", "lost"])
    redis("RENAME", "new", "old")
    broker.kill()
    damage_frame_with(segment(broker, 0), b"in the damaged commit")

    [host] = report(broker, "repair")["hosts"]
    assert (host["keys"], host["dropped_changes"]) == (3, 1)
    [rescued] = [queue["name"] for queue in host["queues"] if queue["rescued"]]

    broker.start()
    redis = redis_socket(broker)
    assert redis("LPOP", rescued) == b"stale"
    redis("SELECT", database)
    assert redis("MGET", "source", "target", "kept") == [NULL, b"2", b"3"]
    assert redis.pipeline(["SMEMBERS", "retyped"], ["LPOP", "old", 5]) == [[b"a"], [b"a", b"b"]]
