"""The Redis sections of BabelQueue's conformance suite, each case on Koine and on redis-server."""

import base64
import json
import re
from contextlib import closing

import pytest

from babelqueue_suite import MANIFEST, cases, fixture
from sdk_probe import Probe, SdkError, envelope, in_base64
from sdk_redis import real_address, server  # noqa: F401

# ruff: noqa: F811

BLOCKS = [name for name, it in MANIFEST["redis_layout"].items() if isinstance(it, dict)]
KEYS = {
    "zset": {
        "ready": "queues:{}",
        "delayed": "queues:{}:delayed",
        "reserved": "queues:{}:reserved",
        "notify": "queues:{}:notify",
    },
    "legacy": {
        "ready": "{}",
        "processing": "{}:processing",
        "deadlines": "{}:processing:deadlines",
        "dlq": "{}.dlq",
    },
}


@pytest.fixture(scope="module")
def probe():
    with closing(Probe()) as started:
        yield started


def milliseconds(seconds):
    return round(seconds * 1000)


def expanded(description):
    """With what `..._generate` stands for."""
    for name, content in description.items():
        if not name.endswith("_generate"):
            yield name, content
            continue
        members = [content["member"] % n for n in range(content["count"])]
        if "score" in content:
            members = [{"member": it, "score": content["score"]} for it in members]
        yield name.removesuffix("_generate"), members


def member_of(entry):
    return entry["member"] if "member" in entry else f"{entry['token']}:{entry['raw']}"


def matches(entry, member, score):
    if (parsed := entry.get("member_json") or entry.get("body_json")) is not None:
        # As text, because to Python true is 1 and 1.0 is too.
        is_same = json.dumps(json.loads(member), sort_keys=True) == json.dumps(
            parsed, sort_keys=True
        )
    elif entry.get("token") == "<any>":
        is_same = re.fullmatch(f"[0-9a-f]{{32}}:{re.escape(entry['raw'])}", member)
    else:
        is_same = member == member_of(entry)
    return is_same and score == float(entry["score"])


class Run:
    """One behavioural case."""

    def __init__(self, probe, server, case):
        self.probe, self.client, self.queue = probe, server.client, case["queue"]
        self.keys = {name: key.format(self.queue) for name, key in KEYS[case["layout"]].items()}
        names = case.keys() & {"retry_after", "migration_batch_size"}
        options = {name: json.dumps(case[name]) for name in names}
        self.url = server.url(laravel=int(case["layout"] == "zset"), **options)
        self.reservations = {}
        for name, content in expanded(case["state"]):
            self.fill(self.keys[name], ["1"] * content if name == "notify" else content)

    def fill(self, key, entries):
        if entries and isinstance(entries[0], dict):
            self.client.zadd(key, {member_of(it): it["score"] for it in entries})
        elif entries:
            self.client.rpush(key, *entries)

    def take(self, step):
        order = {"url": self.url, "queue": self.queue, "now_ms": milliseconds(step["now"])}
        order["delay_ms"] = milliseconds(step.get("delay", 0))
        reserved = None
        if step["op"] == "push_delayed":
            self.probe("redis_push", body=in_base64(step["body"].encode()), **order)
        elif step["op"] in {"migrate", "sweep"}:
            self.probe("redis_recover", **order)
        elif step["op"] == "reserve":
            reserved = self.reservations[step.get("as")] = self.probe("redis_reserve", **order)
        else:
            self.settle(step["op"], step["reservation"], order)
        for name, expected in expanded(step.get("expect", {})):
            self.check(name, expected, reserved)

    def settle(self, how, reservation, order):
        if isinstance(reservation, str):
            reservation = self.reservations[reservation]
        else:
            texts = {"member": member_of(reservation), "body": reservation["raw"]}
            reservation = {name: in_base64(text.encode()) for name, text in texts.items()}
        key = self.keys.get("deadlines") or self.keys["reserved"]
        if self.client.zscore(key, base64.b64decode(reservation["member"])) is None:
            with pytest.raises(SdkError, match="reservation expired"):
                self.probe("redis_settle", how=how, **reservation, **order)
        else:
            self.probe("redis_settle", how=how, **reservation, **order)

    def scored(self, name):
        found = self.client.zrange(self.keys[name], 0, -1, withscores=True)
        return [(member.decode(), score) for member, score in found]

    def check(self, name, expected, reserved):
        if name == "outcome":
            assert expected == (
                "empty" if not reserved else "poison" if reserved["is_poison"] else "delivered"
            )
        elif name == "handler_body":
            assert base64.b64decode(reserved["body"]).decode() == expected
        elif name == "reported_attempts":
            assert json.loads(base64.b64decode(reserved["member"]))["attempts"] == expected
        elif name == "tokens_distinct":
            tokens = [member[:32] for member, _ in self.scored("deadlines")]
            assert (len(set(tokens)) == len(tokens)) == expected
        elif isinstance(expected, int):
            assert self.client.llen(self.keys[name.removesuffix("_count")]) == expected, name
        elif name in {"ready", "processing"}:
            assert [it.decode() for it in self.client.lrange(self.keys[name], 0, -1)] == expected
        else:
            for entry, found in zip(expected, self.scored(name), strict=True):
                assert matches(entry, *found), (name, entry, found)


@cases("redis_layout", *BLOCKS)
def test_behaviour(probe, server, case):
    run = Run(probe, server, case)
    for step in case["steps"]:
        run.take(step)


@cases("redis_layout")
def test_key_names(probe, server, case):
    transport = probe.open(server.url(laravel=1, prefix=case["key_prefix"]))
    transport.send(case["queue"], reserved := envelope(), ready := envelope())
    transport.send(case["queue"], delayed := envelope(), delay_ms=60_000)
    assert transport.receive(case["queue"])["body"] == reserved
    transport.close()
    keys, client = case["expect"], server.client
    assert {it.decode() for it in client.keys("*")} == set(keys.values())
    assert client.lrange(keys["ready"], 0, -1) == [ready]
    assert client.zrange(keys["delayed"], 0, -1) == [delayed]
    assert (client.zcard(keys["reserved"]), client.llen(keys["notify"])) == (1, 1)


@cases("redis_delay")
def test_delayed_score(probe, server, case):
    times = {"now_ms": milliseconds(case["now"]), "delay_ms": milliseconds(case["delay"])}
    probe("redis_push", url=server.url(laravel=1), queue="q", body=in_base64(b"job"), **times)
    assert server.client.zscore("queues:q:delayed", "job") == case["expect_score"]


@cases("redis", "payload_identity")
def test_payload_identity(probe, server, case):
    body = fixture(case["envelope_file"])
    for laravel, key in enumerate(["orders", "queues:orders"]):
        transport = probe.open(server.url(laravel=laravel))
        transport.send("orders", body)
        assert server.client.lrange(key, 0, -1) == [body]
        assert transport.take("orders")["body"] == body
        transport.close()
