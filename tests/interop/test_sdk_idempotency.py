"""The SDK's idempotency stores."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from broker import wait_until
from postgres_server import psql
from sdk_probe import SdkError, envelope


def opened(probe, url, **options):
    """Gives `store(op, *ids)`."""
    number = probe("idempotency_store", url=url, **options)
    return lambda op, *ids, **more: probe(op, store=number, ids=ids, **more)


def test_any_text_is_an_id_of_its_own(probe, store_url):
    store = opened(probe, store_url)
    long = "".join(str(hash(str(it))) for it in range(1000))
    kept = ["'; DROP TABLE babelqueue_idempotency; --", "$2", "é☕", "a\0b", "007", long + "a"]
    others = ["%", "É☕", "a\0c", "a", "7", long + "b"]
    store("remember", *kept, *kept)
    assert store("seen", *kept, *others) == [True] * 6 + [False] * 6
    store("forget", *kept[1:], *others)
    assert store("seen", *kept) == [True] + [False] * 5


def test_threads_share_a_store(probe, store_url):
    store, ids = opened(probe, store_url), [f"id-{it}" for it in range(80)]
    store("remember", *ids[::2], threads=8)
    assert store("seen", *ids, threads=8) == [True, False] * 40


def test_an_id_expires_and_can_be_remembered_again(probe, store_url):
    store = opened(probe, store_url, keep_for_ms=200)
    for _ in range(2):
        start = time.monotonic()
        store("remember", "a")
        wait_until(lambda: store("seen", "a") == [False], "the id to expire")
        assert time.monotonic() - start > 0.19


def test_memory_forgets_the_oldest_beyond_its_limit(probe):
    store = opened(probe, "memory://?max_ids=2")
    store("remember", *"abcd")
    assert store("seen", *"abcd") == [False, False, True, True]
    assert probe.warnings == ["the idempotency store is full at 2 ids, and now forgets the oldest"]


def test_processes_that_start_at_once_share_a_database(start_probe, database):
    with ThreadPoolExecutor() as pool:
        stores = list(pool.map(lambda it: opened(it, database.url), [start_probe() for _ in "abc"]))
        list(pool.map(lambda store, key: store("remember", key, "all"), stores, "abc"))
    assert stores[0]("seen", *"abc", "all") == [True] * 4
    rows = database("SELECT message_id, expires_at FROM babelqueue_idempotency ORDER BY 1")
    assert rows == [("a", ""), ("all", ""), ("b", ""), ("c", "")]


def test_expired_rows_are_removed(probe, database):
    brief = opened(probe, database.url, keep_for_ms=1)
    brief("remember", *"abc")
    wait_until(lambda: not any(brief("seen", *"abc")), "the ids to expire")
    opened(probe, database.url)("remember", "for good")
    opened(probe, database.url, keep_for_ms=3_600_000 * 24 * 365)("remember", "for a year")
    rows = database("SELECT message_id FROM babelqueue_idempotency ORDER BY 1")
    assert rows == [("for a year",), ("for good",)]


def test_a_job_is_kept_while_its_store_cannot_answer(probe, database):
    store = probe("idempotency_store", url=database.url)
    database("DROP TABLE babelqueue_idempotency")
    probe.open("memory://").send("default", body := envelope())
    probe("work", url="memory://", idempotency=store, max_attempts=1, deliveries=1)
    probe.done()
    assert probe.open("memory://").take("default")["body"] == body
    assert "babelqueue_idempotency" in probe.warnings[-1]
    assert probe.rest("job") == []


def test_postgresql_is_found_again_after_a_restart(probe, postgres):
    url = postgres.new_schema()
    idle, busy = opened(probe, url), opened(probe, url)
    idle("remember", "a")
    postgres.stop()
    try:
        with pytest.raises(SdkError, match="PostgreSQL: connection to server"):
            busy("seen", "a")
    finally:
        postgres.start()
    assert idle("seen", "a") == busy("seen", "a") == [True]


def test_postgresql_is_not_waited_for_beyond_the_timeout(probe, postgres):
    url = postgres.new_schema()
    store = opened(probe, f"{url}&connect_timeout=1")
    probe("outbox", url=url)
    probe("sql", text="BEGIN; LOCK babelqueue_idempotency")
    with pytest.raises(SdkError, match="did not answer within 1000 ms"):
        store("seen", "a")
    probe("sql", text="COMMIT")
    assert store("seen", "a") == [False]


def test_a_role_needs_its_password_and_no_right_to_create(probe, postgres):
    opened(probe, postgres.url())("remember", "a")
    psql(
        postgres.url(),
        "CREATE USER ann PASSWORD 'p@ss'; GRANT ALL ON babelqueue_idempotency TO ann",
    )
    assert opened(probe, postgres.url("ann:p%40ss"))("seen", "a") == [True]
    for password in ["hunter2", "hunter2%zz", "hunter2/x", "x@hunter2"]:
        with pytest.raises(SdkError, match=r"authentication failed|URL is malformed") as refusal:
            opened(probe, postgres.url(f"ann:{password}"))
        assert "hunter2" not in str(refusal.value)


def test_a_wrong_url_is_refused(probe, tmp_path):
    (tmp_path / "notes.txt").write_text("These are no tables. " * 50)
    for url, cause in [
        ("mysql://localhost", "starts with memory://"),
        ("seen.db", "starts with memory://"),
        ("memory://?max_ids=0", "at least 1"),
        ("sqlite://", "needs a file"),
        (f"sqlite://{tmp_path}/absent/seen.db", "absent/seen.db: unable to open"),
        (f"sqlite://{tmp_path}/notes.txt", "notes.txt: file is not a database"),
    ]:
        with pytest.raises(SdkError, match=cause):
            opened(probe, url)
    with pytest.raises(SdkError, match="keep_for"):
        opened(probe, "memory://", keep_for_ms=-1)
