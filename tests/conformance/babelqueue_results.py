"""A pytest plugin that writes the outcome of each case of BabelQueue's suite as results.json.

A case that no test has run is a failure.
"""

import json
import os
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from babelqueue_suite import MANIFEST, cases_of
from broker import KOINE

failures: dict[tuple[str, str], list[str]] = {}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    for mark in item.iter_markers("babelqueue"):
        if report.when == "call" or not report.passed:
            failures.setdefault(mark.args, []).extend([] if report.passed else [item.nodeid])
    return report


def result_of(section, case):
    if (failed := failures.get((section, case))) is None:
        return {"status": "fail", "reason": "no test runs it"}
    return {"status": "fail", "reason": ", ".join(failed)} if failed else {"status": "pass"}


def pytest_sessionfinish():
    scopes = {section["scope"] for section in MANIFEST["sections"].values()}
    results = {
        "sdk": "koine/cpp",
        "version": subprocess.check_output([KOINE, "--version"], text=True).split()[-1],
        "conformance_version": MANIFEST["conformance_version"],
        "generated_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "bindings": sorted(scopes - {"core"}),
        "sections": {
            section: {case: result_of(section, case) for _, case, _ in cases_of(section)}
            for section in MANIFEST["sections"]
        },
    }
    Path(os.environ["RESULTS_FILE"]).write_text(json.dumps(results, indent=2) + "\n")
