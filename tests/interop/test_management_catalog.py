"""Users, permissions and virtual hosts that are changed while the broker runs."""

import json
import shutil
import threading
from contextlib import closing, suppress

import pika
import pytest
import redis

from broker import Broker, BrokerExitedError, wait_until
from data_tools import damage_frame_with, exported, report, tool
from logins import amqp_login
from management import ALL, GUEST_HASH, Management, can_log_in, expect_closing
from operator_api import refusal

CONFIG = """
virtual_hosts = ["fixed"]
[users.root]
password = "secret"
full_rights = true
[users.clerk]
password = "guest"
permissions."/".read = "^a"
"""


@pytest.fixture
def root(start_broker):
    return Management(start_broker(config=CONFIG), "root:secret")


@pytest.fixture
def owner(broker):
    """The one user of a broker that has none configured."""
    first = Management(broker).add_user("owner", "administrator")
    first.put("permissions", "/", "owner", **ALL)
    return first


def stores(broker):
    return sorted(it.name for it in broker.data_dir.iterdir())


def test_changes_hold_at_once_and_after_a_kill(root):
    broker = root.broker
    root.read("definitions")
    assert stores(broker) == ["host-%2F", "host-fixed"]
    assert root.status("PUT", "vhosts", "shop", body={"default_queue_type": "quorum"}) == 201
    assert root.status("PUT", "users", "ann", body={"password": "in the clear"}) == 201
    assert root.status("PUT", "permissions", "shop", "ann", body=ALL) == 201
    root.add_user("gone", hosts=["/"])
    root.remove("users", "gone")
    for _ in range(2):
        assert can_log_in(broker, "ann", "in the clear", "shop")
        assert not can_log_in(broker, "ann", "in the clear", "/")
        assert root.names("users") == ["ann", "clerk", "root"]
        root.put("queues", "shop", "q", durable=True)
        assert root.read("queues", "shop", "q")["type"] == "quorum"
        broker.kill()
        broker.start()
    assert root.read("users", "ann")["password_hash"].startswith("$argon2id$")
    assert all(b"in the clear" not in it.read_bytes() for it in broker.data_dir.glob("host-/*"))
    assert "in the clear" not in broker.log


def test_putting_a_user_changes_only_what_is_given(root):
    root.add_user("ann", "monitoring", ["/"])
    root.put("users", "ann", tags=["policymaker"])
    assert can_log_in(root.broker, "ann")
    root.put("users", "ann", password="new")
    assert not can_log_in(root.broker, "ann")
    assert Management(root.broker, "ann:new").read("whoami")["tags"] == ["policymaker"]
    root.put("users", "ann", password_hash="")
    assert not can_log_in(root.broker, "ann", "new")


def test_what_is_configured_is_fixed_but_for_further_permissions(root):
    for action, parts, fields in (
        (root.put, ("users", "clerk"), {"tags": "administrator"}),
        (root.remove, ("users", "clerk"), {}),
        (root.put, ("vhosts", "fixed"), {"description": "other"}),
        (root.remove, ("vhosts", "fixed"), {}),
        (root.remove, ("vhosts", "/"), {}),
        (root.put, ("permissions", "/", "clerk"), ALL),
        (root.remove, ("permissions", "/", "clerk"), {}),
    ):
        error = refusal(action, *parts, **fields)
        assert (error.status, "configuration" in error.reason) == (400, True), parts
    assert root.status("PUT", "vhosts", "fixed") == 204
    assert root.status("PUT", "permissions", "fixed", "root", body=ALL) == 204
    root.put("permissions", "fixed", "clerk", **ALL)
    root.broker.restart()
    assert can_log_in(root.broker, "clerk", host="fixed")

    root.broker.config = CONFIG.partition("[users.clerk]")[0]
    root.broker.restart()
    root.add_user("clerk")
    assert root.read("users", "clerk", "permissions") == []


def test_bad_names_and_fields_change_nothing(root):
    for parts, body in (
        (("vhosts", ""), {}),
        (("vhosts", "v" * 81), {}),
        (("vhosts", b"\xff"), {}),
        (("vhosts", "v"), {"default_queue_type": "exotic"}),
        (("users", "u" * 256), {}),
        (("users", "u"), {"password_hash": "nonsense"}),
        (("users", "u"), {"tags": [1]}),
        (("users", "u"), {"default_host": "nowhere"}),
        (("users", "u"), b"[]"),
        (("permissions", "fixed", "clerk"), ALL | {"read": "("}),
        (("permissions", "fixed", "nobody"), ALL),
        (("permissions", "nowhere", "clerk"), ALL),
        (("permissions", "fixed", "root"), ALL | {"read": "^a"}),
    ):
        assert root.status("PUT", *parts, body=body) == 400, parts
    assert stores(root.broker) == ["host-%2F", "host-fixed"]


def test_the_first_user_is_an_administrator_and_shuts_strangers_out(broker):
    anyone = Management(broker)
    stranger = amqp_login(broker, "owner", "any password")
    assert "first user" in refusal(anyone.add_user, "owner").reason
    assert "first user" in refusal(anyone.put, "users", "owner", tags="administrator").reason
    anyone.put("users", "owner", password_hash=GUEST_HASH, full_rights=True)
    expect_closing(stranger)
    assert anyone.status("GET", "users") == 401


def test_the_last_administrator_stays(owner):
    owner.add_user("ann")
    for action, fields in (
        (owner.remove, {}),
        (owner.put, {"tags": ""}),
        (owner.put, {"password_hash": ""}),
    ):
        assert "no administrator" in refusal(action, "users", "owner", **fields).reason
    assert refusal(owner.post, "users", "bulk-delete", users=["ann", "owner"]).status == 400
    assert owner.names("users") == ["ann", "owner"]
    heir = owner.add_user("heir", "administrator")
    owner.remove("users", "owner")
    assert heir.names("users", "without-permissions") == ["ann", "heir"]


def test_stored_users_count_at_the_start(owner):
    broker = owner.broker
    broker.restart()
    assert "bmq" not in broker.ports
    broker.config = 'listeners.bmq.user = "owner"'
    broker.restart()
    assert "bmq" in broker.ports
    owner.add_user("heir", "administrator")
    assert "listeners.bmq.user" in refusal(owner.remove, "users", "owner").reason
    # The certificate is read after the addresses are judged, and before anything listens.
    broker.config = 'bind = "0.0.0.0"\nlisteners.amqp.tls = {certificate = "none", key = "none"}'
    with pytest.raises(BrokerExitedError, match=r"koine: listeners\.amqp\.tls"):
        broker.restart()


def test_a_change_of_rights_ends_only_the_connections_that_it_concerns(root):
    root.add_user("ann", hosts=["/", "fixed"])
    home, away = (amqp_login(root.broker, "ann", virtual_host=it) for it in ("/", "fixed"))
    with amqp_login(root.broker, "clerk") as bystander:
        root.put("permissions", "/", "ann", **ALL)
        root.put("permissions", "fixed", "ann", **ALL | {"write": ""})
        expect_closing(away)
        home.channel()
        root.remove("users", "ann")
        expect_closing(home)
        bystander.channel()


def test_tags_say_what_a_user_may_manage(root):
    policy = {"pattern": "", "definition": {"max-length": 1}}
    requests = {
        "users": ("GET", ("users",), None),
        "definitions": ("GET", ("definitions", "/"), None),
        "host": ("PUT", ("vhosts", "made"), None),
        "operator policy": ("PUT", ("operator-policies", "/", "p"), policy),
        "own policy": ("PUT", ("policies", "/", "p"), policy),
        "other policy": ("PUT", ("policies", "fixed", "p"), policy),
        "nodes": ("GET", ("nodes",), None),
        "own queue": ("PUT", ("queues", "/", "q"), None),
        "other queue": ("PUT", ("queues", "fixed", "q"), None),
    }
    allowed = {
        "management": {"own queue"},
        "policymaker": {"own queue", "own policy"},
        "monitoring": {"own queue", "nodes"},
        "administrator": set(requests) - {"other queue"},
    }
    with amqp_login(root.broker, "root", "secret", "fixed"):
        for tag, expected in allowed.items():
            user = root.add_user(tag, tag, ["/"])
            statuses = {
                what: user.status(method, *parts, body=body)
                for what, (method, parts, body) in requests.items()
            }
            assert {what for what, status in statuses.items() if status < 300} == expected
            assert {status for status in statuses.values() if status >= 300} == {401}
            assert len(user.read("connections")) == ("nodes" in expected)
        assert root.read("permissions", "made", "administrator").items() >= ALL.items()
        [name] = root.names("connections")
        assert (
            Management(root.broker, "monitoring:guest").status("DELETE", "connections", name) == 401
        )


def test_a_user_sees_and_does_only_what_its_permissions_allow(root):
    for queue in ("a", "b"):
        root.put("queues", "/", queue)
        root.post("bindings", "/", "e", "amq.direct", "q", queue)
    root.put("queues", "fixed", "a")
    clerk = Management(root.broker, "clerk:guest")
    assert clerk.names("queues") == ["a"]
    assert clerk.names("vhosts") == ["/"]
    assert {it["destination"] for it in clerk.read("bindings")} == {"a"}
    assert clerk.read("overview")["object_totals"]["queues"] == 1
    assert clerk.take("a") == []
    for action, *arguments in (
        (clerk.take, "b"),
        (clerk.send, "a", "x"),
        (clerk.read, "queues", "/", "b"),
        (clerk.remove, "queues", "/", "a"),
        (clerk.remove, "queues", "/", "b", "contents"),
        (clerk.read, "queues", "fixed"),
    ):
        assert refusal(action, *arguments).status == 401, arguments


def test_a_deleted_host_leaves_nothing_behind(root):
    broker = root.broker
    root.put("vhosts", "shop")
    root.put("users", "ann", password_hash=GUEST_HASH, default_host="shop")
    root.put("permissions", "shop", "ann", **ALL)
    root.set_policy("p", "", "shop", max_length=5)
    root.put("queues", "shop", "q", durable=True)
    connection = amqp_login(broker, "ann", virtual_host="shop")
    with closing(redis.Redis(*broker.address("redis"), username="ann", password="guest")) as client:
        script = client.script_load("return 1")
        root.remove("vhosts", "shop")
        expect_closing(connection)
        assert stores(broker) == ["host-", "host-%2F", "host-fixed"]

        root.put("vhosts", "shop")
        assert root.read("queues", "shop") == root.read("policies", "shop") == []
        assert root.read("users", "ann", "permissions") == []
        root.put("permissions", "shop", "ann", **ALL)
        assert client.script_exists(script) == [False]
    root.put("queues", "shop", "new", durable=True)
    broker.kill()
    broker.start()
    assert root.names("queues", "shop") == ["new"]


def test_a_host_can_be_deleted_under_load(root):
    def publish_until_closed(channel):
        with suppress(pika.exceptions.AMQPError):
            while True:
                channel.basic_publish("", "q", bytes(100_000))

    for _ in range(3):
        root.put("vhosts", "busy")
        root.put("queues", "busy", "q", durable=True)
        channels = [amqp_login(root.broker, "root", "secret", "busy").channel() for _ in range(3)]
        channels[0].confirm_delivery()
        threads = [threading.Thread(target=publish_until_closed, args=[it]) for it in channels]
        for thread in threads:
            thread.start()
        wait_until(lambda: root.read("queues", "busy", "q")["messages"] > 50, "a backlog")
        root.remove("vhosts", "busy")
        for thread in threads:
            thread.join()
        assert "host-busy" not in stores(root.broker)


def test_a_deletion_that_was_cut_short_is_finished_at_the_next_start(root):
    broker = root.broker
    root.put("vhosts", "shop")
    root.put("queues", "shop", "q", durable=True)
    obstacle = broker.data_dir / "gone-host-shop"
    (obstacle / "in the way").mkdir(parents=True)
    assert "the next start tries again" in refusal(root.remove, "vhosts", "shop").reason
    assert root.status("PUT", "vhosts", "shop") == 500
    broker.kill()
    shutil.rmtree(obstacle)
    assert "host-shop" in stores(broker)
    broker.start()
    assert stores(broker) == ["host-", "host-%2F", "host-fixed"]
    root.put("vhosts", "shop")
    assert root.read("queues", "shop") == []


def test_a_host_is_refused_if_too_few_files_could_be_opened(tmp_path):
    with closing(Broker(tmp_path)) as broker:
        broker.launcher = ["prlimit", "--nofile=115"]
        broker.start()
        rabbit = Management(broker)
        rabbit.put("vhosts", "one")
        assert "ulimit -n" in refusal(rabbit.put, "vhosts", "two").reason
        assert rabbit.names("vhosts") == ["/", "one"]


def test_the_offline_tools_cover_the_catalog(owner, tmp_path):
    broker = owner.broker
    owner.put("vhosts", "shop")
    owner.set_policy("p", "", "shop", attempts=2)
    definitions = owner.read("definitions")
    owner.add_user("unlucky")
    owner.set_policy("later", "", attempts=3)
    broker.kill()
    assert {it["name"]: it["keys"] for it in report(broker, "check")["hosts"]}[""] == 7

    with closing(Broker(tmp_path / "copy")) as copy:
        lines = "\n".join(json.dumps(line) for line in exported(broker))
        assert tool(copy, "import", "-", stdin=lines).returncode == 0
        copy.start()
        heir = Management(copy, "owner:guest")
        heir.remove("users", "unlucky")
        heir.remove("policies", "/", "later")
        assert heir.read("definitions") == definitions

    damage_frame_with(broker.data_dir / "host-/000000000000.segment", b"user/unlucky")
    with pytest.raises(BrokerExitedError, match="cannot open the journal of users and policies"):
        broker.start()
    report(broker, "check", status=1)
    report(broker, "repair")
    broker.start()
    assert owner.names("users") == ["owner"]
    assert owner.names("policies") == ["later", "p"]


def test_the_catalog_outlives_its_checkpoints(owner):
    first = owner.broker.data_dir / "host-/000000000000.segment"
    schemas = {"urn:big": {"description": "x" * 500_000}}
    for attempts in range(1, 100):
        owner.set_policy("p", "", attempts=attempts, schemas=schemas)
        if not first.exists():
            break
    assert not first.exists()
    owner.broker.kill()
    owner.broker.start()
    assert owner.read("policies", "/", "p")["definition"]["attempts"] == attempts
