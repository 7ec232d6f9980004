"""Runs `koine shell` as a child process, and talks to it through pipes."""

import itertools
import json
import re
import subprocess
import threading
from typing import NamedTuple

from broker import KOINE, PATIENCE_SECONDS, wait_until

QUEUE = "bmq.test.persistent.priority/walk"
URI = f"bmq://{QUEUE}"

RECORD_START = re.compile(r"^\d\d[A-Z]{3}\d{4}_[\d:]{8}\.\d{3} \(\d+\) [A-Z]+ \w+\.\w+:\d+ ")
LISTED = re.compile(
    r"  #[ \d]{3,}  \[([0-9A-F]{32})\] Queue: '\[ uri = (\S+) correlationId = "
    r"\[ autoValue = \d+ \] \]' = '(.*?)'(?:, with properties: (.*))?"
)


class Listed(NamedTuple):
    guid: str
    uri: str
    payload: str
    properties: str | None


def broker_option(broker):
    return ["-b", "tcp://{}:{}".format(*broker.address("bmq"))]


def command(verb, **arguments):
    return " ".join([verb, *(f"{key}={json.dumps(value)}" for key, value in arguments.items())])


def integers(**values):
    """For `messageProperties`."""
    return [{"name": name, "value": str(value), "type": "E_INT"} for name, value in values.items()]


def listed(lines):
    return [Listed(*match.groups()) for line in lines if (match := LISTED.fullmatch(line))]


class Shell:
    """`lines` is all that it has printed, without the time and place that start each record."""

    def __init__(self, broker, *options):
        self.process = subprocess.Popen(
            [KOINE, "shell", *broker_option(broker), *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.lines = []
        self._markers = itertools.count(1)
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def send(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def run(self, verb, **arguments):
        """What a command prints, without events; found by sending a wrong one after it."""
        start = len(self.lines)
        marker = f"marker-{next(self._markers)}"
        self.send(f"{command(verb, **arguments)}\n{marker}")
        end = self.wait_for(f"Unknown command: {marker} ", start)
        return [line for line in self.lines[start:end] if not line.startswith("==> EVENT")]

    def ok(self, verb, **arguments):
        lines = self.run(verb, **arguments)
        assert any(re.match(r"<-- session\.\S+ => SUCCESS", line) for line in lines), lines

    def wait_for(self, pattern, start=0):
        """The index of the first line from `start` that has `pattern`."""

        def matches():
            has_ended = not self._reader.is_alive()
            found = [at for at, line in enumerate(self.lines[start:]) if re.search(pattern, line)]
            assert found or not has_ended, f"the shell ended before it printed {pattern}"
            return found

        return start + wait_until(matches, f"the shell to print {pattern}")[0]

    def open(self, flags="read", uri=URI, **arguments):
        self.ok("open", uri=uri, flags=flags, **arguments)

    def post(self, *payloads, uri=URI, **arguments):
        self.ok("post", uri=uri, payload=payloads, **arguments)

    def list(self, **arguments):
        lines = self.run("list", **arguments)
        messages = listed(lines)
        assert f"Unconfirmed message listing: {len(messages)} messages" in lines
        return messages

    def payloads(self, **arguments):
        return [message.payload for message in self.list(**arguments)]

    def leave(self):
        self.send("bye")
        assert self.wait_for_exit() == 0

    def kill(self):
        self.process.kill()
        self.wait_for_exit()

    def wait_for_exit(self):
        status = self.process.wait(PATIENCE_SECONDS)
        self._reader.join()
        return status

    def close(self):
        self.kill()
        self.process.stdin.close()
        self.process.stdout.close()
        # pytest shows this only for a test that failed.
        print("Output of a shell:", *self.lines[-100:], sep="\n")

    def _read(self):
        for line in self.process.stdout:
            self.lines.append(RECORD_START.sub("", line.removesuffix("\n")))
