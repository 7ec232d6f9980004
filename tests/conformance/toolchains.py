"""Fetches Maven's and Go's packages, and runs programs of checks."""

import json
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from installing import ConformanceError, call, installing, is_installed, require_program
from suite import Tally, output_of

COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:2.8:copy-dependencies"
GO_VERDICT = re.compile(r"^--- (PASS|FAIL|SKIP): (\w+) ", re.MULTILINE)


def install_jars(home: Path, *artifacts: str, bom: str | None = None) -> None:
    """Each is `group:artifact:version`. They go into `home`, with all that they depend on.

    `bom` names a POM that chooses the versions of those dependencies.
    """
    require_program("javac", "default-jdk-headless")
    if is_installed(home):
        return
    require_program("mvn", "maven")
    coordinates = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
    dependencies = "".join(
        f"<dependency>{coordinates.format(*artifact.split(':'))}</dependency>"
        for artifact in artifacts
    )
    managed = ""
    if bom:
        managed = (
            f"<dependencyManagement><dependencies><dependency>{coordinates.format(*bom.split(':'))}"
            "<type>pom</type><scope>import</scope></dependency></dependencies></dependencyManagement>"
        )
    with installing(home):
        (home / "pom.xml").write_text(
            f"<project><modelVersion>4.0.0</modelVersion>{coordinates.format('koine', 'checks', 1)}"
            f"{managed}<dependencies>{dependencies}</dependencies></project>"
        )
        call("mvn", "--batch-mode", COPY_GOAL, f"-DoutputDirectory={home}", cwd=home)


def copy_go_module(module: str, destination: Path) -> None:
    """`module` is `path@version`."""
    require_program("go", "golang-go")
    download = json.loads(call("go", "mod", "download", "-json", module))
    # The module cache is read-only, and a copy that kept its modes could not be removed.
    for path in Path(download["Dir"]).rglob("*"):
        if path.is_file():
            copy = destination / path.relative_to(download["Dir"])
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def tally_go_tests(names: Iterable[str], output: str) -> Tally:
    verdicts = {name: verdict for verdict, name in GO_VERDICT.findall(output)}
    tally = Tally()
    lists = {"PASS": tally.passed, "FAIL": tally.failed, "SKIP": tally.skipped}
    for name in names:
        # A panic ends the run, and leaves the remaining tests without a verdict.
        lists[verdicts.get(name, "FAIL")].append(name)
    return tally


def run_checks(command: Sequence[str | Path], directory: Path) -> Tally:
    """For a program that prints a line for each check: PASS or FAIL, and its name."""
    output, status = output_of(command, directory)
    if status != 0:
        raise ConformanceError(f"the checks ended with status {status}")
    verdicts = re.findall(r"^(PASS|FAIL) (.*)", output, re.MULTILINE)
    return Tally(
        [name for word, name in verdicts if word == "PASS"],
        [name for word, name in verdicts if word == "FAIL"],
    )
