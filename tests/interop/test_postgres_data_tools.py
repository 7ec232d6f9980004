"""Export, import and check on journals in PostgreSQL."""

import json
import os
import subprocess
import tarfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from broker import KOINE, PATIENCE_SECONDS, Broker, run_koine, wait_until
from data_tools import drained, exported, publish, tool
from postgres_server import psql

pytest_plugins = ["cluster_fixtures"]

QUEUE = {"type": "queue", "name": "orders"}
MESSAGE = {"type": "message", "queue": "orders", "body": "hello"}
LEASE = "INSERT INTO koine_brokers VALUES ('1', 'ann', 'ann', '', now() + interval '{}', true)"
DRAFTS = "SELECT id FROM koine_journals WHERE host IS NULL"


def text_of(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


class Journals:
    def __init__(self, url, directory):
        self.url = url
        self.directory = directory

    def tool(self, name, *arguments, lines=()):
        return run_koine(
            name, "--journal", self.url, *arguments, cwd=self.directory, stdin=text_of(lines)
        )

    def load(self, *lines):
        result = self.tool("import", "-", lines=lines)
        assert result.returncode == 0, result.stderr

    def exported(self):
        result = self.tool("export")
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    def offsets(self):
        return [line["offset"] for line in self.exported() if line["type"] == "message"]

    def sql(self, statement):
        return psql(self.url, statement)

    def tables(self):
        return set(self.sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"))

    @contextmanager
    def importing(self):
        """An import that has begun on the host `/`, and waits for more lines."""
        command = [KOINE, "import", "--journal", self.url, "-"]
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as process:
            # It reads in large pieces.
            process.stdin.write(text_of([QUEUE, *[MESSAGE | {"body": "x" * 2**20}] * 3]))
            process.stdin.flush()
            wait_until(lambda: self.sql(DRAFTS), "a draft")
            yield process


@pytest.fixture
def journals(journal_server, tmp_path):
    return Journals(journal_server.tcp_url(journal_server.new_login()), tmp_path)


@pytest.fixture
def filled(journals):
    journals.load(QUEUE, MESSAGE)
    return journals


@pytest.fixture
def empty(tmp_path):
    """A broker that has never run."""
    with closing(Broker(tmp_path / "empty")) as broker:
        yield broker


def load_into_files(broker, lines):
    result = tool(broker, "import", "-", stdin=text_of(lines))
    assert result.returncode == 0, result.stderr


def test_a_broker_moves_there_and_back_unchanged(journals, empty, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "fixtures/format-1.tar.xz") as archive:
        archive.extractall(tmp_path / "old")
    [store] = (tmp_path / "old").rglob("host-*")
    later = 4 * 10**12
    holder = {"group": "b", "deliveries": 3, "failures": 2, "backs_off_until": later}
    more = [
        {"type": "host", "name": "", "epoch": 7},
        {"type": "key", "name": "user", "string": "ann"},
        {"type": "host", "name": {"base64": "/1wnAA=="}},
        QUEUE | {"kind": "topic", "groups": ["a", "b"], "partitions": 2},
        {"type": "seen", "queue": "orders", "identity": "i" * 16, "until_ms": later},
        MESSAGE | {"partition": 1, "offset": 9, "held_by": [holder]},
        MESSAGE | {"trail": {"last_group": "a", "last_partition": 1}},
    ]
    old = ("--data-dir", store.parent)
    assert run_koine("import", *old, "-", cwd=tmp_path, stdin=text_of(more)).returncode == 0
    text = run_koine("export", *old, cwd=tmp_path).stdout
    lines = [json.loads(line) for line in text.splitlines()]
    assert {"seen", "delayed", "binding", "key"} < {line["type"] for line in lines}
    assert {"type": "host", "name": "", "epoch": 7} in lines

    journals.load(*lines)
    assert journals.exported() == lines
    load_into_files(empty, journals.exported())

    assert exported(empty) == lines
    assert journals.sql("SELECT epoch FROM koine_journals WHERE host = ''") == [("7",)]


def test_each_broker_serves_what_was_moved_under_a_higher_epoch(journals, empty, tmp_path):
    journals.load({"type": "host", "name": "/", "epoch": 41}, QUEUE, MESSAGE)
    with closing(Broker(tmp_path / "shared", "--journal", journals.url)) as shared:
        shared.data_dir = None
        shared.start()
        publish(shared, "orders", [b"added"])
        assert "in use by the broker" in journals.tool("export").stderr
        shared.stop()
    assert {"type": "host", "name": "/", "epoch": 42} in journals.exported()

    load_into_files(empty, journals.exported())

    empty.start()
    assert drained(empty, "orders") == [b"hello", b"added"]
    empty.stop()
    assert {"type": "host", "name": "/", "epoch": 43} in exported(empty)


def test_queues_that_are_interleaved_over_segments_keep_their_bodies(journals, empty):
    sizes = [3 << 20 if index % 1000 == 0 else 20 for index in range(6000)]
    messages = [
        MESSAGE | {"queue": "ab"[index % 7 == 0], "body": os.urandom(size // 2).hex()}
        for index, size in enumerate(sizes)
    ]
    lines = [QUEUE | {"name": "a"}, QUEUE | {"name": "b"}]
    lines += [message | {"stored_at_ms": 1} for message in messages]
    journals.load(*lines)
    load_into_files(empty, lines)
    assert ("koine_segment_1_1",) in journals.tables()
    is_same = journals.exported() == exported(empty)
    assert is_same


def test_an_import_goes_behind_what_is_there_and_drops_the_old_tables(filled):
    before = filled.tables()
    filled.load(MESSAGE)
    assert filled.offsets() == [0, 1]
    assert filled.sql("SELECT epoch FROM koine_journals") == [("1",)]
    assert len(filled.tables()) == len(before)


def test_a_bad_line_changes_nothing(filled):
    before = filled.tables()
    result = filled.tool("import", "-", lines=[MESSAGE, MESSAGE | {"queue": "missing"}])
    assert result.returncode == 1
    assert "line 2" in result.stderr
    assert (filled.offsets(), filled.tables()) == ([0], before)


def test_a_killed_import_changes_nothing_and_the_next_clears_up(filled):
    before = filled.tables()
    with filled.importing() as process:
        assert "another import" in filled.tool("import", "-", lines=[MESSAGE]).stderr
        process.kill()
    assert filled.offsets() == [0]

    filled.load(MESSAGE)

    assert (filled.offsets(), len(filled.tables())) == ([0, 1], len(before))


@pytest.mark.parametrize("command", [["check"], ["export"], ["import", "-"]])
def test_a_live_lease_is_refused_and_one_that_ran_out_is_not(filled, command):
    filled.sql(LEASE.format("1 hour"))
    result = filled.tool(*command, lines=[MESSAGE])
    assert (result.returncode, result.stdout) == (1, "")
    assert "in use by the broker 'ann'" in result.stderr

    filled.sql("UPDATE koine_brokers SET lease_until = now()")
    assert filled.tool(*command, lines=[MESSAGE]).returncode == 0


@pytest.mark.parametrize(
    "meanwhile",
    [LEASE.format("1 hour"), "UPDATE koine_journals SET epoch = 2 WHERE id = 1"],
)
def test_a_broker_that_comes_during_an_import_keeps_its_journal(filled, meanwhile):
    before = filled.tables()
    with filled.importing() as process:
        assert filled.sql("SELECT epoch FROM koine_journals WHERE id = 1") == [("1",)]
        filled.sql(meanwhile)
        _, errors = process.communicate(timeout=PATIENCE_SECONDS)

    assert process.returncode == 1
    assert errors.endswith("meanwhile, so nothing was imported\n")
    filled.sql("DELETE FROM koine_brokers")
    assert (filled.offsets(), filled.tables()) == ([0], before)


def test_an_export_fails_if_a_broker_came_while_it_read(filled):
    filled.load(MESSAGE | {"body": "x" * 2**20})
    command = [KOINE, "export", "--journal", filled.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        filled.sql("UPDATE koine_journals SET epoch = epoch + 1")
        lines, errors = process.communicate(timeout=PATIENCE_SECONDS)
    assert b"changed while they were read" in errors
    assert b'"end"' not in lines


@pytest.mark.parametrize("table", ["koine_log_1", "koine_checkpoint_1_1"])
def test_damage_is_found_and_stops_an_export_and_an_import(filled, table):
    assert filled.tool("check").stdout.endswith("queue 'orders': 1 message\nNo faults.\n")
    filled.sql(f"UPDATE {table} SET bytes = set_byte(bytes, 9, get_byte(bytes, 9) # 1)")

    checked = filled.tool("check")

    assert checked.returncode == 1
    assert "fault: koine_log_1" in checked.stdout
    assert "is damaged" in filled.tool("export").stderr
    assert "is damaged" in filled.tool("import", "-", lines=[MESSAGE]).stderr


def test_reading_an_empty_database_makes_no_table(journals):
    assert "holds no data" in journals.tool("export").stderr
    assert journals.tables() == set()


def test_a_journal_and_a_directory_exclude_each_other(journals):
    assert journals.tool("export", "--data-dir", "data").returncode == 2
    assert journals.tool("repair").returncode == 2


@pytest.mark.parametrize("password", ["hunter", "hunter%zz", "hunter/a"])
def test_the_password_never_shows(journal_server, tmp_path, password):
    url = journal_server.tcp_url(f"127.0.0.1:{password}")
    for option in ("--journal", "--data-dir"):
        result = run_koine("export", option, url, cwd=tmp_path)
        assert result.returncode != 0
        assert result.stderr
        assert "hunter" not in result.stdout + result.stderr
