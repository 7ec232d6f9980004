"""What clients were told during a run with faults, and the checker of that record."""

import hashlib
import itertools
import json
import threading
import time
from collections import Counter
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    ATTEMPTED = "attempted"
    CONFIRMED = "confirmed"
    REFUSED = "refused"
    DELIVERED = "delivered"
    # Only once the broker has answered.
    SETTLED = "settled"
    # SQS answers for a receipt handle that has become void too, so this promises nothing.
    DELETED = "deleted"
    FAULT = "fault"


class Event(NamedTuple):
    kind: Kind
    queue: str
    message: str
    digest: str = ""
    offset: int | None = None
    seconds: float = 0


class Breach(StrEnum):
    LOST = "a confirmed message was lost"
    INVENTED = "a message was invented"
    ALTERED = "a message was altered"
    OFFSET_REUSED = "an offset was given to two messages"
    TWO_OFFSETS = "a message has two offsets"
    RESURRECTED = "a settled message came again"
    REFUSED_ARRIVED = "a refused message arrived"


class Finding(NamedTuple):
    breach: Breach
    queue: str
    message: str


class History:
    """Any thread may add to it. Each body is attempted once, and starts with its own name."""

    def __init__(self):
        self.events = []
        # By kind and queue.
        self.counts = Counter()
        self._owed, self._delivered = set(), set()
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._began = time.monotonic()

    def attempt(self, queue, filler):
        """Gives the body to send."""
        body = b"m%d %s" % (next(self._numbers), filler)
        self.add(Kind.ATTEMPTED, queue, body)
        return body

    def add(self, kind, queue, body, offset=None):
        name = body.partition(b" ")[0].decode(errors="replace")
        digest = hashlib.sha1(body).hexdigest()
        with self._lock:
            seconds = round(time.monotonic() - self._began, 3)
            self.events.append(Event(kind, queue, name, digest, offset, seconds))
            self.counts[kind, queue] += 1
            if kind == Kind.CONFIRMED and (queue, name) not in self._delivered:
                self._owed.add((queue, name))
            elif kind == Kind.DELIVERED:
                self._delivered.add((queue, name))
                self._owed.discard((queue, name))

    def owed(self):
        """How many confirmed messages have not been delivered."""
        return len(self._owed)

    def totals(self):
        return Counter(event.kind.value for event in self.events)

    def save(self, path):
        with path.open("w") as file:
            file.writelines(json.dumps(event._asdict()) + "\n" for event in self.events)


def check(events):
    """The findings, each once. A publish with no answer may arrive or not.

    Requires: the queues have been drained, and each had one consumer at a time.
    """
    findings = []
    digests, message_at, offset_of = {}, {}, {}
    seen = {kind: set() for kind in Kind}
    for event in events:
        key = event.queue, event.message
        seen[event.kind].add(key)
        if event.kind == Kind.ATTEMPTED:
            digests[key] = event.digest
        elif event.kind == Kind.DELIVERED:
            if key not in digests:
                findings.append(Finding(Breach.INVENTED, *key))
            elif digests[key] != event.digest:
                findings.append(Finding(Breach.ALTERED, *key))
            if key in seen[Kind.SETTLED]:
                findings.append(Finding(Breach.RESURRECTED, *key))
        if event.offset is not None:
            if message_at.setdefault((event.queue, event.offset), event.message) != event.message:
                findings.append(Finding(Breach.OFFSET_REUSED, *key))
            if offset_of.setdefault(key, event.offset) != event.offset:
                findings.append(Finding(Breach.TWO_OFFSETS, *key))
    for breach, keys in (
        (Breach.LOST, seen[Kind.CONFIRMED] - seen[Kind.DELIVERED]),
        (Breach.REFUSED_ARRIVED, seen[Kind.REFUSED] & seen[Kind.DELIVERED]),
    ):
        findings += [Finding(breach, *key) for key in sorted(keys)]
    return list(dict.fromkeys(findings))
