"""Fetches the outside suites, and the tools that they need, into build/."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK = ROOT / "build/conformance"
RESULTS = WORK / "results"


class ConformanceError(Exception):
    """A suite could not be installed or run. The text is for the user."""


def say(text: str) -> None:
    print(f"koine: {text}", file=sys.stderr, flush=True)


def call(*command: str | Path, cwd: Path = ROOT) -> str:
    """Returns the command's standard output. The rest is shown only if it fails."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        shown = " ".join(map(str, command))
        raise ConformanceError(f"this failed: {shown}\n{done.stdout}{done.stderr}")
    return done.stdout


def require_packages(*packages: str) -> None:
    script = 'source scripts/lib/setup.sh && require_packages "$@"'
    subprocess.run(["bash", "-c", script, "bash", *packages], cwd=ROOT, check=True)


def require_program(program: str, package: str) -> None:
    """Installs the Debian package unless the program is on PATH, wherever it came from."""
    if shutil.which(program) is None:
        require_packages(package)
    if shutil.which(program) is None:
        raise ConformanceError(f"{program} is not on PATH")


def is_installed(directory: Path) -> bool:
    # What is in it may hold the directory's own path, so a moved one is of no use.
    stamp = directory / ".complete"
    return stamp.exists() and stamp.read_text() == str(directory)


@contextmanager
def installing(directory: Path) -> Iterator[None]:
    """Empties `directory`, and marks it as installed if the block succeeds."""
    say(f"installing {directory.name} into {directory.parent}")
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    yield
    (directory / ".complete").write_text(str(directory))
