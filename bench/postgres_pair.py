"""Debian's PostgreSQL with its default settings, and a synchronous standby."""

import os
import pwd
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import usage
from broker import LOOPBACK, START_SECONDS_MAX, free_ports
from child import Child
from workspace import BenchError

STANDBY = "bench"


def _program(name: str) -> list[str | Path]:
    """Debian keeps them off the PATH, and they refuse to run as root."""
    found = max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=shutil.which(name))
    if found is None:
        raise BenchError("PostgreSQL is not installed; scripts/test installs it")
    if os.geteuid() != 0:
        return [found]
    nobody = pwd.getpwnam("nobody")
    identity = [f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
    return ["setpriv", *identity, found]


class PostgresPair:
    """Keeps both servers' data in `directory`, which must not exist."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._ports = free_ports(2)
        self._servers: list[Child] = []
        self.url = f"postgresql://bench@{LOOPBACK}:{self._ports[0]}/postgres?sslmode=disable"

    def start(self) -> None:
        self._directory.mkdir()
        if os.geteuid() == 0:
            self._directory.parent.chmod(0o711)
            shutil.chown(self._directory, "nobody")
        self._run("initdb", "--no-locale", "-EUTF8", "-Atrust", "-Ubench", "-D", "primary")
        self._serve("primary", self._ports[0])
        self._await("SELECT true")
        source = f"{self.url}&application_name={STANDBY}"
        self._run("pg_basebackup", "-R", "--checkpoint=fast", "-d", source, "-D", "standby")
        self._serve("standby", self._ports[1])
        self._await("SELECT sync_state = 'sync' FROM pg_stat_replication WHERE state = 'streaming'")

    def cpu_seconds(self) -> float:
        """Of both servers' processes that are alive."""
        total = 0.0
        for server in self._servers:
            children = Path(f"/proc/{server.group}/task/{server.group}/children").read_text()
            for pid in (server.group, *map(int, children.split())):
                with suppress(OSError):
                    total += usage.cpu_seconds(pid)
        return total

    def stop(self) -> None:
        while self._servers:
            self._servers.pop().stop()

    def _serve(self, name: str, port: int) -> None:
        options = ["-D", name, "-h", LOOPBACK, "-p", str(port), "-k", ""]
        options.append(f"--synchronous_standby_names={STANDBY}")
        self._servers.append(
            Child([*_program("postgres"), *options], self._directory / f"{name}.log")
        )

    def _run(self, name: str, *options: str) -> str:
        command = [*_program(name), *options]
        done = subprocess.run(
            command, cwd=self._directory, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            raise BenchError(f"{name}: {done.stderr.strip()}")
        return done.stdout.strip()

    def _await(self, query: str) -> None:
        deadline = time.monotonic() + START_SECONDS_MAX
        while time.monotonic() < deadline:
            for server in self._servers:
                server.check_alive()
            with suppress(BenchError):
                if self._run("psql", "-XAt", "-d", self.url, "-c", query) == "t":
                    return
            time.sleep(0.05)
        raise BenchError(f"PostgreSQL was not ready after {START_SECONDS_MAX} s")
