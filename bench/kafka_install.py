"""Fetches Kafka's jars, for the benchmark and for the conformance suites."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from fetching import cached, require_packages
from workspace import say

VERSION = "4.4.0"
ARTIFACTS = (
    f"org.apache.kafka:kafka_2.13:{VERSION}",
    f"org.apache.kafka:kafka-tools:{VERSION}",
    # Kafka's jars bring no logger, and a broker that fails to start should say why.
    "org.slf4j:slf4j-simple:1.7.36",
)
COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:2.8:copy-dependencies"
COORDINATES = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"


@cache
def java_with_kafka() -> tuple[str, ...]:
    """The start of a command that runs any class of the broker, the client or the tools."""
    if shutil.which("javac") is None:
        require_packages("default-jdk-headless")
    jars = cached(f"kafka-{VERSION}", _copy_jars)
    return ("java", "-cp", f"{jars}/*", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")


def _copy_jars(directory: Path) -> None:
    say(f"Fetching Kafka {VERSION} from Maven into {directory}")
    if shutil.which("mvn") is None:
        require_packages("maven")
    dependencies = "".join(
        f"<dependency>{COORDINATES.format(*artifact.split(':'))}</dependency>"
        for artifact in ARTIFACTS
    )
    directory.mkdir(parents=True)
    (directory / "pom.xml").write_text(
        f"<project><modelVersion>4.0.0</modelVersion>{COORDINATES.format('koine', 'kafka', 1)}"
        f"<dependencies>{dependencies}</dependencies></project>"
    )
    command = ["mvn", "--batch-mode", "--quiet", COPY_GOAL, f"-DoutputDirectory={directory}"]
    subprocess.run(command, cwd=directory, check=True, stdout=sys.stderr)
