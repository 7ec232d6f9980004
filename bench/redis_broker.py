"""A redis-server that syncs before it answers, as Koine does."""

import socket
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from broker import LOOPBACK, Broker
from child import Child
from fetching import cached, from_conda_forge
from workspace import ROOT


@dataclass(frozen=True)
class RedisPrograms:
    server: Path
    benchmark: Path


@cache
def fetch_redis() -> RedisPrograms:
    """From conda-forge, whose release is the newer, or else from Debian."""
    prefix = from_conda_forge("redis-conda", "redis-server=8")
    if prefix is None:
        # Debian's redis-server is such a link too, but its package also starts a service.
        script = "source scripts/lib/setup.sh && require_packages redis-tools"
        subprocess.run(["bash", "-c", script], cwd=ROOT, check=False)
        prefix = cached("redis-debian", _link_debian_programs)
    return RedisPrograms(prefix / "bin/redis-server", prefix / "bin/redis-benchmark")


def _link_debian_programs(prefix: Path) -> None:
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/redis-server").symlink_to("/usr/bin/redis-check-rdb")
    (prefix / "bin/redis-benchmark").symlink_to("/usr/bin/redis-benchmark")


def ask(port: int, *lines: str) -> list[str]:
    """Sends inline commands whose answers are one line each."""
    with socket.create_connection((LOOPBACK, port)) as client, client.makefile() as answers:
        client.sendall("".join(f"{line}\r\n" for line in lines).encode())
        return [answers.readline().strip() for _ in lines]


class Redis(Broker):
    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self._server = fetch_redis().server
        version = subprocess.check_output([self._server, "--version"], text=True)
        self.name = f"Redis {version.split('v=')[1].split()[0]}"

    def _launch(self) -> None:
        with socket.create_server((LOOPBACK, 0)) as probe:
            self.port = self.redis_port = probe.getsockname()[1]
        # Without snapshots and rewrites of its log, which would only slow it.
        options = ["--save", "", "--auto-aof-rewrite-percentage", "0"]
        options += ["--appendonly", "yes", "--appendfsync", "always"]
        options += ["--bind", LOOPBACK, "--port", str(self.port)]
        self._children.append(Child([self._server, *options], self.directory / "redis.log"))

    def _greets(self) -> bool:
        try:
            return ask(self.port, "PING") == ["+PONG"]
        except OSError:
            return False
