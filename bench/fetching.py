"""Keeps other projects' servers under the benchmark's own directory."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from workspace import ROOT, WORK, BenchError, say

CONDA_PROGRAMS = ("micromamba", "mamba", "conda")


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    directory = WORK / name
    stamp = directory / ".complete"
    # The scripts in it hold the directory's own path, so a moved one is of no use.
    if not stamp.exists() or stamp.read_text() != str(directory):
        shutil.rmtree(directory, ignore_errors=True)
        try:
            fill(directory)
        except (OSError, subprocess.CalledProcessError) as error:
            raise BenchError(f"could not fetch {name}: {error}") from error
        stamp.write_text(str(directory))
    return directory


def require_packages(*packages: str) -> None:
    """Installs those of Debian's packages that are missing."""
    script = 'source scripts/lib/setup.sh && require_packages "$@"'
    if subprocess.run(["bash", "-c", script, "bash", *packages], cwd=ROOT, check=False).returncode:
        raise BenchError(f"could not install {', '.join(packages)}")


def from_conda_forge(name: str, package: str) -> Path | None:
    """An environment that holds the package. None if there is no conda."""
    conda = next(filter(None, map(shutil.which, CONDA_PROGRAMS)), None)
    if conda is None:
        return None

    def create(directory: Path) -> None:
        say(f"Fetching {package} from conda-forge into {directory}")
        source = ["--override-channels", "--channel", "conda-forge", package]
        command = [conda, "create", "--yes", "--quiet", "--prefix", str(directory), *source]
        subprocess.run(command, check=True, stdout=sys.stderr)

    return cached(name, create)
