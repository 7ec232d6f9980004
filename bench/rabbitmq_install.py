"""Finds or fetches a RabbitMQ. Nothing is installed on the system, so no service starts."""

import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from fetching import cached, from_conda_forge
from workspace import BenchError, say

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
    try:
        prefix = from_conda_forge("rabbitmq-conda", "rabbitmq-server=4")
        return find(prefix or cached("rabbitmq-debian", _unpack_debian_packages) / "usr")
    except BenchError as error:
        raise BenchError(f"{error}\nGive --rabbitmq PREFIX or --koine-only.") from error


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
