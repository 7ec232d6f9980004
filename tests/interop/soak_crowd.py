"""Clients as processes that are killed and started again.

They are forked, since importing the client libraries takes seconds. So the process that keeps
them must have no thread and no client of its own.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
from collections import Counter

PR_SET_PDEATHSIG = 1


def fork(log, function, *arguments):
    """The started process. It writes to the file `log`, and does not outlive this one."""

    def live():
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        with log.open("ab") as file:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(file.fileno(), stream.fileno())
        function(*arguments)

    process = multiprocessing.get_context("fork").Process(target=live)
    process.start()
    return process


class Crowd:
    """`roles` gives, by a client's name, a function of the number of its life."""

    def __init__(self, roles, logs):
        self._roles, self._logs = roles, logs
        self._processes = {}
        self._lives = Counter()
        # By name: the lives that were killed, that ran to their end, and that failed.
        self.killed, self.finished, self.failed = Counter(), Counter(), Counter()

    def revive(self, names):
        """Starts those that do not run."""
        for name in names:
            if name in self._processes and self._processes[name].exitcode is not None:
                self._bury(name)
            if name not in self._processes:
                log = self._logs / f"{name}.log"
                self._processes[name] = fork(log, self._roles[name], self._lives[name])
                self._lives[name] += 1

    def kill(self, names):
        for name in self._processes.keys() & names:
            self._processes[name].kill()
            self._bury(name)

    def close(self):
        self.kill(self._roles)

    def _bury(self, name):
        process = self._processes.pop(name)
        process.join()
        ends = {-signal.SIGKILL: self.killed, 0: self.finished}
        ends.get(process.exitcode, self.failed)[name] += 1
        process.close()
