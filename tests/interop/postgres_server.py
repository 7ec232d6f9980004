"""Runs PostgreSQL as a child process, on a Unix socket in a directory of its own."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

from broker import PATIENCE_SECONDS, wait_until


def programs():
    """Debian keeps them off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    assert found[-1], "PostgreSQL is not installed"
    return Path(found[-1]).resolve().parent


class Postgres:
    """`admin` needs no password, and every other role does."""

    def __init__(self):
        # Not under pytest's own directory, which no other user may enter.
        self.directory = Path(tempfile.mkdtemp(prefix="koine-postgres-"))
        self._data = self.directory / "data"
        self._process = None
        self._as_owner = {"cwd": self.directory}
        # It refuses to run as root.
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(self.directory, nobody.pw_uid, nobody.pw_gid)
            self._as_owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def start(self):
        if not self._data.exists():
            options = ["--no-sync", "--no-locale", "--encoding=UTF8", "--username=admin"]
            subprocess.run(
                [programs() / "initdb", *options, self._data], check=True, **self._as_owner
            )
            (self._data / "pg_hba.conf").write_text(
                "local all admin trust\nlocal all all scram-sha-256\n"
            )
        options = ["-D", self._data, "-k", self.directory, "-h", "", "-F"]
        self._process = subprocess.Popen([programs() / "postgres", *options], **self._as_owner)
        wait_until(self._is_ready, "PostgreSQL")

    def stop(self):
        """Ends its sessions too."""
        self._process.send_signal(signal.SIGINT)
        self._process.wait(PATIENCE_SECONDS)

    def close(self):
        if self._process:
            self.stop()
        shutil.rmtree(self.directory)

    def url(self, login="admin"):
        return f"postgresql://{login}@/postgres?host={self.directory}"

    def new_schema(self):
        """The URL of a session that sees no table of any other."""
        name = f"s{uuid.uuid4().hex}"
        psql(self.url(), f"CREATE SCHEMA {name}")
        return f"{self.url()}&options=-csearch_path%3D{name}"

    def _is_ready(self):
        assert self._process.poll() is None, "PostgreSQL has ended"
        asked = subprocess.run([programs() / "pg_isready", "-qd", self.url()], check=False)
        return asked.returncode == 0


def psql(url, statement):
    """Its rows, as tuples of text."""
    command = [programs() / "psql", "-XAqt", "-F", "\x1f", "-R", "\x1e", "-d", url, "-c", statement]
    environment = os.environ | {"PGCLIENTENCODING": "UTF8"}
    output = subprocess.check_output(command, env=environment).decode().removesuffix("\n")
    return [tuple(row.split("\x1f")) for row in output.split("\x1e") if row]
