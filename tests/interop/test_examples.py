"""The examples, each by its one command, with what BabelQueue requires of their output."""

import json
import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from redis import Redis

from broker import KOINE, PATIENCE_SECONDS
from sdk_brokers import door_url

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(os.environ.get("KOINE_EXAMPLES", ROOT / "build/release/examples")).absolute()
# Only these, so that no BROKER_URL of the developer's own is used.
INHERITED = ["PATH", "PYTHONPATH", "UBSAN_OPTIONS"]
BOTH_WAYS = [("python", "cpp"), ("cpp", "python")]
UUID = "[0-9a-f-]{36}"


@pytest.fixture
def run(tmp_path):
    """`run(*arguments, status=0, **variables)` gives the output of examples/run."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    usual = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
        "KOINE": KOINE,
        "KOINE_EXAMPLES": PROGRAMS,
        "HOME": tmp_path,
        "TMPDIR": scratch,
        "AWS_EC2_METADATA_DISABLED": "true",
    }

    def run_example(*arguments, status=0, **variables):
        with subprocess.Popen(
            [ROOT / "examples/run", *arguments],
            cwd=tmp_path,
            env=usual | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            try:
                output, _ = process.communicate(timeout=2 * PATIENCE_SECONDS)
            finally:
                left_a_process = kill_group(process.pid)
        assert process.returncode == status, output
        assert not left_a_process
        assert list(scratch.iterdir()) == []
        return output

    return run_example


def kill_group(leader):
    """Returns whether anything was left in it."""
    try:
        os.killpg(leader, signal.SIGKILL)
    except ProcessLookupError:
        return False
    return True


def after(prefix, output):
    """The rest of each line that starts with `prefix`."""
    return [line.removeprefix(prefix) for line in output.splitlines() if line.startswith(prefix)]


def without_traces(lines):
    return [re.sub(f"trace={UUID}", "trace=ID", line) for line in lines]


def assert_catalog_went_both_ways(output):
    for consumer, producer in BOTH_WAYS:
        origin = f'(produced by "{producer}")'
        assert without_traces(after(f"[{consumer}] order created  ", output)) == [
            f"id=1042 amount=99.9 USD  trace=ID  {origin}",
            f"id=1043 amount=12.5 EUR  trace=ID  {origin}",
        ]
        assert after(f"[{consumer}] item indexed   ", output) == [
            f'sku=WIDGET-1 title="Café Widget ☕"  {origin}'
        ]
        assert f"[{consumer}] processed 3 message" in output


@pytest.mark.parametrize("name", ["redis-orders", "sqs-orders", "asb-orders"])
def test_the_catalog_goes_both_ways(run, name):
    assert_catalog_went_both_ways(run(name))


@pytest.mark.parametrize(
    "name", ["rabbitmq-orders", "pulsar-orders", "kafka-orders", "artemis-orders"]
)
def test_the_shipping_goes_both_ways(run, name):
    output = run(name)

    for consumer, producer in BOTH_WAYS:
        more = "  trace=ID  attempts=0" if consumer == "cpp" else ""
        # The second round comes over STOMP.
        rounds = 2 if (name, consumer) == ("artemis-orders", "python") else 1
        assert without_traces(after(f"[{consumer}] orders:", output)) == rounds * [
            f"created  order_id=1001  amount=19.99  from lang={producer}{more}",
            f"created  order_id=1002  amount=39.98  from lang={producer}{more}",
            f"created  order_id=1003  amount=59.97  from lang={producer}{more}",
            f"shipped  order_id=1002  carrier=DHL  from lang={producer}",
        ]
        assert f"[{consumer}] consumed 4 message(s), handled 4 message(s)" in output


@pytest.mark.parametrize(
    ("name", "producer"), [("idempotency-payments", "python"), ("idempotency-inmemory", "cpp")]
)
def test_a_payment_that_is_sent_twice_is_charged_once(run, name, producer):
    output = run(name)

    first, second = after(f"[{producer}] published urn:babel:payments:charge", output)
    assert first == second
    assert after("[cpp] charged ", output) == ["pay_7f3a  4200 EUR"]
    assert after("[cpp] skipped ", output) == ["1 delivery(ies)"]
    assert "handled 2 delivery(ies)" in output
    assert output.splitlines()[-1].startswith("[ok] exactly-once effect")


def test_dead_letters_are_triaged_and_redriven(run):
    output = run("dlq-redrive")

    first, second, item = after("[python] published ", output)
    assert set(after("[cpp] dead ", output)) == {
        f"{first}  reason=failed  attempts=3",
        f"{second}  reason=failed  attempts=3",
        f"{item}  reason=unknown_urn  attempts=0",
    }
    assert "triaged 3 dead-lettered message(s)" in output
    assert "moved 3 message(s)" in output
    assert set(after("[cpp] back ", output)) == {
        f"{job}  attempts=0  dead_letter=none" for job in (first, second, item)
    }
    assert after("[cpp] with", output) == ["out bypass: emails [1042]", " bypass: emails []"]


def test_producer_job_and_consumer_are_in_one_trace(run):
    output = run("otel-tracing")

    trace, span = re.search(
        r"\[python\] PRODUCER .*TraceID=(\w{32})  SpanID=(\w+)", output
    ).groups()
    assert re.search(rf"\[cpp\] CONSUMER .*TraceID={trace} .*parent={span}", output)
    assert re.search(f"wire trace_id=({UUID})", output)[1].replace("-", "") == trace
    assert "handled 1 message(s)" in output


def test_orders_commit_with_their_jobs_which_are_relayed_unchanged(run, tmp_path):
    output = run("outbox-initorm", DB_DSN="sqlite:shop.db")

    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        orders = [order_id for (order_id,) in database.execute("SELECT id FROM orders")]
        rows = database.execute("SELECT body, status FROM babelqueue_outbox ORDER BY id").fetchall()
    assert len(orders) == 3
    assert [(json.loads(body)["data"]["order_id"], status) for body, status in rows] == [
        (order_id, "published") for order_id in orders
    ]
    assert "relay: published 3, failed 0" in output
    assert "the queue's bytes equal the stored bytes in 3 message(s)" in output


def test_an_order_that_breaks_its_schema_is_not_published(run):
    output = run("schema-validation")

    assert "order 1042 published" in output
    (reason,) = after("[cpp] order 1043 rejected", output)
    assert reason.endswith("amount: below_minimum; currency: not_in_enum")
    assert "published 1, rejected 1" in output
    assert "handled 1 message(s)" in output


def test_a_given_url_comes_before_the_environment(run, broker):
    output = run("redis-orders", door_url(broker, "amqp"), BROKER_URL="no such broker")

    assert_catalog_went_both_ways(output)
    assert "started a broker" not in output


def test_the_environment_names_the_broker(run, broker):
    url = door_url(broker, "redis")
    run("idempotency-payments", BROKER_URL=url)

    with closing(Redis.from_url(url)) as client:
        assert len(client.keys("bq:idemp:*")) == 1


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("redis-orders", "[python] processed 2 message(s)"),
        ("otel-tracing", "are not in one trace"),
        ("outbox-initorm", "differ from the stored bytes"),
    ],
)
def test_an_example_fails_if_a_stray_job_spoils_its_outcome(run, broker, name, complaint):
    url = door_url(broker, "redis")
    stray = {"job": "urn:babel:orders:created", "trace_id": "other", "data": {"order_id": 7}}
    with closing(Redis.from_url(url)) as client:
        client.rpush("busy", json.dumps(stray))

    assert complaint in run(name, url, status=1, QUEUE="busy")


def test_an_example_fails_if_the_schema_rejects_nothing(run, tmp_path):
    (tmp_path / "empty.json").write_text('{"schemas": []}')

    assert "published 2, rejected 0" in run("schema-validation", status=1, REGISTRY="empty.json")


def test_with_no_name_it_lists_the_examples_of_the_readme(run):
    listed = [line.split()[0] for line in after("  ", run())]

    table = (ROOT / "examples/README.md").read_text().partition("\n## ")[0]
    assert listed == re.findall(r"^\| `([a-z]+-[a-z]+)` \|", table, re.MULTILINE)
    assert len(listed) == 13


def test_an_unknown_name_is_refused(run):
    assert run("use-redis", status=2).startswith("usage: examples/run")
