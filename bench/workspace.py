"""Where the benchmark keeps its files, and how it speaks to the user."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KOINE = Path(os.environ.get("KOINE", ROOT / "build/release/koine")).absolute()
# Both brokers keep their data here, so that they write to the same file system.
WORK = ROOT / "build/bench"


class BenchError(Exception):
    """A measurement could not be made. The text is for the user."""


def say(text: str) -> None:
    """Reports progress. Standard output is kept for the results."""
    print(text, file=sys.stderr, flush=True)
