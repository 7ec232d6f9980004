"""Dead-lettering, and the history that it leaves in `x-death`."""

from datetime import UTC, datetime, timedelta

import pytest

from amqp_dialect import QUORUM, collect, deaths, declare, declare_with_dead, send
from amqp_pika import bodies, drain, get, numbered, ready_count, wait_for_ready


def reject(channel, queue):
    wait_for_ready(channel, queue, 1)
    channel.basic_reject(get(channel, queue).tag, requeue=False)


def onward_to(queue):
    return {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue}


@pytest.mark.parametrize("arguments", [{}, QUORUM])
def test_a_rejected_message_carries_its_history(channel, arguments):
    declare_with_dead(channel, "q", arguments)
    channel.queue_bind("q", "amq.direct", "key")
    send(channel, "key", b"m", exchange="amq.direct", headers={"own": 1}, message_id="id")
    reject(channel, "q")
    (dead,) = collect(channel, "dead", 1)
    assert (dead.method.exchange, dead.method.routing_key, dead.redelivered) == ("", "dead", False)
    assert (dead.body, dead.properties.message_id) == (b"m", "id")
    died_at = dead.properties.headers["x-death"][0].pop("time")
    assert abs(died_at.replace(tzinfo=UTC) - datetime.now(UTC)) < timedelta(minutes=1)
    summary = {"queue": "q", "reason": "rejected", "exchange": "amq.direct"}
    assert dead.properties.headers == {
        "own": 1,
        "x-death": [summary | {"count": 1, "routing-keys": ["key"]}],
        **{f"x-first-death-{name}": value for name, value in summary.items()},
        **{f"x-last-death-{name}": value for name, value in summary.items()},
    }


def test_a_retry_loop_counts_its_rounds_across_a_restart(confirmed, restart):
    declare(confirmed, "work", onward_to("wait"))
    declare(confirmed, "wait", onward_to("work") | {"x-message-ttl": 5})
    send(confirmed, "work", b"m")
    for _ in range(2):
        reject(confirmed, "work")
    wait_for_ready(confirmed, "work", 1)
    declare(confirmed, "a declaration is answered after a sync")
    channel = restart()
    reject(channel, "work")
    (again,) = collect(channel, "work", 1)
    assert deaths(again) == [("wait", "expired", 3), ("work", "rejected", 3)]
    headers = again.properties.headers
    assert (headers["x-first-death-queue"], headers["x-last-death-queue"]) == ("work", "wait")


def test_a_cycle_without_a_rejection_drops_the_message(channel):
    declare(channel, "a", {"x-message-ttl": 0} | onward_to("b"))
    declare(channel, "b", {"x-message-ttl": 0, "x-dead-letter-exchange": "amq.fanout"})
    declare(channel, "witness")
    for queue in ("a", "witness"):
        channel.queue_bind(queue, "amq.fanout")
    for body in numbered(3):
        send(channel, "a", body)
        (seen,) = collect(channel, "witness", 1)
        assert (seen.body, deaths(seen)) == (body, [("b", "expired", 1), ("a", "expired", 1)])
    assert [ready_count(channel, queue) for queue in ("a", "b", "witness")] == [0, 0, 0]


def test_a_dead_letter_follows_cc_and_bcc_and_names_only_cc(channel):
    declare(channel, "q", {"x-dead-letter-exchange": "amq.direct"})
    channel.queue_bind("q", "amq.fanout")
    for key in ("to", "cc", "bcc"):
        declare(channel, key)
        channel.queue_bind(key, "amq.direct", key)
    send(channel, "to", b"m", exchange="amq.fanout", headers={"CC": ["cc"], "BCC": ["bcc"]})
    reject(channel, "q")
    for queue in ("to", "cc", "bcc"):
        headers = collect(channel, queue, 1)[0].properties.headers
        assert (headers["CC"], "BCC" in headers) == (["cc"], False)
        assert headers["x-death"][0]["routing-keys"] == ["to", "cc"]


def test_a_dead_letter_key_replaces_every_other_key(channel):
    declare_with_dead(channel, "q")
    declare(channel, "cc")
    send(channel, "q", b"m", headers={"CC": ["cc"]})
    reject(channel, "q")
    wait_for_ready(channel, "dead", 1)
    assert ready_count(channel, "cc") == 1


def test_a_missing_exchange_drops_the_dead_letter(channel):
    declare(channel, "q", {"x-dead-letter-exchange": "missing"})
    send(channel, "q", b"m")
    reject(channel, "q")
    assert channel.queue_delete("q", if_empty=True).method.message_count == 0


def test_f18_a_refusing_dead_letter_queue_loses_nothing(confirmed, restart):
    declare(confirmed, "dead", {"x-max-length": 2, "x-overflow": "reject-publish"})
    declare(confirmed, "q", onward_to("dead"))
    send(confirmed, "q", *numbered(6))
    held = [get(confirmed, "q") for _ in range(6)]
    confirmed.basic_nack(held[-1].tag, multiple=True, requeue=False)
    wait_for_ready(confirmed, "dead", 2)
    declare(confirmed, "a declaration is answered after a sync")
    channel = restart()
    assert ready_count(channel, "q") == 0
    arrived = [dead for _ in range(3) for dead in collect(channel, "dead", 2)]
    assert bodies(arrived) == numbered(6)
    assert all(deaths(dead) == [("q", "rejected", 1)] for dead in arrived)


@pytest.mark.parametrize("is_returned", [True, False])
def test_f20_a_poison_message_keeps_its_count_across_restarts(confirmed, restart, is_returned):
    channel = confirmed
    declare_with_dead(channel, "q", QUORUM | {"x-delivery-limit": 2})
    send(channel, "q", b"poison")
    for earlier in range(3):
        delivery = get(channel, "q")
        assert (delivery.properties.headers or {}).get("x-delivery-count", 0) == earlier
        if is_returned:
            channel.basic_nack(delivery.tag)
        declare(channel, f"a declaration is answered after a sync {earlier}")
        channel = restart()
    (dead,) = collect(channel, "dead", 1)
    assert (dead.body, deaths(dead)) == (b"poison", [("q", "delivery_limit", 1)])
    assert drain(channel, "q") == []
