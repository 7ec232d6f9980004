"""Runs the legs of BabelQueue's scenarios, each in a process of its own."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from sdk_probe import PROBE, URN, Probe

TESTS = Path(__file__).parents[1]
# By the `lang` that each writes.
COMMANDS = {
    "cpp": [PROBE],
    "python": [sys.executable, TESTS / "interop/published_sdk_probe.py"],
    "php": ["php", TESTS / "conformance/laravel/probe.php"],
}
SDKS = ["cpp", "python"]
OTHER = {"cpp": "python", "python": "cpp"}

POISON = {
    "noidentity": b'{"hello":"world","order_id":7}',
    "binary": bytes.fromhex("fffe62710080"),
    "notjson": b"this is not json",
}
# What a worker does with dead letters.
MODES = {
    "on": {"dead_letter": True},
    "off": {},
    "delete": {"dead_letter": True, "on_unknown_urn": "delete"},
}


def leg(lang):
    """Leaving it fails unless the process exits with 0, or was killed by the test."""
    return closing(Probe(COMMANDS[lang]))


def work(probe, url, queue, **options):
    probe("work", url=url, queue=queue, urns=[URN], **options)


def run_worker(lang, url, queue, deliveries, **options):
    """Gives the envelopes that its handler saw. Its process has ended, so nothing more can move."""
    with leg(lang) as worker:
        work(worker, url, queue, deliveries=deliveries, **options)
        assert worker.done() == deliveries
    return [json.loads(it["envelope"]) for it in worker.rest("job")]


def side_by_side(scenario, cases):
    """Runs cases that mostly wait, all at once. Gives the finished future of each."""
    with ThreadPoolExecutor(len(cases)) as pool:
        return {case: pool.submit(scenario, *case) for case in cases}


def poison_record(body, queue, lang):
    """Checks the block of a poison's record, and gives the rest."""
    record = json.loads(body)
    block = record.pop("dead_letter")
    expected = {"reason": "poison", "original_queue": queue, "lang": lang}
    assert expected.items() <= block.items(), body
    return record


def check_poison_record(body, poison, queue, lang):
    expected = {
        "noidentity": {"hello": "world", "order_id": 7},
        "binary": {"raw": "//5icQCA", "raw_encoding": "base64"},
        "notjson": {"raw": "this is not json"},
    }
    assert poison_record(body, queue, lang) == expected[poison], body
    if poison == "noidentity":
        assert body.startswith(POISON[poison][:-1] + b',"dead_letter":{'), body
