"""Finds or fetches a RabbitMQ. Nothing is installed on the system, so no service starts."""

import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from workspace import WORK, BenchError, say

CONDA_PROGRAMS = ("micromamba", "mamba", "conda")
# Conda's layout, then Debian's.
SERVER_PATTERNS = (
    "lib/rabbitmq/sbin/rabbitmq-server",
    "lib/rabbitmq/lib/rabbitmq_server-*/sbin/rabbitmq-server",
)


@dataclass(frozen=True)
class Installation:
    server: Path
    erlang: Path
    epmd: Path


def find(prefix: Path) -> Installation:
    """The RabbitMQ and Erlang under a conda environment, or under /usr."""
    prefix = prefix.resolve()
    servers = [path for pattern in SERVER_PATTERNS for path in prefix.glob(pattern)]
    epmds = list(prefix.glob("lib/erlang/erts-*/bin/epmd"))
    if not servers or not epmds:
        raise BenchError(f"{prefix} does not hold both lib/rabbitmq and lib/erlang")
    return Installation(servers[0], prefix / "lib/erlang", epmds[0])


def fetch() -> Installation:
    conda = next(filter(None, map(shutil.which, CONDA_PROGRAMS)), None)
    if conda is not None:
        return find(_cached(WORK / "rabbitmq-conda", partial(_create_environment, conda)))
    return find(_cached(WORK / "rabbitmq-debian", _unpack_debian_packages) / "usr")


def _cached(directory: Path, fill: Callable[[Path], None]) -> Path:
    stamp = directory / ".complete"
    # The scripts in it hold the directory's own path, so a moved one is of no use.
    if not stamp.exists() or stamp.read_text() != str(directory):
        shutil.rmtree(directory, ignore_errors=True)
        try:
            fill(directory)
        except (OSError, subprocess.CalledProcessError) as error:
            raise BenchError(
                f"could not fetch RabbitMQ: {error}\nGive --rabbitmq PREFIX or --koine-only."
            ) from error
        stamp.write_text(str(directory))
    return directory


def _create_environment(conda: str, directory: Path) -> None:
    say(f"Fetching RabbitMQ 4 from conda-forge into {directory}")
    source = ["--override-channels", "--channel", "conda-forge", "rabbitmq-server=4"]
    command = [conda, "create", "--yes", "--quiet", "--prefix", str(directory), *source]
    subprocess.run(command, check=True, stdout=sys.stderr)


def _unpack_debian_packages(directory: Path) -> None:
    say(f"There is no conda here; unpacking Debian's RabbitMQ into {directory}")
    listing = subprocess.check_output(
        ["apt-cache", "depends", "--important", "--recurse", "rabbitmq-server"], text=True
    )
    erlang = [line for line in listing.splitlines() if line.startswith("erlang-")]
    with tempfile.TemporaryDirectory() as downloads:
        download = ["apt-get", "-qq", "download", "rabbitmq-server", *erlang]
        subprocess.run(download, cwd=downloads, check=True, stdout=sys.stderr)
        for package in Path(downloads).glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, directory], check=True)
    # Erlang's start script names the place where the package would have been installed.
    home = directory / "usr/lib/erlang"
    script = home / "bin/erl"
    script.write_text(script.read_text().replace("=/usr/lib/erlang", f"={shlex.quote(str(home))}"))
