"""Who owns what, as `koine cluster` and the console show it."""

from playwright.sync_api import expect

from operator_cli import Cli, rows, url_of

pytest_plugins = ["cluster_fixtures"]

CONFIG = 'virtual_hosts = ["<b>shop"]'


def test_the_command_shows_brokers_and_owners(start_cluster):
    cluster = start_cluster(["ada", "bob"], CONFIG)
    ada, bob = cluster.brokers
    cli = Cli(url_of(bob))
    owners = cluster.settle()

    brokers, hosts, warning = cli("cluster").split("\n\n")
    assert rows(brokers) == [
        ["BROKER", "STATE", "HOSTS", "ADDRESS"],
        ["ada", "ready", "1", "{}:{}".format(*ada.cluster_address)],
        ["bob", "ready", "1", "{}:{}".format(*bob.cluster_address), "this one"],
    ]
    assert [tuple(row[:2]) for row in rows(hosts)] == [("VIRTUAL HOST", "OWNER"), *owners.items()]
    assert "no synchronous standby" in warning
    assert {it["name"]: it["owner"] for it in cli.json("cluster")["hosts"]} == owners


def test_the_console_follows_a_handing_over(start_cluster, open_console):
    cluster = start_cluster(["ada", "bob"], CONFIG)
    leaving, staying = cluster.owner("<b>shop"), cluster.relay("<b>shop")
    console = open_console(staying)
    console.link("Cluster").click()
    shop = console.main.get_by_role("row", name="<b>shop")
    expect(shop).to_contain_text(leaving.name)
    expect(console.main).to_contain_text("2 brokers · 2 virtual hosts")
    expect(console.main).to_contain_text("no synchronous standby")

    leaving.stop()
    cluster.settle()
    console.poll()
    expect(shop).to_contain_text(staying.name)
    expect(console.main).to_contain_text("1 broker ·")
    console.page.close()


def test_a_broker_that_is_alone_says_so(broker, open_console):
    cli = Cli(url_of(broker))
    assert "This broker is alone" in cli("cluster")
    assert not cli.json("cluster")["is_clustered"]
    console = open_console(broker)
    expect(console.main).to_contain_text("No queues yet")
    expect(console.link("Cluster")).to_have_count(0)
