"""The soak's rules catch what they are there to catch."""

from contextlib import closing

import pytest

from history import Breach, Event, Kind
from soak_judging import (
    MIB,
    Sample,
    judge_crossing,
    judge_flatness,
    judge_idle,
    judge_messages,
    judge_work,
)
from soak_ledger import Ledger, read_ledgers

SECONDS = 1200
LEVEL = {"memory": 60 * MIB, "descriptors": 70, "disk": 120 * MIB}


def broken(verdicts):
    return [it.claim for it in verdicts if not it.holds]


def flatness(resource, excess, seconds=SECONDS):
    """`excess` gives, for a second, how far `resource` is above its level."""
    samples = [
        Sample(at, **LEVEL | {resource: LEVEL[resource] + excess(at)}) for at in range(seconds)
    ]
    return broken(judge_flatness(samples, SECONDS))


@pytest.mark.parametrize(
    ("resource", "per_second"), [("memory", 16 << 10), ("descriptors", 0.02), ("disk", 100 << 10)]
)
def test_slow_growth_is_caught(resource, per_second):
    assert flatness(resource, lambda at: at * per_second) == [f"{resource}: flat"]


def test_growth_too_late_to_move_the_median_is_caught():
    assert flatness("memory", lambda at: max(0, at - 1100) * MIB) == ["memory: flat"]


def test_filling_caches_a_sawtooth_and_a_brief_peak_are_flat():
    assert flatness("memory", lambda at: min(at, 300) * MIB // 8) == []
    assert flatness("disk", lambda at: at % 17 * 4 * MIB) == []
    assert flatness("memory", lambda at: 16 * MIB * (1000 < at < 1030)) == []


def test_a_run_that_stopped_early_is_not_flat():
    assert len(flatness("memory", lambda at: 0, seconds=700)) == len(LEVEL)


def test_one_socket_left_open_is_caught_although_a_segment_was_closed():
    idle = {"journal": 5, "other": 16}
    assert judge_idle(idle, {"journal": 6, "other": 16}).holds
    assert not judge_idle(idle, {"journal": 4, "other": 17}).holds
    assert not judge_idle(idle, {"journal": 13, "other": 16}).holds


@pytest.mark.parametrize(
    ("delivered", "breaches"),
    [
        ([b"sure 1"], []),
        ([b"sure 1", b"sure 1", b"unanswered 2"], []),
        ([b"unanswered 2"], [Breach.LOST]),
        ([b"sure 1", b"stranger 3"], [Breach.INVENTED]),
        ([b"sure 9"], [Breach.ALTERED]),
    ],
)
def test_ledgers_show_what_went_wrong(tmp_path, delivered, breaches):
    with closing(Ledger(tmp_path, "publisher", 0, began=0)) as ledger:
        ledger.note(Kind.ATTEMPTED, "q", b"sure 1")
        ledger.note(Kind.CONFIRMED, "q", b"sure 1")
        ledger.note(Kind.ATTEMPTED, "q", b"unanswered 2")
    for life, body in enumerate(delivered):
        with closing(Ledger(tmp_path, "consumer", life, began=0)) as ledger:
            ledger.note(Kind.DELIVERED, "q", body)
    (tmp_path / "consumer.9").write_text('["delivered", "q", "cut sh')

    by_client = read_ledgers(tmp_path)
    verdicts = judge_messages(by_client["consumer"] + by_client["publisher"])

    assert broken(verdicts) == [f"never: {it}" for it in breaches]


@pytest.mark.parametrize(
    ("kind", "until", "holds"),
    [
        (Kind.CONFIRMED, SECONDS, True),
        (Kind.CONFIRMED, 850, False),
        (Kind.ATTEMPTED, SECONDS, False),
    ],
)
def test_a_client_must_be_answered_to_the_end(kind, until, holds):
    events = [Event(kind, "q", "m", seconds=at) for at in range(until)]
    assert judge_work("client", events, SECONDS).holds == holds


def test_messages_must_cross_both_ways():
    doors = {"to-a": "A", "to-b": "B"}
    one_way = [Event(Kind.DELIVERED, queue, "A-0-0") for queue in doors]
    assert not judge_crossing(doors, one_way).holds
    assert judge_crossing(doors, [*one_way, Event(Kind.DELIVERED, "to-a", "B-0-0")]).holds
