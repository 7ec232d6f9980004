"""Looking at messages, sending dead letters back, and removing messages and groups."""

import base64
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPException

import pika
import pytest
from babelqueue.replay import is_replay

import kafka_confluent
from amqp_pika import Consumer, bodies, drain, fill, get, numbered, run_until
from broker import PATIENCE_SECONDS, wait_until
from door_clients import DOORS
from faulty_disk import stalled
from logins import amqp_login
from operator_api import HOUR_MS, Api, each, now_ms, queue_path, refusal
from published_sdk import python_sdk
from sdk_brokers import Target, door_url
from sdk_probe import URN, envelope

pytest_plugins = ["operator_fixtures"]

ONCE = """
[policies.once]
pattern = '^once[^.]*$'
attempts = 1
"""
CONFIG = f"""{ONCE}
[policies.slow]
pattern = "^slow-"
backoff = "1h"

"""
FORMATS = {"Artemis": "amqp10", "ServiceBus": "amqp10"}


def texts(count):
    return [str(number) for number in range(count)]


def publish(channel, queue, body, **properties):
    channel.basic_publish("", queue, body, pika.BasicProperties(**properties))


def fail_all(api, channel, queue, **consuming):
    """Under the policy `once`, that makes a dead letter of every ready message."""
    count = api.queue(queue)["ready"]
    with closing(channel.connection.channel()) as other:
        other.basic_nack(Consumer(other, queue, **consuming).take(count)[-1].tag, multiple=True)
    wait_until(lambda: api.queues(search=queue).get(f"{queue}.dlq", {}).get("ready", 0) >= count)


@pytest.fixture
def dead(api, amqp, name):
    """A queue, and its dead-letter queue with the bodies 0 to 5, of which the odd are red."""
    queue = f"once-{name}"
    fill(amqp, queue, [])
    for number, body in enumerate(numbered(6)):
        headers = {"colour": "red" if number % 2 else "blue"}
        publish(amqp, queue, body, message_id=f"id{number}", headers=headers)
    fail_all(api, amqp, queue)
    return queue, f"{queue}.dlq"


def test_every_state_is_shown(api, amqp, open_door, name):
    queue = f"slow-{name}"
    fill(amqp, queue, [])
    api.create_group(queue, "audit")
    states = ["retained", "deferred", "backing_off", "in_flight", "ready"]
    for state in states:
        api.publish(queue, state)
    before = now_ms()
    api.publish(queue, "delayed", delay_ms=HOUR_MS)
    get(amqp, queue, auto_ack=True)
    service_bus = open_door("ServiceBus", queue)
    service_bus.listen()
    service_bus.receiver.defer_message(*service_bus.receiver.receive_messages(1, PATIENCE_SECONDS))
    amqp.basic_nack(get(amqp, queue).tag)
    get(amqp, queue)

    shown = {it["state"]: it for it in api.messages(queue)}
    assert list(shown) == each("body", shown.values()) == [*states[1:], "delayed"]
    for state in [*states, "delayed"]:
        assert api.bodies(queue, state=state) == [state]
    assert api.bodies(queue, state="ready, in-flight") == ["in_flight", "ready"]
    assert [state for state, it in shown.items() if it["holder"]] == ["in_flight"]
    assert shown["in_flight"]["holder"]["door"] == "amqp"
    assert before + HOUR_MS <= shown["delayed"]["due_at"] <= now_ms() + HOUR_MS + 1
    assert api.bodies(queue, group="audit", state="ready") == states
    depth = {"ready": 1, "in_flight": 1, "backing_off": 1, "deferred": 1, "delayed": 1}
    assert api.queue(queue).items() >= depth.items()


@pytest.mark.parametrize("door", DOORS)
def test_a_message_of_every_door_is_shown_and_found(api, open_door, name, door):
    client = open_door(door, name)
    before = now_ms()
    client.send("Grüße".encode(), {"region": "Europe"})
    client.send(b"\0\xff\xfe", {})
    text, binary = api.messages(name)
    assert (text["body"], text["body_encoding"], text["body_size"]) == ("Grüße", "text", 7)
    assert text["format"] == FORMATS.get(door, client.listener)
    assert before <= text["stored_at"] <= now_ms()
    assert (base64.b64decode(binary["body"]), binary["body_encoding"]) == (b"\0\xff\xfe", "base64")
    assert api.bodies(name, search="GRÜ") == ["Grüße"]
    if client.has_headers:
        assert text["headers"]["region"] == "Europe"
        assert api.bodies(name, search="eUROPE") == ["Grüße"]
        assert api.bodies(name, filter='region == "Europe"') == ["Grüße"]
        assert api.bodies(name, selector="region LIKE 'Eu%'") == ["Grüße"]
    client.send(b"last", {})
    for message in api.messages(name):
        if message["id"] is not None:
            assert api.messages(name, id=message["id"]) == [message]
            assert api.messages(name, search=message["id"]) == [message]


def test_a_search_is_literal_and_finds_text_among_other_bytes(api, amqp, name):
    fill(amqp, name, [b"a.c", b"abc", b"\xff\xfe a.c \x80"])
    assert each("ref", api.messages(name, search="a.c")) == ["0", "2"]


def test_properties_and_typed_headers_are_shown(api, amqp, name):
    fill(amqp, name, [])
    headers = {"n": 2**40, "on": True, "raw": b"\xff", "list": [1, None], "table": {"a": "b"}}
    properties = {"content_type": "text/plain", "priority": 3, "reply_to": "r"}
    publish(amqp, name, b"", expiration=str(HOUR_MS), headers=headers, **properties)
    [message] = api.messages(name)
    assert message["properties"] == properties | {"ttl_ms": HOUR_MS}
    assert message["headers"] == headers | {"raw": {"base64": "/w=="}}


def test_a_long_body_is_cut_between_characters(api, amqp, name):
    fill(amqp, name, ["aé€".encode() * 1000, b"\xff" * 10])
    text, binary = api.messages(name, body_size=5)
    assert (text["body"], text["is_cut"], text["body_size"]) == ("aé", True, 6000)
    assert base64.b64decode(binary["body"]) == b"\xff" * 5
    assert each("is_cut", api.messages(name, body_size=6000)) == [False, False]


def test_pages_cover_ready_and_delayed_messages_once(api, amqp, name):
    fill(amqp, name, numbered(7))
    for number in (9, 8, 7):
        api.publish(name, str(number), delay_ms=number * HOUR_MS)
    for limit in (1, 3, 7, 10):
        assert api.bodies(name, limit=limit) == texts(10)
    assert api.page(name, limit=10)["next"] is None
    first = api.page(name, limit=2)
    assert first["total"] == 10
    for _ in range(4):
        get(amqp, name, auto_ack=True)
    assert each("body", api.page(name, limit=2, cursor=first["next"])["messages"]) == ["4", "5"]


def test_a_page_of_large_bodies_ends_early(api, amqp, name):
    fill(amqp, name, [b"x" * 600_000] * 3)
    assert len(api.page(name, body_size=2**20)["messages"]) == 2
    assert len(api.messages(name, body_size=2**20)) == 3


def test_a_backlog_on_disk_is_searched_in_steps(start_broker):
    broker = start_broker(config='limits.cache_size = "1MiB"')
    elements = [b"%d " % number + b"x" * 500 for number in range(6000)] + [b"y" * 2**21 + b"999 "]
    with closing(DOORS["Redis"](broker, "q")) as door:
        door.client.rpush("q", *elements)
    broker.restart()
    api = Api(broker)
    assert api.page("q", search="nowhere", time_limit_ms=1)["next"] is not None
    found = api.messages("q", search="999 ", time_limit_ms=1)
    assert each("ref", found) == ["999", "1999", "2999", "3999", "4999", "5999", "6000"]
    assert api.page("q", search="nowhere") == {
        "messages": [],
        "next": None,
        "scanned": 6001,
        "total": 6001,
    }


def test_priorities_come_highest_first(api, amqp, name):
    fill(amqp, name, [], arguments={"x-max-priority": 2})
    for priority in (0, 2, 1, 2):
        publish(amqp, name, str(priority), priority=priority)
    assert each("ref", api.messages(name, limit=1)) == ["2:0", "2:1", "1:0", "0"]
    assert api.bodies(name, ref=["0", "2:1", "1:7", "9:0"]) == ["2", "0"]


def test_a_topics_partitions_and_each_groups_view(api, open_door, name):
    door = open_door("Pulsar", name)
    door.topic.partition(2)
    kafka = open_door("Kafka", name)
    kafka.send(b"first", {})
    api.purge(name, all_groups=True)
    records = [{"value": str(it), "partition": it % 2, "key": "k"} for it in range(4)]
    kafka_confluent.send(kafka.producer, name, records)
    assert api.queue(name).items() >= {"kind": "topic", "partitions": 2}.items()
    assert api.bodies(name, limit=1) == ["0", "2", "1", "3"]
    assert set(each("ordering_key", api.messages(name))) == {"k"}

    kafka.listen()
    done, _ = kafka.take()
    assert sorted([*api.bodies(name, group="g"), done.decode()]) == texts(4)
    assert sorted(each("state", api.messages(name))) == ["ready"] * 3 + ["retained"]


def test_a_stream_is_shown_and_gives_up_nothing(api, amqp, name):
    amqp.queue_declare(name, durable=True, arguments={"x-queue-type": "stream"})
    for body in numbered(3):
        publish(amqp, name, body)
    assert api.bodies(name) == texts(3)
    assert api.queue(name).items() >= {"kind": "stream", "ready": 3}.items()
    for error in (refusal(api.purge, name), refusal(api.delete, name, "0")):
        assert (error.status, error.reason) == (
            409,
            "A stream gives up messages only by age and size.",
        )
    assert refusal(api.redrive, name, to="elsewhere").status == 409


def look_everywhere(api, queue):
    api.messages(queue, search="1")
    api.why(queue)
    api.queue(queue)
    api.dead_letters(queue)
    api.trace(queue=queue, ref=0)
    api.redrive(queue, dry_run=True)


def test_looking_flags_nothing_and_reaches_an_exclusive_queue(api, amqp, name):
    fill(amqp, name, numbered(3), exclusive=True)
    look_everywhere(api, name)
    assert api.queue(name)["counts"]["delivered"] == 0
    assert [(it.body, it.redelivered) for it in drain(amqp, name)] == [
        (body, False) for body in numbered(3)
    ]


def test_looking_does_not_keep_an_unused_queue_alive(api, amqp, name):
    amqp.queue_declare(name, arguments={"x-expires": 300})

    def has_gone():
        parts = [(), ("messages",), ("why",), ("dead-letters",)]
        return {api.ask("GET", queue_path(name, *it))[0].status for it in parts} == {404}

    wait_until(has_gone)


@pytest.mark.parametrize("emptied_by", ["pop", "purge", "delete", "redrive"])
def test_a_list_that_is_looked_at_still_goes_when_it_is_empty(api, open_door, name, emptied_by):
    client = open_door("Redis", name).client
    client.rpush(name, "element")
    look_everywhere(api, name)
    assert api.queue(name)["kind"] == "list"
    api.publish(f"other-{name}", "")
    {
        "pop": lambda: client.lpop(name),
        "purge": lambda: api.purge(name),
        "delete": lambda: api.delete(name, "0"),
        "redrive": lambda: api.redrive(name, to=f"other-{name}"),
    }[emptied_by]()
    wait_until(lambda: name not in api.queues(search=name), "the list to go")
    assert client.set(name, "now a string")


def test_dead_letters_are_counted_by_reason_and_origin(api, amqp, name):
    rules = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": name}
    fill(amqp, name, [b"no dead letter"])
    fill(amqp, f"{name}-a", numbered(1), arguments=rules)
    fill(amqp, f"{name}-b", [], arguments=rules | {"x-message-ttl": 0})
    amqp.basic_reject(get(amqp, f"{name}-a").tag, requeue=False)
    for body in (b"x", b"y"):
        publish(amqp, f"{name}-b", body)
    assert api.wait_for(name, ready=4)["takes_dead_letters"]
    assert list(api.queues(search=name, dead_letters=True)) == [name]
    assert [(it["count"], it["reason"], it["from"]) for it in api.dead_letters(name)] == [
        (2, "expired", f"{name}-b"),
        (1, "rejected", f"{name}-a"),
    ]
    assert api.bodies(name, reason="expired") == ["x", "y"]
    assert api.bodies(name, **{"from": f"{name}-a"}) == ["0"]


def test_all_return_as_new(api, amqp, dead):
    queue, dlq = dead
    assert api.redrive(dlq) == {
        "moved": 6,
        "destinations": [{"queue": queue, "group": "", "count": 6}],
        "skipped": [],
        "next": None,
        "scanned": 6,
        "total": 6,
    }
    assert api.queue(dlq)["counts"]["redriven"] == 6
    back = drain(amqp, queue)
    assert (bodies(back), api.bodies(dlq)) == (numbered(6), [])
    assert (back[0].redelivered, back[0].properties.headers) == (False, {"colour": "blue"})


@pytest.mark.parametrize(
    ("query", "chosen"),
    [
        ({"id": ["id4", "id1", "other"]}, "14"),
        ({"ref": ["5", "0"]}, "05"),
        ({"filter": 'colour == "red"'}, "135"),
        ({"selector": "colour = 'red'", "limit": 2}, "13"),
        ({"search": "BLUE"}, "024"),
        ({"reason": "expired"}, ""),
    ],
    ids=str,
)
def test_only_the_chosen_return_and_a_dry_run_moves_none(api, dead, query, chosen):
    queue, dlq = dead
    planned = api.redrive(dlq, dry_run=True, **query)
    assert (planned["moved"], api.bodies(queue), api.bodies(dlq)) == (len(chosen), [], texts(6))
    assert api.redrive(dlq, **query)["destinations"] == planned["destinations"]
    assert api.bodies(queue) == list(chosen)
    assert api.bodies(dlq) == [it for it in texts(6) if it not in chosen]


def test_a_dead_letter_that_a_client_holds_stays(api, amqp, dead):
    queue, dlq = dead
    get(amqp, dlq)
    api.redrive(dlq)
    assert (api.bodies(queue), api.bodies(dlq)) == (texts(6)[1:], ["0"])


def test_a_dead_letter_returns_to_its_queue_and_not_to_its_exchange(api, amqp, name):
    amqp.exchange_declare(name, "fanout")
    for queue in (f"once-{name}", name):
        fill(amqp, queue, [])
        amqp.queue_bind(queue, name)
    amqp.basic_publish(name, "key", b"job")
    fail_all(api, amqp, f"once-{name}")
    api.redrive(f"once-{name}.dlq")
    method = get(amqp, f"once-{name}").method
    assert (method.exchange, method.routing_key, api.bodies(name)) == (name, "key", ["job"])


@pytest.mark.parametrize("kind", ["plain", "job"])
@pytest.mark.parametrize("door", [it for it in DOORS if DOORS[it].has_headers])
def test_the_bypass_mark_reaches_each_door(api, amqp, open_door, name, door, kind):
    queue = f"once-{name}"
    fill(amqp, queue, [])
    body = b"plain" if kind == "plain" else envelope(queue=queue)
    open_door(door, queue).send(body, {"own": "kept"})
    fail_all(api, amqp, queue)
    # A subscription that is made later has none of what went back to the work group.
    api.redrive(f"{queue}.dlq", bypass=True, to=queue)
    client = open_door(door, queue)
    client.listen()
    taken, headers = client.take()
    assert (taken, headers["own"], headers["bq-replay-bypass"]) == (body, "kept", "1")


def test_a_dead_letter_returns_to_its_group_alone(api, amqp, name):
    queue = f"once-{name}"
    fill(amqp, queue, [])
    for group in ("audit", "billing"):
        api.create_group(queue, group)
    api.publish(queue, "job")
    fail_all(api, amqp, queue, arguments={"x-group": "billing"})
    assert api.messages(f"{queue}.dlq")[0]["dead_letter"]["group"] == "billing"
    assert api.redrive(f"{queue}.dlq")["destinations"] == [
        {"queue": queue, "group": "billing", "count": 1}
    ]
    refs = [each("ref", api.messages(queue, group=it)) for it in ("", "audit", "billing")]
    assert refs == [["0"], ["0"], ["1"]]


def test_a_groups_dead_letter_returns_although_the_work_group_is_full(api, amqp, name):
    queue = f"once-{name}"
    fill(amqp, queue, [], arguments={"x-max-length-bytes": 3, "x-overflow": "reject-publish"})
    api.create_group(queue, "audit")
    api.publish(queue, "job")
    fail_all(api, amqp, queue, arguments={"x-group": "audit"})
    assert api.redrive(f"{queue}.dlq")["moved"] == 1
    assert api.bodies(queue, group="audit") == ["job"]
    get(amqp, queue, auto_ack=True)
    api.publish(queue, "new")


def test_a_pulsar_subscription_gets_its_dead_letter_back(api, open_door, name):
    door = open_door("Pulsar", f"once-{name}")
    door.listen()
    door.send(b"job", {}, "key")
    door.fail()
    api.wait_for(f"{door.name}.dlq", ready=1)
    api.redrive(f"{door.name}.dlq")
    assert (door.take()[0], door.last.partition_key()) == (b"job", "key")


def test_an_sqs_fifo_dead_letter_returns_with_its_group(api, open_door, name):
    sqs = open_door("Sqs", name).client
    dlq = sqs.queue(f"{name}-dead.fifo", fifo=True)
    queue = sqs.queue(f"{name}.fifo", fifo=True, RedrivePolicy=dlq.policy(1))
    queue.send("job", MessageGroupId="ann", MessageDeduplicationId="1")
    queue.hide(queue.take(), 0)
    api.wait_for(dlq.name, ready=1)
    api.redrive(dlq.name)
    attributes = queue.take()["Attributes"]
    assert (attributes["MessageGroupId"], attributes["ApproximateReceiveCount"]) == ("ann", "1")


@pytest.mark.parametrize("bypass", [False, True])
@pytest.mark.parametrize("door", ["redis", "amqp", "sqs", "kafka"])
def test_a_babelqueue_workers_dead_letter_runs_again(operated, api, door, bypass):
    target = Target(door, door_url(operated, door))
    queue = target.new_queue()
    dlq = target.dead_letters_of(queue)
    runs = []

    def handle(data, _, job):
        runs.append((data, job["attempts"], "dead_letter" in job, is_replay()))
        if len(runs) == 1:
            raise ValueError("out of stock")

    with python_sdk(operated, door, queue=queue, dead_letter=True, max_attempts=1) as app:
        app.register(URN, handle)
        job_id = app.publish(URN, {"amount": 1.5})
        wait_until(lambda: app.consume(max_messages=1, handle_signals=False))
        api.wait_for(dlq, ready=1, takes_dead_letters=True)
        [reason] = api.dead_letters(dlq)
        assert (reason["reason"], reason["from"], reason["error"]) == (
            "failed",
            queue,
            "out of stock",
        )
        assert api.redrive(dlq, id=job_id, bypass=bypass)["moved"] == 1
        assert len(api.messages(queue, search="bq-replay-bypass")) == bypass
        wait_until(lambda: app.consume(max_messages=1, handle_signals=False))
    # Its Kafka transport shows a handler no header.
    is_marked = bypass and door != "kafka"
    assert runs == [({"amount": 1.5}, 0, False, False), ({"amount": 1.5}, 0, False, is_marked)]
    assert dlq not in api.queues(search=queue) or api.dead_letters(dlq) == []


def worker_dead_letter(queue):
    block = {"reason": "failed", "original_queue": queue, "failed_at": 1, "attempts": 3}
    return envelope(queue=queue, attempts=3, dead_letter=block)


def test_a_topic_of_dead_letters_counts_what_a_redrive_would_take(api, open_door, name):
    api.publish(name, "")
    door = open_door("Kafka", f"{name}.dlq")
    door.send(worker_dead_letter(name), {}, key=b"ann")
    door.listen()
    door.take()
    assert each("count", api.dead_letters(door.name)) == [1]
    assert api.redrive(door.name)["moved"] == 1
    assert api.dead_letters(door.name) == []
    assert api.messages(name)[1]["ordering_key"] == "ann"


def test_what_cannot_go_back_stays_and_is_reported(api, amqp, name):
    rules = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": name}
    full = rules | {"x-max-length": 1, "x-overflow": "reject-publish"}
    fill(amqp, name, [b"plain"])
    for queue, arguments in (("gone", rules), ("full", full), ("fine", rules)):
        fill(amqp, f"{name}-{queue}", [queue.encode()], arguments=arguments)
        amqp.basic_reject(get(amqp, f"{name}-{queue}").tag, requeue=False)
    api.wait_for(name, ready=4)
    amqp.queue_delete(f"{name}-gone")
    publish(amqp, f"{name}-full", b"")

    answer = api.redrive(name)
    assert answer["moved"] == 1
    assert {it["reason"]: it["count"] for it in answer["skipped"]} == {
        "it is not a dead letter, so it has no queue to go back to": 1,
        f"the queue '{name}-gone' does not exist": 1,
        f"the queue '{name}-full' is full": 1,
    }
    assert api.bodies(name) == ["plain", "gone", "full"]
    assert api.redrive(name, to=name)["moved"] == 0
    assert api.redrive(name, to=f"{name}-fine")["moved"] == 3


def test_a_redrive_pushes_nothing_out_of_a_queue_that_drops_its_oldest(api, amqp, name):
    fill(amqp, name, numbered(5))
    fill(amqp, f"{name}-short", [b"own"], arguments={"x-max-length": 3})
    answer = api.redrive(name, to=f"{name}-short")
    assert (answer["moved"], each("count", answer["skipped"])) == (2, [3])
    assert (api.bodies(f"{name}-short"), api.bodies(name)) == (["own", "0", "1"], ["2", "3", "4"])


def test_what_dies_again_at_once_is_left_for_the_next_redrive(api, amqp, name):
    queue, dlq = f"once-{name}", f"once-{name}.dlq"
    fill(amqp, queue, numbered(6))
    fail_all(api, amqp, queue)
    consumer = Consumer(amqp, queue)
    cursor, moved = "", 0
    while cursor is not None:
        answer = api.redrive(dlq, limit=2, cursor=cursor)
        cursor, moved = answer["next"], moved + answer["moved"]
        amqp.basic_nack(consumer.take(answer["moved"])[-1].tag, multiple=True)
        api.wait_for(dlq, ready=6)
    assert (moved, api.bodies(dlq)) == (6, texts(6))


def test_a_crash_in_a_long_redrive_leaves_each_message_in_one_queue(start_broker, faults):
    count = 1500
    broker = start_broker(config=f'limits.batch_size = "64KiB"\n{ONCE}')
    api = Api(broker)
    with amqp_login(broker) as connection:
        channel = connection.channel()
        fill(channel, "once", [b"%0400d" % number for number in range(count)])
        fail_all(api, channel, "once")
    broker.restart()

    with ThreadPoolExecutor() as pool, stalled(faults):
        redriving = pool.submit(api.redrive, "once.dlq")
        wait_until((faults / "stalled").exists, "a sync to begin")
        broker.kill()
        assert isinstance(redriving.exception(), OSError | HTTPException)
    broker.start()

    def numbers(queue):
        return [int(it) for it in api.bodies(queue, limit=1000)]

    back, left = numbers("once"), numbers("once.dlq")
    assert 0 < len(back) < count
    assert back + left == list(range(count))
    assert api.redrive("once.dlq")["moved"] == len(left)
    assert api.queue("once")["ready"] == count


def test_one_message_is_deleted_in_any_state(api, amqp, name):
    queue = f"slow-{name}"
    fill(amqp, queue, [b"backing off", b"in flight", b"ready", b"spared"])
    api.publish(queue, "delayed", delay_ms=HOUR_MS)
    amqp.basic_nack(get(amqp, queue).tag)
    held = get(amqp, queue)
    for message in api.messages(queue):
        if message["body"] != "spared":
            api.delete(queue, message["ref"])
            assert refusal(api.delete, queue, message["ref"]).status == 404
    amqp.basic_ack(held.tag)
    assert bodies(drain(amqp, queue)) == [b"spared"]
    assert api.messages(queue) == []


def test_deleting_what_a_full_consumer_holds_lets_it_go_on(api, amqp, name):
    fill(amqp, name, numbered(2))
    amqp.basic_qos(prefetch_count=1)
    consumer = Consumer(amqp, name)
    consumer.take(1)
    api.delete(name, "0")
    assert bodies(consumer.take(1)) == [b"1"]


def test_a_delayed_message_is_cancelled_only_through_its_own_queue(api, amqp, name):
    amqp.exchange_declare(name, "x-delayed-message", arguments={"x-delayed-type": "fanout"})
    fill(amqp, name, [])
    fill(amqp, f"{name}-other", [])
    amqp.queue_bind(name, name)
    amqp.basic_publish(name, "", b"", pika.BasicProperties(headers={"x-delay": HOUR_MS}))
    api.publish(name, "", delay_ms=HOUR_MS)
    refs = each("ref", api.messages(name))
    assert len(refs) == 2
    for ref in refs:
        assert refusal(api.delete, f"{name}-other", ref).status == 404
        api.delete(name, ref)
    assert api.messages(name) == []


def test_deletes_and_purges_are_durable_once_answered(broker):
    api = Api(broker)
    for queue in ("a", "b"):
        api.publish(queue, "ready")
        api.publish(queue, "delayed", delay_ms=HOUR_MS)
    for ref in each("ref", api.messages("a")):
        api.delete("a", ref)
    assert api.purge("b", delayed=True) == 2
    broker.kill()
    broker.start()
    assert api.messages("a") == api.messages("b") == []


def test_a_purge_takes_what_waits_in_one_group(api, amqp, name):
    queue = f"slow-{name}"
    fill(amqp, queue, [])
    api.create_group(queue, "audit")
    for body in ("backing off", "in flight", "ready"):
        api.publish(queue, body)
    api.publish(queue, "delayed", delay_ms=HOUR_MS)
    amqp.basic_nack(get(amqp, queue).tag)
    get(amqp, queue)
    assert api.purge(queue) == 2
    assert api.bodies(queue) == ["in flight", "delayed"]
    api.delete(queue, "0", group="audit")
    assert api.purge(queue, group="audit") == 2
    assert refusal(api.purge, queue, group="missing").status == 404
    assert refusal(api.purge, queue, group="audit", all_groups=True).status == 400


def test_a_topic_is_purged_only_by_group_or_as_a_whole(api, open_door, name):
    door = open_door("Kafka", name)
    for body in numbered(2):
        door.send(body, {})
    assert refusal(api.purge, name).status == 409
    assert api.purge(name, all_groups=True) == 2
    door.send(b"new", {})
    door.listen()
    assert door.take()[0] == b"new"


def test_groups_start_where_they_are_told_and_take_what_their_filter_does(api, amqp, name):
    api.publish(name, "old")
    api.create_group(name, "next")
    api.create_group(name, "all/of it", start="oldest")
    api.create_group(name, "red", selector="colour = 'red'")
    api.create_group(name, "next", start="oldest")
    api.publish(name, "red", headers={"colour": "red"})
    api.publish(name, "blue", headers={"colour": "blue"})
    groups = {it["name"]: it for it in api.queue(name)["groups"]}
    assert {group: api.bodies(name, group=group) for group in groups} == {
        "": ["old", "red", "blue"],
        "next": ["red", "blue"],
        "all/of it": ["old", "red", "blue"],
        "red": ["red"],
    }
    assert groups["red"]["filters"] == ["colour = 'red'"]


def test_a_group_that_cannot_be_as_asked_is_not_made(api, name):
    api.publish(name, "old")
    assert refusal(api.create_group, name, "g", filter="a ==").status == 400
    assert refusal(api.create_group, name, "g", filter="a == 1", start="oldest").status == 400
    for group in ("", "$kept", "g" * 256):
        assert refusal(api.create_group, name, group).status == 400
    assert refusal(api.create_group, f"{name}-missing", "g").status == 404
    assert each("name", api.queue(name)["groups"]) == [""]


def test_deleting_a_group_cancels_its_consumers(api, amqp, name):
    fill(amqp, name, [])
    api.create_group(name, "audit")
    cancelled = []
    amqp.add_on_cancel_callback(cancelled.append)
    Consumer(amqp, name, arguments={"x-group": "audit"})
    api.delete_group(name, "audit")
    run_until(amqp.connection, lambda: cancelled, "the consumer to be cancelled")
    assert {refusal(api.delete_group, name, it).status for it in ("audit", "")} == {404}
