"""The rules that policies give, from the configuration, a definitions file and the API."""

import json

import pytest

from amqp_pika import get, wait_for_ready
from broker import run_koine
from data_tools import confirming
from management import Management, path
from operator_api import refusal
from operator_fixtures import ORDER
from sdk_probe import envelope
from sdk_stores import write_registry

pytest_plugins = ["operator_fixtures"]

CONFIG = """
[policies.whole]
pattern = "^whole"
attempts = 4
backoff = "2s"
backoff_multiplier = 3
backoff_max = "1m"
backoff_jitter = 0.5
dead_letter_queue = "dead.{queue}"
deduplication_window = "10s"
retention = "2h"
max_age = "500ms"
schema_registry = "registry.json"
on_invalid = "dead-letter"

[domains.acme]
max_delivery_attempts = 3
max_domain_messages = 2
"""


@pytest.fixture
def rabbit(operated):
    return Management(operated)


def test_a_configured_policy_is_shown_in_json_and_holds(rabbit):
    policy = rabbit.read("policies", "/", "whole")
    schemas = policy["definition"].pop("schemas")
    rules = {
        "attempts": 4,
        "backoff": 2000,
        "backoff-multiplier": 3,
        "backoff-max": 60_000,
        "backoff-jitter": 0.5,
        "deduplication-window": 10_000,
        "retention": 7_200_000,
        "on-invalid": "dead-letter",
    }
    assert list(schemas.values()) == [ORDER]
    assert policy["source"] == "configuration"
    assert policy["definition"] == rules | {"dead-letter-queue": "dead.{queue}", "max-age": "500ms"}
    rabbit.put("queues", "/", "whole")
    assert rabbit.rules("whole") == rules | {"dead-letter-queue": "dead.whole", "schemas": 1}


def test_a_stream_takes_only_retention_de_duplication_and_schemas(rabbit):
    rabbit.put("queues", "/", "whole-log", durable=True, arguments={"x-queue-type": "stream"})
    assert set(rabbit.rules("whole-log")) == {
        "retention",
        "deduplication-window",
        "schemas",
        "on-invalid",
        "dead-letter-queue",
    }


def test_a_policy_reaches_a_queue_before_the_answer_and_leaves_it_when_deleted(rabbit, name):
    rabbit.put("queues", "/", name)
    rabbit.set_policy(name, name, max_length=1, backoff=7_200_000)
    assert rabbit.rules(name)["backoff-max"] == 7_200_000
    for payload in "ab":
        rabbit.send(name, payload)
    assert rabbit.payloads(name) == ["b"]
    rabbit.remove("policies", "/", name)
    assert rabbit.rules(name) == {}


def test_dead_letter_queues_are_outside_the_policy_that_fills_them(rabbit, amqp, name):
    rabbit.set_policy(name, name, attempts=1, message_ttl=600_000)
    rabbit.put("queues", "/", f"{name}/$DeadLetterQueue")
    rabbit.put("queues", "/", name)
    rabbit.send(name, "poison")
    amqp.basic_nack(get(amqp, name).tag)
    rabbit.wait_for(f"{name}.dlq", ready=1, policy=None, rules={})
    assert rabbit.queue(f"{name}/$DeadLetterQueue")["policy"] is None
    assert rabbit.queue(name)["policy"] == name


def test_long_names_get_dead_letter_queues_of_their_own(rabbit, name):
    rabbit.set_policy(name, name, dead_letter_queue="{queue}.dead")
    targets = set()
    for last in "ab":
        queue = name + "é" * 120 + "x" + last
        rabbit.put("queues", "/", queue)
        rabbit.send(queue, last)
        rabbit.take(queue, "reject_requeue_false")
        target = rabbit.rules(queue)["dead-letter-queue"]
        rabbit.wait_for(target, ready=1, policy=None)
        assert target.startswith(name)
        assert target.endswith(".dead")
        targets.add(target)
    assert len(targets) == 2


def test_attempts_lift_only_the_undeclared_limit_of_a_quorum_queue(rabbit, name):
    rabbit.set_policy(name, name, attempts=30)
    quorum = {"x-queue-type": "quorum"}
    rabbit.put("queues", "/", name, durable=True, arguments=quorum)
    rabbit.put("queues", "/", name + "2", durable=True, arguments=quorum | {"x-delivery-limit": 5})
    assert "delivery-limit" not in rabbit.rules(name)
    assert rabbit.rules(name + "2")["delivery-limit"] == 5


def test_an_operator_policy_tightens(rabbit, name):
    rabbit.put("queues", "/", name)
    rabbit.set_policy(name, name, attempts=9, max_length=5, dead_letter_exchange="mine")
    rabbit.set_policy(
        "cap", name, kind="operator-policies", attempts=3, max_length=50, dead_letter_queue="ours"
    )
    assert rabbit.rules(name) == {"attempts": 3, "max-length": 5, "dead-letter-queue": "ours"}
    shown = rabbit.read("queues", "/", name)
    assert (shown["policy"], shown["operator_policy"]) == (name, "cap")
    assert shown["effective_policy_definition"].items() >= {("attempts", 3), ("max-length", 5)}


def test_a_domain_keeps_its_lower_attempts_and_its_quota_across_policies(rabbit):
    rabbit.put("queues", "/", "acme/old")
    rabbit.send("acme/old", "1")
    for attempts, holding in ((9, 3), (2, 2)):
        rabbit.set_policy("acme", "^acme/", attempts=attempts)
        assert rabbit.rules("acme/old")["attempts"] == holding
    rabbit.put("queues", "/", "acme/new")
    rabbit.send("acme/new", "2")
    assert "full" in refusal(rabbit.send, "acme/new", "3").reason


def test_schemas_are_given_inline_and_their_warnings_are_logged(rabbit, name):
    rabbit.set_policy(name, name, schemas={"urn:order": ORDER, "urn:odd": {"minimum": 1}})
    rabbit.put("queues", "/", name)
    assert "amount" in refusal(rabbit.send, name, envelope(urn="urn:order").decode()).reason
    assert rabbit.send(name, envelope({"amount": 1}, urn="urn:order").decode())
    assert "the schema of 'urn:odd': minimum checks nothing" in rabbit.broker.log


@pytest.mark.parametrize(
    ("definition", "advice"),
    [
        ({}, "must have a key"),
        ({"ha-mode": "all"}, "'ha-mode' is not supported"),
        ({"schema-registry": "registry.json"}, "'schema-registry' is not supported"),
        ({"attempts": 0}, "attempts must be from 1"),
        ({"attempts": "3"}, "attempts must be a whole number"),
        ({"backoff-jitter": 0.1}, "needs backoff"),
        ({"backoff": 5, "backoff-max": 4}, "must not be less than backoff"),
        ({"backoff": 5, "backoff-multiplier": 0.5}, "from 1 to 100"),
        ({"dead-letter-queue": "{queue}"}, "must name another queue"),
        ({"dead-letter-queue": "{queue}{queue}"}, "only once"),
        ({"dead-letter-queue": "a", "dead-letter-exchange": "b"}, "keep one of the two"),
        ({"on-invalid": "refuse"}, "needs schemas"),
        ({"schemas": {"urn:a": 5}}, "must be a schema"),
        ({"retention": -1}, "1 or more milliseconds"),
    ],
)
def test_a_wrong_definition_is_refused(rabbit, definition, advice):
    body = {"pattern": "", "definition": definition}
    error = refusal(rabbit.call, "PUT", path("policies", "/", "wrong"), body)
    assert error.status == 400
    assert advice in error.reason
    assert "wrong" not in rabbit.names("policies")


@pytest.mark.parametrize(
    ("lines", "advice"),
    [
        ('backoff_max = "1s"', "1: policies.p does not work: backoff_max needs backoff"),
        ('backoff = "1s"\nbackoff_jitter = nan', "4: policies.p.backoff_jitter must be a number"),
        ('dead_letter_queue = "a"\ndead_letter_exchange = "b"', "with dead_letter_exchange"),
        ('on_invalid = "refuse"', "on_invalid needs schemas"),
        ('schema_registry = "absent.json"', "cannot read absent.json"),
        ('schema_registry = "registry.json"', "a schema must be one JSON object"),
    ],
)
def test_a_wrong_configured_policy_stops_the_start(tmp_path, lines, advice):
    write_registry(tmp_path, [])
    (tmp_path / "koine.toml").write_text(f'[policies.p]\npattern = ""\n{lines}\n')
    result = run_koine("serve", "--ephemeral-ports", "--config", "koine.toml", cwd=tmp_path)
    assert result.returncode == 1
    assert advice in result.stderr


def test_a_definitions_file_has_the_same_keys(start_broker, tmp_path):
    policy = {"name": "p", "pattern": "", "definition": {"attempts": 1, "dead-letter-queue": "end"}}
    file = tmp_path / "definitions.json"
    file.write_text(json.dumps({"policies": [policy], "queues": [{"name": "q"}, {"name": "end"}]}))
    with confirming(start_broker("--definitions", file)) as channel:
        channel.basic_publish("", "q", b"poison")
        channel.basic_nack(get(channel, "q").tag)
        wait_for_ready(channel, "end", 1)


def test_a_stored_policy_replaces_a_configured_one_until_it_is_deleted(start_broker):
    broker = start_broker(config='[policies.p]\npattern = ""\nmax_length = 1')
    rabbit = Management(broker)
    rabbit.put("queues", "/", "q", durable=True)
    assert "configuration" in refusal(rabbit.remove, "policies", "/", "p").reason
    rabbit.set_policy("p", "", max_length=2)
    broker.kill()
    broker.start()
    assert "the stored policy 'p' in vhost '/' replaces the configured one" in broker.log
    assert [it["source"] for it in rabbit.read("policies")] == ["api"]
    assert rabbit.rules("q") == {"max-length": 2}
    rabbit.remove("policies", "/", "p")
    assert rabbit.rules("q") == {"max-length": 1}


def test_a_wrong_pattern_is_refused(rabbit):
    reason = refusal(rabbit.set_policy, "wrong", "(", max_length=1).reason
    assert "pattern" in reason
    assert "applies to nothing" not in reason
