"""A network of the run's own, because some tests dial fixed ports on loopback."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess

from installing import say

# A user must not turn into root, whom PostgreSQL refuses, and root must keep the other users.
AS_USER = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
UNSHARE = ["unshare", *AS_USER, "--net"]
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def isolate_if_allowed(command: list[str]) -> None:
    """Replaces this process with `command` in a new network namespace, or returns."""
    if shutil.which(UNSHARE[0]):
        trial = subprocess.run([*UNSHARE, "true"], capture_output=True, check=False)
        if trial.returncode == 0:
            os.execvp(UNSHARE[0], [*UNSHARE, *command])
    say("cannot make a network namespace here, so the suites share this machine's loopback")


def raise_loopback() -> None:
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
