"""Runs the operator's commands, through pipes or at an emulated terminal."""

import json
import os
import pty
import select
import subprocess
import termios
from contextlib import suppress

import pyte

from broker import KOINE, PATIENCE_SECONDS, wait_until


def url_of(broker, listener="http", scheme="http", login=""):
    return f"{scheme}://{login and login + '@'}{broker.host}:{broker.ports[listener]}"


def rows(text):
    """A table's cells, which two spaces set apart."""
    return [[it.strip() for it in line.split("  ") if it.strip()] for line in text.splitlines()]


class Cli:
    """Its commands find `server` through the environment, which has nothing else but `more`."""

    def __init__(self, server, **more):
        self.environment = {"PATH": os.environ["PATH"], "KOINE_SERVER": server, **more}

    def run(self, *arguments, stdin="", status=0):
        done = subprocess.run(
            [KOINE, *arguments],
            input=stdin,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def __call__(self, *arguments, **options):
        return self.run(*arguments, **options).stdout

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options))

    def error(self, *arguments, status=1, **options):
        done = self.run(*arguments, status=status, **options)
        assert done.stdout == ""
        return done.stderr


class AtTerminal:
    """One running command."""

    def __init__(self, cli, *arguments, columns=80, **environment):
        self._keyboard, self._device = pty.openpty()
        termios.tcsetwinsize(self._device, (200, columns))
        self.screen = pyte.Screen(columns, 200)
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""
        self._process = subprocess.Popen(
            ["setsid", "--ctty", KOINE, *arguments],
            stdin=self._device,
            stdout=self._device,
            stderr=self._device,
            env=cli.environment | {"TERM": "xterm"} | environment,
        )

    def lines(self):
        with suppress(OSError):
            while select.select([self._keyboard], [], [], 0)[0]:
                chunk = os.read(self._keyboard, 65536)
                self.output += chunk
                self._stream.feed(chunk)
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip().splitlines()

    def wait_for(self, text):
        wait_until(lambda: text in "\n".join(self.lines()), f"the screen to show {text}")

    def answer(self, prompt, keys):
        self.wait_for(prompt)
        os.write(self._keyboard, keys.encode())

    def finish(self, status=0):
        """The screen's lines, once the command has ended."""

        def has_ended():
            self.lines()
            return self._process.poll() is not None

        wait_until(has_ended, "the command to end")
        assert self._process.returncode == status, self.lines()
        return self.lines()

    def close(self):
        self._process.kill()
        self._process.wait()
        os.close(self._keyboard)
        os.close(self._device)
