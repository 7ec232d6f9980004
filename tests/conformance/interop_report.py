"""Writes how the SDK fared on each broker, as interop-results.json and a shields.io badge.json."""

import json
import os
from collections.abc import Mapping
from datetime import UTC, datetime

from installing import RESULTS
from suite import Suite, Tally

PREFIX = "sdk-"


def run_url() -> str | None:
    parts = [os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID")]
    return "{}/{}/actions/runs/{}".format(*parts) if all(parts) else None


def describe(suite: Suite, tallies: Mapping[str, Tally | None]) -> dict[str, object]:
    tally = tallies.get(suite.name)
    holds = tally is not None and not suite.shortfalls(tally)
    return {
        "broker": suite.name.removeprefix(PREFIX),
        "title": suite.title,
        "status": "not run" if suite.name not in tallies else "pass" if holds else "fail",
        "passed": len(tally.passed) if tally else 0,
        "failed": tally.failed if tally else [],
    }


def write(suites: Mapping[str, Suite], tallies: Mapping[str, Tally | None]) -> None:
    """`tallies` has the suites that were chosen, with None for one that gave no result."""
    if not any(name.startswith(PREFIX) for name in tallies):
        return
    brokers = [
        describe(suite, tallies) for name, suite in suites.items() if name.startswith(PREFIX)
    ]
    now = datetime.now(UTC)
    report = {"generated_at": now.isoformat(timespec="seconds"), "run_url": run_url()}
    statuses = [broker["status"] for broker in brokers]
    badge = {
        "schemaVersion": 1,
        "label": "interop",
        # With its date, because a badge goes on being shown when the runs have stopped.
        "message": f"{statuses.count('pass')}/{len(brokers)} brokers, {now.date()}",
        "color": "red"
        if "fail" in statuses
        else "yellow"
        if "not run" in statuses
        else "brightgreen",
    }
    for name, content in (("interop-results", {**report, "brokers": brokers}), ("badge", badge)):
        (RESULTS / f"{name}.json").write_text(json.dumps(content, indent=2) + "\n")
