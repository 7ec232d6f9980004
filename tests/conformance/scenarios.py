"""Runs files of the real-client tests on another server than Koine."""

import re
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from installing import ROOT
from suite import Tally, output_of

VERDICT = re.compile(r"^(PASSED|FAILED|ERROR|SKIPPED) (.*?)(?: - .*)?$", re.MULTILINE)


def install() -> None:
    script = "source scripts/lib/setup.sh && set_up_test"
    subprocess.run(["bash", "-c", script], cwd=ROOT, check=True)


def run(files: Iterable[str], directory: Path, environment: Mapping[str, str]) -> Tally:
    """A test that is marked as a known difference does not count."""
    paths = [ROOT / "tests/interop" / name for name in files]
    command = [ROOT / "build/venv/bin/python", "-m", "pytest", "-rA", *paths]
    output, status = output_of(command, directory, environment)
    tally = Tally()
    lists = {"PASSED": tally.passed, "SKIPPED": tally.skipped}
    for word, name in VERDICT.findall(output.partition("short test summary info")[2]):
        lists.get(word, tally.failed).append(name.partition("tests/interop/")[2])
    if status != 0 and not tally.failed:
        tally.failed.append(f"pytest, with status {status}")
    return tally
