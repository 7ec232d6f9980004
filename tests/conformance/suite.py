"""What every suite has: a way to install and run it, and a bar."""

import os
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Timer

from broker import Broker

RUN_SECONDS_MAX = 900


@dataclass
class Tally:
    """The names of the tests, by what the suite's own output said of each."""

    passed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped
        )


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    bar: int
    install: Callable[[], None]
    # Is given a broker that has not been started, so that it can be configured.
    run: Callable[[Broker], Tally]
    # docs/compatibility.md says why for each.
    cannot_pass: frozenset[str] = frozenset()

    def shortfalls(self, tally: Tally) -> list[str]:
        found = [f"failed: {name}" for name in tally.failed if name not in self.cannot_pass]
        found += [f"skipped: {name}" for name in tally.skipped]
        if len(tally.passed) < self.bar:
            found.append(f"{self.bar - len(tally.passed)} too few passed")
        return found


@contextmanager
def started(
    command: Sequence[str | Path],
    directory: Path,
    environment: Mapping[str, str] | None = None,
    seconds_max: float = RUN_SECONDS_MAX,
) -> Iterator[subprocess.Popen[str]]:
    """A suite's process, which is ended if it overruns. Its errors go to a file in `directory`."""
    with (
        (directory / "suite.err").open("w") as errors,
        subprocess.Popen(
            command,
            cwd=directory,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            errors="replace",
        ) as process,
    ):
        deadline = Timer(seconds_max, process.kill)
        deadline.start()
        try:
            yield process
        finally:
            deadline.cancel()
            process.kill()


def output_of(
    command: Sequence[str | Path],
    directory: Path,
    environment: Mapping[str, str] | None = None,
    seconds_max: float = RUN_SECONDS_MAX,
) -> tuple[str, int]:
    """Runs a suite to its end. Returns its output, also kept in `directory`, and exit status."""
    with started(command, directory, environment, seconds_max) as process:
        output = process.communicate()[0]
    (directory / "suite.out").write_text(output)
    return output, process.returncode
