"""What every transport of the SDK must do. `SDK_BROKERS` points it at other brokers than Koine."""

import json
import re
import socket
import time

import pytest

from sdk_brokers import with_options
from sdk_probe import URN, SdkError, envelope

HEADERS = {"traceparent": f"00-{'4b' * 16}-{'0f' * 8}-01", "note": "héllo: a\\b, <c> 日本"}


@pytest.fixture
def queue(target):
    return target.new_queue()


@pytest.fixture
def transport(probe, target):
    return probe.open(target.url)


def assert_empty(probe, target, queue):
    """Whatever was left would come before a new message."""
    transport, marker = probe.open(target.url), envelope()
    transport.send(queue, marker)
    assert transport.take(queue)["body"] == marker
    transport.close()


def test_bodies_arrive_byte_for_byte_and_in_order(probe, target, transport, queue):
    bodies = [
        envelope({"title": "Café ☕ 🙂 <&>"}),
        b'{\n  "job": "urn:x",\t"data": {"n": 1.10, "path": "a\\/b"}\n}\n',
        b"not json",
        envelope({"text": "long " * 40_000}),
    ]
    transport.send(queue, *bodies)
    assert [transport.take(queue)["body"] for _ in bodies] == bodies
    transport.close()
    assert_empty(probe, target, queue)


def test_bytes_that_are_no_text_arrive_too(transport, queue):
    transport.send(queue, bytes(range(256)))
    assert transport.take(queue)["body"] == bytes(range(256))


def test_headers_travel_beside_the_body(transport, queue):
    transport.send(queue, body := envelope(), headers=HEADERS)
    delivery = transport.take(queue)
    assert delivery["body"] == body
    assert delivery["headers"] == (HEADERS if transport.traits["has_headers"] else {})
    assert (delivery["redeliveries"], delivery["attempts"]) == (0, 0)


def test_an_empty_queue_gives_nothing_and_later_what_is_sent(probe, target, transport, queue):
    assert transport.poll(queue) is None
    probe.open(target.url).send(queue, body := envelope())
    assert transport.take(queue)["body"] == body


def test_many_are_held_at_once_and_settled_in_any_order(probe, target, transport, queue):
    bodies = [envelope({"n": n}) for n in range(300)]
    transport.send(queue, *bodies)
    held = [transport.receive(queue, window=400) for _ in bodies]
    assert sorted(it["body"] for it in held) == sorted(bodies)
    transport.acknowledge(*held[1::2])
    transport.acknowledge(*reversed(held[::2]))
    transport.close()
    assert_empty(probe, target, queue)


def test_the_window_may_grow_and_shrink(probe, target, transport, queue):
    bodies = [envelope({"n": n}) for n in range(30)]
    transport.send(queue, *bodies)
    taken = []
    for window in [1] * 5 + [8] * 10 + [1] * 15:
        taken.append(transport.receive(queue, window))
        transport.acknowledge(taken[-1])
    assert sorted(it["body"] for it in taken) == sorted(bodies)
    transport.close()
    assert_empty(probe, target, queue)


def test_what_was_fetched_ahead_is_left_for_the_next(probe, target, transport, queue):
    bodies = [envelope({"n": n}) for n in range(6)]
    transport.send(queue, *bodies)
    first = transport.receive(queue, window=10)
    transport("stop_receiving")
    transport.acknowledge(first)
    transport.close()
    other = probe.open(target.url)
    rest = [other.take(queue)["body"] for _ in bodies[1:]]
    assert sorted([first["body"], *rest]) == sorted(bodies)


def test_a_window_of_one_touches_no_other_message(probe, target, transport, queue):
    transport.send(queue, envelope(), second := envelope())
    first = transport.receive(queue)
    transport("stop_receiving")
    transport.acknowledge(first)
    transport.close()
    delivery = probe.open(target.url).take(queue)
    assert (delivery["body"], delivery["redeliveries"]) == (second, 0)


def test_what_is_given_back_comes_again_unchanged(transport, queue):
    transport.send(queue, body := envelope(), headers=HEADERS)
    first = transport.receive(queue)
    transport.give_back(first)
    again = transport.take(queue)
    assert (again["body"], again["headers"]) == (body, first["headers"])


def test_what_was_never_settled_comes_to_the_next(probe, target, queue):
    short_lease = {"sqs": {"visibility_timeout": 1}, "redis": {"retry_after": 1}}
    url = with_options(target.url, **short_lease.get(target.transport.partition("-")[0], {}))
    transport = probe.open(url)
    transport.send(queue, body := envelope())
    transport.receive(queue)
    transport.close()
    again = json.loads(probe.open(url).take(queue)["body"])
    assert again["meta"]["id"] == json.loads(body)["meta"]["id"]


def test_a_dead_letter_takes_the_place_of_the_message(probe, target, transport, queue):
    transport.send(queue, envelope())
    dead_letters = target.dead_letters_of(queue)
    transport.dead_letter(dead_letters, transport.receive(queue), record := envelope(attempts=3))
    transport.close()
    assert_empty(probe, target, queue)
    assert probe.open(target.url).take(dead_letters)["body"] == record


def test_a_delay_is_kept_or_refused(target, transport, queue):
    is_rabbitmq_stomp = target.transport == "stomp" and not transport.traits["can_back_off"]
    if target.transport in {"redis", "kafka"} or is_rabbitmq_stomp:
        with pytest.raises(SdkError, match="delay") as refusal:
            transport.send(queue, envelope(), delay_ms=2000)
        assert refusal.value.kind == "unsupported"
        return
    sent_at = time.monotonic()
    transport.send(queue, late := envelope(), delay_ms=2000)
    transport.send(queue, early := envelope())
    assert [transport.take(queue)["body"] for _ in range(2)] == [early, late]
    # Redis counts in whole seconds, rounded down.
    assert time.monotonic() - sent_at > (0.99 if target.transport == "redis-zset" else 1.95)


def test_another_version_is_gated_where_the_binding_names_one(target, transport, queue):
    transport.send(queue, envelope(), version="2")
    has_gate = target.transport not in {"memory", "redis", "redis-zset", "amqp"}
    assert transport.take(queue)["verdict"] == ("unsupported schema version" if has_gate else "job")


def test_a_job_is_published_and_run(probe, target, queue):
    data = {"big": 2**63 - 1, "title": "Café ☕", "none": None, "empty": [], "nested": {"a": {}}}
    job_id = probe.producer(target.url, queue=queue)(data, trace_id="trace-1", headers=HEADERS)
    probe("work", url=target.url, queue=queue, urns=[URN], deliveries=1)
    job = probe.next_job()
    assert (job["meta"]["id"], job["trace_id"], job["data"]) == (job_id, "trace-1", data)
    assert (job["meta"]["lang"], job["meta"]["queue"], job["attempts"]) == ("cpp", queue, 0)
    assert probe.done() == 1
    assert probe.warnings == []
    assert_empty(probe, target, queue)


def test_a_failing_job_is_tried_three_times_and_dead_lettered(probe, target, transport, queue):
    transport.send(queue, body := envelope({"n": 1}, queue=queue, vendor=[]), headers=HEADERS)
    probe("work", url=target.url, queue=queue, fail_below=99, dead_letter=True)
    delivery = transport.take(target.dead_letters_of(queue))
    # On Kafka, a member that has stopped receiving holds up the next that joins its group.
    transport.close()
    probe("stop")
    probe.done()
    jobs = probe.rest("job")
    assert [json.loads(it["envelope"])["attempts"] for it in jobs] == [0, 1, 2]
    expected_headers = HEADERS if transport.traits["has_headers"] else {}
    assert all(it["headers"] == expected_headers for it in [*jobs, delivery])
    record = json.loads(delivery["body"])
    block = record.pop("dead_letter")
    assert record == json.loads(body) | {"attempts": 3}
    assert (block["reason"], block["error"], block["lang"]) == ("failed", "told to fail", "cpp")
    assert (block["original_queue"], block["attempts"]) == (queue, 3)
    assert_empty(probe, target, queue)


def test_a_retry_waits_for_its_backoff(probe, target, transport, queue):
    transport.send(queue, envelope())
    probe("work", url=target.url, queue=queue, fail_below=1, backoff_ms=2000)
    first, second = probe.next_job(), probe.next_job()
    assert (first["attempts"], second["attempts"]) == (0, 1)
    if transport.traits["can_back_off"]:
        assert second["at"] - first["at"] > (0.9 if target.transport == "redis-zset" else 1.9)
    else:
        assert any("`backoff` has no effect" in warning for warning in probe.warnings)


def test_poison_goes_to_the_dead_letter_queue_whole(probe, target, transport, queue):
    transport.send(queue, b'{"hello":"world"}', envelope())
    probe("work", url=target.url, queue=queue, dead_letter=True, deliveries=2)
    assert probe.done() == 2
    assert len(probe.rest("job")) == 1
    record = json.loads(transport.take(target.dead_letters_of(queue))["body"])
    assert (record["hello"], record["dead_letter"]["reason"]) == ("world", "poison")


def test_dead_letters_are_redriven(probe, target, transport, queue):
    block = {"reason": "failed", "original_queue": queue}
    chosen = envelope({"n": 1}, attempts=3, dead_letter=block)
    others = [envelope(urn="urn:other", attempts=3, dead_letter=block), b"not json"]
    dead_letters = target.dead_letters_of(queue)
    transport.send(dead_letters, others[0], chosen, others[1])

    result = probe("redrive", url=target.url, queue=dead_letters, urn=URN, bypass=True)

    assert (result["redriven"], result["skipped"]) == (1, 2)
    probe("work", url=target.url, queue=queue, deliveries=1)
    job = probe.next_job()
    assert (job["meta"], job["attempts"]) == (json.loads(chosen)["meta"], 0)
    assert "dead_letter" not in job
    assert job["is_replay"] == transport.traits["has_headers"]
    assert sorted(transport.take(dead_letters)["body"] for _ in others) == sorted(others)


def test_workers_share_a_queue_and_run_each_job_once(probe, target, transport, queue):
    transport.send(queue, *(envelope({"n": n}) for n in range(200)))
    probe("work", url=target.url, queue=queue, concurrency=3, deliveries=200)
    assert probe.done() == 200
    numbers = [json.loads(it["envelope"])["data"]["n"] for it in probe.rest("job")]
    assert sorted(numbers) == list(range(200))


def test_a_job_that_outlasts_the_shutdown_is_given_back(probe, target, transport, queue):
    transport.send(queue, body := envelope())
    probe("work", url=target.url, queue=queue, hold=True, shutdown_timeout_ms=100)
    probe.next_job()
    probe("stop")
    probe.done()
    assert transport.take(queue)["body"] == body


def test_a_misspelt_option_is_refused(probe, target):
    with pytest.raises(SdkError, match="has no option 'tiemout'"):
        probe.open(with_options(target.url, tiemout=3))


def test_a_broker_that_is_not_there_is_named(probe, target):
    if target.transport == "memory":
        assert probe.open("memory://elsewhere").poll(target.new_queue(), 0) is None
        return
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*closed.getsockname())
        url = re.sub(r"127\.0\.0\.1:\d+", address, with_options(target.url, timeout=2))
        with pytest.raises(SdkError, match=str(closed.getsockname()[1])) as failure:
            probe.open(url).send("orders", envelope())
    assert failure.value.kind == "lost"
