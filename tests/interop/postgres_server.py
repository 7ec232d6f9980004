"""Runs PostgreSQL as a child process, on a Unix socket and a free loopback port."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

from broker import PATIENCE_SECONDS, wait_until

HOST = "127.0.0.1"
ACCESS = f"""
local all admin trust
local all all scram-sha-256
host all,replication admin {HOST}/32 trust
host all all {HOST}/32 scram-sha-256
"""


def programs():
    """Debian keeps them off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    assert found[-1], "PostgreSQL is not installed"
    return Path(found[-1]).resolve().parent


class Postgres:
    """`admin` needs no password, and every other role does. `settings` are the server's."""

    def __init__(self, **settings):
        # Not under pytest's own directory, which no other user may enter.
        self.directory = Path(tempfile.mkdtemp(prefix="koine-postgres-"))
        self._data = self.directory / "data"
        self._settings = settings
        self._process = None
        # Bound and never listening, so that the port is given to nobody else between two starts.
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind((HOST, 0))
        self.port = self._reservation.getsockname()[1]
        self._as_owner = {"cwd": self.directory}
        # It refuses to run as root.
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(self.directory, nobody.pw_uid, nobody.pw_gid)
            self._as_owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def start(self):
        """Also after any kind of stop, with the same data and port."""
        if not self._data.exists():
            self._run("initdb", "-NAtrust", "--no-locale", "--encoding=UTF8", "--username=admin")
            (self._data / "pg_hba.conf").write_text(ACCESS)
        options = ["-D", self._data, "-k", self.directory, "-h", HOST, "-p", str(self.port)]
        options += [f"--{name}={value}" for name, value in self._settings.items()]
        # A session that is ended while it waits for the standby prompts on these.
        silent = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        command = [programs() / "postgres", *options]
        self._process = subprocess.Popen(command, **silent, **self._as_owner)
        wait_until(self._is_ready, "PostgreSQL")

    def stop(self):
        """Ends its sessions too."""
        self._end(signal.SIGINT)

    def stop_immediately(self):
        """With no checkpoint, so the next start recovers."""
        self._end(signal.SIGQUIT)

    def kill(self):
        """`kill -9` of all its processes, none of which sees another die."""
        server = self._process.pid
        os.kill(server, signal.SIGSTOP)
        os.waitid(os.P_PID, server, os.WSTOPPED)
        children = Path(f"/proc/{server}/task/{server}/children").read_text().split()
        # The stopped parent reaps none of them, so the numbers stay theirs.
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for child in children:
                os.kill(int(child), number)
        wait_until(lambda: all(map(_is_zombie, children)), "PostgreSQL's processes to end")
        self._end(signal.SIGKILL)

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        if self._process:
            self.stop_immediately()
        self._reservation.close()
        shutil.rmtree(self.directory)

    def configure(self, **settings):
        """Lasts over restarts, and returns once new sessions have the settings."""
        for name, value in settings.items():
            psql(self.url(), f"ALTER SYSTEM SET {name} = '{value}'")
        psql(self.url(), "SELECT pg_reload_conf()")
        wait_until(
            lambda: all(
                self.value(f"SELECT current_setting('{name}')") == value
                for name, value in settings.items()
            ),
            "the new settings",
        )

    def follow(self, primary):
        """Starts as a copy of `primary`, whose commits wait for this from then on.

        Any data that this had is thrown away, so a primary that was replaced can come back.
        """
        shutil.rmtree(self._data, ignore_errors=True)
        name = f"standby_{self.port}"
        source = f"{primary.tcp_url()}&application_name={name}"
        self._run("pg_basebackup", "-d", source, "-R", "--checkpoint=fast", "--no-sync")
        self.start()
        primary.configure(synchronous_standby_names=name)
        state = f"SELECT sync_state FROM pg_stat_replication WHERE application_name = '{name}'"
        wait_until(lambda: primary.value(f"{state} AND state = 'streaming'") == "sync", "a standby")

    def promote(self):
        """Makes a standby a primary, whose commits wait for no other."""
        self.configure(synchronous_standby_names="")
        assert self.value("SELECT pg_promote()") == "t"

    def value(self, query):
        """The first that `admin` gets, as text. Empty for none."""
        rows = psql(self.url(), query)
        return rows[0][0] if rows else ""

    def url(self, login="admin"):
        return f"postgresql://{login}@/postgres?host={self.directory}&port={self.port}"

    def tcp_url(self, login="admin", *, others=()):
        """A client takes the first that fits of this server and `others`."""
        hosts = ",".join(f"{HOST}:{server.port}" for server in (self, *others))
        return f"postgresql://{login}@{hosts}/postgres?sslmode=disable"

    def new_schema(self):
        """The URL of a session that sees no table of any other."""
        name = f"s{uuid.uuid4().hex}"
        psql(self.url(), f"CREATE SCHEMA {name}")
        return f"{self.url()}&options=-csearch_path%3D{name}"

    def new_login(self):
        """`NAME:PASSWORD` of a role that is no superuser, and sees only a schema of its own."""
        name, password = f"r{uuid.uuid4().hex}", uuid.uuid4().hex
        role = f"CREATE ROLE {name} LOGIN PASSWORD '{password}'"
        psql(self.url(), f"{role}; CREATE SCHEMA AUTHORIZATION {name}")
        return f"{name}:{password}"

    def _run(self, program, *options):
        command = [programs() / program, *options, "-D", self._data]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._as_owner)

    def _end(self, number):
        self._process.send_signal(number)
        self._process.wait(PATIENCE_SECONDS)

    def _is_ready(self):
        assert self._process.poll() is None, "PostgreSQL has ended"
        asked = subprocess.run([programs() / "pg_isready", "-qd", self.url()], check=False)
        return asked.returncode == 0


def _is_zombie(process):
    return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] == "Z"


def psql(url, statement):
    """Its rows, as tuples of text."""
    command = [programs() / "psql", "-XAqt", "-F", "\x1f", "-R", "\x1e", "-d", url, "-c", statement]
    environment = os.environ | {"PGCLIENTENCODING": "UTF8"}
    output = subprocess.check_output(command, env=environment).decode().removesuffix("\n")
    return [tuple(row.split("\x1f")) for row in output.split("\x1e") if row]
