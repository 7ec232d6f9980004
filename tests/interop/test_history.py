"""The checker of the runs with faults, on made-up histories."""

import re

import pytest

from history import Breach, Event, Finding, History, Kind, check

KINDS = {kind[0]: kind for kind in Kind if kind != Kind.DELETED}


def events(text):
    """`c:x@3` confirms `x` at offset 3. `d:x!` delivers other bytes, and `d:x>r` in queue `r`."""
    for word in text.split():
        kind, body, offset, queue = re.fullmatch(r"(.):(.!?)(?:@(.))?(?:>(.))?", word).groups()
        yield Event(
            KINDS[kind], queue or "q", body.rstrip("!"), body, int(offset) if offset else None
        )


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("a:x c:x d:x s:x", id="the usual"),
        pytest.param("a:x d:x s:x c:x", id="a confirm is slower than the delivery"),
        pytest.param("a:x a:y d:y", id="publishes with no answer"),
        pytest.param("a:x c:x d:x d:x s:x", id="a redelivery before the settlement"),
        pytest.param("a:x r:x", id="a refusal"),
        pytest.param("a:x c:x@0 d:x@0 d:x@0", id="an offset is read twice"),
        pytest.param("a:x c:x@0 d:x@0 a:y>r c:y@0>r d:y@0>r", id="each queue has its offsets"),
    ],
)
def test_a_sound_history_has_no_finding(text):
    assert check(events(text)) == []


@pytest.mark.parametrize(
    ("text", "breach", "message"),
    [
        ("a:x c:x a:y c:y d:y", Breach.LOST, "x"),
        ("d:x", Breach.INVENTED, "x"),
        ("d:x a:x", Breach.INVENTED, "x"),
        ("a:x>r d:x", Breach.INVENTED, "x"),
        ("a:x c:x d:x d:x!", Breach.ALTERED, "x"),
        ("a:x a:y c:x@0 c:y@0 d:x d:y", Breach.OFFSET_REUSED, "y"),
        ("a:x a:y d:x@7 d:y@7", Breach.OFFSET_REUSED, "y"),
        ("a:x c:x@0 d:x@1", Breach.TWO_OFFSETS, "x"),
        ("a:x c:x d:x s:x d:x d:x", Breach.RESURRECTED, "x"),
        ("a:x r:x d:x", Breach.REFUSED_ARRIVED, "x"),
        ("a:x d:x r:x", Breach.REFUSED_ARRIVED, "x"),
    ],
)
def test_each_breach_is_found_once(text, breach, message):
    assert check(events(text)) == [Finding(breach, "q", message)]


def test_a_record_is_made_from_bodies():
    history = History()
    first, second = history.attempt("q", b"same"), history.attempt("q", b"same")
    for body in (first, second):
        history.add(Kind.CONFIRMED, "q", body)
    history.add(Kind.DELIVERED, "q", first + b"?")
    assert history.owed() == 1
    assert [it.breach for it in check(history.events)] == [Breach.ALTERED, Breach.LOST]
    history.add(Kind.DELIVERED, "q", second)
    assert history.owed() == 0
