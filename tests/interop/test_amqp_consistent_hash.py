"""The `x-consistent-hash` exchange."""

from collections import Counter

import pytest

from amqp_dialect import declare, send
from amqp_pika import closes_channel, drain, numbered

WEIGHTS = {"a": "1", "b": "1", "c": "2"}


def set_up(channel, arguments=None):
    channel.exchange_declare("hash", "x-consistent-hash", durable=True, arguments=arguments)
    for queue, weight in WEIGHTS.items():
        declare(channel, queue)
        channel.queue_bind(queue, "hash", weight)


def homes(channel):
    """Takes every message, and says which queue held each body."""
    found = {(each.body, queue) for queue in WEIGHTS for each in drain(channel, queue)}
    assert len(dict(found)) == len(found), "like messages went to different queues"
    return dict(found)


def spread(channel, count):
    for key in numbered(count):
        send(channel, key.decode(), key, exchange="hash")
    return homes(channel)


def test_keys_are_shared_by_weight_and_only_a_leaver_loses_its_own(channel):
    set_up(channel)
    before = spread(channel, 400)
    assert Counter(before.values()) == pytest.approx({"a": 100, "b": 100, "c": 200}, abs=30)
    channel.queue_unbind("a", "hash", "1")
    after = spread(channel, 400)
    assert {key for key in before if before[key] != after[key]} == {
        key for key in before if before[key] == "a"
    }


def test_keys_keep_their_queues_across_a_restart(channel, restart):
    set_up(channel)
    before = spread(channel, 30)
    declare(channel, "a declaration is answered after a sync")
    assert spread(restart(), 30) == before


@pytest.mark.parametrize(
    ("arguments", "properties"),
    [
        ({"hash-header": "h"}, lambda number: {"headers": {"h": number}}),
        ({"hash-property": "message_id"}, lambda number: {"message_id": str(number)}),
        ({"hash-property": "correlation_id"}, lambda number: {"correlation_id": str(number)}),
        ({"hash-property": "timestamp"}, lambda number: {"timestamp": number}),
    ],
)
def test_a_header_or_property_is_hashed_instead_of_the_key(channel, arguments, properties):
    set_up(channel, arguments)
    for key in ("one", "other"):
        for number, body in enumerate(numbered(30)):
            send(channel, key, body, exchange="hash", **properties(number))
    assert set(homes(channel).values()) == set(WEIGHTS)


@pytest.mark.parametrize("weight", ["heavy", "0", "-1"])
def test_a_weight_is_a_positive_whole_number(channel, weight):
    set_up(channel)
    text = "PRECONDITION_FAILED - invalid binding key or arguments for exchange 'hash' in vhost '/'"
    with closes_channel(channel, 406, text):
        channel.queue_bind("a", "hash", weight)
