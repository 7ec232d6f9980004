"""Puts a job library through a retry, a delayed job and a killed worker.

A library is a program. Given `work` it is a worker, and given `send NAME=DELAY...` it queues jobs.
Its jobs behave as jobs/diary.py does, and its claims on jobs last for `CLAIM_SECONDS`.
"""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from broker import PATIENCE_SECONDS, wait_until

CLAIM_SECONDS = 2


class JobLibrary:
    def __init__(
        self, program: list[str | Path], environment: dict[str, str], directory: Path
    ) -> None:
        """`environment` tells the program where its broker is."""
        self._program = program
        self._diary = directory / "diary"
        self._diary.touch()
        self._environment = os.environ | environment | {"JOB_DIARY": str(self._diary)}

    def check_retry(self) -> None:
        with self._worker():
            self._send("flaky=0", "plain=0")
            self._await("flaky:finished")
            self._await("plain:finished")
        assert len(self._times("flaky:started")) == 2
        assert len(self._times("plain:started")) == 1

    def check_delay(self) -> None:
        with self._worker():
            # Once this has run, the worker's own start cannot pass for the delay.
            self._send("early=0")
            self._await("early:finished")
            sent_at = time.time()
            self._send("late=2")
            self._await("late:finished")
        # Some libraries count in whole seconds.
        assert self._times("late:started")[0] >= int(sent_at) + 2

    def check_killed_worker(self) -> None:
        with self._worker():
            self._send("stuck=0")
            self._await("stuck:started")
        killed_at = time.time()
        assert self._times("stuck:finished") == []
        # Celery and RQ look for abandoned jobs when a worker starts, and seldom after that.
        wait_until(lambda: time.time() > killed_at + CLAIM_SECONDS + 1, "the claim to run out")
        with self._worker():
            self._await("stuck:finished")
        assert len(self._times("stuck:started")) == 2

    @contextmanager
    def _worker(self) -> Iterator[None]:
        """It ends by `kill -9`, with its children."""
        command = [*self._program, "work"]
        with subprocess.Popen(command, env=self._environment) as process:
            try:
                yield
                assert process.poll() is None, "the worker ended by itself"
            finally:
                _kill_with_children(process.pid)

    def _send(self, *jobs: str) -> None:
        command = [*self._program, "send", *jobs]
        subprocess.run(command, env=self._environment, timeout=PATIENCE_SECONDS, check=True)

    def _times(self, event: str) -> list[float]:
        lines = (line.split() for line in self._diary.read_text().splitlines())
        return [float(when) for what, when in lines if what == event]

    def _await(self, event: str) -> None:
        wait_until(lambda: self._times(event), event)


def _kill_with_children(parent: int) -> None:
    """Not by process group, because RQ gives each job its own."""
    doomed = [parent]
    for process in doomed:
        with suppress(FileNotFoundError, ProcessLookupError):
            os.kill(process, signal.SIGSTOP)
            for children in Path(f"/proc/{process}/task").glob("*/children"):
                doomed += map(int, children.read_text().split())
    for process in doomed:
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)
