"""What every Python job does. It notes each step in the file that JOB_DIARY names."""

import os
import time
from pathlib import Path


def note(event: str) -> int:
    """Returns how often it has now happened."""
    diary = Path(os.environ["JOB_DIARY"])
    with diary.open("a") as lines:
        lines.write(f"{event} {time.time()}\n")
    return diary.read_text().split().count(event)


def perform(name: str) -> str:
    is_first_attempt = note(f"{name}:started") == 1
    if is_first_attempt and name == "flaky":
        raise RuntimeError("the first attempt fails")
    if is_first_attempt and name == "stuck":
        time.sleep(600)
    note(f"{name}:finished")
    return name
