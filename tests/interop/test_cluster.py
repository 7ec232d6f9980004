"""Brokers that share a PostgreSQL: who owns what, handing over, and setting up."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pika
import pytest

from broker import run_koine, wait_until
from cluster import Cluster, is_ready
from data_tools import confirming, drained, publish, tool
from door_clients import DOORS
from logins import amqp_login
from operator_api import Api
from operator_cli import Cli, url_of
from postgres_server import Postgres, psql

pytest_plugins = ["cluster_fixtures"]

SIX_HOSTS = 'virtual_hosts = ["h1", "h2", "h3", "h4", "h5"]'
ADMIN = '[users.admin]\npassword = "admin-secret"\nfull_rights = true'


def shares(owners):
    return {name: list(owners.values()).count(name) for name in owners.values()}


def test_hosts_spread_as_brokers_come_and_go(start_cluster):
    cluster = start_cluster("ab", SIX_HOSTS)
    before = cluster.settle()
    assert shares(before) == {"a": 3, "b": 3}
    for host in before:
        with amqp_login(cluster.brokers[0], virtual_host=host) as connection:
            channel = connection.channel()
            channel.confirm_delivery()
            channel.queue_declare("orders", durable=True)
            channel.basic_publish("", "orders", host.encode())

    joined = cluster.add("c")
    after = cluster.settle()
    assert shares(after) == {"a": 2, "b": 2, "c": 2}
    assert {after[host] for host in before if after[host] != before[host]} == {"c"}
    for host, owner in after.items():
        response, ready = Api(joined).ask("GET", "/ready", vhost=host)
        assert (response.status == 200, ready["owner"]) == (owner == "c", owner)
    assert {"broker": "c", "owns": 2}.items() <= Api(joined).get("/ready").items()

    cluster.brokers[0].stop()
    assert shares(cluster.settle()) == {"b": 3, "c": 3}
    assert [Api(joined).bodies("orders", vhost=it) for it in before] == [[it] for it in before]


def test_a_host_that_no_other_broker_knows_is_offered_once(start_cluster):
    cluster = start_cluster("a")
    cluster.config = 'virtual_hosts = ["x", "y", "z"]'
    knowing = cluster.add("b")

    def epochs():
        return sum(it["epoch"] for it in cluster.view(knowing)["hosts"] if it["name"] != "/")

    wait_until(lambda: epochs() == 4, "one to be taken back")
    with pytest.raises(AssertionError):
        wait_until(lambda: epochs() > 4, timeout=2)


def test_a_host_whose_journal_was_never_made_gets_one_at_the_next_start(start_cluster):
    cluster = start_cluster("a")
    [broker] = cluster.brokers
    Api(broker).call("PUT", "/api/vhosts/shop", {})
    broker.stop()
    psql(cluster.url, "DELETE FROM koine_journals WHERE host = 'shop'")
    broker.start()
    assert cluster.settle() == {"/": "a", "shop": "a"}


def test_definitions_are_loaded_again_when_a_host_is_recovered(start_cluster, tmp_path):
    file = tmp_path / "definitions.json"
    file.write_text('{"queues": [{"name": "brief", "vhost": "/", "durable": false}]}')
    cluster = start_cluster("a", f"definitions = '{file}'", lease="1s")
    [broker] = cluster.brokers
    with broker.paused():
        live = "SELECT id FROM koine_brokers WHERE lease_until > now()"
        wait_until(lambda: not psql(cluster.url, live), "the lease to end")
    wait_until(lambda: "at epoch 2" in broker.log and is_ready(broker, vhost="/"), "the recovery")
    assert list(Api(broker).queues()) == ["brief"]


def test_clients_that_connect_during_a_takeover_are_served(start_cluster):
    cluster = start_cluster("ab", lease="1s")
    relay = cluster.relay()
    cluster.owner().kill()

    def round_trip(door):
        with closing(DOORS[door](relay, door)) as client:
            client.send(door.encode(), {})
        with closing(DOORS[door](relay, door)) as client:
            client.listen()
            return client.take()[0].decode()

    with ThreadPoolExecutor(len(DOORS)) as pool:
        assert list(pool.map(round_trip, DOORS)) == list(DOORS)


@pytest.mark.parametrize("is_relayed", [False, True], ids=["direct", "relayed"])
def test_a_clean_stop_counts_no_failure_and_flags_only_what_was_delivered(
    start_cluster, stomp_socket, is_relayed
):
    # The lease is so long that only a handing over can be in time.
    policy = '[policies.once]\npattern = "^orders$"\nattempts = 1\ndead_letter_queue = "dead"'
    cluster = start_cluster("ab", policy, lease="60s")
    owner, heir = cluster.owner(), cluster.relay()
    client = stomp_socket(heir if is_relayed else owner)
    client.connect()
    client.send("orders", b"0", b"1", b"2", b"3", b"4")
    client.subscribe("orders", {"ack": "client-individual", "prefetch-count": 2})
    client.ask("ACK", {"id": client.take()["ack"]})
    assert [client.take().body, client.take().body] == [b"1", b"2"]

    owner.stop()
    with confirming(heir) as channel:
        taken = iter(lambda: channel.basic_get("orders", auto_ack=True), (None, None, None))
        flags = [(body, method.redelivered) for method, _, body in taken]
    assert flags == [(b"1", True), (b"2", True), (b"3", False), (b"4", False)]


def test_a_broker_with_no_lease_closes_its_clients_and_is_not_ready(tmp_path, stomp_socket):
    with closing(Postgres()) as database:
        database.start()
        url = database.tcp_url(database.new_login())
        with closing(Cluster(tmp_path, url, lease="1s")) as cluster:
            broker = cluster.add("a")
            client = stomp_socket(broker)
            client.connect()
            client.send("orders", b"kept")

            database.stop()
            wait_until(lambda: not is_ready(broker), "the lease to end")
            assert client.stream.read().count(b"RECEIPT") == 0
            assert not cluster.view(broker)["has_lease"]
            assert Api(broker).ask("GET", "/api/health/checks/is-in-service")[0].status == 503
            assert "'a' has no lease" in Cli(url_of(broker))("cluster")

            database.start()
            wait_until(lambda: is_ready(broker), "a new lease")
            assert drained(broker, "orders") == [b"kept"]
    assert urlsplit(url).password not in cluster.logs()


def test_what_is_managed_at_one_broker_holds_at_all_and_after_a_failover(start_cluster):
    cluster = start_cluster("abc", ADMIN, lease="2s", login="admin:admin-secret")
    api = cluster.api(cluster.relay())
    rights = dict.fromkeys(("configure", "write", "read"), ".*")
    short = {"pattern": "^short", "definition": {"max-length": 1, "overflow": "reject-publish"}}
    api.call("PUT", "/api/vhosts/shop", {})
    api.call("PUT", "/api/users/clerk", {"password": "clerk-secret", "tags": ""})
    api.call("PUT", "/api/permissions/shop/clerk", rights)
    cluster.api(cluster.relay("shop")).call("PUT", "/api/policies/shop/short", short)

    def check_each_broker():
        for broker in cluster.running():
            with amqp_login(broker, "clerk", "clerk-secret", "shop") as connection:
                channel = connection.channel()
                channel.confirm_delivery()
                queue = channel.queue_declare(f"short{uuid.uuid4()}", durable=True).method.queue
                channel.basic_publish("", queue, b"first")
                with pytest.raises(pika.exceptions.NackError):
                    channel.basic_publish("", queue, b"second")

    check_each_broker()
    for broker in {cluster.owner("/"), cluster.owner("shop")}:
        broker.kill()
    cluster.add("d")
    cluster.settle()
    check_each_broker()

    api = cluster.api(cluster.relay("shop"))
    connection = amqp_login(cluster.owner("shop"), "clerk", "clerk-secret", "shop")
    api.call("DELETE", "/api/users/clerk")
    for broker in cluster.running():
        with pytest.raises(pika.exceptions.ProbableAuthenticationError):
            amqp_login(broker, "clerk", "clerk-secret", "shop")
    with pytest.raises(pika.exceptions.AMQPConnectionError):
        connection.channel()
    api.call("DELETE", "/api/vhosts/shop")
    for broker in cluster.running():
        assert [it["name"] for it in cluster.api(broker).get("/api/vhosts")] == ["/"]
    wait_until(lambda: list(cluster.settle()) == ["/"], "the host's journal to go")


def refused_start(directory, url):
    done = run_koine("serve", "--ephemeral-ports", "--journal", url, cwd=directory)
    assert done.returncode in (1, 2)
    return done.stdout + done.stderr


def test_synchronous_commit_off_is_refused(tmp_path, journal_server):
    login = journal_server.new_login()
    psql(journal_server.url(), f"ALTER ROLE {login.partition(':')[0]} SET synchronous_commit = off")
    assert "synchronous_commit = off" in refused_start(tmp_path, journal_server.tcp_url(login))


def test_fsync_off_is_refused(tmp_path):
    with closing(Postgres(fsync="off")) as database:
        database.start()
        assert "fsync = off" in refused_start(tmp_path, database.tcp_url())


def test_a_broker_stops_serving_when_fsync_is_turned_off(tmp_path):
    with closing(Postgres()) as database:
        database.start()
        with closing(Cluster(tmp_path, database.tcp_url(), lease="1s")) as cluster:
            broker = cluster.add("a")
            database.configure(fsync="off")
            wait_until(lambda: not is_ready(broker), "the lease to end")
            assert "fsync = off" in broker.log


@pytest.mark.parametrize("password", ["wrong-hush", "bad%zz-hush", "at@hush", "a/hush"])
def test_no_error_repeats_the_password(tmp_path, journal_server, password):
    # With a socket's directory for its host, no misreading of the URL leads anywhere else.
    url = journal_server.url(f"{journal_server.new_login().partition(':')[0]}:{password}")
    said = refused_start(tmp_path, url)
    assert "koine: " in said
    assert "hush" not in said


def test_the_lack_of_a_standby_is_warned_of_and_the_password_is_never_shown(start_cluster):
    cluster = start_cluster("a", 'log_level = "debug"')
    [broker] = cluster.brokers
    assert "synchronous standby" in broker.log
    api = Api(broker)
    assert not api.get("/api/v1/cluster")["has_standby"]
    answers = [api.get(it) for it in ("/api/v1/cluster", "/api/v1/overview", "/ready", "/metrics")]
    assert urlsplit(cluster.url).password not in broker.log + str(answers)


def test_partitions_are_dropped_once_they_are_drained(start_cluster):
    cluster = start_cluster("a")
    [broker] = cluster.brokers

    def partitions():
        query = "SELECT relname FROM pg_class WHERE relispartition AND relkind = 'r'"
        return set(psql(cluster.url, f"{query} AND pg_table_is_visible(oid)"))

    first = partitions()
    with confirming(broker) as channel:
        channel.queue_declare("orders", durable=True)

        def are_some_gone():
            for _ in range(4):
                channel.basic_publish("", "orders", bytes(4 << 20))
            channel.queue_purge("orders")
            return first - partitions()

        wait_until(are_some_gone, "a partition to be dropped", timeout=100)


def test_a_broker_moves_from_files_to_postgresql(broker, journal_server, tmp_path):
    publish(broker, "orders", [b"first", b"second"])
    broker.stop()
    lines = tmp_path / "export.jsonl"
    assert tool(broker, "export", lines).returncode == 0
    url = journal_server.tcp_url(journal_server.new_login())
    imported = run_koine("import", "--journal", url, lines, cwd=tmp_path)
    assert imported.returncode == 0, imported.stderr

    with closing(Cluster(tmp_path, url)) as cluster:
        cluster.add("a")
        assert drained(cluster.add("b"), "orders") == [b"first", b"second"]
