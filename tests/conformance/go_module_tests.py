"""Runs those tests of a Go module that need a broker, and counts their innermost subtests."""

import os
import re
import subprocess
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from installing import WORK, call, installing, is_installed
from suite import Tally
from toolchains import copy_go_module

TEST_FUNCTION = re.compile(r"^func (Test\w+)\(\w+ \*testing\.T\)(.*?)^}", re.MULTILINE | re.DOTALL)
VERDICT = re.compile(r"^ *--- (PASS|FAIL|SKIP): (\S+) \(", re.MULTILINE)
TEST_SECONDS_MAX = 240
# They mostly wait.
AT_ONCE = 4


@dataclass(frozen=True)
class GoModuleTests:
    module: str
    version: str
    package: str
    # Matches the source of a test that needs a broker. The rest would pass without one.
    needs_broker: str
    # Tests and subtests, by the reason.
    left_out: Mapping[str, tuple[str, ...]]

    @property
    def home(self) -> Path:
        return WORK / f"{self.module.rpartition('/')[2]}-{self.version}"

    def install(self) -> None:
        if is_installed(self.home):
            return
        with installing(self.home):
            copy_go_module(f"{self.module}@{self.version}", self.home)
            # kafka-go's go.mod is out of date with its tests.
            options = ["-mod=mod", "-vet=off", "-o", "tests"]
            call("go", "test", "-c", *options, self.package, cwd=self.home)

    def run(self, directory: Path, environment: Mapping[str, str]) -> Tally:
        reasons = {name: reason for reason, names in self.left_out.items() for name in names}
        listing = "".join(f"{name}: {reason}\n" for name, reason in reasons.items())
        (directory / "left-out.txt").write_text(listing)
        skip = "|".join("/".join(f"^{it}$" for it in name.split("/")) for name in reasons)
        options = ["-test.v", f"-test.skip={skip}", f"-test.timeout={TEST_SECONDS_MAX}s"]

        # Each has its own process, as a panic would end all that follow it.
        def run_one(name: str) -> dict[str, str]:
            output = directory / f"{name}.out"
            with output.open("w") as file:
                status = subprocess.call(
                    [self.home / "tests", f"-test.run=^{name}$", *options],
                    cwd=self.home / self.package,
                    env={**os.environ, **environment},
                    stdout=file,
                    stderr=file,
                )
            return _innermost(name, output.read_text(errors="replace"), status)

        tally = Tally()
        lists = {"PASS": tally.passed, "FAIL": tally.failed, "SKIP": tally.skipped}
        with ThreadPoolExecutor(AT_ONCE) as pool:
            for verdicts in pool.map(run_one, (it for it in self._names() if it not in reasons)):
                for name, verdict in verdicts.items():
                    lists[verdict].append(name)
        return tally

    def _names(self) -> list[str]:
        texts = (path.read_text() for path in sorted((self.home / self.package).glob("*_test.go")))
        tests = (test for text in texts for test in TEST_FUNCTION.finditer(text))
        return [test[1] for test in tests if re.search(self.needs_broker, test[0])]


def _innermost(test: str, output: str, status: int) -> dict[str, str]:
    verdicts = {name: verdict for verdict, name in VERDICT.findall(output)}
    # By the indent, since a slash may also be part of a subtest's own name.
    lines = [(len(it[0]) - len(it[0].lstrip()), it[2]) for it in VERDICT.finditer(output)]
    depths = [depth for depth, _ in lines[1:]] + [0]
    found = {
        name: verdicts[name]
        for (depth, name), following in zip(lines, depths, strict=False)
        if following <= depth
    }
    if (status != 0 or not found) and "FAIL" not in found.values():
        found[test] = "FAIL"
    return found
