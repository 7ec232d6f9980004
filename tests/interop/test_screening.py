"""What a policy keeps out of a queue: repeated messages, and those that break a schema."""

import json
import queue as queues
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pika
import pulsar
import pytest
from azure.servicebus.exceptions import ServiceBusError
from babelqueue.redrive import redrive
from blazingmq import AckStatus
from confluent_kafka import KafkaError, Producer
from pika.exceptions import ChannelClosedByBroker, NackError
from redis import ResponseError

import kafka_confluent
import sdk_brokers
from amqp10_proton import RefusedError
from amqp_pika import Consumer, fill, get
from broker import PATIENCE_SECONDS, run_koine, wait_until
from door_clients import DOORS
from logins import StompError, stomp_login
from operator_api import Api, each, refusal
from published_sdk import BROKERS, python_sdk
from pulsar_clients import BATCHING
from sdk_brokers import Target, door_url
from sdk_probe import URN, envelope
from sqs_clients import SqsError

pytest_plugins = ["operator_fixtures"]

ONCE = """
[policies.once]
pattern = "^(once|q[0-9a-f])"
deduplication_window = "1h"
"""
CONFIG = f"""{ONCE}
[policies.briefly]
pattern = "^briefly-"
deduplication_window = "100ms"

[policies.strict]
pattern = "^strict-"
schema_registry = "registry.json"

[policies.lenient]
pattern = "^lenient-"
schema_registry = "registry.json"
on_invalid = "dead-letter"
"""
REMOTE = [it for it in sdk_brokers.DOORS if it != "memory"]
WHY_INVALID = f"its data does not fit the schema of {URN}: amount: "


def valid():
    return envelope({"amount": 1})


def invalid():
    return envelope({"amount": "a secret"})


def id_of(job):
    return json.loads(job)["meta"]["id"]


@pytest.mark.parametrize("door", DOORS)
def test_a_repeated_id_is_confirmed_and_dropped(api, open_door, name, door):
    client = open_door(door, name)
    job, other = valid(), valid()
    for body in (job, job, other, job):
        client.send(body, {})
    expected = [job.decode(), other.decode()]
    if client.has_headers:
        for body, message_id in ((b"first", "a"), (b"again", "a"), (b"next", "b")):
            client.send_with_id(body, message_id)
        expected += ["first", "next"]
    assert api.bodies(name) == expected
    assert api.queue(name)["counts"]["duplicates"] == (3 if client.has_headers else 2)
    assert each("kind", api.trace(id_of(job))) == ["published", "duplicate", "duplicate"]


def test_an_id_counts_whichever_door_it_comes_by(api, open_door, name):
    job = valid()
    for door in DOORS:
        client = open_door(door, name)
        client.send(job, {})
        if client.has_headers:
            client.send_with_id(door.encode(), "same")
    assert api.bodies(name) == [job.decode(), "Amqp"]


def test_messages_with_no_id_and_those_of_other_queues_are_no_duplicates(api, amqp, name):
    amqp.exchange_declare(name, "fanout")
    for queue in (name, f"{name}-late"):
        fill(amqp, queue, [b"nameless", b"nameless"])
        amqp.queue_bind(queue, name)
        amqp.basic_publish(name, "", queue.encode(), pika.BasicProperties(message_id="a"))
    assert api.bodies(name) == ["nameless", "nameless", name]
    assert api.bodies(f"{name}-late") == ["nameless", "nameless", f"{name}-late"]


def test_an_id_is_remembered_after_it_is_settled_until_its_window_ends(api, amqp, name):
    queue = f"briefly-{name}"
    api.publish(queue, "first", message_id=name)
    get(amqp, queue, auto_ack=True)
    wait_until(lambda: api.publish(queue, "again", message_id=name) and api.bodies(queue))
    first, second = [it["at"] for it in api.trace(name) if it["kind"] == "published"]
    assert second - first >= 100


def test_a_message_that_a_full_queue_refused_may_be_sent_again(api, amqp, name):
    fill(amqp, name, [b"full"], arguments={"x-max-length": 1, "x-overflow": "reject-publish"})
    assert refusal(api.publish, name, "job", message_id="a").status == 409
    get(amqp, name, auto_ack=True)
    api.publish(name, "job", message_id="a")
    assert api.bodies(name) == ["job"]


def test_a_delayed_message_takes_its_id_when_it_is_sent_and_still_arrives(api, open_door, name):
    queue = open_door("Sqs", name).queue
    job = valid().decode()
    for delay in (900, 900, 0):
        queue.send(job, DelaySeconds=delay)
    api.publish(name, "soon", message_id="a", delay_ms=10)
    api.publish(name, "again", message_id="a")
    api.wait_for(name, ready=1, delayed=1)
    assert api.bodies(name) == ["soon", job]


def test_a_delaying_exchange_lets_one_copy_through(api, amqp, name):
    amqp.exchange_declare(name, "x-delayed-message", arguments={"x-delayed-type": "fanout"})
    fill(amqp, name, [])
    amqp.queue_bind(name, name)
    for message_id in "aab":
        properties = pika.BasicProperties(message_id=message_id, headers={"x-delay": 10})
        amqp.basic_publish(name, "", message_id.encode(), properties)
    wait_until(lambda: api.bodies(name, state="ready") == ["a", "b"])
    assert api.queue(name)["counts"]["duplicates"] == 1


def test_a_kafka_batch_with_a_duplicate_is_read_without_it(api, open_door, name):
    door = open_door("Kafka", name)
    first, second, third = valid(), valid(), valid()
    door.send(first, {})
    kafka_confluent.send(door.producer, name, [second, first, second, third])
    door.listen()
    assert [door.take()[0] for _ in range(3)] == [first, second, third]
    assert len(api.bodies(name, state="retained")) == 3


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_ids_are_remembered_through_restarts(start_broker, how):
    broker = start_broker(config=ONCE)
    api = Api(broker)
    job = valid()
    for number in range(3):
        with closing(DOORS["Redis"](broker, "once-list")) as door:
            door.send(job, {})
            assert door.client.lpop(door.name) == (job if number == 0 else None)
        api.publish("once", "first" if number == 0 else "again", message_id="a")
        getattr(broker, how)()
        broker.start()
    api.publish("once", "other", message_id="b")
    assert api.bodies("once") == ["first", "other"]


def test_a_client_that_holds_a_message_may_publish_it_again(api, amqp, name):
    api.publish(name, "job", message_id="a")
    for _ in range(3):
        held = get(amqp, name)
        api.publish(name, "another client's", message_id="a")
        amqp.basic_publish("", name, held.body, held.properties)
        amqp.basic_ack(held.tag)
    api.wait_for(name, in_flight=0)
    assert api.bodies(name) == ["job"]


def test_what_redis_moves_is_not_dropped(api, open_door, name):
    client = open_door("Redis", name).client
    job, held = valid(), f"{name}:held"
    client.rpush(name, job)
    for _ in range(2):
        assert client.lmove(name, held) == client.rpoplpush(held, name) == job
    assert client.blmove(name, name, 1) == job
    client.eval("redis.call('rpush', KEYS[1], redis.call('lpop', KEYS[1]))", 1, name)
    assert client.pipeline().lrem(name, 1, job).lpush(name, job).execute() == [1, 1]
    assert client.lrange(name, 0, -1) == [job]
    assert client.rpush(name, job) == 1


def test_a_redis_transaction_may_push_before_it_removes(api, open_door, name):
    client = open_door("Redis", name).client
    job = valid()
    client.rpush(name, job)
    client.lmove(name, f"{name}:busy", "LEFT", "RIGHT")
    assert client.pipeline().rpush(name, job).lrem(f"{name}:busy", 1, job).execute() == [1, 1]


def test_a_list_remembers_ids_while_it_is_empty_and_then_goes(api, open_door, name):
    client = open_door("Redis", name).client
    job = valid()
    for queue in (name, f"briefly-{name}"):
        client.rpush(queue, job)
        assert client.lpop(queue) == job
    assert (client.rpush(name, job), client.exists(name), client.type(name)) == (0, 0, b"none")
    assert client.keys(f"*{name}") == []
    wait_until(lambda: list(api.queues(search=name)) == [name], "the other list to go")
    assert client.set(name, "a string")
    assert client.get(name) == b"a string"


def test_a_message_may_come_again_once_it_has_been_dead_lettered(api, amqp, name):
    """As it does when a client retries it through a queue with a time to live."""
    rules = {"x-message-ttl": 1, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": name}
    fill(amqp, f"{name}.retry", [], arguments=rules)
    api.publish(name, "job", message_id="a")
    consumer = Consumer(amqp, name)
    for _ in range(3):
        [held] = consumer.take(1)
        amqp.basic_publish("", f"{name}.retry", held.body, pika.BasicProperties(message_id="a"))
        amqp.basic_ack(held.tag)
    assert consumer.take(1)[0].body == b"job"


def test_a_redriven_job_may_be_retried_as_often_as_before(api, amqp, name):
    rules = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": f"dead-{name}"}
    fill(amqp, f"dead-{name}", [])
    fill(amqp, name, [valid()], arguments=rules)
    for _ in range(2):
        for attempts in (1, 2):
            job = json.loads(get(amqp, name, auto_ack=True).body)
            amqp.basic_publish("", name, json.dumps(job | {"attempts": attempts}))
        amqp.basic_reject(get(amqp, name).tag, requeue=False)
        api.wait_for(f"dead-{name}", ready=1)
        api.redrive(f"dead-{name}")
    assert api.queue(name)["counts"]["duplicates"] == 0


def test_a_held_message_may_be_given_back_through_a_delaying_exchange(api, amqp, name):
    amqp.exchange_declare(name, "x-delayed-message", arguments={"x-delayed-type": "fanout"})
    api.publish(name, "job", message_id="a")
    amqp.queue_bind(name, name)
    consumer = Consumer(amqp, name)
    for _ in range(2):
        [held] = consumer.take(1)
        properties = pika.BasicProperties(message_id="a", headers={"x-delay": 20})
        amqp.basic_publish(name, "", held.body, properties)
        amqp.basic_ack(held.tag)
    assert consumer.take(1)[0].body == b"job"


def python_worker(operated, door, queue, **options):
    return python_sdk(operated, door, queue=queue, dead_letter=True, **options)


def subscribe(app, *topics):
    """Its Pulsar subscriptions start at the next message."""
    for topic in topics:
        assert app.transport.pop(topic, 0.001) is None


def consume(app, count):
    done = 0

    def step():
        nonlocal done
        done += app.consume(max_messages=count - done, handle_signals=False)
        return done == count

    wait_until(step, f"{count} deliveries")


# Its Kafka transport retries only through topics that are set up for that.
@pytest.mark.parametrize("door", [it for it in BROKERS if it != "kafka"])
def test_the_python_sdk_loses_nothing_as_it_retries_gives_up_and_redrives(operated, api, door):
    target = Target(door, door_url(operated, door))
    queue = target.new_queue()
    runs = []

    def handle(data, _):
        runs.append(data)
        if len(runs) <= 4:
            raise ValueError("not yet")

    with python_worker(operated, door, queue, max_attempts=2) as app:
        app.register(URN, handle)
        if door == "pulsar":
            subscribe(app, queue, target.dead_letters_of(queue))
        app.publish(URN, {"amount": 1})
        for _ in range(2):
            consume(app, 2)
            assert redrive(app.transport, target.dead_letters_of(queue), max=1).redriven == 1
        consume(app, 1)
    assert len(runs) == 5
    assert api.queue(queue)["counts"]["duplicates"] == 0


@pytest.mark.parametrize("door", [it for it in BROKERS if it != "kafka"])
def test_the_python_sdk_loses_nothing_that_it_releases(operated, api, door):
    queue = Target(door, door_url(operated, door)).new_queue()
    runs = []
    with python_worker(operated, door, queue, on_unknown_urn="release", max_attempts=9) as app:
        if door == "pulsar":
            subscribe(app, queue)
        app.publish(URN, {"amount": 1})
        consume(app, 2)
        app.register(URN, lambda data, _: runs.append(data))
        consume(app, 1)
    assert runs == [{"amount": 1}]


def run_job_commands(operated, transport, directory, *works):
    """Sends one job, and runs `koine work` with each list of arguments. Gives the job's id."""
    target = Target(transport, door_url(operated, transport))
    at = (target.url, "--queue", target.new_queue())
    sent = run_koine("send", *at, "--urn", URN, cwd=directory, stdin="{}")
    for arguments in works:
        done = run_koine("work", *at, *arguments, cwd=directory)
        assert done.returncode == 0, done.stderr
    return sent.stdout.strip()


@pytest.mark.parametrize("transport", REMOTE)
def test_koine_work_loses_nothing_as_it_retries_and_gives_up(operated, api, tmp_path, transport):
    # Kafka's retries need topics of their own.
    count = "1" if transport == "kafka" else "3"
    failing = ["--count", count, "--max-attempts", count, "--backoff", "10ms", "--", "false"]
    events = api.trace(run_job_commands(operated, transport, tmp_path, failing))
    assert "duplicate" not in each("kind", events)
    assert any(it.lower().endswith(("dlq", "deadletterqueue")) for it in each("queue", events))


def test_koine_work_loses_nothing_that_it_releases(operated, api, tmp_path):
    releasing = ["--count", "2", "--urn", "urn:other", "--on-unknown-urn", "release", "--", "true"]

    def story_over(transport):
        job_id = run_job_commands(operated, transport, tmp_path, releasing)
        return each("kind", api.trace(job_id))

    # Each release takes a second. Over Kafka nothing is published again.
    transports = [it for it in REMOTE if it != "kafka"]
    with ThreadPoolExecutor(len(transports)) as pool:
        stories = dict(zip(transports, pool.map(story_over, transports), strict=True))
    assert [transport for transport, kinds in stories.items() if "duplicate" in kinds] == []


def test_amqp_nacks_an_invalid_message(api, open_door, name):
    client = open_door("Amqp", f"strict-{name}")
    with pytest.raises(NackError):
        client.send(invalid(), {})
    assert_only_valid_enter(api, client)


def assert_only_valid_enter(api, client):
    """After one invalid message has been sent."""
    passing = [valid(), envelope(urn="urn:babel:other")]
    for body in passing:
        client.send(body, {})
    assert api.bodies(client.name)[-2:] == [it.decode() for it in passing]
    assert api.bodies(client.name, search="a secret") == []
    assert api.queue(client.name)["counts"]["invalid"] == 1


@pytest.mark.parametrize(
    ("door", "error", "words"),
    [
        ("Artemis", RefusedError, f"amqp:invalid-field: .*{WHY_INVALID}"),
        ("ServiceBus", ServiceBusError, WHY_INVALID),
        ("Sqs", SqsError, f"InvalidMessageContents: .*{WHY_INVALID}"),
        ("Redis", ResponseError, "does not fit the schema"),
    ],
)
def test_a_door_that_can_say_why_refuses_with_the_reason(api, open_door, name, door, error, words):
    client = open_door(door, f"strict-{name}")
    client.send(valid(), {})
    with pytest.raises(error, match=words) as refused:
        client.send(invalid(), {})
    assert "secret" not in str(refused.value)
    assert_only_valid_enter(api, client)


def test_stomp_sends_an_error(operated, api, open_door, name):
    with stomp_login(operated) as session, pytest.raises(StompError, match="does not fit"):
        session.send(f"strict-{name}", invalid())
    assert_only_valid_enter(api, open_door("Stomp", f"strict-{name}"))


def test_blazingmq_sends_a_failed_ack(api, open_door, name):
    door = open_door("BlazingMq", f"strict-{name}")
    door.send(valid(), {})
    acks = queues.Queue()
    door.client.session.post(door.uri, invalid(), on_ack=acks.put)
    assert acks.get(timeout=PATIENCE_SECONDS).status != AckStatus.SUCCESS
    assert_only_valid_enter(api, door)


def test_the_api_answers_409_also_for_what_is_no_envelope(api, name):
    error = refusal(api.publish, f"strict-{name}", "plain text")
    assert error.status == 409
    assert "not a BabelQueue envelope" in error.reason
    assert refusal(api.publish, f"strict-{name}", invalid().decode(), delay_ms=1).status == 409


def test_kafka_refuses_the_whole_batch(api, open_door, name):
    door = open_door("Kafka", f"strict-{name}")
    door.producer = Producer(door.settings | {"linger.ms": 20_000, "batch.num.messages": 3})
    door.producer.list_topics(door.name, PATIENCE_SECONDS)
    reports = kafka_confluent.deliver(door.producer, door.name, [valid(), invalid(), valid()])
    assert [it.error().code() for it in reports] == [KafkaError.INVALID_RECORD] * 3
    assert api.messages(door.name) == []
    assert_only_valid_enter(api, door)


def test_pulsar_refuses_the_whole_batch(api, open_door, name):
    door = open_door("Pulsar", f"strict-{name}")
    producer = door.topic.producer(**BATCHING)
    results = queues.Queue()
    for body in (valid(), invalid(), valid()):
        producer.send_async(body, lambda result, _: results.put(result))
    with suppress(pulsar.PulsarException):
        producer.flush()
    assert pulsar.Result.Ok not in [results.get(timeout=PATIENCE_SECONDS) for _ in range(3)]
    assert api.messages(door.name) == []
    assert_only_valid_enter(api, door)


def test_an_sqs_batch_loses_only_its_invalid_entry(api, open_door, name):
    queue = open_door("Sqs", f"strict-{name}").queue
    bodies = {"good": valid().decode(), "bad": invalid().decode()}
    answer = queue.SendMessageBatch(
        Entries=[{"Id": it, "MessageBody": bodies[it]} for it in bodies]
    )
    assert (each("Id", answer["Successful"]), each("Id", answer["Failed"])) == (["good"], ["bad"])
    assert api.bodies(queue.name) == [bodies["good"]]


@pytest.mark.parametrize("door", DOORS)
def test_an_invalid_message_is_confirmed_and_dead_lettered_with_its_reason(
    api, amqp, open_door, name, door
):
    queue, dead = f"lenient-{name}", f"lenient-{name}.dlq"
    client = open_door(door, queue)
    job = invalid()
    client.send(valid(), {})
    client.send(job, {})
    assert_only_valid_enter(api, client)
    api.wait_for(dead, ready=1)
    [reason] = api.dead_letters(dead)
    assert (reason["reason"], reason["from"]) == ("invalid", queue)
    assert reason["error"].startswith(WHY_INVALID)
    assert each("kind", api.trace(id_of(job))) == ["dead_lettered", "arrived"]
    [skipped] = api.redrive(dead)["skipped"]
    assert WHY_INVALID in skipped["reason"]
    delivery = get(amqp, dead, auto_ack=True)
    assert delivery.body == job
    assert delivery.properties.headers["x-invalid-reason"] == reason["error"]


def test_what_a_delaying_exchange_has_confirmed_is_dead_lettered(api, amqp, name):
    queue = f"strict-{name}"
    amqp.exchange_declare(name, "x-delayed-message", arguments={"x-delayed-type": "fanout"})
    fill(amqp, queue, [])
    amqp.queue_bind(queue, name)
    amqp.basic_publish(name, "", invalid(), pika.BasicProperties(headers={"x-delay": 1}))
    api.wait_for(f"{queue}.dlq", ready=1)


def test_other_queues_of_a_fanout_still_get_an_invalid_message(api, amqp, name):
    amqp.exchange_declare(name, "fanout")
    for queue in (f"lenient-{name}", name, f"lenient-{name}-2"):
        fill(amqp, queue, [])
        amqp.queue_bind(queue, name)
    job = invalid()
    amqp.basic_publish(name, "", job)
    for queue in (f"lenient-{name}.dlq", name, f"lenient-{name}-2.dlq"):
        api.wait_for(queue, ready=1)
        assert api.bodies(queue) == [job.decode()]


def test_a_redis_transaction_that_takes_nothing_out_is_checked(open_door, name):
    client = open_door("Redis", name).client
    with pytest.raises(ResponseError, match="does not fit the schema"):
        client.pipeline().incr(f"n-{name}").rpush(f"strict-{name}", invalid()).execute()


def test_a_transaction_with_an_invalid_message_settles_nothing(api, amqp, name):
    fill(amqp, name, [b"input"])
    amqp.queue_declare(f"strict-{name}", durable=True)
    channel = amqp.connection.channel()
    channel.tx_select()
    channel.basic_ack(channel.basic_get(name)[0].delivery_tag)
    channel.basic_publish("", f"strict-{name}", invalid())
    with pytest.raises(ChannelClosedByBroker, match="schema refuses"):
        channel.tx_commit()
    assert api.bodies(name) == ["input"]


def test_an_invalid_message_whose_dead_letter_would_go_nowhere_is_refused(amqp, name):
    queue = f"lenient-{name}"
    channel = amqp.connection.channel()
    channel.queue_declare(queue, durable=True, arguments={"x-dead-letter-exchange": "missing"})
    channel.confirm_delivery()
    with pytest.raises(NackError):
        channel.basic_publish("", queue, invalid())
