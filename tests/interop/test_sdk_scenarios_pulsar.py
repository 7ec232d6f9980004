"""BabelQueue's scenarios 6 and 7 on Pulsar: spent attempts, poison and another schema version."""

import json
from contextlib import closing

import pytest
from pulsar import ConsumerType

from pulsar_clients import Topic, open_client, read_to_end
from sdk_brokers import door_url, with_options
from sdk_probe import URN, envelope
from sdk_scenario_legs import MODES, OTHER, POISON, SDKS, check_poison_record, leg, run_worker

SUBSCRIPTION = "babelqueue"
URL_OPTIONS = {
    "exclusive": {"subscription_type": "exclusive"},
    "shared": {"subscription_type": "shared", "retry": "nack"},
}


@pytest.fixture
def url(shared_broker):
    return door_url(shared_broker, "pulsar")


@pytest.fixture
def topic(shared_broker):
    """A new one, which keeps what is sent until a worker comes."""
    with closing(open_client(shared_broker)) as client:
        topic = Topic(shared_broker, client)
        topic.subscribe(ConsumerType.Shared, SUBSCRIPTION).close()
        yield topic


def watch(topic):
    """Gives a function for all that has been written to it since."""
    reader = topic.reader()
    return lambda: read_to_end(reader)


@pytest.mark.parametrize("kind", URL_OPTIONS)
@pytest.mark.parametrize("lang", SDKS)
def test_6_a_failing_job_is_run_three_times_and_dead_lettered(topic, url, lang, kind):
    written, dead_letters = watch(topic), watch(topic.beside(".dlq"))
    with leg(OTHER[lang]) as publisher:
        job_id = publisher.producer(url, queue=topic.name)({"order_id": 7}, trace_id="trace-6")
    url = with_options(url, **URL_OPTIONS[kind])

    jobs = run_worker(lang, url, topic.name, 3, fail_below=99, **MODES["on"])

    assert [(it["meta"]["id"], it["attempts"]) for it in jobs] == [(job_id, n) for n in range(3)]
    # Three deliveries were of one message, counted by the broker alone, or of three messages, none
    # of them redelivered. The Python SDK publishes again on every type of subscription.
    is_nacked = (lang, kind) == ("cpp", "shared")
    counted = [it.properties()["bq-attempts"] for it in written()]
    assert counted == (["0"] if is_nacked else ["0", "1", "2"])
    (message,) = dead_letters()
    record = json.loads(message.data())
    assert (record["meta"]["id"], record["trace_id"], record["attempts"]) == (job_id, "trace-6", 3)
    block = {"reason": "failed", "original_queue": topic.name, "attempts": 3, "lang": lang}
    assert block.items() <= record["dead_letter"].items()
    assert {"bq-attempts": "3", "bq-job": URN}.items() <= message.properties().items()
    topic.wait_for(SUBSCRIPTION, msgBacklog=0)


@pytest.mark.parametrize(("kind", "counts"), [("exclusive", [0, 0, 0]), ("shared", [0, 1, 2])])
def test_6_the_broker_counts_redeliveries_only_of_what_is_nacked(probe, topic, url, kind, counts):
    """A handler is not told this count, so the transport is asked."""
    transport = probe.open(with_options(url, **URL_OPTIONS[kind]))
    transport.send(topic.name, envelope())
    for attempts, count in enumerate(counts, start=1):
        delivery = transport.receive(topic.name)
        assert delivery["redeliveries"] == count
        transport.retry(topic.name, delivery, envelope(attempts=attempts))


@pytest.mark.parametrize("poison", ["noidentity", "binary"])
@pytest.mark.parametrize("lang", SDKS)
def test_6_poison_is_kept_whole(topic, url, lang, poison):
    dead_letters = watch(topic.beside(".dlq"))
    topic.send([POISON[poison]])

    assert run_worker(lang, url, topic.name, 1, **MODES["on"]) == []

    (message,) = dead_letters()
    check_poison_record(message.data(), poison, topic.name, lang)
    topic.wait_for(SUBSCRIPTION, msgBacklog=0)


def run_on_another_version(topic, url, lang, mode):
    """Gives the body."""
    body = envelope({"order_id": 7}, queue=topic.name)
    topic.send([(body, {"properties": {"bq-job": URN, "bq-schema-version": "2"}})])
    assert topic.subscription(SUBSCRIPTION)["msgBacklog"] == 1
    assert run_worker(lang, url, topic.name, 1, **MODES[mode]) == []
    topic.wait_for(SUBSCRIPTION, msgBacklog=0)
    return body


@pytest.mark.parametrize("lang", SDKS)
def test_7_another_version_is_dead_lettered_as_it_came(topic, url, lang):
    dead_letters = watch(topic.beside(".dlq"))
    body = run_on_another_version(topic, url, lang, "on")
    assert [it.data() for it in dead_letters()] == [body]


@pytest.mark.parametrize("lang", SDKS)
def test_7_with_dead_letters_off_another_version_is_dropped(topic, url, lang):
    run_on_another_version(topic, url, lang, "off")
    assert topic.beside(".dlq").status("GET", "/stats") == 404
