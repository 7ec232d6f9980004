"""`koine check` and `koine repair`, on the files of a real broker."""

import os
import shutil
from pathlib import Path

import pytest

from amqp_pika import Consumer, bodies, drain, get
from broker import BrokerExitedError, run_koine
from data_tools import (
    BLOCK_SIZE,
    confirming,
    damage_frame_with,
    drained,
    exported,
    fingerprint,
    flip_bit,
    publish,
    queues_of,
    report,
    segment,
    store_of,
    tool,
)

MESSAGES = [b"message-%d" % number for number in range(5)]


@pytest.fixture
def killed(broker):
    """A killed broker whose log, and no checkpoint, holds `MESSAGES` in the queue `orders`."""
    publish(broker, "orders", MESSAGES)
    broker.kill()
    return broker


def refusal(broker):
    with pytest.raises(BrokerExitedError) as exited:
        broker.start()
    assert exited.value.status == 1
    assert "koine check" in exited.value.log
    assert "koine repair" in exited.value.log
    return exited.value.log


def repair(broker):
    """Requires that check finds faults and repair cures them, both without touching a file."""
    before = fingerprint(store_of(broker))
    checked = report(broker, "check", status=1)
    assert fingerprint(store_of(broker)) == before
    repaired = report(broker, "repair")
    assert repaired["hosts"] == checked["hosts"]
    assert fingerprint(Path(repaired["original"]) / store_of(broker).name) == before
    assert report(broker, "check")["ok"]
    return repaired["hosts"][0]


def test_a_sound_store_is_summarised_and_left_alone(killed):
    before = fingerprint(killed.data_dir)
    assert tool(killed, "check").stdout == "host '/'\n  queue 'orders': 5 messages\nNo faults.\n"
    assert report(killed, "repair")["original"] is None
    assert fingerprint(killed.data_dir) == before


@pytest.mark.parametrize("command", [["check"], ["repair"], ["export"], ["import", "-"]])
def test_a_directory_in_use_is_refused(broker, command):
    result = tool(broker, *command)
    assert (result.returncode, result.stdout) == (1, "")
    assert "is in use by another koine process" in result.stderr


@pytest.mark.parametrize("command", ["check", "repair", "export"])
def test_a_wrong_directory_or_option_is_refused(tmp_path, command):
    assert run_koine(command, "--data-dir", "absent", cwd=tmp_path).returncode == 1
    assert "holds no data" in run_koine(command, "--data-dir", ".", cwd=tmp_path).stderr
    assert run_koine(command, "--force", cwd=tmp_path).returncode == 2
    assert list(tmp_path.iterdir()) == []


def test_f12_a_flipped_body_bit_costs_only_that_message(killed):
    path = segment(killed, 0)
    flip_bit(path, path.read_bytes().index(MESSAGES[2]))
    [host] = report(killed, "check", status=1)["hosts"]
    assert [fault["file"] for fault in host["faults"]] == [str(path)]
    assert queues_of(host)["orders"]["lost"] == [{"partition": 0, "first": 2, "last": 2}]

    killed.start()
    with confirming(killed) as channel:
        assert bodies(Consumer(channel, "orders").take(4)) == MESSAGES[:2] + MESSAGES[3:]
    assert "queue 'orders' lost the message at offset 2" in killed.log


def test_f13_damaged_framing_stops_the_broker_until_it_is_repaired(killed):
    path = segment(killed, 0)
    start = damage_frame_with(path, MESSAGES[2])
    assert f"{path} at byte {start}" in refusal(killed)
    assert "koine repair" in tool(killed, "export").stderr

    host = repair(killed)

    assert host["lost_log"] == [{"file": str(path), "byte": start, "size": BLOCK_SIZE}]
    orders = queues_of(host)["orders"]
    assert orders["lost"] == [{"partition": 0, "first": 2, "last": 2}]
    assert (orders["messages"], orders["may_repeat"]) == (4, 2)
    killed.start()
    with confirming(killed) as channel:
        deliveries = drain(channel, "orders")
    assert bodies(deliveries) == MESSAGES[:2] + MESSAGES[3:]
    assert all(delivery.redelivered for delivery in deliveries)


def test_f13_messages_outlive_the_record_that_made_their_queue(killed):
    damage_frame_with(segment(killed, 0), b"orders")
    [queue] = repair(killed)["queues"]
    assert queue["rescued"]
    killed.start()
    assert drained(killed, queue["name"]) == MESSAGES


def test_f13_a_queue_whose_deletion_was_lost_gives_way_to_its_successor(broker):
    publish(broker, "orders", [b"old message"])
    with confirming(broker) as channel:
        channel.queue_delete("orders")
    publish(broker, "other", [b"after the deletion"])
    publish(broker, "orders", [b"new message"])
    broker.kill()
    path = segment(broker, 0)
    log = path.read_bytes()
    first = (log.index(b"old message") // BLOCK_SIZE + 1) * BLOCK_SIZE
    for start in range(first, log.index(b"after the deletion"), BLOCK_SIZE):
        flip_bit(path, start)

    old, new = repair(broker)["queues"]

    assert (old["rescued"], new["rescued"]) == (True, False)
    broker.start()
    assert drained(broker, "orders") == [b"new message"]
    assert drained(broker, old["name"]) == [b"old message"]


def test_f13_offsets_that_a_hole_may_have_given_out_are_not_used_again(broker):
    stream = {"x-queue-type": "stream"}
    publish(broker, "events", MESSAGES, stream)
    publish(broker, "other", [b"later"])
    broker.kill()
    damage_frame_with(segment(broker, 0), MESSAGES[-1])
    repair(broker)

    broker.start()
    publish(broker, "events", [b"new"], stream)
    with confirming(broker) as channel:
        channel.basic_qos(prefetch_count=10)
        read = Consumer(channel, "events", arguments={"x-stream-offset": "first"}).take(5)
    offsets = [delivery.properties.headers["x-stream-offset"] for delivery in read]
    assert bodies(read) == [*MESSAGES[:4], b"new"]
    assert offsets[:4] == [0, 1, 2, 3]
    assert offsets[4] > 4


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: flip_bit(path, 20)])
def test_f13_a_lost_manifest_costs_no_message(killed, harm):
    harm(store_of(killed) / "manifest")
    assert "manifest is" in refusal(killed)
    assert repair(killed)["lost_log"] == []
    killed.start()
    assert drained(killed, "orders") == MESSAGES


def large_body(number):
    return bytes([number]) * (3 << 20)


@pytest.mark.parametrize("stop", ["kill", "stop"])
@pytest.mark.parametrize("harm", ["missing", "truncated", "copy of", "another store"])
def test_f14_a_bad_segment_is_named_and_the_rest_is_saved(start_broker, harm, stop):
    broker = start_broker()
    publish(broker, "orders", map(large_body, range(7)))
    getattr(broker, stop)()
    path = segment(broker, 1)
    if harm == "missing":
        path.unlink()
    elif harm == "truncated":
        os.truncate(path, 5000)
    elif harm == "copy of":
        shutil.copy(segment(broker, 0), path)
    else:
        stranger = start_broker()
        publish(stranger, "orders", map(large_body, range(100, 107)))
        stranger.stop()
        shutil.copy(segment(stranger, 1), path)
    assert str(path) in refusal(broker)

    host = repair(broker)

    assert any(fault["file"] == str(path) and harm in fault["what"] for fault in host["faults"])
    assert queues_of(host)["orders"]["lost"] == [{"partition": 0, "first": 2, "last": 5}]
    broker.start()
    assert drained(broker, "orders") == [large_body(number) for number in (0, 1, 6)]


def test_f14_a_log_that_lost_its_end_skips_far_ahead(killed):
    path = segment(killed, 0)
    os.truncate(path, path.read_bytes().index(MESSAGES[3]))
    [lost] = repair(killed)["lost_log"]
    assert lost["size"] is None
    [queue] = [line for line in exported(killed) if line["type"] == "queue"]
    assert queue["next_offsets"][0] > 2**40
    killed.start()
    publish(killed, "orders", [b"new"])
    killed.restart()
    assert drained(killed, "orders") == [*MESSAGES[:3], b"new"]


def test_f14_a_missing_segment_that_was_never_written_costs_nothing(killed):
    segment(killed, 1).unlink()
    refusal(killed)
    assert repair(killed)["lost_log"] == []
    killed.start()
    assert drained(killed, "orders") == MESSAGES


def test_f15_damaged_checkpoints_are_replaced_from_the_log(broker):
    publish(broker, "orders", MESSAGES)
    with confirming(broker) as channel:
        get(channel, "orders", auto_ack=True)
    broker.restart()
    broker.stop()
    for path in store_of(broker).glob("checkpoint-*"):
        flip_bit(path, BLOCK_SIZE)
    assert repair(broker)["lost_log"] == []
    broker.start()
    assert drained(broker, "orders") == MESSAGES[1:]


def test_f16_what_an_interrupted_repair_left_is_ignored(killed):
    damage_frame_with(segment(killed, 0), MESSAGES[2])
    leftover = killed.data_dir / "unfinished" / store_of(killed).name
    leftover.mkdir(parents=True)
    (leftover / "manifest").write_text("half written")
    repair(killed)
    assert not leftover.parent.exists()
    killed.start()
    assert drained(killed, "orders") == MESSAGES[:2] + MESSAGES[3:]
