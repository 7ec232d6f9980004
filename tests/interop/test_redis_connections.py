"""Logins, rights, blocking, pub/sub and bad input at the Redis door."""

import socket

import pytest

from broker import PATIENCE_SECONDS, wait_until
from redis_socket import NULL, NULL_ARRAY, OK, Marked

USERS = """
virtual_hosts = ["shop"]
users.default = {password = "open", full_rights = true}
users.shopper = {password = "secret", full_rights = true, default_host = "shop"}
users.reader = {password = "secret", permissions."/".read = "^own"}
users.writer = {password = "secret", permissions."/".write = "^own"}
"""


@pytest.fixture
def log_in(start_broker, redis_socket):
    """`log_in(user)` returns a client of a broker with `USERS`. With no user, a stranger."""
    broker = start_broker(config=USERS)

    def connect(user=None):
        client = redis_socket(broker)
        if user:
            assert client("AUTH", user, "open" if user == "default" else "secret") == OK
        return client

    return connect


def all_answered_to(broker, sent):
    """Returns once the broker has closed the connection."""
    with socket.create_connection(broker.address("redis"), PATIENCE_SECONDS) as client:
        client.sendall(sent)
        return b"".join(iter(lambda: client.recv(4096), b""))


def test_with_no_user_any_login_passes(redis):
    assert redis.pipeline(["AUTH", "any"], ["AUTH", "any", "thing"]) == [OK, OK]


def test_nothing_runs_before_the_login_or_after_a_reset(log_in):
    redis = log_in()
    assert redis.error("SET", "a", 1).startswith("NOAUTH")
    assert redis.error("HELLO", 3).startswith("NOAUTH")
    assert redis.error("AUTH", "wrong").startswith("WRONGPASS")
    assert redis.error("HELLO", 3, "AUTH", "nobody", "open").startswith("WRONGPASS")
    assert redis.pipeline(["AUTH", "open"], ["GET", "a"]) == [OK, NULL]
    assert redis("HELLO", 3, "AUTH", "reader", "secret").text == "%"
    assert redis("ACL", "WHOAMI") == b"reader"
    assert redis("RESET") == Marked("+RESET")
    assert redis.error("GET", "own").startswith("NOAUTH")


def test_each_virtual_host_has_its_own_keys_and_channels(log_in):
    root, shopper, listener = log_in("default"), log_in("shopper"), log_in("default")
    listener("SUBSCRIBE", "news")
    root("SET", "key", "root's")
    assert shopper.pipeline(["GET", "key"], ["PUBLISH", "news", "x"]) == [NULL, 0]
    assert "another virtual host" in shopper.error("AUTH", "open")


def test_a_reader_changes_nothing_and_sees_only_its_own(log_in):
    root, reader = log_in("default"), log_in("reader")
    root.pipeline(["MSET", "own", 1, "other", 2], ["SADD", "own-set", 1], ["RPUSH", "jobs", 1])
    for request in [
        *(["GET", "other"], ["MGET", "own", "other"], ["TYPE", "jobs"], ["WATCH", "other"]),
        *(["SUNION", "own-set", "other"], ["SET", "own", 3], ["DEL", "own"], ["SPOP", "own-set"]),
        *(["EXPIRE", "own", 1], ["MOVE", "own", 1], ["SUBSCRIBE", "other"], ["PUBLISH", "own", 1]),
    ]:
        assert reader.error(*request).startswith("NOPERM"), request
    assert sorted(reader("KEYS", "*")) == sorted(reader("SCAN", 0)[1]) == [b"own", b"own-set"]
    assert reader("FLUSHALL") == OK
    assert root("DBSIZE") == 4


def test_a_writer_is_shown_no_value(log_in):
    root, writer = log_in("default"), log_in("writer")
    root("SET", "other", "hidden")
    assert writer.pipeline(["SET", "own", 1], ["ZADD", "own-sorted", 1, "a"]) == [OK, 1]
    for request in [
        *(["GET", "own"], ["SET", "own", 2, "GET"], ["INCR", "own"], ["GETDEL", "own"]),
        *(["ZADD", "own-sorted", "INCR", 0, "a"], ["ZPOPMIN", "own-sorted"]),
        *(["COPY", "other", "own2"], ["RENAME", "other", "own2"]),
        *(["MSET", "own", 2, "other", 2], ["DEL", "own", "other"]),
    ]:
        assert writer.error(*request).startswith("NOPERM"), request
    assert root("MGET", "own", "own2", "other") == [b"1", NULL, b"hidden"]


def test_a_pattern_hears_only_what_its_user_may_read(log_in):
    root, reader = log_in("default"), log_in("reader")
    reader("PSUBSCRIBE", "*")
    assert root.pipeline(["PUBLISH", "other", "a"], ["PUBLISH", "own", "b"]) == [0, 1]
    assert reader.read() == [b"pmessage", b"*", b"own", b"b"]


def test_a_user_sees_and_ends_only_its_own_connections(log_in):
    root, reader, other_reader = log_in("default"), log_in("reader"), log_in("reader")
    assert reader("CLIENT", "LIST").count(b"\n") == 2
    assert reader("CLIENT", "KILL", "TYPE", "normal") == 1
    with pytest.raises(ConnectionError):
        other_reader.read()
    assert root("PING") == Marked("+PONG")


def test_those_blocked_on_a_sorted_set_are_served_in_order(broker, redis, redis_socket):
    first, leaver, second, third = (redis_socket(broker) for _ in range(4))
    first.block("BZPOPMIN", "other", "due", 0)
    leaver.block("BZPOPMIN", "due", 0)
    second.block("BZMPOP", 0, 1, "due", "MAX")
    third.block("BZPOPMIN", "due", 0)
    leaver.close()
    wait_until(lambda: b"blocked_clients:3" in redis("INFO"), "the broker to see it leave")

    redis.pipeline(["MULTI"], ["ZADD", "due", 0, "withdrawn"], ["DEL", "due"], ["EXEC"])
    assert redis.pipeline(["ZADD", "due", 1, "a", 2, "b"], ["ZCARD", "due"]) == [2, 0]
    assert (first.read(), second.read()) == ([b"due", b"a", b"1"], [b"due", [[b"b", b"2"]]])
    redis.pipeline(["ZADD", "new", 3, "c"], ["RENAME", "new", "due"])
    assert third.read() == [b"due", b"c", b"3"]


def test_every_blocked_reader_gets_a_new_entry(broker, redis, redis_socket):
    redis("XADD", "events", "*", "old", 1)
    readers = [redis_socket(broker) for _ in range(2)]
    for reader in readers:
        reader.block("XREAD", "BLOCK", 0, "STREAMS", "events", "$")
    added = redis("XADD", "events", "*", "new", 2)
    assert [it.read() for it in readers] == [[[b"events", [[added, [b"new", b"2"]]]]]] * 2


def test_a_blocked_client_can_be_unblocked(broker, redis, redis_socket):
    waiter = redis_socket(broker)
    number = waiter("CLIENT", "ID")
    waiter.block("BZPOPMIN", "due", 0)
    assert redis("CLIENT", "UNBLOCK", number) == 1
    assert waiter.read() == NULL_ARRAY


@pytest.mark.parametrize("make", [["SET", "key", 1], ["RPUSH", "key", 1]])
def test_a_key_that_expires_spoils_its_watch_and_is_gone(broker, redis, redis_socket, make):
    other = redis_socket(broker)
    redis.pipeline(make, ["WATCH", "key"], ["MULTI"], ["SET", "done", 1])
    other("PEXPIRE", "key", 20)
    wait_until(lambda: other("DBSIZE") == 0, "the expiry")
    assert redis("EXEC") == NULL_ARRAY


def test_the_last_possible_expiry_survives_a_restart(broker, redis, redis_socket):
    redis.pipeline(["SET", "key", 1, "PXAT", 2**63 - 1], ["RPUSH", "list", 1])
    redis("PEXPIREAT", "list", 2**63 - 1)
    broker.restart()
    looks = [["PEXPIRETIME", name] for name in ("key", "list")]
    assert redis_socket(broker).pipeline(*looks) == [2**63 - 1] * 2


def test_a_shared_queue_cannot_be_moved_or_copied_over(redis, confirmed):
    confirmed.queue_declare("jobs", durable=True)
    confirmed.basic_publish("", "jobs", b"job")
    redis.pipeline(["SADD", "set", 1], ["RPUSH", "list", 1])
    for request in [
        *(["MOVE", "jobs", 1], ["COPY", "set", "jobs", "REPLACE"], ["RENAME", "list", "jobs"]),
        *(["COPY", "list", "jobs", "REPLACE"], ["SUNIONSTORE", "jobs", "set"]),
    ]:
        assert "other protocols" in redis.error(*request), request
    assert redis.pipeline(["COPY", "jobs", "copy"], ["LPOP", "copy"]) == [1, b"job"]
    assert confirmed.basic_get("jobs")[2] == b"job"


@pytest.mark.parametrize(
    ("add", "scan", "width"),
    [(["SADD"], "SSCAN", 1), (["HSET", "x"], "HSCAN", 2), (["ZADD", 1], "ZSCAN", 2)],
)
def test_a_scan_in_steps_gives_every_member(redis, add, scan, width):
    names = [b"%d" % number for number in range(1000)]
    command, *value = add
    order = -1 if command == "ZADD" else 1
    redis(command, "key", *(word for name in names for word in [name, *value][::order]))
    cursor, seen = None, []
    while cursor != b"0":
        cursor, step = redis(scan, "key", cursor or 0)
        assert len(step) < 100
        seen += step[::width]
    assert sorted(seen) == sorted(names)


def test_a_scan_in_steps_gives_keys_and_lists(redis):
    redis.pipeline(*(["SADD" if number % 2 else "RPUSH", number, 1] for number in range(200)))
    cursor, seen = None, []
    while cursor != b"0":
        cursor, step = redis("SCAN", cursor or 0)
        seen += step
    assert sorted(map(int, seen)) == list(range(200))


@pytest.mark.parametrize("write", [["SET", "new"], ["SETEX", 3600, "new"], ["MSET", "new"]])
def test_a_scan_in_steps_gives_keys_that_are_set_again_meanwhile(redis, write):
    names = [b"%d" % number for number in range(50)]
    redis.pipeline(*(["SET", name, "old"] for name in names))
    cursor, seen = None, []
    while cursor != b"0":
        cursor, step = redis("SCAN", cursor or 0)
        seen += step
        redis.pipeline(*([write[0], name, *write[1:]] for name in names))
    assert sorted(seen) == sorted(names)


def test_what_is_drawn_at_random_is_a_member_and_varies(redis):
    members = {b"%d" % number for number in range(40)}
    redis.pipeline(["SADD", "set", *members], ["RPUSH", "list", 1])
    assert set(redis("SRANDMEMBER", "set", -5000)) == members
    assert set(redis.pipeline(*[["RANDOMKEY"]] * 60)) == {b"set", b"list"}
    popped = [redis("SPOP", "set"), *redis("SPOP", "set", 5), *redis("SPOP", "set", 20)]
    assert sorted(popped + redis("SMEMBERS", "set")) == sorted(members)


@pytest.mark.parametrize("method", ["POST", "PUT", "GET"])
def test_the_body_of_an_http_request_is_not_run(broker, redis, method):
    request = f"{method} / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\nSET planted 1\r\n"
    assert all_answered_to(broker, request.encode()) == b""
    assert redis("DBSIZE") == 0
    assert "sent HTTP" in broker.log


def test_inline_commands_are_answered_up_to_a_protocol_error(broker):
    answered = all_answered_to(broker, b'SET a "b c"\r\n\r\nget a\n*1\r\n$99999999999\r\nPING\r\n')
    assert answered == b"+OK\r\n$3\r\nb c\r\n-ERR Protocol error: invalid bulk length\r\n"


def test_a_stranger_cannot_make_the_broker_buffer_much(start_broker):
    broker = start_broker(config=USERS)
    assert b"invalid bulk length" in all_answered_to(broker, b"*2\r\n$4\r\nAUTH\r\n$20000\r\n")
    assert b"invalid multibulk length" in all_answered_to(broker, b"*11\r\n")
