"""koine users and koine policies."""

import json
from contextlib import closing

import pika
import pytest
from pika.exceptions import AMQPConnectionError, ChannelClosedByBroker, NackError

from amqp_pika import drain, fill, get
from operator_api import each
from operator_cli import AtTerminal, Cli, rows, url_of
from sdk_probe import URN, envelope

pytest_plugins = ["operator_fixtures"]

CONFIG = """
virtual_hosts = ["shop"]

[policies.fixed]
pattern = "^fixed$"
max_length = 5
"""


@pytest.fixture
def koine(operated):
    return Cli(url_of(operated))


@pytest.fixture
def guarded(start_broker):
    return start_broker("--user", "root:secret", config='virtual_hosts = ["shop"]')


@pytest.fixture
def root(guarded):
    return Cli(url_of(guarded), KOINE_USER="root:secret")


def log_in(broker, user, password, host="/"):
    login = pika.PlainCredentials(user, password)
    parameters = pika.ConnectionParameters(*broker.address("amqp"), host, login)
    return closing(pika.BlockingConnection(parameters))


def test_the_first_user_closes_an_open_broker(broker):
    koine = Cli(url_of(broker))
    assert "No user is defined" in koine("users", "list")
    assert "the password is empty" in koine.error("users", "add", "ann", "--full-rights")
    koine("users", "add", "ann", "--full-rights", stdin="pä ss\r\n")
    assert "needs a login" in koine.error("queues")
    assert each("name", koine.json("users", "list", "--user", "ann:pä ss")["users"]) == ["ann"]


def test_rights_are_granted_one_by_one_and_revoked(guarded, root):
    root("users", "add", "ann", "--tags", "monitoring,management", stdin="one")
    assert "already there" in root.error("users", "add", "ann", stdin="two")
    root("users", "grant", "ann", "--vhost", "shop", "--configure", "^mine")
    root("users", "grant", "ann", "--vhost", "shop", "--read", "^m")
    (ann,) = [row for row in rows(root("users", "list")) if row[0] == "ann"]
    assert ann[-4:] == ["shop", "^mine", "(none)", "^m"]
    assert set(ann[1].split(", ")) == {"monitoring", "management"}
    assert "hash" not in root("users", "list", "--json")
    with log_in(guarded, "ann", "one", "shop") as connection:
        connection.channel().queue_declare("mine")
        with pytest.raises(ChannelClosedByBroker, match="403"):
            connection.channel().queue_declare("theirs")

    root.error("users", "grant", "ann", "--all", "--user", "ann:one", "--vhost", "shop")
    root("users", "revoke", "ann", "--vhost", "shop")
    with pytest.raises(AMQPConnectionError):
        log_in(guarded, "ann", "one", "shop")
    root("users", "delete", "ann")
    assert "no user 'ann'" in root.error("users", "delete", "ann")
    assert "--all" in root.error("users", "grant", "root", status=2)


def test_tags_and_full_rights_are_given_and_taken(root):
    def standing():
        (ann,) = [it for it in root.json("users", "list")["users"] if it["name"] == "ann"]
        return ann["full_rights"], set(ann["tags"])

    root("users", "add", "ann", "--tags", "management", stdin="one")
    root.error("users", "grant", "ann", "--full-rights", "--vhost", "shop", status=2)
    root("users", "grant", "ann", "--full-rights", "--tags", "monitoring")
    assert standing() == (True, {"administrator", "management", "monitoring"})
    root("users", "revoke", "ann", "--full-rights", "--tags", "management", "--user", "ann:one")
    assert standing() == (False, {"monitoring"})
    root.error("users", "list", "--user", "ann:one")
    assert "no user 'bob'" in root.error("users", "set-password", "bob", stdin="two")


def test_a_password_is_typed_unseen_and_twice_and_changes_nothing_else(root, closed_later):
    root("users", "add", "ann", "--full-rights", "--default-host", "shop", stdin="old")
    before = root.json("users", "list")
    for again, status in [("typo\r", 1), ("hush\r", 0)]:
        terminal = closed_later(AtTerminal(root, "users", "set-password", "ann"))
        terminal.answer("New password:", "hush\r")
        terminal.answer("Once more:", again)
        terminal.finish(status)
        assert b"hush" not in terminal.output
    assert root.json("users", "list", "--user", "ann:hush") == before
    assert "password is wrong" in root.error("queues", "--user", "ann:old")


def test_every_rule_has_an_option_that_reads_as_it_is_shown(koine, name):
    rules = {
        "attempts": ("5", 5),
        "backoff": ("1500ms", 1500),
        "backoff-multiplier": ("1.5", 1.5),
        "backoff-max": ("10m", 600_000),
        "backoff-jitter": ("0", 0),
        "delivery-limit": ("0", 0),
        "dead-letter-queue": ("{queue}.dead", "{queue}.dead"),
        "deduplication-window": ("10s", 10_000),
        "message-ttl": ("0", 0),
        "retention": ("7d", 604_800_000),
        "keep-for": ("2h", 7_200_000),
        "max-age": ("90s", "90s"),
        "expires": ("1h", 3_600_000),
        "max-length": ("1000", 1000),
        "max-length-bytes": ("10MiB", 10 << 20),
        "overflow": ("reject-publish", "reject-publish"),
        "oldest-end": ("left", "left"),
        "alternate-exchange": ("rest", "rest"),
    }
    options = [f"--{key}={text}" for key, (text, _) in rules.items()]
    policy = koine.json("policies", "set", name, f"^{name}$", "--priority", "3", *options)
    assert policy["definition"] == {key: value for key, (_, value) in rules.items()}
    assert (policy["pattern"], policy["priority"]) == (f"^{name}$", 3)
    shown = rows(koine("policies", "show", name))
    assert sorted(shown[shown.index(["Rules"]) + 1 :]) == sorted(
        [key, text] for key, (text, _) in rules.items()
    )


def test_a_policy_takes_effect_is_replaced_and_is_deleted(koine, amqp, api, name):
    fill(amqp, name, [b"poison"])
    fill(amqp, f"{name}-dead", [])
    to_dead = ["--dead-letter-exchange", "", "--dead-letter-routing-key", f"{name}-dead"]
    created = koine("policies", "set", name, f"^{name}$", "--attempts", "1", *to_dead)
    assert created.startswith("Created policy")
    amqp.basic_nack(get(amqp, name).tag)
    api.wait_for(f"{name}-dead", ready=1)

    replaced = koine("policies", "set", name, "--pattern", f"^{name}$", "--max-length", "9")
    assert "attempts" in replaced.partition("no longer has")[2]
    (listed,) = [row for row in rows(koine("policies", "list")) if row[0] == name]
    assert listed[-1] == "max-length=9"
    assert "no policies" in koine("policies", "list", "--vhost", "shop")
    koine("policies", "delete", name)
    api.wait_for(name, policy=None)
    assert "no policy" in koine.error("policies", "show", name)
    assert "configuration" in koine.error("policies", "delete", "fixed")


@pytest.mark.parametrize(
    ("options", "status", "complaint"),
    [
        ([], 2, "A rule"),
        (["--backoff", "soon"], 2, "must be a time"),
        (["--max-length-bytes", "1.5GiB"], 2, "bytes: must be a whole number"),
        (["--max-length-bytes=-1"], 2, "--max-length-bytes"),
        (["--backoff", "1s", "--backoff-jitter", "2"], 2, "from 0 to 1"),
        (["--backoff-max", "1s"], 1, "needs backoff"),
        (["--schema-registry", "missing.json"], 1, "cannot read missing.json"),
    ],
)
def test_a_wrong_policy_is_not_set(koine, name, options, status, complaint):
    assert complaint in koine.error("policies", "set", name, "^none$", *options, status=status)
    assert name not in koine("policies", "list")


def test_schemas_are_read_here_as_people_save_them(koine, amqp, name, tmp_path):
    registry, schema = tmp_path / "registry.json", tmp_path / "schemas/order.json"
    schema.parent.mkdir()
    registry.write_text(
        "\ufeff" + json.dumps({"schemas": [{"urn": URN, "schema": "schemas/order.json"}]})
    )
    schema.write_text(
        '\ufeff{\r\n // One more than a double can hold.\r\n "type": "object", "properties": '
        '{"n": {"enum": [9007199254740993, "a:", [], {}, 2.0, null]}}\r\n}\r\n'
    )
    command = ["policies", "set", name, f"^{name}$", "--schema-registry", registry]
    assert ["schemas", URN] in rows(koine(*command, "--on-invalid", "refuse"))

    def job(number):
        return envelope({"n": number})

    fill(amqp, name, [job(9007199254740993), job(2.0)])
    for near_miss in (9007199254740992, 2):
        with pytest.raises(NackError):
            amqp.basic_publish("", name, job(near_miss))
    assert len(drain(amqp, name)) == 2

    schema.write_text('{"required": ["n"]}')
    assert "required checks nothing without" in koine.run(*command).stderr
    schema.write_text('{"type": "object",}')
    assert f"{schema}:1:19: this is not valid JSON" in koine.error(*command)
