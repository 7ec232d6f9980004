"""The soak's rules: what counts as flat, as lost, and as real work."""

from collections import Counter
from statistics import median
from typing import NamedTuple

from history import Breach, Kind, check

MIB = 1 << 20
# By how much the median of the last third may pass that of the middle third.
ALLOWANCES = {"memory": 4 * MIB, "descriptors": 6, "disk": 32 * MIB}
# A busy machine makes peaks, so they get more room than medians.
PEAK_RATIO_MAX = 1.5
# A twentieth of the publishers' pace, for the same reason.
WORK_PER_SECOND_MIN = 0.5
# What the broker sets aside for a journal.
JOURNAL_DESCRIPTORS_MAX = 12
FINDINGS_SHOWN = 10


class Sample(NamedTuple):
    seconds: float
    memory: int
    descriptors: int
    disk: int


class Verdict(NamedTuple):
    claim: str
    holds: bool
    figures: object


def thirds(items, seconds):
    """Samples or events, by the third of the run that they fall in."""
    return [[it for it in items if int(3 * it.seconds / seconds) == third] for third in range(3)]


def judge_flatness(samples, seconds):
    """The first third is not judged: caches and the history fill in it."""
    for resource, allowance in ALLOWANCES.items():
        claim = f"{resource}: flat"
        parts = [[getattr(it, resource) for it in part] for part in thirds(samples, seconds)]
        if not all(parts):
            yield Verdict(claim, False, "a third of the run has no sample")
            continue
        medians, peaks = [round(median(it)) for it in parts], [max(it) for it in parts]
        holds = medians[2] <= medians[1] + allowance and peaks[2] <= peaks[1] * PEAK_RATIO_MAX
        yield Verdict(claim, holds, {"medians": medians, "peaks": peaks})


def judge_idle(before, after):
    """Of the descriptors before the first client came, and after the last had gone."""
    holds = after["other"] <= before["other"] and after["journal"] <= JOURNAL_DESCRIPTORS_MAX
    return Verdict("descriptors: back at the idle count", holds, {"before": before, "after": after})


def judge_messages(events):
    """Requires: the queues have been drained. A message may come more than once."""
    # The checker must meet an attempt before its delivery, and the ledgers share no order.
    findings = check(sorted(events, key=lambda it: it.kind != Kind.ATTEMPTED))
    for breach in (Breach.LOST, Breach.INVENTED, Breach.ALTERED):
        found = [f"{it.message} in {it.queue}" for it in findings if it.breach == breach]
        figures = {"count": len(found), "first": found[:FINDINGS_SHOWN]}
        yield Verdict(f"never: {breach}", not found, figures)


def judge_work(client, events, seconds):
    """In every third, so that a door which stops half way does not pass."""
    answers = [it for it in events if it.kind != Kind.ATTEMPTED]
    counts = [len(part) for part in thirds(answers, seconds)]
    return Verdict(f"{client}: busy", min(counts) >= WORK_PER_SECOND_MIN * seconds / 3, counts)


def judge_crossing(doors, events):
    """`doors` gives, by queue, the door that reads it. A message's name starts with its door."""
    pairs = {
        (it.message.partition("-")[0], doors[it.queue])
        for it in events
        if it.kind == Kind.DELIVERED
    }
    crossings = [(source, target) for source, target in pairs if source != target]
    sent, received = Counter(it[0] for it in crossings), Counter(it[1] for it in crossings)
    holds = all(sent[door] and received[door] for door in doors.values())
    return Verdict("messages crossed from and to every door", holds, {"pairs": len(pairs)})
