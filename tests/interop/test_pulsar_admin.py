"""The part of Pulsar's admin API that `pulsar_http` serves."""

import pytest
from pulsar import ConsumerType, InitialPosition

from amqp_pika import numbered
from pulsar_clients import NAMESPACE, admin, ask_http, data, take

pytest_plugins = ["pulsar_fixtures"]


def listed(topic, path):
    """The names there that are this test's."""
    return sorted(url for url in admin(topic.server, "GET", path) if topic.name in url)


@pytest.mark.parametrize("probe", ["health", "ready"])
def test_probes_are_answered(pulsar_server, probe):
    assert admin(pulsar_server, "GET", f"brokers/{probe}") == "ok"


def test_there_is_one_cluster_and_the_default_namespace(pulsar_server):
    assert len(admin(pulsar_server, "GET", "clusters")) == 1
    assert "public" in admin(pulsar_server, "GET", "tenants")
    assert NAMESPACE in admin(pulsar_server, "GET", "namespaces/public")


def test_a_lookup_names_the_binary_listener(topic):
    topic.admin("PUT")
    status, answer = ask_http(topic.server, "GET", f"/lookup/v2/topic/{topic.path}")
    assert status == 200
    assert answer["brokerUrl"] == "pulsar://{}:{}".format(*topic.server.address("pulsar"))


def test_lists_show_a_partitioned_topic_by_its_partitions(topic):
    plain, partitioned = topic.beside("-a"), topic.beside("-b")
    plain.admin("PUT")
    partitioned.partition(2)
    urls = [plain.url, f"{partitioned.url}-partition-0", f"{partitioned.url}-partition-1"]
    assert listed(topic, f"persistent/{NAMESPACE}") == urls
    assert listed(topic, f"namespaces/{NAMESPACE}/topics") == urls
    assert listed(topic, f"persistent/{NAMESPACE}/partitioned") == [partitioned.url]
    assert plain.admin("GET", "/partitions")["partitions"] == 0
    assert partitioned.admin("GET", "/partitions")["partitions"] == 2


@pytest.mark.parametrize(
    ("method", "suffix"),
    [
        ("GET", "/stats"),
        ("GET", "/partitioned-stats"),
        ("GET", "/subscriptions"),
        ("DELETE", ""),
        ("DELETE", "/partitions"),
        ("DELETE", "/subscription/s"),
    ],
)
def test_a_topic_that_was_never_made_is_not_found(topic, method, suffix):
    assert topic.status(method, suffix) == 404
    assert listed(topic, f"persistent/{NAMESPACE}") == []


def test_an_unknown_path_is_not_found(pulsar_server):
    assert ask_http(pulsar_server, "GET", "/admin/v2/nothing")[0] == 404


def test_a_topic_is_made_once(topic):
    topic.admin("PUT")
    assert topic.status("PUT") == 409
    assert topic.status("PUT", "/partitions", 2) == 409


@pytest.mark.parametrize("count", [0, -1, "many"])
def test_a_number_of_partitions_must_be_positive(topic, count):
    assert topic.status("PUT", "/partitions", count) in {400, 406}
    assert listed(topic, f"persistent/{NAMESPACE}") == []


def test_partitions_can_be_added_but_not_removed(topic):
    topic.partition(2)
    topic.subscribe().close()
    topic.admin("POST", "/partitions", 3)
    assert topic.status("POST", "/partitions", 2) in {409, 422}
    assert len(topic.client.get_topic_partitions(topic.name)) == 3
    added = topic.beside("-partition-2")
    added.send([b"kept"])
    assert added.rest(added.subscribe(initial_position=InitialPosition.Latest)) == [b"kept"]


def test_a_deleted_topic_takes_its_messages_with_it(topic):
    topic.subscribe().close()
    topic.send([b"gone"])
    topic.admin("DELETE")
    assert topic.status("GET", "/stats") == 404
    assert topic.rest(topic.subscribe()) == []


def test_a_partitioned_topic_is_deleted_whole(topic):
    topic.partition(2)
    topic.admin("DELETE", "/partitions")
    assert listed(topic, f"persistent/{NAMESPACE}") == []


def test_what_is_in_use_is_not_deleted(topic):
    consumer = topic.subscribe()
    topic.send([b"kept"])
    assert topic.status("DELETE") == 412
    assert topic.status("DELETE", "/subscription/s") == 412
    assert topic.rest(consumer) == [b"kept"]


def test_a_subscription_is_made_and_deleted(topic):
    topic.send([b"before"])
    topic.admin("PUT", "/subscription/s")
    assert topic.status("PUT", "/subscription/s") == 409
    assert topic.admin("GET", "/subscriptions") == ["s"]
    topic.send([b"after"])
    consumer = topic.subscribe()
    assert topic.rest(consumer) == [b"after"]
    consumer.close()
    topic.admin("DELETE", "/subscription/s")
    assert topic.admin("GET", "/subscriptions") == []
    assert topic.status("DELETE", "/subscription/s") == 404


def test_statistics_follow_the_messages(topic):
    topic.subscribe(name="idle").close()
    consumer = topic.subscribe(ConsumerType.Shared, consumer_name="worker")
    producer = topic.producer(producer_name="till")
    for body in numbered(5):
        producer.send(body)
    for message in take(consumer, 5)[:2]:
        consumer.acknowledge(message)
    # The backlog includes what is delivered and not acknowledged.
    topic.wait_for(msgBacklog=3, unackedMessages=3, type="Shared")
    stats = topic.admin("GET", "/stats")
    assert (stats["msgInCounter"], stats["msgOutCounter"]) == (5, 5)
    assert stats["storageSize"] > 0
    assert [it["producerName"] for it in stats["publishers"]] == ["till"]
    assert [it["consumerName"] for it in stats["subscriptions"]["s"]["consumers"]] == ["worker"]
    idle = stats["subscriptions"]["idle"]
    assert (idle["msgBacklog"], idle["unackedMessages"], idle["consumers"]) == (5, 0, [])


def test_statistics_of_partitions_add_up(topic):
    topic.partition(2)
    consumer = topic.subscribe()
    for index, count in enumerate([1, 3]):
        topic.beside(f"-partition-{index}").send([b"job"] * count)
    assert data(take(consumer, 4)) == [b"job"] * 4
    stats = topic.admin("GET", "/partitioned-stats")
    assert stats["metadata"]["partitions"] == 2
    assert stats["subscriptions"]["s"]["msgBacklog"] == 4
    backlogs = {
        url: it["subscriptions"]["s"]["msgBacklog"] for url, it in stats["partitions"].items()
    }
    assert backlogs == {f"{topic.url}-partition-0": 1, f"{topic.url}-partition-1": 3}
