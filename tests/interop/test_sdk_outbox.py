"""The SDK's transactional outbox and its relay."""

import json
import signal
import time

import pytest

from broker import wait_until
from sdk_brokers import door_url
from sdk_probe import URN, SdkError
from sdk_stores import encrypting

NOTHING = {"published": 0, "failed": 0}


def add(probe, data=None, **options):
    return probe("outbox_add", urn=URN, data=json.dumps(data or {}, ensure_ascii=False), **options)


def taken(transport, count, queue="default"):
    """The ids of the queue's jobs, of which there must be that many."""
    ids = [json.loads(transport.take(queue)["body"])["meta"]["id"] for _ in range(count)]
    assert transport.poll(queue, wait_ms=0) is None
    return ids


def add_unpublishable(probe, attempts=0):
    """No broker takes a job without a queue."""
    columns = "babelqueue_outbox (queue, body, attempts, created_at)"
    probe("sql", text=f"INSERT INTO {columns} VALUES ('', '{{}}', {attempts}, '2026-01-01')")


def test_a_job_shares_the_fate_of_its_transaction(probe, database):
    probe("outbox", url=database.url)
    probe("relay", store=database.url, url="memory://")
    ids = {}
    for end in ["ROLLBACK", "COMMIT"]:
        probe("sql", text="BEGIN")
        ids[end] = add(probe)
        assert probe("relay_flush") == NOTHING
        probe("sql", text=end)
    assert probe("relay_drain") == {"published": 1, "failed": 0}
    assert probe("relay_drain") == NOTHING
    assert taken(probe.open("memory://"), 1) == [ids["COMMIT"]]
    assert database("SELECT status FROM babelqueue_outbox WHERE published_at IS NOT NULL") == [
        ("published",)
    ]


def test_the_stored_bytes_are_published(probe, database):
    queue, data = "it's; --$1", {"title": "Café ☕ '); --\0", "n": 10**30}
    probe("outbox", url=database.url, queue="unused")
    add(probe, data, queue=queue, trace_id="abc", meta=[["ext", {"a": 1}]])
    probe("sql", text="""UPDATE babelqueue_outbox SET body = ' ' || body || '\t'""")
    probe("relay", store=database.url, url="memory://")
    probe("relay_flush")
    body = probe.open("memory://").take(queue)["body"]
    assert database("SELECT queue, body FROM babelqueue_outbox") == [(queue, body.decode())]
    job = json.loads(body)
    assert (job["data"], job["trace_id"], job["meta"]["ext"]) == (data, "abc", {"a": 1})


def test_flush_takes_a_batch_and_drain_the_rest(probe, database):
    probe("outbox", url=database.url, queue="orders")
    ids = [add(probe) for _ in range(12)]
    probe("relay", store=database.url, url="memory://", batch_size=5)
    assert probe("relay_flush")["published"] == 5
    assert probe("relay_drain")["published"] == 7
    assert taken(probe.open("memory://"), 12, "orders") == ids


def test_a_row_that_fails_stays_and_holds_up_no_other(probe, database):
    probe("outbox", url=database.url)
    first, _, last = add(probe), add_unpublishable(probe, attempts=3), add(probe)
    probe("relay", store=database.url, url="memory://")
    start = time.monotonic()
    assert probe("relay_drain") == {"published": 2, "failed": 2}
    assert time.monotonic() - start >= 0.05 * (4 + 5)
    assert taken(probe.open("memory://"), 2) == [first, last]
    rows = database(
        "SELECT status, attempts, last_error FROM babelqueue_outbox WHERE failed_at IS NOT NULL"
    )
    assert rows == [("pending", "5", "a job needs a queue")]


def test_the_backoff_has_a_cap(probe, database):
    probe("outbox", url=database.url)
    add_unpublishable(probe, attempts=2_000_000_000)
    probe("relay", store=database.url, url="memory://", backoff_max_ms=1)
    assert probe("relay_flush") == {"published": 0, "failed": 1}


@pytest.mark.parametrize("end", ["stop", "signal", "kill"])
def test_a_second_relay_waits_for_the_first_to_end(start_probe, database, end):
    first, second = start_probe(), start_probe()
    second("outbox", url=database.url)
    _, _, last = add(second), add_unpublishable(second), add(second)
    first(
        "relay",
        store=database.url,
        url="memory://",
        backoff_step_ms=600_000,
        backoff_max_ms=600_000,
    )
    first("relay_run")
    wait_until(lambda: database("SELECT id FROM babelqueue_outbox WHERE attempts > 0"), "a pause")
    second("relay", store=database.url, url="memory://", backoff_step_ms=0)
    assert second("relay_flush") == NOTHING
    if end == "kill":
        first.kill()
    else:
        first("relay_stop") if end == "stop" else first.process.send_signal(signal.SIGTERM)
        assert first.next("relayed")["published"] == 1
    wait_until(lambda: second("relay_flush")["published"], "the second's turn")
    assert taken(second.open("memory://"), 1) == [last]


def test_a_running_relay_outlasts_its_broker(probe, database, broker):
    url = door_url(broker, "redis")
    probe("outbox", url=database.url)
    probe("relay", store=database.url, url=url, poll_interval_ms=10)
    probe("relay_run")
    broker.keep_ports()
    broker.kill()
    ids = [add(probe)]
    wait_until(lambda: database("SELECT id FROM babelqueue_outbox WHERE attempts > 0"), "a failure")
    broker.start()
    assert taken(probe.open(url), 1) == ids


def test_a_running_relay_outlasts_its_store(probe, database):
    probe("outbox", url=database.url)
    probe("relay", store=database.url, url="memory://", poll_interval_ms=10)
    probe("sql", text="ALTER TABLE babelqueue_outbox RENAME TO away")
    with pytest.raises(SdkError, match="babelqueue_outbox"):
        probe("relay_flush")
    probe("relay_run")
    wait_until(lambda: any("store has failed" in it for it in probe.warnings), "a warning")
    probe("sql", text="ALTER TABLE away RENAME TO babelqueue_outbox")
    ids = [add(probe)]
    assert taken(probe.open("memory://"), 1) == ids


def test_schemas_cipher_and_tracer_apply(probe, database, tmp_path):
    options = encrypting(tmp_path) | {"tracer": probe("tracer", file=str(tmp_path / "spans"))}
    probe("outbox", url=database.url, **options)
    with pytest.raises(SdkError, match="email: below_min_length"):
        add(probe, {"email": "a"})
    add(probe, data := {"email": "alice@example.com"})
    ((body,),) = database("SELECT body FROM babelqueue_outbox")
    assert "alice@" not in body
    probe("relay", store=database.url, url="memory://")
    probe("relay_flush")
    probe("work", url="memory://", deliveries=1, **options)
    assert probe.next_job()["data"] == data
    probe.done()
    traces = [json.loads(it)["trace_id"] for it in (tmp_path / "spans").read_text().splitlines()]
    assert traces == [json.loads(body)["trace_id"].replace("-", "")] * 2


def test_a_callers_connection_is_not_renewed_behind_their_back(probe, postgres):
    probe("outbox", url=postgres.new_schema())
    with pytest.raises(SdkError, match="terminating"):
        probe("sql", text="BEGIN; SELECT pg_terminate_backend(pg_backend_pid())")
    with pytest.raises(SdkError, match="PostgreSQL"):
        add(probe)


def test_an_encoding_that_would_change_the_bytes_is_refused(probe, postgres):
    with pytest.raises(SdkError, match="must be UTF8, not LATIN1"):
        probe("outbox", url=f"{postgres.new_schema()}&client_encoding=LATIN1")


def test_a_relay_is_checked_when_it_is_made(probe, tmp_path):
    (tmp_path / "app.db").touch()
    for order, cause in [
        ({"store": f"sqlite://{tmp_path}/mistyped.db"}, "mistyped.db: unable to open"),
        ({"store": "redis://"}, "starts with sqlite://"),
        ({"batch_size": 0}, "batch_size"),
        ({"poll_interval_ms": -1}, "pauses"),
    ]:
        with pytest.raises(SdkError, match=cause):
            probe("relay", **{"store": f"sqlite://{tmp_path}/app.db", "url": "memory://"} | order)
