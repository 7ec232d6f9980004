"""redis-py, ioredis and node-redis, each with its own handshake, in both protocols."""

import json
import subprocess
from pathlib import Path

import pytest
from redis import AuthenticationError, Redis, WatchError

from broker import PATIENCE_SECONDS, wait_until

ADD = "return redis.call('RPUSH', KEYS[1], ARGV[1])"
# The list is named inside the job, and not in KEYS.
PROMOTE = """
local job = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, 1)[1]
redis.call('ZREM', KEYS[1], job)
return redis.call('RPUSH', cjson.decode(job).queue, job)
"""
JOB = '{"queue":"mail"}'


@pytest.fixture
def broker(start_broker):
    return start_broker("--user", "app:secret")


@pytest.fixture(params=[2, 3])
def protocol(request):
    return request.param


@pytest.fixture
def client(broker, protocol):
    login = {"username": "app", "password": "secret", "client_name": "tester"}
    with Redis(*broker.address("redis"), db=4, protocol=protocol, **login) as connected:
        yield connected


def test_redis_py_finds_what_job_libraries_ask_of_a_server(client):
    info = client.info()
    assert (info["redis_version"], info["maxmemory_policy"]) == ("7.0.15", "noeviction")
    assert (info["loading"], info["role"]) == (0, "master")
    assert {"uptime_in_days", "connected_clients", "used_memory_peak_human"} <= info.keys()
    assert [(it["name"], it["db"]) for it in client.client_list()] == [("tester", "4")]
    assert client.config_get("maxmemory-p*") == {"maxmemory-policy": "noeviction"}
    assert client.command()["get"]["arity"] == 2


def test_redis_py_is_refused_a_wrong_password(broker, protocol):
    login = {"username": "app", "password": "wrong", "retry": None}
    client = Redis(*broker.address("redis"), protocol=protocol, **login)
    with client, pytest.raises(AuthenticationError):
        client.ping()


def test_redis_py_runs_scripts_in_a_transaction_and_on_undeclared_keys(client):
    assert client.pipeline().eval(ADD, 1, "jobs", "a").eval(ADD, 1, "jobs", "b").execute() == [1, 2]
    client.zadd("due", {JOB: 5})
    assert client.register_script(PROMOTE)(["due"], [10]) == 1
    assert client.lpop("mail") == JOB.encode()


def test_redis_py_locks_watches_and_subscribes(client):
    with client.lock("lock", timeout=60):
        assert not client.lock("lock").acquire(blocking=False)
    assert not client.exists("lock")

    with client.pipeline() as transaction:
        transaction.watch("balance")
        client.incr("balance")
        transaction.multi()
        with pytest.raises(WatchError):
            transaction.set("balance", 0).execute()

    with client.pubsub(ignore_subscribe_messages=True) as listener:
        listener.psubscribe("news.*")
        wait_until(lambda: client.publish("news.today", b"\0\xff"), "the subscription")
        assert next(listener.listen())["data"] == b"\0\xff"


@pytest.mark.parametrize("library", ["ioredis", "redis"])
def test_a_client_for_node(broker, protocol, library):
    url = "redis://app:secret@{}:{}/4".format(*broker.address("redis"))
    script = Path(__file__).with_name("redis_client.js")
    command = ["node", script, library, url, str(protocol), ADD, PROMOTE, JOB]
    assert json.loads(subprocess.check_output(command, timeout=PATIENCE_SECONDS)) == {
        "protocol": protocol,
        "added": [1, 2],
        "promoted": ["mail", JOB],
        "hash": {"state": "active"},
        "heard": "hello",
    }
