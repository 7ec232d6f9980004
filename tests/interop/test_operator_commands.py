"""koine queues, peek, why, trace, redrive, purge, delete, cancel and groups."""

import re

import pytest
from pika import BasicProperties
from redis import Redis

from amqp_pika import Consumer, bodies, drain, fill, get, numbered
from broker import wait_until
from operator_api import each
from operator_cli import Cli, rows, url_of

pytest_plugins = ["operator_fixtures"]

CONFIG = """
virtual_hosts = ["shop"]

[policies.once]
pattern = '^once-[a-z0-9]*$'
attempts = 1
message_ttl = "90m"
max_length_bytes = "10MiB"
"""


@pytest.fixture
def koine(operated):
    return Cli(url_of(operated))


def send(amqp, queue, body, **properties):
    amqp.queue_declare(queue, durable=True)
    amqp.basic_publish("", queue, body, BasicProperties(**properties))


@pytest.fixture
def died(amqp, api, name):
    """A queue whose messages 0 to 3 have been rejected, and its dead-letter queue."""
    queue = f"once-{name}"
    for number in range(4):
        send(amqp, queue, b"%d" % number, message_id=f"{name}-{number}", headers={"n": number})
        amqp.basic_reject(get(amqp, queue).tag, requeue=False)
    api.wait_for(f"{queue}.dlq", ready=4)
    return queue, f"{queue}.dlq"


def test_queues_are_listed_searched_and_sorted(koine, amqp, name):
    fill(amqp, f"{name}-a", numbered(1))
    fill(amqp, f"{name}-b", numbered(3))
    get(amqp, f"{name}-b")

    heading, first, second = rows(koine("queues", "--search", name))
    assert heading[:4] == ["QUEUE", "STATUS", "READY", "IN FLIGHT"]
    assert (first[0], *first[2:4]) == (f"{name}-a", "1", "0")
    assert (second[0], *second[2:4]) == (f"{name}-b", "2", "1")
    by_backlog = koine.json("queues", "--search", name, "--sort", "backlog")["queues"]
    assert each("name", by_backlog) == [f"{name}-b", f"{name}-a"]
    assert "No queue has" in koine("queues", "--search", name, "--vhost", "shop")


def test_every_page_of_queues_is_listed(koine, operated, name):
    names = [f"{name}-{number:04}" for number in range(1001)]
    with_lists = "for _, key in ipairs(KEYS) do redis.call('RPUSH', key, 'x') end"
    Redis(*operated.address("redis")).eval(with_lists, len(names), *names)
    listing = koine.json("queues", "--search", name)
    assert (each("name", listing["queues"]), listing["total"]) == (names, 1001)


def test_one_queue_shows_its_rules_and_consumers(koine, amqp, name):
    queue = f"once-{name}"
    fill(amqp, queue, numbered(3))
    amqp.basic_qos(prefetch_count=2)
    Consumer(amqp, queue, consumer_tag="packer").take(2)

    shown = rows(koine("queues", queue))
    for row in (["Messages", "1 ready, 2 in flight"], ["Policy", "once"], ["attempts", "1"]):
        assert row in shown
    assert {"90m", "10MiB"} <= {row[-1] for row in shown if row}
    assert [row[2:4] for row in shown if row[:1] == ["packer"]] == [["full", "2 of 2"]]


@pytest.mark.parametrize("queue", ["a/b?c#d %2F", "..", "peek", "[a,b]", "日本"])
def test_any_name_reaches_its_queue(koine, amqp, queue):
    fill(amqp, queue, [queue.encode()])
    assert each("body", koine.json("peek", queue)["messages"]) == [queue]


def test_peeking_shows_each_state_and_changes_nothing(koine, amqp, api, name):
    fill(amqp, name, [b"held", b'{\n  "a": 1\n}'])
    get(amqp, name)
    api.publish(name, "later", delay_ms=7_200_000)

    _, held, ready, delayed = rows(koine("peek", name))
    assert (*held[:2], held[-1]) == ("0", "in flight", "held")
    assert (*ready[:2], ready[-1]) == ("1", "ready", '{ "a": 1 }')
    assert (delayed[1], delayed[-1]) == ("delayed", "later")
    assert delayed[3] in {"in 1h 59m", "in 2h"}
    chosen = koine.json("peek", name, "--state", "in-flight,delayed")["messages"]
    assert each("body", chosen) == ["held", "later"]
    assert not get(amqp, name).redelivered


def test_a_job_is_shown_by_its_urn_and_data(koine, operated, name):
    koine("send", url_of(operated, "redis", "redis"), "--queue", name, "--urn", "urn:a", '{"n":1}')
    assert rows(koine("peek", name))[1][-1] == 'urn:a {"n":1}'


def test_conditions_pick_messages(koine, died, name):
    queue, dead = died
    for condition, expected in [
        (["--filter", "n >= 2"], "23"),
        (["--selector", "n + 1 = 1"], "0"),
        (["--id", f"{name}-1", "--id", f"{name}-3"], "13"),
        (["--ref", "2"], "2"),
        (["--search", f"{name}-1".upper()], "1"),
        (["--reason", "rejected", "--from", queue], "0123"),
        (["--reason", "expired"], ""),
        (["--from", "another"], ""),
    ]:
        found = koine.json("peek", dead, *condition)["messages"]
        assert "".join(each("body", found)) == expected, condition
    assert "No message in" in koine("peek", dead, "--search", "absent")
    assert "There are no messages in" in koine("peek", queue)
    assert "The filter is not valid" in koine.error("peek", dead, "--filter", "n = 2")


def test_pages_follow_one_another_and_all_merges_them(koine, operated, name):
    expected = [str(number) for number in range(2100)]
    Redis(*operated.address("redis")).rpush(name, *expected)

    first = koine("peek", name, "--limit", "2")
    cursor = re.search(r"add: --cursor (\S+)\n$", first)[1]
    assert [row[-1] for row in rows(first)[1:3]] == ["0", "1"]
    rest = koine.json("peek", name, "--cursor", cursor, "--limit", "1500")
    assert each("body", rest["messages"]) == expected[2:1502]
    assert rest["next"] is not None
    everything = koine.json("peek", name, "--all")
    assert (each("body", everything["messages"]), everything["next"]) == (expected, None)
    assert [row[-1] for row in rows(koine("peek", name, "--all")) if row[0] != "REF"] == expected


def test_a_whole_message_has_its_headers_and_all_its_body(koine, amqp, name):
    body = "first\n" + "x" * 5000
    send(amqp, name, body, content_type="text/plain", headers={"region": "eu", "sizes": [1, 2]})
    shown = rows(koine("peek", name, "--full"))
    for row in (["content_type", "text/plain"], ["region", "eu"], ["sizes", "[1,2]"]):
        assert row in shown
    assert shown[-3:] == [["Body, 5,006 bytes"], ["first"], ["x" * 5000]]
    assert koine.json("peek", name)["messages"][0]["is_cut"]
    assert koine.json("peek", name, "--full")["messages"][0]["body"] == body


def test_why_gives_the_brokers_sentences_and_advice(koine, amqp, name):
    fill(amqp, name, numbered(2))
    (finding,) = koine.json("why", name)["findings"]
    assert finding["cause"] == "no_consumer"
    first, second = rows(koine("why", name))
    assert first[0] == "Stuck"
    assert "2 messages" in first[1]
    assert second == [finding["advice"]]


def test_a_trace_tells_the_story_in_order(koine, amqp, died, name):
    queue, dead = died
    koine("redrive", dead, "--id", f"{name}-2")
    get(amqp, queue, auto_ack=True)

    events = koine.json("trace", f"{name}-2")["events"]
    kinds = [it for it in each("kind", events) if it != "arrived"]
    assert kinds == ["published", "delivered", "dead_lettered", "redriven", "settled"]
    assert [row[-1] for row in rows(koine("trace", f"{name}-2"))[2:]] == each("text", events)
    assert koine.json("trace", "--queue", queue, "--ref", "2")["events"] == events
    assert re.search(r"history goes back to \d{4}-.* ago\)", koine.error("trace", "unknown"))
    assert koine.json("trace", "unknown", status=1)["events"] == []


def test_a_redrive_is_tried_then_done_in_parts(koine, amqp, died):
    queue, dead = died
    assert koine("redrive", dead, "--dry-run").startswith("Would move 4 messages")
    assert drain(amqp, queue) == []

    assert koine("redrive", dead, "--filter", "n == 3", "--bypass").splitlines() == [
        f"Moved 1 message from '{dead}':",
        f"  1  to '{queue}'",
    ]
    (replay,) = drain(amqp, queue)
    assert (replay.body, str(replay.properties.headers["bq-replay-bypass"])) == (b"3", "1")
    assert koine.json("redrive", dead, "--limit", "2")["moved"] == 2
    assert koine.json("redrive", dead)["moved"] == 1
    assert bodies(drain(amqp, queue)) == numbered(3)
    assert koine("redrive", dead).startswith("Nothing to redrive")


def test_what_cannot_be_redriven_is_a_failure_and_stays(koine, amqp, died, name):
    _, dead = died
    amqp.basic_publish("", dead, b"never died")
    done = koine.run("redrive", dead, status=1)
    assert "Moved 4 messages" in done.stdout
    assert "1  skipped because" in done.stdout
    assert done.stderr == "koine: 1 message could not be redriven\n"

    fill(amqp, name, [])
    koine("redrive", dead, "--to", name)
    assert bodies(drain(amqp, name)) == [b"never died"]


def test_a_purge_takes_only_what_it_is_told_to(koine, amqp, api, name):
    fill(amqp, name, [])
    koine("groups", "create", name, "audit")
    koine("groups", "create", name, "billing")
    fill(amqp, name, numbered(3))
    api.publish(name, "later", delay_ms=3_600_000)

    assert koine("purge", name, "--group", "(work)") == (
        f"Purged 3 messages from the work group of '{name}'. "
        "It leaves 1 delayed, which --delayed would delete.\n"
    )
    assert koine.json("purge", name, "--group", "audit") == {"purged": 3}
    assert api.bodies(name, group="billing") == ["0", "1", "2", "later"]
    koine("purge", name, "--all-groups", "--delayed")
    assert api.bodies(name, group="billing") == []


def test_one_message_is_deleted_by_its_ref_or_an_id_that_only_it_has(koine, amqp, name):
    for body, message_id in enumerate(["twin", "single", "twin", "other"]):
        send(amqp, name, str(body), message_id=message_id)
    assert koine.error("delete", name, "--id", "twin").endswith("by its ref: 0, 2\n")
    assert "has the id 'nobody'" in koine.error("delete", name, "--id", "nobody")
    assert koine("delete", name, "--id", "single") == f"Deleted message 1 of '{name}'.\n"
    assert koine.json("delete", name, "2") == {"queue": name, "deleted": "2"}
    assert "has no message 2" in koine.error("delete", name, "2")
    assert bodies(drain(amqp, name)) == [b"0", b"3"]


def test_only_a_delayed_message_is_cancelled(koine, amqp, api, name):
    send(amqp, name, "now", message_id="shared")
    api.publish(name, "first", delay_ms=3_600_000, message_id="shared")
    api.publish(name, "second", delay_ms=3_600_000)

    assert "not the ref of a delayed message" in koine.error("cancel", name, "0")
    koine("cancel", name, "--id", "shared")
    assert "no delayed message" in koine.error("cancel", name, "--id", "shared")
    (second,) = api.messages(name, state="delayed")
    assert koine.json("cancel", name, second["ref"])["cancelled"] == second["ref"]
    assert api.bodies(name) == ["now"]


def test_groups_are_created_listed_and_deleted(koine, amqp, name):
    send(amqp, name, "before")
    koine("groups", "create", name, "all", "--start", "oldest")
    koine("groups", "create", name, "eu", "--selector", "region = 'eu'")
    assert "already there" in koine.error("groups", "create", name, "all")
    for region in ("eu", "us"):
        send(amqp, name, region, headers={"region": region})

    def seen_by(group):
        return each("body", koine.json("peek", name, "--group", group)["messages"])

    assert seen_by("all") == ["before", "eu", "us"]
    wait_until(lambda: seen_by("eu") == ["eu"])
    listed = {row[0]: row for row in rows(koine("groups", "list", name))[1:]}
    assert (listed["(work)"][1], listed["eu"][-1]) == ("3", "region = 'eu'")
    koine("groups", "delete", name, "all")
    assert each("name", koine.json("groups", "list", name)["groups"]) == ["", "eu"]
    assert "no such group" in koine.error("groups", "delete", name, "all")


@pytest.mark.parametrize("command", ["queues", "peek", "why", "redrive", "purge"])
def test_a_missing_queue_is_named(koine, command):
    assert "'missing'" in koine.error(command, "missing", "--json")


@pytest.mark.parametrize(
    "arguments",
    [
        ["peek"],
        ["peek", "q", "--limit", "0"],
        ["peek", "q", "--all", "--limit", "5"],
        ["peek", "q", "--state", "asleep"],
        ["peek", "q", "--filter", "a > 1", "--selector", "a > 1"],
        ["trace"],
        ["trace", "--queue", "q"],
        ["redrive", "q", "--id", ""],
        ["redrive", "q", "--search", ""],
        ["purge", "q", "--group", ""],
        ["purge", "q", "--group", "a", "--all-groups"],
        ["delete", "q"],
        ["delete", "q", "an-id"],
        ["cancel", "q", "d1", "--id", "a"],
        ["groups"],
    ],
    ids=" ".join,
)
def test_wrong_usage_exits_with_2(koine, arguments):
    assert "--help" in koine.error(*arguments, status=2)
