"""Sends requests to Koine and to a real redis-server, and requires the same replies."""

import pytest

from redis_requests import FAR_SECONDS
from redis_socket import Marked

UNORDERED = {"KEYS", "SMEMBERS", "SINTER", "SUNION", "SDIFF", "SPOP", "SRANDMEMBER"}
UNORDERED |= {"HKEYS", "HVALS"}
SAMPLES = {"HRANDFIELD", "ZRANDMEMBER"}
SCANS = {"SCAN": 1, "SSCAN": 1, "HSCAN": 2, "ZSCAN": 2}
MILLIS_PER_UNIT = {"TTL": 1000, "PTTL": 1, "EXPIRETIME": 1000, "PEXPIRETIME": 1}
# The two servers run a request at different moments.
DRIFT_MILLIS = 120_000
LOOKS = [["GET"], ["HGETALL"], ["SMEMBERS"], ["PEXPIRETIME"], ["XRANGE", "-", "+"]]
LOOKS += [["ZRANGE", 0, -1, "WITHSCORES"], ["LRANGE", 0, -1]]


def in_any_order(items, width=1):
    return sorted(repr(items[first : first + width]) for first in range(0, len(items), width))


def comparable(request, reply):
    """Without what Redis leaves open: the order of a set, and the moment of the request."""
    name = request[0]
    if isinstance(reply, Marked):
        width = {"~": 1, "%": 2}.get(reply.text)
        return (reply.text, in_any_order(reply.items, width)) if width else reply
    if name == "HGETALL":
        return in_any_order(reply, 2)
    if name in UNORDERED:
        return in_any_order(reply)
    if name in SAMPLES:
        is_flat = len(request) > 3 and reply and not isinstance(reply[0], list)
        return in_any_order(reply, 2 if is_flat else 1)
    if name in SCANS:
        return reply[0], in_any_order(reply[1], SCANS[name])
    if name in MILLIS_PER_UNIT and 0 < reply * MILLIS_PER_UNIT[name] < 1000 * FAR_SECONDS:
        return pytest.approx(reply, abs=DRIFT_MILLIS / MILLIS_PER_UNIT[name])
    return reply


def require_same(request, ours, theirs):
    expected = comparable(request, theirs)
    found = ours if isinstance(ours, int) else comparable(request, ours)
    assert found == expected, (request, ours, theirs)


def compare(redis, original, requests):
    replies = zip(redis.pipeline(*requests), original.pipeline(*requests), strict=True)
    for request, (ours, theirs) in zip(requests, replies, strict=True):
        require_same(request, ours, theirs)


def compare_in_transaction(redis, original, requests, watched):
    """What happens between WATCH and MULTI decides whether the rest runs."""
    compare(redis, original, [["WATCH", *watched], *requests[:2], ["MULTI"], *requests[2:]])
    ours, theirs = redis("EXEC"), original("EXEC")
    if isinstance(theirs, Marked):
        assert ours == theirs, (watched, requests[:2])
        return
    assert isinstance(ours, list), (watched, requests[:2])
    for request, our, their in zip(requests[2:], ours, theirs, strict=True):
        require_same(request, our, their)


def compare_contents(redis, original):
    for space in reversed(range(16)):
        compare(redis, original, [["SELECT", space], ["KEYS", "*"]])
        looks = [[name, key, *rest] for key in original("KEYS", "*") for name, *rest in LOOKS]
        compare(redis, original, looks)
