"""`koine export` and `koine import`, between real brokers and with files that people wrote."""

import base64
import json
import os
import subprocess
from pathlib import Path

import pytest

from amqp_pika import Consumer, bodies
from broker import KOINE, Broker
from data_tools import confirming, drained, exported, fingerprint, publish, report, tool

QUEUE = {"type": "queue", "name": "orders"}
MESSAGE = {"type": "message", "queue": "orders", "body": "hello"}


@pytest.fixture
def empty(tmp_path):
    """A broker that has never run."""
    broker = Broker(tmp_path / "empty")
    yield broker
    broker.close()


def text_of(*lines):
    return "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)


def load(broker, *lines):
    result = tool(broker, "import", "--json", "-", stdin=text_of(*lines))
    assert result.returncode == 0, result.stderr


def encoded(data):
    return {"base64": base64.b64encode(data).decode()}


def test_bodies_of_every_size_and_byte_arrive_exactly(broker, empty, tmp_path):
    messages = [b"", b"a", b"ab", b"1.10", bytes(range(256)), b"\xff" * (5 << 20), b"last"]
    publish(broker, "orders", messages)
    broker.stop()
    assert report(broker, "export", tmp_path / "all.jsonl")["verdict"] == "Messages exported: 7."
    assert report(empty, "import", tmp_path / "all.jsonl")["verdict"] == "Messages imported: 7."
    empty.start()
    assert drained(empty, "orders") == messages


def test_names_values_and_groups_come_back_as_they_went_in(empty):
    name = encoded(b"not \xff text")
    values = [
        {"null": None},
        {"int8": -128},
        {"uint64": 2**64 - 1},
        {"int64": -(2**63)},
        {"double": "0.1"},
        {"float": "-inf"},
        {"decimal": {"scale": 2, "unscaled": -5}},
        {"string": name},
        {"binary": encoded(b"abc")},
        {"table": [{"name": "é", "value": {"timestamp": 1}}]},
    ]
    arguments = [{"name": "all", "value": {"array": values}}]
    holder = {"group": "b", "deliveries": 3, "failures": 2, "redelivered": True, "deferred": True}
    holder |= {"amended_headers": arguments, "dead_letter_queue": "dead"}
    queue = {"name": name, "kind": "topic", "groups": ["a", "b"], "arguments": arguments}
    message = {"queue": name, "offset": 9, "held_by": [holder], "ttl_ms": 5, "stored_at_ms": 7}
    load(empty, {"type": "host", "name": "a/b"}, QUEUE | queue, MESSAGE | message)

    _, host, queue_line, message_line, _ = exported(empty)

    assert host["name"] == "a/b"
    assert queue_line == queue_line | queue | {"next_offsets": [10]}
    assert message_line == message_line | message | {"body": encoded(b"hello")}


def test_a_delayed_message_keeps_the_queue_that_it_waits_for(empty):
    delayed = {"type": "delayed", "due_ms": 4 * 10**12, "to_queue": "orders"}
    load(empty, QUEUE, delayed)
    [line] = [line for line in exported(empty) if line["type"] == "delayed"]
    assert line == line | delayed


def test_an_import_goes_behind_what_is_there(broker):
    publish(broker, "orders", [b"first"])
    publish(broker, "other", [b"untouched"])
    broker.kill()
    load(broker, MESSAGE)
    assert [path.name for path in broker.data_dir.iterdir()] == ["host-%2F"]
    broker.start()
    assert drained(broker, "orders") == [b"first", b"hello"]
    assert drained(broker, "other") == [b"untouched"]


def test_an_import_does_not_reuse_the_offsets_of_settled_messages(broker):
    publish(broker, "orders", [b"gone", b"gone"])
    drained(broker, "orders")
    broker.stop()
    load(broker, MESSAGE)
    assert [line["offset"] for line in exported(broker) if line["type"] == "message"] == [2]


def test_a_stream_is_trimmed_across_a_vast_gap(empty):
    stream = QUEUE | {"kind": "log", "rules": {"max_bytes": 8}}
    load(empty, stream, MESSAGE, MESSAGE | {"offset": 2**50, "body": "newest"})
    empty.start()
    with confirming(empty) as channel:
        channel.basic_qos(prefetch_count=10)
        reader = Consumer(channel, "orders", arguments={"x-stream-offset": "first"})
        assert bodies(reader.take(1)) == [b"newest"]


def test_a_file_saved_on_windows_is_read(empty, tmp_path):
    path = tmp_path / "saved.jsonl"
    path.write_bytes(f"\ufeff{json.dumps(QUEUE)}\r\n\r\n  \r\n{json.dumps(MESSAGE)}".encode())
    report(empty, "import", path)
    empty.start()
    assert drained(empty, "orders") == [b"hello"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"type": "message"', "not one JSON object"),
        ("[" * 10_000, "nested too deeply"),
        (json.dumps(MESSAGE)[:-1] + ', "body": "other"}', "a field is given twice"),
        ({"type": "letter"}, '"type" must be one of'),
        ({"type": "message"}, '"queue" is missing'),
        ({"type": "export", "version": 2}, "newer Koine"),
        (MESSAGE | {"bdoy": "x"}, '"bdoy" is not a known field'),
        (MESSAGE | {"queue": "absent"}, "queue 'absent' does not exist"),
        (MESSAGE | {"priority": 256}, '"priority" must be a whole number from 0 to 255'),
        (MESSAGE | {"body": {"base64": "!!!!"}}, "valid base64"),
        (MESSAGE | {"head": encoded(b"\xff\xff")}, '"head" is not valid'),
        (MESSAGE | {"partition": 1}, "has no partition 1"),
        (MESSAGE | {"held_by": [{}, {}]}, "is named twice"),
        (MESSAGE | {"format": "kafka", "head": encoded(b"\0")}, '"head" is not valid'),
        (MESSAGE | {"format": "pulsar", "head": encoded(b"\x0a\x7f")}, '"head" is not valid'),
        (MESSAGE | {"format": "pulsar"}, '"head" is not valid'),
        (MESSAGE | {"held_by": [{"group": "$kept"}]}, "group '$kept' does not exist"),
        (QUEUE | {"groups": ["$kept"]}, 'comes with "keeping" alone'),
        (QUEUE | {"keeping": {}}, '"keep_for_ms" is missing'),
        (QUEUE | {"keeping": {"keep_for_ms": 1}, "list": {"private": True}}, "a private list"),
        (QUEUE | {"name": "s", "kind": "log", "keeping": {"keep_for_ms": 1}}, "cannot have"),
        (QUEUE | {"group_expiries": [{"group": "", "expires_at_ms": 1}]}, "does not exist"),
        (QUEUE | {"partitions": 0}, '"partitions" must be from 1'),
        (QUEUE | {"single_active": True}, "exists already, with other settings"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_line_is_named_and_no_directory_is_made(empty, line, reason):
    result = tool(empty, "import", "-", stdin=text_of(QUEUE, MESSAGE, "", line))
    assert result.returncode == 1
    assert "standard input, line 4: " in result.stderr
    assert reason in result.stderr
    assert not empty.data_dir.exists()


def test_a_new_host_can_be_bound_to_a_built_in_exchange(empty):
    load(
        empty, QUEUE, {"type": "binding", "exchange": "amq.topic", "to_queue": "orders", "key": "#"}
    )
    empty.start()
    with confirming(empty) as channel:
        channel.basic_publish("amq.topic", "a.b", b"routed")
    assert drained(empty, "orders") == [b"routed"]


def test_another_users_data_is_refused(empty):
    load(empty, QUEUE)
    foreign = empty.data_dir / "host-foreign"
    # Only root can give a directory away, and to anyone else the root directory is another's.
    if os.geteuid() == 0:
        foreign.mkdir()
        os.chown(foreign, 1, 1)
    else:
        foreign.symlink_to("/")
    result = tool(empty, "import", "-", stdin=text_of(MESSAGE))
    assert result.returncode == 1
    assert "host-foreign belongs to user" in result.stderr
    foreign.rename(empty.directory / "foreign")
    assert [line for line in exported(empty) if line["type"] == "message"] == []


def test_a_report_that_cannot_be_written_goes_to_standard_error(empty):
    load(empty, QUEUE, MESSAGE)
    with Path("/dev/full").open("w") as full:
        command = [KOINE, "check", "--data-dir", empty.data_dir]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=True)
    assert "queue 'orders': 1 message" in result.stderr


def test_an_export_that_was_cut_short_changes_nothing(broker):
    publish(broker, "orders", [b"one", b"two"])
    broker.stop()
    before = fingerprint(broker.data_dir)
    result = tool(broker, "import", "-", stdin=text_of(*exported(broker)[:-2]))
    assert result.returncode == 1
    assert "cut short" in result.stderr
    assert fingerprint(broker.data_dir) == before
