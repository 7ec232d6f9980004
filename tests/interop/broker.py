"""Runs `koine serve` as a child process for a test to talk to."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

HOST = "127.0.0.1"
KOINE = Path(os.environ.get("KOINE", Path(__file__).parents[2] / "build/release/koine")).absolute()

# Only a failing test waits this long, so it can be generous to a loaded machine.
PATIENCE_SECONDS = 30.0

T = TypeVar("T")


def wait_until(predicate: Callable[[], T], what: str = "", timeout: float = PATIENCE_SECONDS) -> T:
    """Returns the first true value that `predicate` gives, or fails the test."""
    deadline = time.monotonic() + timeout
    while not (value := predicate()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout:g} s for {what or predicate.__qualname__}")
        time.sleep(0.005)
    return value


def run_koine(
    *arguments: str | Path, cwd: Path, stdin: str = ""
) -> subprocess.CompletedProcess[str]:
    """For a command that should end by itself."""
    return subprocess.run(
        [KOINE, *arguments],
        cwd=cwd,
        input=stdin,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )


class BrokerExitedError(AssertionError):
    """The broker ended in a way that the test did not ask for."""

    def __init__(self, when: str, status: int, log: str) -> None:
        how = f"died of {signal.Signals(-status).name}" if status < 0 else f"exited with {status}"
        super().__init__(f"the broker {how} {when}; its log:\n{log}")
        self.status = status
        self.log = log


class Broker:
    """One broker and its data, kept under `directory`. Its ports change at every start.

    `arguments` are further options of `koine serve` and `config` is the text of its TOML file.
    Both are read at each start, so a test may change them before a restart.
    """

    host = HOST

    def __init__(self, directory: Path, *arguments: str, config: str | None = None) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.directory = directory
        self.program = KOINE
        self.data_dir: Path | None = directory / "data"
        self.arguments = list(arguments)
        self.config = config
        self.ephemeral_ports = True
        # A command that replaces itself with the broker, such as `prlimit`.
        self.launcher: list[str] = []
        self.ports: dict[str, int] = {}
        self.ready_file = directory / "ready.json"
        self._log_file = directory / "broker.log"
        self._log_file.touch()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Returns once the broker serves. Raises `BrokerExitedError` if it exits instead."""
        assert self._process is None, "the broker is already running"
        self.ready_file.unlink(missing_ok=True)
        with self._log_file.open("ab") as log:
            self._process = subprocess.Popen(
                [*self.launcher, *self._command()],
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        wait_until(self._is_ready, "the broker's ready file")
        self.ports = json.loads(self.ready_file.read_text())

    def stop(self, signal_number: int = signal.SIGTERM) -> None:
        """Asks the broker to stop, and fails unless it does so cleanly."""
        self._end(signal_number, expected_status=0)

    def kill(self) -> None:
        """`kill -9`. Fails if the broker had already died."""
        self._end(signal.SIGKILL, expected_status=-signal.SIGKILL)

    def restart(self) -> None:
        """Starts again on the same data, after a clean stop unless it was stopped or killed."""
        self.close()
        self.start()

    def keep_ports(self) -> None:
        """Replaces `config`, so that the next start listens where this one does."""
        self.config = "".join(f"listeners.{door}.port = {at}\n" for door, at in self.ports.items())
        self.ephemeral_ports = False

    def close(self) -> None:
        """Stops the broker if the test has not. Fails if it crashed meanwhile."""
        if self._process is not None:
            self.stop()

    def wait_for_exit(self) -> int:
        """For a broker that should end by itself. Returns its exit status."""
        status = self._started().wait(PATIENCE_SECONDS)
        self._process = None
        return status

    def freeze(self) -> None:
        """From now on the broker does nothing at all."""
        os.kill(self.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Meanwhile the broker does nothing at all."""
        self.freeze()
        try:
            yield
        finally:
            os.kill(self.pid, signal.SIGCONT)

    def address(self, listener: str) -> tuple[str, int]:
        return self.host, self.ports[listener]

    @property
    def is_running(self) -> bool:
        """Whether it has been started, and not ended by the test."""
        return self._process is not None

    @property
    def pid(self) -> int:
        return self._started().pid

    @property
    def rss(self) -> int:
        """Resident memory, in bytes."""
        self._require_alive("before its memory was read")
        resident_pages = Path(f"/proc/{self.pid}/statm").read_text().split()[1]
        return int(resident_pages) * os.sysconf("SC_PAGE_SIZE")

    @property
    def log(self) -> str:
        """Standard output and standard error of every start so far."""
        return self._log_file.read_text(errors="replace")

    def _command(self) -> list[str | Path]:
        command: list[str | Path] = [
            self.program,
            "serve",
            "--ready-file",
            self.ready_file,
            *self.arguments,
        ]
        if self.data_dir is not None:
            command += ["--data-dir", self.data_dir]
        if self.ephemeral_ports:
            command.append("--ephemeral-ports")
        if self.config is not None:
            config_file = self.directory / "koine.toml"
            config_file.write_text(self.config)
            command += ["--config", config_file]
        return command

    def _started(self) -> subprocess.Popen[bytes]:
        assert self._process is not None, "the broker is not running"
        return self._process

    def _is_ready(self) -> bool:
        self._require_alive("before it was ready")
        return self.ready_file.exists()

    def _require_alive(self, when: str) -> None:
        if self._started().poll() is not None:
            raise BrokerExitedError(when, self.wait_for_exit(), self.log)

    def _end(self, signal_number: int, expected_status: int) -> None:
        self._require_alive("during the test")
        process = self._started()
        name = signal.Signals(signal_number).name
        process.send_signal(signal_number)
        try:
            status = process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"the broker outlived {name}; its log:\n{self.log}") from None
        finally:
            process.kill()
            self.wait_for_exit()
        if status != expected_status:
            raise BrokerExitedError(f"after {name}", status, self.log)
